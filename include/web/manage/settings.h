/* web-settings.yaml, the only part of the config that the page writes. Its values are a JSON object
 * of layout, rotate, hours and transition, as in the API. */
#pragma once

#include "web/content/live_show.h"
#include "web/content/tree.h"

struct settings {
    const struct live_show *live;
    char *path; /* NULL if the show includes none */
    char *version;
    struct tree *tree;
    json_t *values;
};

struct settings *settings_read(const struct live_show *live);
void settings_destroy(struct settings *settings);
typedef struct settings Settings;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_destroy)

/* The side zone's, whether or not that is in use. NULL if the show includes no settings. The caller
 * frees it. */
char *settings_side_folder(const struct settings *settings);
/* Whether `wanted`, which need not have every value, has one that differs. */
bool settings_differ(const struct settings *settings, json_t *wanted);
/* The file that has these values, once the real reader has accepted it. */
GBytes *settings_compose(const struct settings *settings, json_t *wanted, GError **error);

/* /api/settings */
void settings_get(struct web_exchange *exchange);
void settings_put(struct web_exchange *exchange);
