#include "stage/part_job.h"

#include "base/random.h"

#include <math.h>

static const struct overlay_spec *overlay_of(const struct part_job *job) {
    return job->is_picture ? NULL : &job->key.overlays->items[job->index];
}

static struct placeholder_values values_of(const struct part_job *job) {
    return (struct placeholder_values){job->moment.variables, job->moment.wall, job->slide};
}

struct part_job *part_job_create(struct loaded_slide *loaded, size_t index, const char *slide,
                                 const struct moment *moment) {
    struct part_job *job = g_new(struct part_job, 1);
    *job = (struct part_job){.loaded = loaded_slide_ref(loaded),
                             .index = index,
                             .is_picture = index == loaded->overlay_count,
                             .key = load_key_copy(&loaded->key),
                             .label = load_key_label(&loaded->key),
                             .slide = g_strdup(slide),
                             .moment = *moment};
    g_hash_table_ref(moment->variables);
    const struct overlay_spec *overlay = overlay_of(job);
    job->label.subject =
        random_mix(job->label.subject + index, overlay ? g_str_hash(overlay->source) : 0);
    if (overlay && !overlay_has_file(overlay))
        job->label.storage = 0;
    return job;
}

void part_job_destroy(void *data) {
    struct part_job *job = data;
    picture_finish(&job->picture);
    sprite_finish(&job->sprite);
    g_free(job->live_text);
    g_clear_error(&job->error);
    g_hash_table_unref(job->moment.variables);
    g_free(job->slide);
    load_key_finish(&job->key);
    loaded_slide_unref(job->loaded);
    g_free(job);
}

void part_job_draw(struct part_job *job, struct worker *worker) {
    struct placeholder_values values = values_of(job);
    worker_set_label(worker, job->label);
    if (job->is_picture) {
        struct picture_request request = load_key_picture(&job->key, &values);
        request.colour_only = true;
        struct picture_info info = {0};
        load_picture(worker, &request, &job->picture, &info, &job->error);
        job->live_text = info.live_text;
    } else {
        struct load_context context = load_key_overlay(&job->key, overlay_of(job), &values);
        load_sprite(worker, &context, overlay_of(job), &job->sprite, &job->live_text, &job->error);
    }
}

void part_job_fail(struct part_job *job, enum error_kind kind, const char *why, usec now) {
    struct part *part = loaded_slide_part(job->loaded, job->index);
    struct placeholder_values values = values_of(job);
    if (failure_note(&part->failure, kind, why, now))
        part->reported = false;
    /* Another value may do better, such as one that fits in a QR code. */
    part_set_text(part, g_strdup(part->source), &values);
    part->is_new = false;
}

/* Whole laps are taken off the ticker's time, since a lap is about to change its length. */
static usec shift_after_laps(const struct part_job *job, const struct loaded_overlay *old) {
    const struct overlay_spec *overlay = &job->key.overlays->items[job->index];
    usec elapsed = job->moment.now - job->loaded->began;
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
        if (kind == ERROR_LASTING && overlay && !overlay_has_file(overlay))
            install_sprite(job);
        part_job_fail(job, kind, job->error->message, now);
        return;
    }
    if (overlay) {
        install_sprite(job);
    } else if (!install_picture(job)) {
        part_job_fail(job, ERROR_PASSING, "the file has changed, and is yet to be loaded again",
                      now);
        return;
    }
    struct part *part = loaded_slide_part(job->loaded, job->index);
    struct placeholder_values values = values_of(job);
    part_set_text(part, g_steal_pointer(&job->live_text), &values);
    failure_clear(&part->failure);
    part->is_new = false;
}
