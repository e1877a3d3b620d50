/* The files of a show that a backup holds and a restore may replace. */
#pragma once

#include "web/manage/settings.h"

/* A playlist's folder that can be written, or a menu that lies in none. */
struct holding {
    char *path;
    const char *menu; /* the source's name; NULL for a folder */
    bool is_side;     /* the folder of the layouts' side zone, in use or not */
    bool is_recursive;
};

struct holdings {
    GArray *items;      /* of struct holding */
    GPtrArray *private; /* paths that are never content: configs, secrets and state */
    GPtrArray *named;   /* the paths of the files that the show names */
};

struct holdings *holdings_find(const struct settings *settings, const char *state);
void holdings_destroy(struct holdings *holdings);
typedef struct holdings Holdings;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Holdings, holdings_destroy)

static inline const struct holding *holdings_at(const struct holdings *holdings, guint index) {
    return &g_array_index(holdings->items, struct holding, index);
}

/* Whether a file at this path from the folder would be content of its own. */
bool holdings_allow(const struct holdings *holdings, const struct holding *folder,
                    const char *relative);
/* The paths from the folder of its plain files. `bytes`, which may be NULL, is set to their size.
 */
GPtrArray *holdings_list(const struct holdings *holdings, const struct holding *folder,
                         uint64_t *bytes);

/* The folder in which `relative` lies, reached without links. `name` is set to its last part. */
int holdings_open_parent(int folder, const char *relative, bool create, const char **name,
                         GError **error);
