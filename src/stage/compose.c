/* Lays a stage's loaded slides out as a scene. */
#include "stage/parts.h"

#define MINUTE (60 * USEC_PER_SEC)

static bool is_scheduled(const struct stage *stage, const struct overlay_spec *overlay) {
    return when_holds(overlay->when, &stage->moment.local, stage->moment.variables);
}

static void arrange_overlays(const struct stage *stage, const struct loaded_slide *loaded,
                             GArray *overlays, usec *wake) {
    const struct moment *moment = &stage->moment;
    bool sync = stage->player.play_order.playlist->show->sync;
    g_array_set_size(overlays, 0);
    for (size_t i = 0; i < loaded->overlay_count; i++) {
        const struct overlay_spec *spec = &loaded->key.overlays->items[i];
        const struct loaded_overlay *item = &loaded->overlays[i];
        if (when_uses_clock(spec->when))
            *wake = MIN(*wake, moment->now + MINUTE - (moment->wall % MINUTE));
        if (!item->sprite.image.pixels || !is_scheduled(stage, spec))
            continue;
        struct scene_overlay overlay = {
            .sprite = &item->sprite,
            .opacity = spec->opacity,
            .behind = spec->behind,
            .haze = spec->haze,
            .scroll = spec->scroll * view_scale(&stage->view),
            /* The shift depends on this box's past, which other boxes do not share. */
            .began = loaded->began + (sync ? 0 : item->ticker_shift),
        };
        g_array_append_val(overlays, overlay);
    }
}

static struct image clip_image(const struct stage *stage, const struct loaded_slide *loaded,
                               usec time, usec *wake) {
    usec clip_time = CLAMP(time - loaded->began, 0, loaded->clip_end - 1);
    usec next_change = USEC_NEVER;
    if (stage->options.offline)
        clip_wait(loaded->clip, NULL, clip_time);
    struct image image = *clip_frame(loaded->clip, clip_time, &next_change);
    if (next_change < loaded->clip_end)
        *wake = MIN(*wake, loaded->began + next_change);
    /* The next update has to learn of it. */
    bool is_up =
        loaded == stage->alert.loaded || (loaded == stage->slide && stage->player.current.entry);
    if (is_up && !loaded->clip_has_failed && clip_failure(loaded->clip))
        *wake = time;
    return image;
}

static struct scene_slide arrange_slide(const struct stage *stage,
                                        const struct loaded_slide *loaded,
                                        struct arrangement *arrangement, usec time, usec *wake) {
    arrangement->picture = loaded->picture;
    if (loaded->clip)
        arrangement->picture.colour = clip_image(stage, loaded, time, wake);
    arrange_overlays(stage, loaded, arrangement->overlays, wake);
    struct scene_slide slide = {
        .picture = &arrangement->picture,
        .began = loaded->began,
        .zoom_length = loaded->zoom_length,
        .overlays = (void *)arrangement->overlays->data,
        .overlay_count = arrangement->overlays->len,
    };
    if (loaded->key.entry)
        slide.effects = loaded->key.entry->spec->effects;
    return slide;
}

static struct scene empty_scene(struct stage *stage, usec time) {
    stage->layer = (struct scene_layer){.view = stage->view};
    struct point pointer = pointer_at(&stage->pointer, time, stage_epoch(stage));
    return (struct scene){.view = stage->view,
                          .time = time,
                          .pointer_x = pointer.x,
                          .pointer_y = pointer.y,
                          .layers = &stage->layer,
                          .layer_count = 1};
}

void compose_slides(struct stage *stage, usec time, struct scene *scene, usec *wake) {
    *scene = empty_scene(stage, time);
    stage->layer.slide = arrange_slide(stage, stage->slide, &stage->arranged_slide, time, wake);
    if (stage->transition) {
        stage->layer.transition = stage->transition;
        stage->layer.old = arrange_slide(stage, stage->old, &stage->arranged_old, time, wake);
    }
}

bool stage_compose(struct stage *stage, usec time, struct scene *scene, usec *wake) {
    const struct player *player = &stage->player;
    *wake = MIN(player->wake, stage->wake);
    if (player->upcoming.entry && player->upcoming.start > stage->moment.now)
        *wake = MIN(*wake, player->upcoming.start);

    if (stage_can_draw(stage, stage->alert.loaded)) {
        *scene = empty_scene(stage, time);
        stage->layer.slide =
            arrange_slide(stage, stage->alert.loaded, &stage->arranged_slide, time, wake);
        return true;
    }
    /* A screen's first frame is whole: no overlay pops in after it, and no slide before an alert.
     */
    bool has_overlays = stage_can_draw(stage, stage->overlays);
    bool waiting = stage->alert.active || (stage->next_overlays && !has_overlays &&
                                           stage->moment.now < stage->whole_frame_until);
    if (waiting && !stage->composed && stage->moment.now < stage->whole_frame_until)
        *wake = MIN(*wake, stage->whole_frame_until);
    if (!stage_can_draw(stage, stage->slide) || (waiting && !stage->composed))
        return false;
    stage->composed = true;
    compose_slides(stage, time, scene, wake);
    if (has_overlays) {
        GArray *overlays = stage->arranged_overlays.overlays;
        arrange_overlays(stage, stage->overlays, overlays, wake);
        scene->overlays = (void *)overlays->data;
        scene->overlay_count = overlays->len;
    }
    return true;
}

static const char *tap_on(const struct stage *stage, const struct loaded_slide *loaded,
                          struct rect point) {
    if (!stage_can_draw(stage, loaded))
        return NULL;
    for (size_t i = loaded->overlay_count; i > 0; i--) {
        const struct overlay_spec *spec = &loaded->key.overlays->items[i - 1];
        if (spec->tap && is_scheduled(stage, spec) &&
            rect_contains(loaded->overlays[i - 1].sprite.box, point.x, point.y))
            return spec->tap;
    }
    return NULL;
}

const char *stage_tap_command(const struct stage *stage, struct point point) {
    struct rect tile = stage->view.tile;
    struct rect pixel = {tile.x + MIN((int)(point.x * tile.width), tile.width - 1),
                         tile.y + MIN((int)(point.y * tile.height), tile.height - 1), 1, 1};
    pixel = view_turn(&stage->view, pixel);
    if (stage->alert.loaded)
        return tap_on(stage, stage->alert.loaded, pixel);
    const char *command = tap_on(stage, stage->overlays, pixel);
    return command ? command : tap_on(stage, stage->slide, pixel);
}
