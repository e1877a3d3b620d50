/* The show as it would be with other settings, by the real reader. */
#pragma once

#include "show/show.h"

#include <jansson.h>

#define SETTINGS_NAME "web-settings.yaml"

/* The file of that name that the show includes, even if it is absent; or NULL. The caller frees it.
 */
char *trial_find_settings(const struct show *show);
/* Without its folders' playlists. The error is a MANAGE_ERROR. */
struct show *trial_load(const struct show *show, const char *settings, GError **error);
/* The names of the settings on which the rest of the config has the last word. */
json_t *trial_find_outranked(const struct show *show);
