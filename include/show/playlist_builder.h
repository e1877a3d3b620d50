/* What playlist.c and folder_entries.c share while they add entries. */
#pragma once

#include "show/entry.h"

struct builder {
    struct playlist *playlist;
    const struct file_source *source;
    GArray *entries;
    GHashTable *name_uses;
};

/* With the summary of the maps and overlays that `spec` names. */
struct entry builder_begin_entry(const struct builder *builder, const struct slide_spec *spec);
/* Makes the entry's maps its own, to be changed. */
struct map_spec *builder_own_maps(const struct builder *builder, struct entry *entry);

/* Adds one entry, or one for each page. `file` and `facts` may be NULL. */
void builder_add_file(const struct builder *builder, struct entry entry,
                      const struct listed_file *file, const struct file_facts *facts,
                      const char *name);

/* Whether the length of this file, which may be NULL, has to be known before it is played. */
bool builder_needs_length(const struct builder *builder, const struct slide_spec *spec,
                          const char *path);
/* Adds a slide that is one file or none. It is called `name`, unless its spec has one. */
void builder_add_single(const struct builder *builder, const struct slide_spec *spec,
                        const struct listing *listing, const char *name);

/* The files that may lie beside a slide that is one file: two depth maps and then two captions, of
 * which any may be NULL. The caller frees them. */
#define SIDECAR_COUNT 4
void sidecar_paths(const struct show *show, const struct slide_spec *spec,
                   char *paths[SIDECAR_COUNT]);
