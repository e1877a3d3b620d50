/* Makes requests of one worker for the end-to-end tests, which cannot otherwise see an error's
 * kind. Each line that it reads is a verb and its arguments, with tabs between, and is answered by
 * a line:
 *
 *   picture PATH [DEPTH_MAP]   "ok" and the colour in the middle
 *   clip PATH                  "ok" once every frame has been drawn
 *   pages PATH                 "ok" and their number
 *   text WORDS                 "ok"
 *   confinement                "ok", and then whether under Landlock and under seccomp
 */
#include "media/clip.h"

#include <stdio.h>

#define SIDE 64
#define CLIP_STEP (100 * USEC_PER_MSEC)

static struct load_context context(void) {
    struct view view = view_for_panel(SIDE, SIDE, 0, NULL);
    return (struct load_context){.view = view, .region = view.tile};
}

static void play(struct worker *worker, const struct picture_request *request,
                 struct picture *first, usec length, GError **error) {
    struct clip *clip = clip_open(worker, request, first, error);
    for (usec time = 0; clip && time < length && !clip_failure(clip); time += CLIP_STEP)
        clip_wait(clip, worker, time);
    if (clip && clip_failure(clip))
        g_set_error_literal(error, SWELTER_ERROR, clip_failure_kind(clip), clip_failure(clip));
    clip_destroy(clip);
}

static void load_file(struct worker *worker, char **words, GString *result, GError **error) {
    struct map_spec maps[MAP_KIND_COUNT] = {[MAP_DEPTH].path = words[2]};
    struct picture_request request = {
        .context = context(), .path = words[1], .fit = FIT_STRETCH, .oversample = 1, .maps = maps};
    struct picture picture;
    struct picture_info info;
    if (!load_picture(worker, &request, &picture, &info, error))
        return;
    const uint8_t *middle = image_at(&picture.colour, SIDE / 2, SIDE / 2);
    if (g_str_equal(words[0], "clip"))
        play(worker, &request, &picture, info.length, error);
    else
        g_string_append_printf(result, " %02x%02x%02x", middle[2], middle[1], middle[0]);
    picture_finish(&picture);
    g_free(info.live_text);
}

static void load_text(struct worker *worker, char *text, GError **error) {
    struct load_context whole = context();
    struct overlay_spec overlay = {.kind = OVERLAY_TEXT, .source = text};
    struct sprite sprite = {0};
    g_autofree char *live_text = NULL;
    load_sprite(worker, &whole, &overlay, &sprite, &live_text, error);
    sprite_finish(&sprite);
}

static void obey(struct worker *worker, char **words, GString *result, GError **error) {
    int pages = 0;
    if (g_str_equal(words[0], "confinement")) {
        struct confinement confinement = worker_confinement();
        g_string_append_printf(result, " %d %d", confinement.landlock, confinement.seccomp);
    } else if (g_str_equal(words[0], "text")) {
        load_text(worker, words[1], error);
    } else if (g_str_equal(words[0], "pages")) {
        load_pages(worker, words[1], &pages, error);
        g_string_append_printf(result, " %d", pages);
    } else {
        load_file(worker, words, result, error);
    }
}

int main(void) {
    static const char *const kinds[] = {
        [ERROR_LASTING] = "lasting", [ERROR_PASSING] = "passing", [ERROR_UPGRADED] = "upgraded"};
    struct worker *worker = worker_create();
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        g_auto(GStrv) words = g_strsplit(g_strchomp(line), "\t", 0);
        g_autoptr(GString) result = g_string_new("ok");
        g_autoptr(GError) error = NULL;
        obey(worker, words, result, &error);
        if (error)
            g_string_printf(result, "%s: %s", kinds[error_kind_of(error)], error->message);
        (void)puts(result->str);
        (void)fflush(stdout);
    }
    worker_destroy(worker);
    return 0;
}
