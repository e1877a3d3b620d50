/* The lighter copy of a clip, opened so that it stands in for the original: it claims the same size
 * and length, so a slide's layout and timing are the same with either. */
#pragma once

#include "media/worker/source.h"

#define COPY_MAGIC "swelter copy 1"
/* The only part of the file that is written twice, and so the last to be added to its checksum. */
#define COPY_HEAD_SIZE 64
#define COPY_CHECKSUM G_CHECKSUM_MD5
#define COPY_CHECKSUM_SIZE 16

/* The end of the file. To any other reader it is an MP4 box that means nothing. */
struct copy_label {
    uint32_t box_size; /* big-endian, unlike the rest */
    char box_type[4];
    char magic[16];
    double width, height; /* of the original, as are the next two */
    int64_t length;
    int64_t changed_at;     /* in nanoseconds */
    struct scaling scaling; /* what the frames show, before they are padded to even sides */
    uint8_t original_checksum[COPY_CHECKSUM_SIZE];
    uint8_t checksum[COPY_CHECKSUM_SIZE]; /* of all before it */
};

/* NULL if the cache has none for the current request that opens. */
struct source *copy_source_open(const struct picture_request *request);
const struct copy_label *copy_source_label(const struct source *source);
bool copy_source_can_draw(const struct source *source, struct scaling scaling);
