/* A show's playlists and overlay files, as the disk had them at one time. Reference-counted, and
 * immutable once it is shared. */
#pragma once

#include "show/playlist.h"

struct show_files {
    struct show *show;
    GPtrArray *playlists; /* each screen's, followed by those of its zones */
    bool unfinished;      /* some file is still being listed */

    GHashTable *by_slides, *by_overlays;
};

/* It has no screen yet. */
struct show_files *show_files_create(struct show *show);
void show_files_add_screen(struct show_files *files, const struct screen_spec *screen,
                           const struct file_source *source);
struct show_files *show_files_ref(struct show_files *files);
void show_files_unref(struct show_files *files);

/* By the `slides` of a screen or a zone. NULL if that was not added. */
struct playlist *show_files_playlist(const struct show_files *files,
                                     const struct slide_list *slides);
/* By the `overlays` of a screen or a zone that was added. */
struct file_summary show_files_overlays(const struct show_files *files,
                                        const struct overlay_list *overlays);

/* The slide of this name in one of `playlists`, or NULL. Sets `playlist` if that is not NULL. */
const struct entry *playlists_find(const GPtrArray *playlists, const char *name,
                                   struct playlist **playlist);
#define SLIDE_IS_IN_ZONE "\"%s\" is a slide of the zone \"%s\"; name that with --zone"
/* Messages about the playlists of some zones. The caller frees them. */
char *playlists_join_zone_names(const GPtrArray *zones);
char *playlists_describe_unknown_zone(const GPtrArray *zones, const char *name);

/* These give arrays of playlists, which the caller frees. `screen` is one that was added. */

/* Of its zones, and of its slides' zones. */
GPtrArray *show_files_list_zones(const struct show_files *files, const struct screen_spec *screen);
/* Of those of its zones that have this name; with no name, its main one. */
GPtrArray *show_files_find(const struct show_files *files, const struct screen_spec *screen,
                           const char *zone);
