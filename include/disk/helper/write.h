/* DISK_EXCHANGE and DISK_RENAME, which disk/wire.h describes. */
#pragma once

#include "disk/wire.h"

/* These return a floating result, or NULL with an error. */
GVariant *exchange_file(GVariant *arguments, GError **error);
GVariant *rename_file(GVariant *arguments, GError **error);
