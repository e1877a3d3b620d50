#pragma once

#include "show/playlist.h"

/* Puts the entries in the order of that round. The same names and seed give the same order. */
void shuffle_entries(const struct entry **entries, size_t count, uint64_t seed, int64_t round);
