/* Where depth models lie. These touch the disk, so the daemon leaves them to swelter-depth. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define MODEL_SUFFIX ".onnx"
#define MODEL_VARIABLE "SWELTER_DEPTH_MODEL"
#define NO_DEPTH_PACKAGE                                                                           \
    "depth from the picture is not installed; install the swelter-depth package, and then run "    \
    "`sudo swelter model install`"

/* A build that is not installed keeps out of the system's folders. */
bool model_has_system_folder(void);
/* Where this user's installs go. The caller frees it. */
char *model_folder(void);
/* Whether this is the service, which has only the system's models. */
bool model_needs_sudo(void);
/* The paths of those installed: the user's before the system's, and the newest first. */
GPtrArray *model_list(void);
/* Its file's name without the suffix. The caller frees it. */
char *model_name(const char *path);
/* The one that is used, or NULL. The caller frees it. */
char *model_find(void);
