#include "stage/arrangement.h"

void arrangement_finish(struct arrangement *arrangement) {
    g_clear_pointer(&arrangement->overlays, g_array_unref);
}

static void add_sprite(GArray *overlays, struct scene_overlay overlay, const struct sprite *sprite,
                       double opacity) {
    overlay.sprite = sprite;
    overlay.opacity *= opacity;
    if (sprite && sprite->image.pixels)
        g_array_append_val(overlays, overlay);
}

static void arrange_overlays(GArray *overlays, const struct stage_context *context,
                             const struct loaded_slide *loaded, usec time, usec *wake) {
    g_array_set_size(overlays, 0);
    for (size_t i = 0; i < loaded->overlay_count; i++) {
        const struct overlay_spec *spec = &loaded->key.overlays->items[i];
        const struct loaded_overlay *item = &loaded->overlays[i];
        if (when_uses_clock(spec->when))
            *wake = MIN(*wake, moment_next_minute(&context->moment));
        if (!moment_is_in(&context->moment, spec->when))
            continue;
        struct scene_overlay overlay = {
            .opacity = spec->opacity,
            .behind = overlay_is_in_scene(spec),
            .has_depth = spec->has_depth,
            .depth = spec->depth,
            .haze = spec->haze,
            .scroll = spec->scroll * view_scale(&loaded->key.view),
            /* The shift depends on this box's past, which other boxes do not share. */
            .began = loaded->began + (context->sync ? 0 : item->ticker_shift),
        };
        struct page_view view = {.current = &item->sprite, .opacity = 1, .wait = USEC_NEVER};
        if (spec->table)
            view = table_pages_view(&item->pages, loaded_slide_page_clock(loaded, i, time));
        add_sprite(overlays, overlay, view.old, view.old_opacity);
        add_sprite(overlays, overlay, view.current, view.opacity);
        if (view.wait != USEC_NEVER)
            *wake = MIN(*wake, time + view.wait);
    }
}

static struct image clip_image(const struct stage_context *context,
                               const struct loaded_slide *loaded, usec time, usec *wake) {
    usec clip_time = CLAMP(time - loaded->began, 0, loaded->clip_end - 1);
    usec next_change = USEC_NEVER;
    if (context->options.offline)
        clip_wait(loaded->clip, NULL, clip_time);
    struct image image = *clip_frame(loaded->clip, clip_time, &next_change);
    if (next_change < loaded->clip_end)
        *wake = MIN(*wake, loaded->began + next_change);
    return image;
}

/* With what the config leaves to the picture filled in. */
static struct effects effects_of(const struct entry *entry, const struct framing *framing) {
    struct effects effects = entry->spec->effects;
    if (effects.parallax.auto_strength || entry->maps[MAP_DEPTH].is_auto)
        effects.parallax.strength = framing->strength;
    if (effects.parallax.auto_focus)
        effects.parallax.focus = framing->focus;
    if (effects_push(&effects) && !effects.zoom.enabled)
        effects.zoom = (struct zoom){true, 1, PUSH_ZOOM, framing->subject_x, framing->subject_y};
    return effects;
}

struct scene_slide arrangement_make(struct arrangement *arrangement,
                                    const struct stage_context *context,
                                    const struct loaded_slide *loaded, usec time, usec *wake) {
    if (!arrangement->overlays)
        arrangement->overlays = g_array_new(FALSE, FALSE, sizeof(struct scene_overlay));
    arrangement->picture = loaded->picture;
    if (loaded->clip)
        arrangement->picture.colour = clip_image(context, loaded, time, wake);
    arrange_overlays(arrangement->overlays, context, loaded, time, wake);
    struct scene_slide slide = {
        .picture = &arrangement->picture,
        .began = loaded->began,
        .zoom_length = loaded->zoom_length,
        .overlays = (void *)arrangement->overlays->data,
        .overlay_count = arrangement->overlays->len,
    };
    if (loaded->key.entry) {
        slide.effects = effects_of(loaded->key.entry, &loaded->picture.framing);
        slide.seed = g_str_hash(loaded->key.entry->name);
    }
    return slide;
}

bool arrangement_found_failure(const struct loaded_slide *loaded) {
    return loaded->clip && !loaded->clip_has_failed && clip_failure(loaded->clip);
}

const char *arrangement_tap_command(const struct stage_context *context,
                                    const struct loaded_slide *loaded, int x, int y,
                                    bool under_zone) {
    struct rect pixel = view_turn(&loaded->key.view, (struct rect){x, y, 1, 1});
    for (size_t i = loaded->overlay_count; i > 0; i--) {
        const struct overlay_spec *spec = &loaded->key.overlays->items[i - 1];
        if (spec->tap && !(under_zone && overlay_is_in_scene(spec)) &&
            moment_is_in(&context->moment, spec->when) &&
            rect_contains(loaded->overlays[i - 1].sprite.box, pixel.x, pixel.y))
            return spec->tap;
    }
    return NULL;
}
