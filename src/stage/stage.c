#include "base/log.h"
#include "stage/parts.h"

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
    if (stage->player.lineup.playlist != setup->playlist)
        player_set_playlist(&stage->player, setup->playlist);
    if (!view_equal(&stage->view, &setup->view)) {
        slides_end_transition(stage);
        stage->composed = false;
    }
    stage->view = setup->view;
    stage->drawn = drawn_region(&setup->view, setup->playlist);
    stage->overlay_specs = setup->overlays;
    stage->overlays_stamp = setup->overlays_stamp;
    g_free(stage->config_problem);
    stage->config_problem = g_strdup(setup->config_problem);
}

bool stage_has_setup(const struct stage *stage, const struct stage_setup *setup) {
    return view_equal(&stage->view, &setup->view) && stage->overlay_specs == setup->overlays &&
           stage->player.lineup.playlist == setup->playlist;
}

struct stage *stage_create(const struct stage_options *options, const struct stage_setup *setup,
                           const struct moment *moment) {
    struct stage *stage = g_new0(struct stage, 1);
    stage->options = *options;
    stage->moment = *moment;
    g_hash_table_ref(moment->variables);
    stage->ready_at = stage->text_wake = USEC_NEVER;
    stage->slide_loader = stage->overlay_loader = stage->alert_loader =
        (struct loader){.tasks = options->tasks, .finished = notify_changed, .data = stage};
    stage->typesetter =
        (struct typesetter){.tasks = options->tasks, .finished = notify_changed, .data = stage};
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
    loader_drop(&stage->slide_loader);
    loader_drop(&stage->overlay_loader);
    typesetter_finish(&stage->typesetter);
    sheet_unref(stage->slide);
    sheet_unref(stage->overlays);
    g_array_unref(stage->arranged_slide.overlays);
    g_array_unref(stage->arranged_old.overlays);
    g_array_unref(stage->arranged_overlays.overlays);
    player_finish(&stage->player);
    g_hash_table_unref(stage->moment.variables);
    g_free(stage->config_problem);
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

struct sheet_order stage_order_for(const struct stage *stage, struct playlist *playlist,
                                   const struct entry *entry) {
    return (struct sheet_order){.playlist = playlist,
                                .entry = entry,
                                .overlays = &entry->spec->overlays,
                                .stamp = entry->stamp,
                                .view = stage->view,
                                .drawn = stage->drawn};
}

bool stage_can_draw(const struct stage *stage, const struct sheet *sheet) {
    return sheet && view_equal(&sheet->order.view, &stage->view);
}

usec stage_epoch(const struct stage *stage) {
    bool sync = stage->player.lineup.playlist->show->sync;
    return sync ? stage->moment.now - stage->moment.wall : stage->options.epoch;
}

void stage_steer(struct stage *stage, struct point to) {
    pointer_steer(&stage->pointer, to, stage->moment.now, stage_epoch(stage));
}

const char *stage_slide_name(const struct stage *stage) {
    return stage->slide && stage->slide->order.entry ? stage->slide->order.entry->name : NULL;
}

void stage_begin_showing(struct stage *stage) {
    static uint64_t serials;
    stage->showing_serial = ++serials;
}

struct stage_showing stage_showing(const struct stage *stage) {
    const struct sheet *sheet = stage->alert ? stage->alert : stage->slide;
    const struct entry *entry = sheet ? sheet->order.entry : NULL;
    return (struct stage_showing){stage->showing_serial, entry ? entry->name : NULL,
                                  entry ? entry->path : NULL};
}

void stage_set_alert(struct stage *stage, const struct stage_alert *alert) {
    sheet_order_finish(&stage->alert_order);
    stage->alerting = alert != NULL;
    if (alert) {
        struct sheet_order order = {
            .playlist = alert->playlist,
            .entry = alert->slide,
            .card = {.style = CARD_ALERT, .title = (char *)alert->text},
        };
        stage->alert_order = sheet_order_copy(&order);
        return;
    }
    loader_drop(&stage->alert_loader);
    if (stage->alert)
        stage_begin_showing(stage);
    g_clear_pointer(&stage->alert, sheet_unref);
}

static void give_way_to_text(struct stage *stage, const char *why) {
    struct stage_problem problem = stage_problem_of(stage->alert_order.entry, why);
    stage->options.problem(stage->options.data, &problem);
    stage->alert_order.entry = NULL;
}

/* Returns whether the alert's slide failed, so that its text has to be asked for. */
static bool fetch_alert(struct stage *stage) {
    const struct sheet_order *wanted = &stage->alert_order;
    struct sheet_order order = {.card = wanted->card, .view = stage->view, .drawn = stage->drawn};
    if (wanted->entry)
        order = stage_order_for(stage, wanted->playlist, wanted->entry);
    if (sheet_fills(stage->alert, &order)) {
        loader_drop(&stage->alert_loader);
        return false;
    }
    struct placeholder_values values = stage_values(stage, order.entry ? order.entry->name : NULL);
    struct sheet *sheet = loader_fetch(&stage->alert_loader, &order, &values);
    if (!sheet)
        return false;
    if (sheet->error && order.entry) {
        give_way_to_text(stage, sheet->error);
        return true;
    }
    if (sheet->error)
        log_error("cannot draw the alert: %s", sheet->error);
    sheet_unref(stage->alert);
    stage->alert = loader_take(&stage->alert_loader);
    sheet->began = stage->moment.now;
    sheet->zoom_length = order.entry ? order.entry->spec->duration : 0;
    stage_begin_showing(stage);
    return false;
}

static void update_overlays(struct stage *stage) {
    if (stage->overlay_specs->count == 0) {
        loader_drop(&stage->overlay_loader);
        g_clear_pointer(&stage->overlays, sheet_unref);
        return;
    }
    struct sheet_order order = {.playlist = stage->player.lineup.playlist,
                                .overlays = stage->overlay_specs,
                                .stamp = stage->overlays_stamp,
                                .view = stage->view,
                                .drawn = stage->view.tile};
    struct placeholder_values values = stage_values(stage, stage_slide_name(stage));
    if (sheet_fills(stage->overlays, &order)) {
        loader_drop(&stage->overlay_loader);
    } else if (loader_fetch(&stage->overlay_loader, &order, &values)) {
        sheet_unref(stage->overlays);
        stage->overlays = loader_take(&stage->overlay_loader);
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
    if (stage->alerting && fetch_alert(stage))
        fetch_alert(stage);
    slides_update(stage);
    update_overlays(stage);

    struct typesetter_sheets sheets = {{stage->slide, stage->overlays, stage->alert},
                                       stage->slide_loader.ready,
                                       stage_slide_name(stage)};
    stage->text_wake = typesetter_update(&stage->typesetter, &sheets, &stage->moment);
    for (size_t i = 0; i < G_N_ELEMENTS(sheets.visible); i++)
        problems_report_layers(stage, sheets.visible[i]);
}
