/* What a playlist learns of the disk, and where. */
#pragma once

#include "show/parts.h"
#include "show/spec.h"

/* Some files as one. */
struct file_summary {
    uint64_t stamp;   /* changes when one of them does, or appears */
    uint64_t storage; /* the same for all that lie on the same file systems; 0 for none */
    bool unlisted;    /* one of them has not been seen yet, since its storage is slow */
};

/* What only opening a file tells. Zero is not known. */
struct file_facts {
    const char *path;
    struct listed_file file;
    int64_t taken; /* seconds since 1970 */
    usec clip_length;
};

/* Where a playlist learns what the disk has. */
struct file_source {
    listing_source *list;
    /* 0 if that is not known yet. One that cannot be read counts as 1, and fails when it loads. */
    int (*count_pages)(void *data, const char *path);
    /* Fills in what it knows, given `path` and `file`. */
    void (*find_facts)(void *data, struct file_facts *files, size_t count);
    void *data;
    GPtrArray *companions; /* if not NULL, gains the paths that folders leave out as such */
};

void file_summary_add(struct file_summary *summary, const struct listed_file *file);
void file_summary_add_path(struct file_summary *summary, const char *path,
                           const struct file_source *source);
struct file_summary overlays_summary(const struct overlay_list *overlays,
                                     const struct file_source *source);
