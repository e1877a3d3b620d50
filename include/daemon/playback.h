/* The verbs that move, pause and steer what is playing. */
#pragma once

#include "daemon/screens.h"

struct playback;

struct playback_options {
    const struct config *config;
    struct screens *screens;
    void (*changed)(void *data);
    void *data;
};

struct playback *playback_create(const struct playback_options *options);
void playback_destroy(struct playback *playback);

/* `next`, `previous`, `goto`, `pause`, `resume`, `toggle` and `pointer`. The command's output, if
 * it has one, must exist. */
void playback_run(struct playback *playback, const struct request *request);

/* Whether a key or a touch began a pause, which then ends when the screen is left alone. */
bool playback_is_paused_by_input(const struct playback *playback);
