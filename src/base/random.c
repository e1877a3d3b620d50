#include "base/random.h"

uint64_t random_next(uint64_t *state) {
    *state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t bits = *state;
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

int random_between(uint64_t *state, int low, int high) {
    uint64_t choices = (uint64_t)((int64_t)high - low + 1);
    return (int)(low + (int64_t)(random_next(state) % choices));
}

uint64_t random_mix(uint64_t seed, uint64_t value) {
    uint64_t state = random_next(&seed) ^ value;
    return random_next(&state);
}
