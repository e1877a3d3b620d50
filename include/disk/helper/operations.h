/* What swelter-disk can be asked to do; disk/wire.h describes each. They return a floating result,
 * or NULL with an error. */
#pragma once

#include "disk/wire.h"

typedef GVariant *disk_operation(GVariant *arguments, GError **error);
disk_operation list_and_watch, exchange_file, rename_file;
