/* SplitMix64: integers only, so that every machine draws the same melts and shuffles. */
#pragma once

#include <stdint.h>

uint64_t random_next(uint64_t *state);
/* From `low` to `high`, both included. */
int random_between(uint64_t *state, int low, int high);
/* Folds `value` into a seed or a hash. */
uint64_t random_mix(uint64_t seed, uint64_t value);
