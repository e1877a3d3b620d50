#include "stage/parts.h"

#define OVERLAY_PATIENCE (5 * USEC_PER_SEC)

static void notify_changed(void *data) {
    struct stage *stage = data;
    if (stage->options.changed)
        stage->options.changed(stage->options.data, stage);
}

static struct rect drawn_region(const struct view *view, const struct playlist *playlist) {
    struct rect drawn = view->tile;
    for (size_t i = 0; i < playlist->count && !rect_equal(drawn, view_canvas(view)); i++)
        drawn = rect_bound(drawn,
                           transition_source_region(&playlist->entries[i].spec->transition, view));
    return drawn;
}

void stage_configure(struct stage *stage, const struct stage_setup *setup) {
    if (stage->player.play_order.playlist != setup->playlist)
        player_set_playlist(&stage->player, setup->playlist);
    stage->retry_at = INT64_MIN;
    if (!view_equal(&stage->view, &setup->view)) {
        slides_end_transition(stage);
        stage->composed = false;
        stage->whole_frame_until = stage->moment.now + OVERLAY_PATIENCE;
    }
    stage->view = setup->view;
    stage->drawn = drawn_region(&setup->view, setup->playlist);
    stage->overlay_specs = setup->overlays;
    stage->overlay_files = setup->overlay_files;
    g_free(stage->config_problem);
    stage->config_problem = g_strdup(setup->config_problem);
    g_free(stage->storage_problem);
    stage->storage_problem = g_strdup(setup->storage_problem);
}

bool stage_has_setup(const struct stage *stage, const struct stage_setup *setup) {
    return view_equal(&stage->view, &setup->view) && stage->overlay_specs == setup->overlays &&
           stage->player.play_order.playlist == setup->playlist;
}

struct stage *stage_create(const struct stage_options *options, const struct stage_setup *setup,
                           const struct moment *moment) {
    struct stage *stage = g_new0(struct stage, 1);
    stage->options = *options;
    stage->moment = *moment;
    g_hash_table_ref(moment->variables);
    stage->searching_since = stage->stand_in_at = stage->wake = USEC_NEVER;
    stage->retries_rest_until = INT64_MIN;
    loader_init(&stage->loader, options->tasks, notify_changed, stage);
    loader_init(&stage->alert.loader, options->tasks, notify_changed, stage);
    stage->updater =
        (struct part_updater){.tasks = options->tasks, .finished = notify_changed, .data = stage};
    stage->arranged_slide.overlays = g_array_new(FALSE, FALSE, sizeof(struct scene_overlay));
    stage->arranged_old.overlays = g_array_copy(stage->arranged_slide.overlays);
    stage->arranged_overlays.overlays = g_array_copy(stage->arranged_slide.overlays);
    player_init(&stage->player, setup->playlist, options->shuffle_seed);
    stage_configure(stage, setup);
    return stage;
}

void stage_destroy(struct stage *stage) {
    if (!stage)
        return;
    stage_set_alert(stage, NULL);
    slides_end_transition(stage);
    loader_finish(&stage->loader);
    loader_finish(&stage->alert.loader);
    failure_clear(&stage->card_failure);
    part_updater_finish(&stage->updater);
    loaded_slide_unref(stage->slide);
    loaded_slide_unref(stage->overlays);
    loaded_slide_unref(stage->next_overlays);
    g_array_unref(stage->arranged_slide.overlays);
    g_array_unref(stage->arranged_old.overlays);
    g_array_unref(stage->arranged_overlays.overlays);
    player_finish(&stage->player);
    g_hash_table_unref(stage->moment.variables);
    g_free(stage->config_problem);
    g_free(stage->storage_problem);
    g_free(stage);
}

struct player *stage_player(struct stage *stage) {
    return &stage->player;
}

const struct moment *stage_moment(const struct stage *stage) {
    return &stage->moment;
}

struct placeholder_values stage_values(const struct stage *stage, const char *slide) {
    return (struct placeholder_values){stage->moment.variables, stage->moment.wall, slide};
}

struct load_key stage_key_for(const struct stage *stage, struct playlist *playlist,
                              const struct entry *entry) {
    return (struct load_key){.playlist = playlist,
                             .entry = entry,
                             .overlays = &entry->spec->overlays,
                             .files = entry->files,
                             .view = stage->view,
                             .drawn = stage->drawn};
}

