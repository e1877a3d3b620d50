/* What a worker needs beyond the system's files to decode in hardware. */
#pragma once

#include <glib.h>

/* The device nodes of VA-API and V4L2 that this process could use; often none. With any, `paths`
 * gains what their drivers read. */
GPtrArray *decoder_devices_list(GPtrArray *paths);
