/* Keyboards, mice and touch screens through libinput, as they come and go. */
#pragma once

#include "input/gesture.h"

#include <systemd/sd-event.h>

/* `output` is the connector that udev ties the device to (WL_OUTPUT), or NULL. Points run from 0 to
 * 1 across the screen as the viewer sees it. */
struct input_listener {
    /* How far that output's picture is turned, which a touch has to undo. */
    int (*rotation)(void *data, const char *output);
    void (*key)(void *data, int code);
    void (*point)(void *data, const char *output, double x, double y);
    void (*tap)(void *data, const char *output, double x, double y);
    void (*swipe)(void *data, const char *output, enum swipe swipe);
};

struct input;

/* As the config names it. The caller frees it. */
char *input_key_name(int code);

/* NULL, with the reason logged, if the system has no udev to ask. */
struct input *input_create(sd_event *loop, const struct input_listener *listener, void *data);
void input_destroy(struct input *input);
