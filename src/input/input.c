#include "input/input.h"

#include "base/log.h"
#include "base/view.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <libevdev/libevdev.h>
#include <libinput.h>
#include <string.h>
#include <unistd.h>

/* A mouse crosses the screen in this many of its units. */
#define MOUSE_TRAVEL 1000.0

struct input {
    const struct input_listener *listener;
    void *data;
    struct libinput *libinput;
    sd_event_source *source;
    struct gesture_tracker mouse, finger;
    int finger_slot;
};

static int open_device(const char *path, int flags, void *data) {
    int fd = open(path, flags | O_CLOEXEC);
    int failure = errno;
    if (fd < 0 && failure == EACCES)
        log_warning("cannot read keys or touches; this user needs to be in the group input");
    return fd < 0 ? -failure : fd;
}

static void close_device(int fd, void *data) {
    close(fd);
}

static void ignore_log(struct libinput *libinput, enum libinput_log_priority priority,
                       const char *format, va_list arguments) {
}

char *input_key_name(int code) {
    const char *constant = libevdev_event_code_get_name(EV_KEY, code);
    return g_ascii_strdown(constant ? constant + strlen("KEY_") : "unknown", -1);
}

static void on_key(const struct input *input, struct libinput_event_keyboard *event) {
    if (libinput_event_keyboard_get_key_state(event) == LIBINPUT_KEY_STATE_PRESSED)
        input->listener->key(input->data, (int)libinput_event_keyboard_get_key(event));
}

static void move(const struct input *input, struct gesture_tracker *gesture, const char *output,
                 double x, double y) {
    gesture_move(gesture, CLAMP(x, 0, 1), CLAMP(y, 0, 1));
    input->listener->point(input->data, output, gesture->x, gesture->y);
}

static void move_on_panel(const struct input *input, struct gesture_tracker *gesture,
                          const char *output, double x, double y) {
    view_unturn_point(input->listener->rotation(input->data, output), &x, &y);
    move(input, gesture, output, x, y);
}

static void lift(const struct input *input, struct gesture_tracker *gesture, const char *output,
                 uint64_t at) {
    enum swipe swipe = 0;
    enum gesture_kind kind = gesture_end(gesture, (usec)at, &swipe);
    if (kind == GESTURE_IS_TAP)
        input->listener->tap(input->data, output, gesture->start_x, gesture->start_y);
    else if (kind == GESTURE_IS_SWIPE)
        input->listener->swipe(input->data, output, swipe);
}

static void on_pointer(struct input *input, enum libinput_event_type type,
                       struct libinput_event_pointer *event, const char *output) {
    struct gesture_tracker *mouse = &input->mouse;
    uint64_t at = libinput_event_pointer_get_time_usec(event);
    if (type == LIBINPUT_EVENT_POINTER_MOTION)
        move(input, mouse, output, mouse->x + (libinput_event_pointer_get_dx(event) / MOUSE_TRAVEL),
             mouse->y + (libinput_event_pointer_get_dy(event) / MOUSE_TRAVEL));
    else if (type == LIBINPUT_EVENT_POINTER_MOTION_ABSOLUTE)
        move_on_panel(input, mouse, output,
                      libinput_event_pointer_get_absolute_x_transformed(event, 1),
                      libinput_event_pointer_get_absolute_y_transformed(event, 1));
    else if (libinput_event_pointer_get_button(event) != BTN_LEFT)
        return;
    else if (libinput_event_pointer_get_button_state(event) == LIBINPUT_BUTTON_STATE_PRESSED)
        gesture_begin(mouse, mouse->x, mouse->y, (usec)at);
    else
        lift(input, mouse, output, at);
}

/* Only the first finger counts. */
static void on_touch(struct input *input, enum libinput_event_type type,
                     struct libinput_event_touch *event, const char *output) {
    struct gesture_tracker *finger = &input->finger;
    int slot = libinput_event_touch_get_seat_slot(event);
    uint64_t at = libinput_event_touch_get_time_usec(event);
    bool lands = type == LIBINPUT_EVENT_TOUCH_DOWN && !finger->down;
    if (!lands && (!finger->down || slot != input->finger_slot))
        return;
    input->finger_slot = slot;
    if (type == LIBINPUT_EVENT_TOUCH_CANCEL)
        finger->down = false;
    else if (type == LIBINPUT_EVENT_TOUCH_UP)
        lift(input, finger, output, at);
    else
        move_on_panel(input, finger, output, libinput_event_touch_get_x_transformed(event, 1),
                      libinput_event_touch_get_y_transformed(event, 1));
    if (lands)
        gesture_begin(finger, finger->x, finger->y, (usec)at);
}

static void handle(struct input *input, struct libinput_event *event) {
    enum libinput_event_type type = libinput_event_get_type(event);
    const char *output = libinput_device_get_output_name(libinput_event_get_device(event));
    if (type == LIBINPUT_EVENT_KEYBOARD_KEY)
        on_key(input, libinput_event_get_keyboard_event(event));
    else if (type >= LIBINPUT_EVENT_POINTER_MOTION && type <= LIBINPUT_EVENT_POINTER_BUTTON)
        on_pointer(input, type, libinput_event_get_pointer_event(event), output);
    else if (type >= LIBINPUT_EVENT_TOUCH_DOWN && type <= LIBINPUT_EVENT_TOUCH_CANCEL)
        on_touch(input, type, libinput_event_get_touch_event(event), output);
}

static int on_readable(sd_event_source *source, int fd, uint32_t events, void *data) {
    struct input *input = data;
    libinput_dispatch(input->libinput);
    for (struct libinput_event *event = NULL; (event = libinput_get_event(input->libinput));
         libinput_event_destroy(event))
        handle(input, event);
    return 0;
}

struct input *input_create(sd_event *loop, const struct input_listener *listener, void *data) {
    static const struct libinput_interface interface = {open_device, close_device};
    struct udev *udev = udev_new();
    struct input *input = g_new(struct input, 1);
    *input = (struct input){.listener = listener,
                            .data = data,
                            .libinput =
                                udev ? libinput_udev_create_context(&interface, NULL, udev) : NULL,
                            .mouse = {.x = 0.5, .y = 0.5}};
    udev_unref(udev);
    /* It would log_libinput of every event that waited for a frame to be drawn. */
    if (input->libinput)
        libinput_log_set_handler(input->libinput, ignore_log);
    if (input->libinput && libinput_udev_assign_seat(input->libinput, "seat0") == 0 &&
        sd_event_add_io(loop, &input->source, libinput_get_fd(input->libinput), EPOLLIN,
                        on_readable, input) >= 0)
        return input;
    log_warning("cannot ask udev for input devices, so keys and touches are ignored");
    input_destroy(input);
    return NULL;
}

void input_destroy(struct input *input) {
    if (!input)
        return;
    sd_event_source_disable_unref(input->source);
    libinput_unref(input->libinput);
    g_free(input);
}
