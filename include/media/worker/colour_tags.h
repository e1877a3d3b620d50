/* What a still or a clip says of its colours. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The numbers are those of H.273, as in `nclx`, libheif and FFmpeg. */
struct colour_tags {
    int primaries, transfer;
    double peak;     /* of PQ: the brightest pixel in cd/m², or 0 if it is not stated */
    const void *icc; /* may be NULL. It counts before the numbers, unless those say HDR. */
    size_t icc_size;
};

bool colour_tags_are_hdr(const struct colour_tags *tags);
/* Only worth having if they say HDR: otherwise the profile itself is more exact. */
struct colour_tags colour_tags_of_profile(const void *icc, size_t size);
/* A transfer of 0 if it has no `cICP`. One that it has counts before its profile. */
struct colour_tags colour_tags_of_png(int fd);
