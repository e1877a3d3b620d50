#include "stage/part_job.h"

#include "base/random.h"

#include <math.h>

static const struct overlay_spec *overlay_of(const struct part_job *job) {
    return job->is_picture ? NULL : &job->key.overlays->items[job->index];
}

struct part_job *part_job_create(struct loaded_slide *loaded, size_t index, int page,
                                 const struct placeholder_values *values, usec now) {
    struct part_job *job = g_new(struct part_job, 1);
    *job = (struct part_job){.loaded = loaded_slide_ref(loaded),
                             .index = index,
                             .is_picture = index == loaded->overlay_count,
                             .key = load_key_copy(&loaded->key),
                             .label = load_key_label(&loaded->key),
                             .page = page,
                             .now = now,
                             .slide = g_strdup(values->slide),
                             .photo = photo_copy(values->photo),
                             .known_text = g_strdup(loaded_slide_part(loaded, index)->source)};
    job->values = (struct placeholder_values){scope_ref(values->scope), values->wall_time,
                                              job->slide, &job->photo};
    const struct overlay_spec *overlay = overlay_of(job);
    job->label.subject =
        random_mix(job->label.subject + index, overlay ? g_str_hash(overlay->source) : 0);
    if (overlay && !overlay_files(overlay).paths[0])
        job->label.storage = 0;
    return job;
}

void part_job_destroy(void *data) {
    struct part_job *job = data;
    picture_finish(&job->picture);
    sprite_finish(&job->sprite);
    g_free(job->live_text);
    g_clear_error(&job->error);
    scope_unref(job->values.scope);
    photo_finish(&job->photo);
    g_free(job->known_text);
    g_free(job->slide);
    load_key_finish(&job->key);
    loaded_slide_unref(job->loaded);
    g_free(job);
}

void part_job_draw(struct part_job *job, struct worker *worker) {
    const struct overlay_spec *overlay = overlay_of(job);
    worker_set_label(worker, job->label);
    if (!overlay) {
        struct picture_request request = load_key_picture(&job->key, &job->values);
        request.colour_only = true;
        request.context.live_text = job->known_text;
        struct picture_info info = {0};
        load_picture(worker, &request, &job->picture, &info, &job->error);
        job->live_text = g_steal_pointer(&info.live_text);
        picture_info_finish(&info);
        return;
    }
    struct load_context context = load_key_overlay(&job->key, overlay, &job->values);
    context.live_text = overlay_has_file(overlay) ? job->known_text : NULL;
    if (overlay->table)
        load_table(worker, &context, overlay, job->page, &job->sprite, &job->page_count,
                   &job->error);
    else
        load_sprite(worker, &context, overlay, &job->sprite, &job->live_text, &job->error);
}

void part_job_fail(struct part_job *job, enum error_kind kind, const char *why, usec now) {
    struct part *part = loaded_slide_part(job->loaded, job->index);
    const struct overlay_spec *overlay = overlay_of(job);
    if (failure_note(&part->failure, kind, why, now))
        part->reported = false;
    /* Another value may do better, such as one that fits in a QR code. */
    part_set_text(part, g_strdup(part->source), &job->values);
    if (overlay && overlay->table)
        part->shown = table_signature(overlay->table, &job->values);
    part->is_new = false;
}

/* Whole laps are taken off the ticker's time, since a lap is about to change its length. */
static usec shift_after_laps(const struct part_job *job, const struct loaded_overlay *old) {
    const struct overlay_spec *overlay = &job->key.overlays->items[job->index];
    usec elapsed = job->now - job->loaded->began;
    double speed = overlay->scroll * view_scale(&job->key.view);
    if (old->part.is_new)
        return 0;
    if (old->sprite.period <= 0 || speed == 0)
        return elapsed;
    double lap = old->sprite.period / fabs(speed) * USEC_PER_SEC;
    return elapsed - (usec)fmod((double)(elapsed - old->ticker_shift), lap);
}

static void install_sprite(struct part_job *job) {
    struct loaded_overlay *item = &job->loaded->overlays[job->index];
    item->ticker_shift = shift_after_laps(job, item);
    sprite_finish(&item->sprite);
    item->sprite = job->sprite;
    job->sprite = (struct sprite){0};
}

static void install_page(struct part_job *job, const struct table_spec *table, usec now) {
    struct loaded_overlay *item = &job->loaded->overlays[job->index];
    struct table_page page = {job->sprite, job->page, table_signature(table, &job->values)};
    job->sprite = (struct sprite){0};
    item->sprite.box = page.sprite.box;
    item->pages.count = job->page_count;
    table_pages_install(&item->pages, page, loaded_slide_page_clock(job->loaded, job->index, now));
}

static bool install_picture(struct part_job *job) {
    struct picture *picture = &job->loaded->picture;
    if (!rect_equal(job->picture.loaded_rect, picture->loaded_rect) ||
        job->picture.colour.width != picture->colour.width ||
        job->picture.colour.height != picture->colour.height ||
        (picture->layers.count > 0 && job->picture.occludes != picture->occludes))
        return false;
    if (picture->layers.count > 0) {
        depth_layers_finish(&picture->layers);
        picture->layers = job->picture.layers;
        job->picture.layers = (struct depth_layers){0};
    }
    image_finish(&picture->colour);
    picture->colour = job->picture.colour;
    job->picture.colour = (struct image){0};
    return true;
}

void part_job_install(struct part_job *job, usec now) {
    const struct overlay_spec *overlay = overlay_of(job);
    if (job->error) {
        enum error_kind kind = error_kind_of(job->error);
        /* No code is better than one for the text before. */
        if (kind == ERROR_LASTING && overlay && overlay_has_text(overlay))
            install_sprite(job);
        part_job_fail(job, kind, job->error->message, now);
        return;
    }
    if (overlay && overlay->table) {
        install_page(job, overlay->table, now);
    } else if (overlay) {
        install_sprite(job);
    } else if (!install_picture(job)) {
        part_job_fail(job, ERROR_PASSING, "the file has changed, and is yet to be loaded again",
                      now);
        return;
    }
    struct part *part = loaded_slide_part(job->loaded, job->index);
    part_set_text(part, g_steal_pointer(&job->live_text), &job->values);
    failure_clear(&part->failure);
    part->is_new = false;
}

void part_job_catch_up_pages(struct loaded_slide *loaded, const struct placeholder_values *values,
                             usec now, struct worker *worker) {
    struct placeholder_values own = *values;
    own.photo = &loaded->photo;
    for (size_t i = 0; i < loaded->overlay_count; i++) {
        const struct table_spec *table = loaded->key.overlays->items[i].table;
        g_autofree char *signature = table ? table_signature(table, &own) : NULL;
        struct loaded_overlay *item = &loaded->overlays[i];
        usec wait = USEC_NEVER;
        for (size_t slot = 0; table && slot < G_N_ELEMENTS(item->pages.slots); slot++) {
            int page = table_pages_wanted(&item->pages, signature,
                                          loaded_slide_page_clock(loaded, i, now), &wait);
            if (page < 0)
                break;
            struct part_job *job = part_job_create(loaded, i, page, &own, now);
            part_job_draw(job, worker);
            part_job_install(job, now);
            part_job_destroy(job);
        }
    }
}
