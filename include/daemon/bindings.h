/* Turns keys and touches into the commands that the show binds them to. */
#pragma once

#include "daemon/playback.h"

struct bindings;

struct bindings_options {
    sd_event *loop;
    const struct config *config;
    const struct screens *screens;
    const struct playback *playback;
    struct control *control; /* is told of each key and gesture */
    void (*run)(void *data, const struct request *request);
    void *data;
};

struct bindings *bindings_create(const struct bindings_options *options);
void bindings_destroy(struct bindings *bindings);

/* A key (KEY_*) of a television's remote. It commands only `output`, unless that is NULL. */
void bindings_press(struct bindings *bindings, const char *output, int code);

/* Opens or closes the input devices, as the show says. */
void bindings_update(struct bindings *bindings);
