/* The show that the daemon plays, as the disk has it now, and the folders in it. */
#pragma once

#include "show/show.h"
#include "web/content/error.h"
#include "web/exchange.h"

/* A folder of the show; or a zone's or a screen's list that has none. */
struct show_folder {
    char *id; /* the same after a restart, and safe in an address */
    char *name;
    char *path;                    /* NULL for a list with no folder; else it may be absent */
    const struct slide_spec *spec; /* its entry in the config; NULL for such a list */
    const struct slide_list *list; /* that it is in */
    const struct zone_spec *zone;  /* NULL on the whole screen */
    struct view view;              /* of where it plays */
};

struct live_show {
    struct show *show;
    GPtrArray *problems; /* warnings, and the errors of folders' playlists */
    GPtrArray *folders;  /* of struct show_folder; one that is used twice is there once */
    json_t *status;      /* the daemon's; while that is down, only its last `show`, `cache` and
                          * `outputs` */
};

/* CONTENT_NO_SHOW if the daemon has never been seen, and CONTENT_BROKEN_SHOW. */
struct live_show *live_show_load(const struct web_site *site, GError **error);
/* The show as it would be if `playlist` were the text of the folder's playlist. It may share
 * its memory with `live`; each is destroyed all the same. */
struct live_show *live_show_try(const struct live_show *live, const struct show_folder *folder,
                                GBytes *playlist, GError **error);
void live_show_destroy(struct live_show *live);
typedef struct live_show LiveShow;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LiveShow, live_show_destroy)

const struct show_folder *live_show_find(const struct live_show *live, const char *id,
                                         GError **error);
/* NULL if it can be written, else a code for the API: no_folder or no_permission. */
const char *show_folder_why_not(const struct show_folder *folder);
/* Its descriptor. An absent one is made. */
int show_folder_open_to_write(const struct show_folder *folder, GError **error);
/* An id like a folder's, for anything that has a name and a key of its own. The caller frees it. */
char *content_id(const char *name, const char *key);
