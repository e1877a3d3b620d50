/* The libraries and data that decoders read. */
#pragma once

#include <glib.h>

/* Their paths, of which some may not exist. */
GPtrArray *system_files_list(void);
