/* One folder's slides, as the daemon would play them, each with its entry in playlist.yaml. */
#pragma once

#include "show/playlist.h"
#include "web/content/folder.h"
#include "web/content/live_show.h"
#include "web/content/tree.h"

/* Keeps the id of a slide that has no file to go by. */
#define SLIDE_ID_KEY "x-id"
/* In a folder: copies of the config's overlays' files, since a playlist can name no others. */
#define OVERLAY_COPIES ".swelter-overlays"

enum slide_kind { SLIDE_PICTURE, SLIDE_CLIP, SLIDE_DOCUMENT, SLIDE_TEXT, SLIDE_TABLE };

struct slide {
    char *id;
    enum slide_kind kind;
    char *file; /* its own picture or table, from the folder; may be NULL */
    const struct entry *entry;
    struct tree *node; /* borrowed from `list`; NULL if that leaves it out */
};

struct slides {
    struct live_show *live;
    const struct show_folder *folder;
    int fd; /* -1 for a folder that is absent, or none */
    GBytes *text;
    char *version;
    char *error; /* why playlist.yaml cannot be used; the slides are then the folder's files */
    struct playlist *playlist;
    struct slide *items;
    size_t count;

    /* What an edit changes. */
    struct tree *root, *list;
    bool has_comments;
    GHashTable *copies; /* to be made in OVERLAY_COPIES: the originals, by the copies' names */
};

/* Takes over `fd`, the folder's. */
struct slides *slides_read(const struct live_show *live, const struct show_folder *folder, int fd,
                           GError **error);
struct slides *slides_open(const struct web_site *site, const char *id, GError **error);
/* The folder stays locked until they are destroyed. `version` may be NULL. */
struct slides *slides_open_to_edit(const struct web_site *site, const char *id, const char *version,
                                   GError **error);
void slides_destroy(struct slides *slides);
typedef struct slides Slides;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Slides, slides_destroy)

bool slides_check_unbroken(const struct slides *slides, GError **error);
struct slide *slides_find(const struct slides *slides, const char *id, GError **error);
/* What a slide of the folder starts from. */
const struct slide_spec *slides_defaults(const struct slides *slides);
/* `path` from the folder, or NULL if it is outside. The caller frees it. */
char *slides_relative(const struct slides *slides, const char *path);
/* The file of which `relative` will be a copy once it is saved, or NULL. */
const char *slides_original(const struct slides *slides, const char *relative);
const struct source_spec *slides_source(const struct slides *slides,
                                        const struct table_spec *table);
/* The paths, borrowed, of all that the slide is drawn from. */
GPtrArray *slides_files(const struct slides *slides, const struct slide *slide);

/* These change `list`, and `node` with it. What is listed plays first, so to keep the order, they
 * list the files before the place too. */
void slides_replace(struct slides *slides, struct slide *slide, struct tree *node);
/* Before the slide at `place`, which may be past the end. */
void slides_insert(struct slides *slides, size_t place, struct tree *node);
void slides_remove(struct slides *slides, struct slide *slide);
/* Those that `order`, of struct slide, leaves out follow it. */
void slides_reorder(struct slides *slides, const GPtrArray *order);

/* The slides as they would be after the changes, which the config's reader has accepted. */
struct slides *slides_try(const struct slides *slides, GError **error);
/* Writes what slides_try gave. */
bool slides_save(const struct slides *slides, const struct slides *changed, GError **error);
