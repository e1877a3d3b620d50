/* Draws the frame again in ordinary memory, since scan-out memory is never read. */
#include "daemon/parts.h"
#include "media/encode.h"

/* Each holds a frame and a worker. */
#define MAX_AT_ONCE 2

struct screenshot {
    struct daemon *daemon;
    struct reply *reply;
    struct worker *worker;
    struct picture still;
    int rotation;
    json_t *fields;
    GError *error;
};

static void encode(void *data) {
    struct screenshot *shot = data;
    g_autoptr(GBytes) png =
        encode_png(shot->worker, &shot->still.colour, shot->rotation, &shot->error);
    if (png) {
        g_autofree char *text = g_base64_encode(g_bytes_get_data(png, NULL), g_bytes_get_size(png));
        shot->fields = json_pack("{s:s}", "png", text);
    }
}

static void answer(void *data) {
    g_autofree struct screenshot *shot = data;
    g_autoptr(GError) error = shot->error;
    shot->daemon->screenshots = g_slist_remove(shot->daemon->screenshots, shot);
    worker_destroy(shot->worker);
    picture_finish(&shot->still);
    if (!shot->fields)
        reply_fail(shot->reply, "cannot encode the screenshot: %s",
                   error ? error->message : NO_THREAD);
    else
        reply_succeed(shot->reply, shot->fields);
}

static bool compose(struct screen *screen, struct scene *scene) {
    static const struct picture dark = {0};
    static struct scene_layer layer;
    if (!screen->stage)
        return false;
    if (!screen->output->powered) {
        layer = (struct scene_layer){.view = screen->view, .slide.picture = &dark};
        *scene = (struct scene){.view = screen->view, .layers = &layer, .layer_count = 1};
        return true;
    }
    usec wake = USEC_NEVER;
    screens_refresh(screen->daemon);
    return stage_compose(screen->stage, stage_moment(screen->stage)->now, scene, &wake);
}

void screenshot_take(struct daemon *daemon, const struct command *command, struct reply *reply) {
    struct screen *screen = screens_find(daemon, command->output);
    struct scene scene;
    struct picture still = {0};
    if (!screen) {
        reply_fail(reply, "there is no display to take a screenshot of");
    } else if (g_slist_length(daemon->screenshots) == MAX_AT_ONCE) {
        reply_fail(reply, "other screenshots are being taken; try again in a moment");
    } else if (!compose(screen, &scene)) {
        reply_fail(reply, "the first slide is still loading; try again in a moment");
    } else if (!renderer_freeze(daemon->options->renderer, &scene, scene.view.tile, &still)) {
        reply_fail(reply, "there is not enough memory for a screenshot");
    } else {
        struct screenshot *shot = g_new(struct screenshot, 1);
        daemon->screenshots = g_slist_prepend(daemon->screenshots, shot);
        *shot = (struct screenshot){.daemon = daemon,
                                    .reply = reply,
                                    .worker = worker_create(),
                                    .still = still,
                                    .rotation = scene.view.rotation};
        tasks_start(daemon->tasks, encode, answer, shot);
    }
}

void screenshot_cancel_all(struct daemon *daemon) {
    for (GSList *link = daemon->screenshots; link; link = link->next)
        worker_cancel(((struct screenshot *)link->data)->worker);
}
