#include "daemon/screenshots.h"

#include "media/encode.h"

/* Each holds a frame and a worker. */
#define MAX_AT_ONCE 2

struct screenshots {
    struct tasks *tasks;
    struct renderer *renderer;
    struct screens *screens;
    GSList *encoding;
};

struct screenshot {
    struct screenshots *owner; /* NULL once that has gone */
    struct reply *reply;
    struct worker *worker;
    struct picture still;
    int rotation, width;
    json_t *fields;
    GError *error;
};

static void encode(void *data) {
    struct screenshot *shot = data;
    g_autoptr(GBytes) png =
        encode_png(shot->worker, &shot->still.colour, shot->rotation, shot->width, &shot->error);
    if (png) {
        g_autofree char *text = g_base64_encode(g_bytes_get_data(png, NULL), g_bytes_get_size(png));
        shot->fields = json_pack("{s:s}", "png", text);
    }
}

static void answer(void *data) {
    g_autofree struct screenshot *shot = data;
    g_autoptr(GError) error = shot->error;
    if (shot->owner)
        shot->owner->encoding = g_slist_remove(shot->owner->encoding, shot);
    worker_destroy(shot->worker);
    picture_finish(&shot->still);
    if (!shot->fields)
        reply_fail(shot->reply, "cannot encode the screenshot: %s",
                   error ? error->message : NO_THREAD);
    else
        reply_succeed(shot->reply, shot->fields);
}

static bool compose(struct screens *screens, const struct screen *screen, struct scene *scene) {
    static const struct picture dark = {0};
    static struct scene_layer layer;
    if (!screen->output->powered) {
        layer = (struct scene_layer){.view = screen->view, .slide.picture = &dark};
        *scene = (struct scene){.view = screen->view, .layers = &layer, .layer_count = 1};
        return true;
    }
    usec wake = USEC_NEVER;
    screens_update(screens);
    return stage_compose(screen->stage, stage_moment(screen->stage)->now, scene, &wake);
}

void screenshots_take(struct screenshots *screenshots, const struct request *request) {
    const struct screen *screen = screens_find(screenshots->screens, request->command->output);
    struct reply *reply = request->reply;
    struct scene scene;
    struct picture still = {0};
    if (!screen) {
        reply_fail(reply, "there is no display to take a screenshot of");
    } else if (g_slist_length(screenshots->encoding) == MAX_AT_ONCE) {
        reply_fail(reply, "other screenshots are being taken; try again in a moment");
    } else if (!compose(screenshots->screens, screen, &scene)) {
        reply_fail(reply, "the first slide is still loading; try again in a moment");
    } else if (!renderer_freeze(screenshots->renderer, &scene, scene.view.tile, &still)) {
        reply_fail(reply, "there is not enough memory for a screenshot");
    } else {
        struct screenshot *shot = g_new(struct screenshot, 1);
        screenshots->encoding = g_slist_prepend(screenshots->encoding, shot);
        *shot = (struct screenshot){.owner = screenshots,
                                    .reply = reply,
                                    .worker = worker_create(),
                                    .still = still,
                                    .width = request->command->width,
                                    .rotation = scene.view.rotation};
        tasks_start(screenshots->tasks, encode, answer, shot);
    }
}

struct screenshots *screenshots_create(struct tasks *tasks, struct renderer *renderer,
                                       struct screens *screens) {
    struct screenshots *screenshots = g_new(struct screenshots, 1);
    *screenshots = (struct screenshots){.tasks = tasks, .renderer = renderer, .screens = screens};
    return screenshots;
}

static void cancel(void *data) {
    struct screenshot *shot = data;
    shot->owner = NULL;
    worker_cancel(shot->worker);
}

void screenshots_destroy(struct screenshots *screenshots) {
    if (!screenshots)
        return;
    g_slist_free_full(screenshots->encoding, cancel);
    g_free(screenshots);
}
