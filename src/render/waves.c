#include "render/waves.h"

#include <math.h>
#include <stdint.h>
#include <sys/param.h>

/* A displacement that changes as fast as the position itself would fold the picture. */
#define STEEPEST 0.9

/* No speed is above 39 radians a second, which still runs forward at 12.5 frames a second. */
static const struct waves presets[] = {
    [HAZE_HEAT] = {{{AXIS_U, AXIS_V, 0.001, 190, 17}, {AXIS_V, AXIS_U, 0.0009, 100, 19}},
                   .count = 2},
    [HAZE_WAVE] = {{{AXIS_U, AXIS_V, 0.003, 100, 1.8}}, .count = 1},
    [HAZE_JET] = {{{AXIS_U, AXIS_U, 0.0025, 25, -38}, {AXIS_V, AXIS_V, 0.0016, 40, 26}},
                  .count = 2},
    [HAZE_FLAME] = {{{AXIS_U, AXIS_U, 0.0021, 120, 19},
                     {AXIS_V, AXIS_V, 0.0028, 120, 17},
                     {AXIS_V, AXIS_V, 0.0028, 35, 26},
                     {AXIS_V, AXIS_V, 0.0028, 90, 12}},
                    .count = 4},
    [HAZE_WATER] = {{{AXIS_U, AXIS_V, 0.0018, 90, -2.8},
                     {AXIS_V, AXIS_V, 0.0019, 110, -4.3},
                     {AXIS_V, AXIS_V, 0.00095, 190, -4.7},
                     {AXIS_V, AXIS_U, 0.0019, 35, -1}},
                    .count = 4,
                    .water = true},
    [HAZE_STEAM] = {{{AXIS_U, AXIS_V, 0.0012, 45, STEAM_SPEED},
                     {AXIS_U, AXIS_V, 0.0005, 110, 6.1},
                     {AXIS_V, AXIS_U, 0.0008, 60, 1.7}},
                    .count = 3},
};

/* The share of a water wave's amplitude that is left at the horizon. */
static const double far_share[] = {[AXIS_U] = 3.0 / 18, [AXIS_V] = 2.0 / 19};

static double ratio(double given, double standard) {
    return isnan(given) ? 1 : given / standard;
}

struct waves waves_of(const struct haze *haze) {
    struct waves waves = presets[haze->preset];
    const struct wave first = waves.items[0];
    double steepness[2] = {0};
    for (size_t i = 0; i < waves.count; i++) {
        struct wave *wave = &waves.items[i];
        *wave = presets[haze->preset].items[i];
        wave->amplitude *= ratio(haze->amplitude, first.amplitude);
        wave->frequency *= ratio(haze->frequency, first.frequency);
        wave->speed *= ratio(haze->speed, first.speed);
        if (wave->moves == wave->along)
            steepness[wave->moves] += wave->amplitude * wave->frequency;
    }
    for (struct wave *wave = waves.items; wave < waves.items + waves.count; wave++) {
        if (!waves.water && wave->moves == wave->along && steepness[wave->moves] > STEEPEST)
            wave->amplitude *= STEEPEST / steepness[wave->moves];
    }
    waves.horizon = haze->horizon;
    waves.steepness = steepness[AXIS_V];
    return waves;
}

struct waves waves_at(struct waves waves, double seconds) {
    for (size_t i = 0; i < waves.count; i++)
        waves.items[i].speed = fmod(waves.items[i].speed * seconds, 2 * M_PI);
    return waves;
}

/* Good to 4e-6, several times faster than sin(), and the same with every libm. */
static double sine(double angle) {
    int half_turns = (int)((angle * M_1_PI) + 1024.5) - 1024;
    double x = angle - (half_turns * M_PI);
    double square = x * x;
    double tail = (1.0 / 120) + (square * ((-1.0 / 5040) + (square * (1.0 / 362880))));
    return (half_turns & 1 ? -x : x) * (1 + (square * ((-1.0 / 6) + (square * tail))));
}

static double wave_value(const struct wave *wave, double position) {
    return sine((wave->frequency * position) + wave->speed);
}

static struct wave_sample sample_water(const struct waves *waves, int axis, double position) {
    const struct wave *swell = &waves->items[waves->count - 1];
    struct wave_sample sample = {0};
    if (axis == AXIS_U) {
        sample.cross = wave_value(swell, position);
        return sample;
    }
    double nearness = MIN(1, (position - waves->horizon) / (1 - waves->horizon));
    if (nearness <= 0)
        return sample;
    double root = sqrt(nearness);
    double size[2];
    for (int moves = 0; moves < 2; moves++)
        size[moves] = far_share[moves] + ((1 - far_share[moves]) * nearness);
    /* Ripples crowd together toward the horizon, where they must flatten so as not to fold. */
    size[AXIS_V] = MIN(size[AXIS_V], 0.7 * STEEPEST * 2 * root * (1 - waves->horizon) /
                                         MAX(waves->steepness, 1e-9));
    for (const struct wave *wave = waves->items; wave < swell; wave++)
        sample.shift[wave->moves] += size[wave->moves] * wave->amplitude * wave_value(wave, root);
    sample.cross = size[AXIS_V] * swell->amplitude;
    return sample;
}

struct wave_sample waves_sample(const struct waves *waves, int axis, double position) {
    if (waves->water)
        return sample_water(waves, axis, position);
    struct wave_sample sample = {0};
    for (const struct wave *wave = waves->items; wave < waves->items + waves->count; wave++) {
        if (wave->along == axis)
            sample.shift[wave->moves] += wave->amplitude * wave_value(wave, position);
    }
    return sample;
}

double waves_max_offset(const struct waves *waves, int axis) {
    double max_offset = 0;
    for (size_t i = 0; i < waves->count; i++)
        max_offset += waves->items[i].moves == axis ? waves->items[i].amplitude : 0;
    return max_offset;
}

double waves_max_slope(const struct waves *waves, int along, int moves) {
    /* Ripples crowd together without limit toward the horizon. */
    if (waves->water && along == AXIS_V)
        return INFINITY;
    double slope = 0;
    for (const struct wave *wave = waves->items; wave < waves->items + waves->count; wave++)
        slope += wave->along == along && wave->moves == moves
                     ? fabs(wave->amplitude * wave->frequency)
                     : 0;
    return slope;
}
