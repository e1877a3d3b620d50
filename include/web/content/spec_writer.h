/* Parts of a parsed show, back to the YAML that would give them. */
#pragma once

#include "show/entry.h"
#include "show/windows.h"
#include "web/content/tree.h"

struct spec_writer {
    /* What to write for a file's path. The caller frees it. */
    char *(*name_file)(void *data, const char *path);
    void *data;
    double pixel_scale; /* multiplies the lengths that are in pixels */
    /* The same for a table's source. NULL gives its name. */
    char *(*name_source)(void *data, const struct table_spec *table);
};

extern const char *const weekday_names[8];
extern const char *const theme_names[6];

/* 2026-12-01 for a day since 1970. The caller frees it. */
char *write_date(int day);
struct tree *write_window(const struct window *window);
struct tree *write_haze_areas(const struct haze_areas *areas);
struct tree *write_overlay(const struct spec_writer *writer, const struct overlay_spec *overlay);
/* All that decides how the slide looks, inherited or not. */
struct tree *write_look(const struct spec_writer *writer, const struct entry *entry);
