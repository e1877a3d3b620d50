/* Files and text to ready pixels. An error's message says what is wrong, and starts with the file's
 * path only when that is not the request's main file (a map, say). */
#pragma once

#include "media/request.h"
#include "media/worker.h"
#include "show/file_source.h"

/* For a file that moves, `colour` is its first frame. */
bool load_picture(struct worker *worker, const struct picture_request *request,
                  struct picture *picture, struct picture_info *info, GError **error);

/* Sizes, places and rasterises an overlay, leaving its opacity to the compositor. `live_text` is as
 * in picture_info, for every kind of overlay. */
bool load_sprite(struct worker *worker, const struct load_context *context,
                 const struct overlay_spec *overlay, struct sprite *sprite, char **live_text,
                 GError **error);

/* One page of a `table` overlay, counted round and round. It has no pixels while the table has
 * nothing to show. */
bool load_table(struct worker *worker, const struct load_context *context,
                const struct overlay_spec *overlay, int page, struct sprite *sprite, int *pages,
                GError **error);

/* A whole screen of plain text, fitted to it. Nothing is expanded. */
bool load_card(struct worker *worker, const struct load_context *context,
               const struct card_text *card, struct picture *picture, GError **error);

/* The file at `path`, parsed. */
struct dataset *load_dataset(struct worker *worker, const char *path,
                             const struct data_options *options, GError **error);

/* At least 1, even on failure. */
bool load_pages(struct worker *worker, const char *path, int *pages, GError **error);
/* A file that cannot be read has none, and `is_passing` says for each whether to try again. */
void load_facts(struct worker *worker, struct file_facts *files, size_t count, bool *is_passing);

/* One that asks the disk and `worker` there and then, and so may hang. */
struct file_source load_file_source(struct worker *worker);
