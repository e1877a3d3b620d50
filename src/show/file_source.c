#include "show/file_source.h"

#include "base/random.h"

void file_summary_add(struct file_summary *summary, const struct listed_file *file) {
    summary->stamp = random_mix(summary->stamp, file->stamp);
    /* A few bits for each file system, so that neither their order nor repeats matter. */
    uint64_t hash = random_mix(0, file->storage);
    for (int i = 0; file->storage && i < 6; i++, hash >>= 6)
        summary->storage |= UINT64_C(1) << (hash & 63);
}

void file_summary_add_path(struct file_summary *summary, const char *path,
                           const struct file_source *source) {
    g_autoptr(Listing) listing = source->list(source->data, path, LIST_FILE);
    if (listing)
        file_summary_add(summary, listing_file(listing, 0));
    else
        summary->unlisted = true;
}

struct file_summary overlays_summary(const struct overlay_list *overlays,
                                     const struct file_source *source) {
    struct file_summary summary = {0};
    for (size_t i = 0; i < overlays->count; i++) {
        struct overlay_files files = overlay_files(&overlays->items[i]);
        for (const char **path = files.paths; *path; path++)
            file_summary_add_path(&summary, *path, source);
    }
    return summary;
}
