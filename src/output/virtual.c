#include "output/virtual.h"

#include "base/image.h"
#include "base/problem.h"
#include "output/pipe.h"

#define REFRESH 60

struct virtual_display {
    struct display display;
    struct image images[2]; /* two, so that it costs what a real display does */
    struct pipe *pipe;
};

static enum presented present(struct display *display, int buffer, struct rect damage) {
    const struct virtual_display *virtual = (struct virtual_display *)display;
    if (virtual->pipe)
        pipe_update(virtual->pipe, &display->buffers[buffer], damage);
    return PRESENT_SHOWN;
}

static void set_power(struct display *display, bool on) {
    const struct virtual_display *virtual = (struct virtual_display *)display;
    if (virtual->pipe && !on)
        pipe_update(virtual->pipe, NULL, (struct rect){0});
}

static bool prepare(struct virtual_display *virtual, bool piped, GError **error) {
    struct mode mode = virtual->display.output.mode;
    for (int i = 0; i < 2; i++) {
        struct image *image = &virtual->images[i];
        *image = image_layout(mode.width, mode.height, 4, 0);
        if (!image_allocate(image))
            return refuse(error, "no memory for a %dx%d screen", mode.width, mode.height);
        virtual->display.buffers[i] = image_frame(image);
    }
    virtual->pipe = piped ? pipe_create(mode, error) : NULL;
    return !piped || virtual->pipe;
}

struct virtual_display *virtual_create(int width, int height, bool piped, GError **error) {
    struct virtual_display *virtual = g_new0(struct virtual_display, 1);
    virtual->display.output.mode = (struct mode){
        .width = width, .height = height, .refresh = REFRESH};
    virtual->display.buffer_count = 2;
    if (!prepare(virtual, piped, error))
        g_clear_pointer(&virtual, virtual_destroy);
    return virtual;
}

void virtual_start(struct virtual_display *virtual, const struct output_context *context) {
    static const struct display_calls calls = {.present = present, .set_power = set_power};
    if (virtual->display.output.name)
        return;
    virtual->display.output.name = g_strdup("HEADLESS-1");
    display_add(&virtual->display, &calls, context);
}

void virtual_destroy(struct virtual_display *virtual) {
    if (!virtual)
        return;
    if (virtual->display.output.name)
        display_remove(&virtual->display);
    pipe_destroy(virtual->pipe);
    image_finish(&virtual->images[0]);
    image_finish(&virtual->images[1]);
    g_free(virtual);
}
