/* DISK_LIST, which disk/wire.h describes. */
#pragma once

#include "disk/wire.h"

/* Returns a floating result, or NULL with an error. */
GVariant *list_and_watch(GVariant *arguments, GError **error);