bool stage_can_draw(const struct stage *stage, const struct loaded_slide *loaded) {
    return loaded && view_equal(&loaded->key.view, &stage->view);
}

usec stage_epoch(const struct stage *stage) {
    bool sync = stage->player.play_order.playlist->show->sync;
    return sync ? stage->moment.now - stage->moment.wall : stage->options.epoch;
}

void stage_steer(struct stage *stage, struct point to) {
    pointer_steer(&stage->pointer, to, stage->moment.now, stage_epoch(stage));
}

const char *stage_slide_name(const struct stage *stage) {
    return stage->slide && stage->slide->key.entry ? stage->slide->key.entry->name : NULL;
}

void stage_begin_showing(struct stage *stage) {
    static uint64_t serials;
    stage->showing_serial = ++serials;
}

struct stage_showing stage_showing(const struct stage *stage) {
    const struct loaded_slide *loaded = stage->alert.loaded ? stage->alert.loaded : stage->slide;
    const struct entry *entry = loaded ? loaded->key.entry : NULL;
    return (struct stage_showing){stage->showing_serial, entry ? entry->name : NULL,
                                  entry ? entry->path : NULL};
}

void stage_wake_by(struct stage *stage, usec time) {
    stage->wake = MIN(stage->wake, time);
}

void stage_retry(struct stage *stage) {
    player_retry_all(&stage->player);
    stage->retry_at = stage->retries_rest_until = INT64_MIN;
    failure_retry_now(&stage->card_failure);
    failure_retry_now(&stage->alert.card_failure);
    failure_retry_now(&stage->alert.slide_failure);
    loaded_slide_retry_parts(stage->slide);
    loaded_slide_retry_parts(stage->overlays);
    loaded_slide_retry_parts(stage->alert.loaded);
}

/* The next set goes up once each of its overlays has been tried. */
static void swap_overlays(struct stage *stage) {
    if (!stage->next_overlays || loaded_slide_has_new_parts(stage->next_overlays))
        return;
    loaded_slide_keep_overlays(stage->next_overlays, stage->overlays);
    loaded_slide_unref(stage->overlays);
    stage->overlays = g_steal_pointer(&stage->next_overlays);
}

static void update_overlays(struct stage *stage) {
    struct load_key key = {.playlist = stage->player.play_order.playlist,
                           .overlays = stage->overlay_specs,
                           .files = stage->overlay_files,
                           .view = stage->view,
                           .drawn = stage->view.tile};
    /* A set whose files have changed again is finished first, or none might ever be. */
    if (stage->next_overlays && !load_key_is_like(&stage->next_overlays->key, &key))
        g_clear_pointer(&stage->next_overlays, loaded_slide_unref);
    swap_overlays(stage);
    if (!stage->next_overlays && !loaded_slide_fills(stage->overlays, &key)) {
        stage->next_overlays = loaded_slide_of_new_overlays(&key);
        swap_overlays(stage);
    }
    if (stage->overlays)
        stage->overlays->began = stage_epoch(stage);
}

static void take_moment(struct stage *stage, const struct moment *moment) {
    struct moment latest = *moment;
    usec offset = moment->wall - moment->now;
    if (moment->now < stage->moment.now) {
        if (offset == stage->moment.wall - stage->moment.now)
            latest.local = stage->moment.local;
        latest.now = stage->moment.now;
        latest.wall = latest.now + offset;
    }
    if (latest.variables != stage->moment.variables)
        player_reconsider(&stage->player);
    g_hash_table_ref(latest.variables);
    g_hash_table_unref(stage->moment.variables);
    stage->moment = latest;
}

void stage_update(struct stage *stage, const struct moment *moment) {
    take_moment(stage, moment);
    stage->wake = USEC_NEVER;
    alert_update(stage);
    slides_update(stage);
    update_overlays(stage);

    struct updated_slides slides = {
        .visible = {stage->alert.loaded, stage->slide, stage->overlays, stage->next_overlays},
        .waiting = loads_waiting(stage),
        .slide = stage_slide_name(stage)};
    stage_wake_by(stage, part_updater_update(&stage->updater, &slides, &stage->moment));
    if (stage->next_overlays && !loaded_slide_has_new_parts(stage->next_overlays))
        stage_wake_by(stage, stage->moment.now);
    for (size_t i = 0; i < VISIBLE_SLIDES; i++)
        problems_report_parts(stage, slides.visible[i]);
}
