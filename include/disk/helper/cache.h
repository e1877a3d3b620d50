/* DISK_CACHE, which disk/wire.h describes. */
#pragma once

#include "disk/wire.h"

/* Returns a floating result, or NULL with an error. */
GVariant *cache_file(GVariant *arguments, GError **error);
