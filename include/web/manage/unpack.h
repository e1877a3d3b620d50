/* Reads a backup's zip, also one that was unpacked and zipped again inside a folder. */
#pragma once

#include "web/manage/holdings.h"
#include "web/manage/swap.h"

struct unpack {
    const struct web_site *site;
    int fd;       /* the zip's, borrowed */
    char *prefix; /* of the manifest's entry, and so of all the others */
    json_t *manifest;
};

/* Finds the manifest, and refuses links and what would unpack to far too much. */
bool unpack_open(struct unpack *unpack, const struct web_site *site, int fd, GError **error);
void unpack_finish(struct unpack *unpack);
/* Adds each file to `swap`, at the place that `map` (see manifest_map) gives, once its checksum is
 * right. Returns how many there were, or -1. */
int unpack_files(const struct unpack *unpack, const struct holdings *holdings, const GPtrArray *map,
                 struct swap *swap, GError **error);
