#include "stage/stage.h"

#include "render/region.h"
#include "stage/slide_zones.h"

#include <string.h>

#define OVERLAY_TIMEOUT (5 * USEC_PER_SEC)

struct stage {
    struct stage_context context;
    struct show_files *files;
    const struct screen_spec *screen;
    struct view view;

    struct zone *main; /* its overlays are the screen's */
    struct zone_set *zones;
    struct slide_zones *slide_zones;
    struct slide_zone_hooks hooks;
    struct alert_view alert;

    bool has_zones_alone;   /* the main playlist has no slides, and nothing to say */
    usec whole_frame_until; /* the first frame waits for the overlays no longer than this */
    usec had_slide_at;      /* when the main playlist last lacked nothing */
    bool composed;          /* something has been shown in this view */
    struct scene_layer layers[1 + MAX_ZONES];
};

static const struct slideshow *main_slideshow(const struct stage *stage) {
    return zone_slideshow(stage->main);
}

static const struct entry *entry_of(const struct loaded_slide *loaded) {
    return loaded ? loaded->key.entry : NULL;
}

/* Under sync, a slide's zones wait at the place where they are to start. */
static struct zone_turn preparing_turn(struct stage *stage, const struct cue *cue, usec since) {
    usec lag = cue->entry && cue->entry->spec->zones ? zone_lag_at(stage->main, cue) : USEC_NEVER;
    if (lag != USEC_NEVER && cue->start != USEC_NEVER)
        lag -= MAX(0, cue->start - stage->context.moment.now);
    return (struct zone_turn){.mode = ZONE_PREPARING, .since = since, .lag = lag};
}

static usec prepare_slide_zones(void *data, const struct cue *cue) {
    struct stage *stage = data;
    struct zone_set *set = slide_zones_of(stage->slide_zones, cue->entry);
    if (!set || zone_set_mode(set) > ZONE_PREPARING)
        return INT64_MIN;
    zone_set_update(set, preparing_turn(stage, cue, USEC_NEVER));
    return zone_set_ready_since(set);
}

static void arrange_slide_zones(void *data, const struct entry *entry, usec time,
                                struct scene_slide *slide, usec *wake) {
    const struct stage *stage = data;
    struct zone_set *set = slide_zones_of(stage->slide_zones, entry);
    if (set)
        slide->layer_count = zone_set_arrange(set, time, &slide->layers, wake);
}

static struct zone_setup main_setup(const struct stage_setup *setup) {
    const struct screen_spec *screen = setup->screen;
    return (struct zone_setup){
        .slideshow = {.view = setup->view,
                      .playlist = show_files_playlist(setup->files, screen->slides),
                      .has_card = true,
                      .has_zones = screen->zones->count > 0,
                      .config_problem = setup->config_problem,
                      .storage_problem = setup->storage_problem},
        .overlays = screen->overlays,
        .overlay_files = show_files_overlays(setup->files, screen->overlays),
    };
}

static bool has_pictures(const struct slide_list *slides) {
    for (size_t i = 0; i < slides->count; i++) {
        if (slides->items[i].path && !slides->items[i].hidden)
            return true;
    }
    return false;
}

void stage_configure(struct stage *stage, const struct stage_setup *setup) {
    if (!view_equal(&stage->view, &setup->view)) {
        stage->composed = false;
        stage->had_slide_at = stage->context.moment.now;
        stage->whole_frame_until = stage->context.moment.now + OVERLAY_TIMEOUT;
    }
    show_files_ref(setup->files);
    show_files_unref(stage->files);
    stage->files = setup->files;
    stage->screen = setup->screen;
    stage->view = setup->view;
    stage->context.sync = setup->files->show->sync;

    struct zone_setup whole = main_setup(setup);
    zone_configure(stage->main, &whole);
    struct zone_set_setup zones = {.files = setup->files,
                                   .zones = setup->screen->zones,
                                   .view = setup->view,
                                   .region = setup->view.tile,
                                   .has_cards = !has_pictures(setup->screen->slides),
                                   .storage_problem = setup->storage_problem};
    zone_set_configure(stage->zones, &zones);
    /* A slide's zones slide with it, in from other tiles of a wall. */
    zones.region = zone_drawn(stage->main);
    slide_zones_configure(stage->slide_zones, setup->files, whole.slideshow.playlist, &zones);
}

struct stage *stage_create(const struct stage_options *options, const struct stage_setup *setup,
                           const struct moment *moment) {
    struct stage *stage = g_new0(struct stage, 1);
    struct stage_context *context = &stage->context;
    context_init(context, stage, options, moment);
    stage->hooks = (struct slide_zone_hooks){
        .prepare = prepare_slide_zones, .arrange = arrange_slide_zones, .data = stage};
    struct zone_setup whole = main_setup(setup);
    stage->main = zone_create(context, &whole, &stage->hooks, NULL);
    stage->zones = zone_set_create(context);
    stage->slide_zones = slide_zones_create(context);
    alert_view_init(&stage->alert, context, &stage->hooks);
    stage_configure(stage, setup);
    return stage;
}

void stage_destroy(struct stage *stage) {
    if (!stage)
        return;
    alert_view_finish(&stage->alert);
    zone_unref(stage->main);
    zone_set_destroy(stage->zones);
    slide_zones_destroy(stage->slide_zones);
    show_files_unref(stage->files);
    context_finish(&stage->context);
    g_free(stage);
}

bool stage_has_slides(const struct stage *stage, const struct stage_setup *setup) {
    return stage->files == setup->files && stage->screen->slides == setup->screen->slides;
}

bool stage_has_setup(const struct stage *stage, const struct stage_setup *setup) {
    return stage_has_slides(stage, setup) && view_equal(&stage->view, &setup->view) &&
           stage->screen->overlays == setup->screen->overlays &&
           stage->screen->zones == setup->screen->zones;
}

void stage_follow(struct stage *stage, const struct stage *leader) {
    zone_follow(stage->main, leader->main);
    slide_zones_follow(stage->slide_zones, leader->slide_zones);
    if (stage->screen->zones == leader->screen->zones)
        zone_set_follow(stage->zones, leader->zones);
}

void stage_set_alert(struct stage *stage, const struct stage_alert *alert) {
    alert_view_set(&stage->alert, alert);
}

void stage_retry(struct stage *stage) {
    g_autoptr(GPtrArray) zones = stage_list_zones(stage);
    g_ptr_array_add(zones, stage->main);
    for (guint i = 0; i < zones->len; i++)
        zone_retry(zones->pdata[i]);
    alert_view_retry(&stage->alert);
}

void stage_steer(struct stage *stage, struct point to) {
    struct stage_context *context = &stage->context;
    pointer_steer(&context->pointer, to, context->moment.now, context_epoch(context));
}

static bool has_loop(const struct slide_list *slides) {
    for (size_t i = 0; i < slides->count; i++) {
        if (!slides->items[i].hidden)
            return true;
    }
    return false;
}

/* With zones and no slides, the fallback and the card are only for when no zone has anything. Once
 * up, they stay until the zones are. */
static enum zone_mode mode_of_main(const struct stage *stage, enum zone_mode usual) {
    const struct slideshow *slideshow = main_slideshow(stage);
    const struct player *player = &slideshow->player;
    if (has_loop(stage->screen->slides) || !zone_set_has_content(stage->zones))
        return usual;
    /* `goto` may ask for a hidden slide. */
    bool is_asked_for = player->current.entry && player->by_request &&
                        (player->paused || stage->context.moment.now < player->due);
    if (player->request.entry || is_asked_for)
        return usual;
    bool zones_are_up = zone_set_ready_since(stage->zones) != USEC_NEVER;
    return slideshow_is_visible(slideshow) && !zones_are_up ? ZONE_COVERED : ZONE_OVERLAYS_ONLY;
}

static void update_slide_zones(struct stage *stage, enum zone_mode mode) {
    const struct slideshow *slideshow = main_slideshow(stage);
    const struct player *player = &slideshow->player;
    const struct loaded_slide *alert = stage->alert.loaded;
    const struct entry *up = entry_of(slideshow->slide);
    usec since = slideshow->slide ? slideshow->slide->began : stage->context.moment.now;
    usec lag = up && up->spec->zones && up == player->current.entry
                   ? zone_lag_at(stage->main, &player->current)
                   : USEC_NEVER;
    /* Offline, nothing is loaded before it is due. */
    struct cue next = player->upcoming;
    if (stage->has_zones_alone ||
        (stage->context.options.offline && next.start > stage->context.moment.now))
        next.entry = NULL;
    const struct slide_turn turns[] = {
        {alert_view_zone_owner(entry_of(alert)),
         {ZONE_PLAYING, alert ? alert->began : 0, USEC_NEVER}},
        {up, {mode, since, lag}},
        {entry_of(slideshow->old), {ZONE_LEAVING, since, USEC_NEVER}},
        {alert_view_zone_owner(stage->alert.key.entry), {ZONE_PREPARING, since, USEC_NEVER}},
        {next.entry, preparing_turn(stage, &next, since)},
    };
    slide_zones_update(stage->slide_zones, turns, G_N_ELEMENTS(turns), since);
}

void stage_update(struct stage *stage, const struct moment *moment) {
    context_set_moment(&stage->context, moment);
    alert_view_update(&stage->alert, &stage->view, zone_drawn(stage->main));
    enum zone_mode mode = stage->alert.loaded ? ZONE_COVERED : ZONE_PLAYING;
    usec now = stage->context.moment.now;
    zone_set_update(stage->zones, (struct zone_turn){mode, now, USEC_NEVER});
    if (stage->has_zones_alone)
        stage->had_slide_at = now;
    enum zone_mode main_mode = mode_of_main(stage, mode);
    stage->has_zones_alone = main_mode == ZONE_OVERLAYS_ONLY;
    zone_update(stage->main, (struct zone_turn){main_mode, now, USEC_NEVER});
    update_slide_zones(stage, mode);
    if (slideshow_is_ready(main_slideshow(stage)))
        stage->had_slide_at = now;
}

const struct moment *stage_moment(const struct stage *stage) {
    return &stage->context.moment;
}

usec stage_next_event(const struct stage *stage) {
    return stage->context.next_event;
}

static bool shows_alert(const struct stage *stage) {
    return loaded_slide_fits(stage->alert.loaded, &stage->view);
}

/* A screen's first frame is whole: nothing pops in after it, and no slide comes before an alert. */
static bool awaits_first_frame(const struct stage *stage, usec *wake) {
    if (stage->composed)
        return false;
    if (zone_awaits_overlays(stage->main) && stage->context.moment.now < stage->whole_frame_until) {
        *wake = MIN(*wake, stage->whole_frame_until);
        return true;
    }
    return stage->alert.active || zone_set_ready_since(stage->zones) == USEC_NEVER;
}

/* Zones do not wait long for a main slide that is slow, and a wall may have none on a tile. */
static bool goes_without_slide(const struct stage *stage, size_t zone_count, usec *wake) {
    if (stage->has_zones_alone)
        return zone_count > 0 || !zone_set_is_on_tile(stage->zones);
    usec until = stage->had_slide_at + ZONE_TIMEOUT;
    if (zone_count > 0 && stage->context.moment.now < until)
        *wake = MIN(*wake, until);
    return zone_count > 0 && stage->context.moment.now >= until;
}

bool stage_compose(struct stage *stage, usec time, struct scene *scene, usec *wake) {
    struct scene_layer *bottom = &stage->layers[0];
    *wake = stage->context.wake;
    *scene = context_scene(&stage->context, &stage->view, time);
    scene->layers = bottom;
    scene->layer_count = 1;
    if (shows_alert(stage)) {
        *bottom = alert_view_arrange(&stage->alert, time, wake);
        return true;
    }
    bool has_slide = zone_arrange(stage->main, time, bottom, wake);
    scene->overlays = g_steal_pointer(&bottom->overlays);
    scene->overlay_count = bottom->overlay_count;
    bottom->overlay_count = 0;

    const struct scene_layer *zones = NULL;
    size_t count = zone_set_arrange(stage->zones, time, &zones, wake);
    memcpy(bottom + 1, zones, count * sizeof *zones);
    scene->layer_count += count;

    if ((!has_slide && !goes_without_slide(stage, count, wake)) || awaits_first_frame(stage, wake))
        return false;
    stage->composed = true;
    return true;
}

struct zone *stage_main_zone(const struct stage *stage) {
    return stage->main;
}

GPtrArray *stage_list_zones(const struct stage *stage) {
    GPtrArray *zones = g_ptr_array_new();
    zone_set_list(stage->zones, zones);
    slide_zones_list(stage->slide_zones, zones);
    return zones;
}

GPtrArray *stage_list_visible_zones(const struct stage *stage) {
    GPtrArray *zones = g_ptr_array_new();
    const struct loaded_slide *alert = stage->alert.loaded;
    const struct entry *owner =
        alert ? alert_view_zone_owner(entry_of(alert)) : entry_of(main_slideshow(stage)->slide);
    const struct zone_set *set = slide_zones_of(stage->slide_zones, owner);
    if (set)
        zone_set_list_visible(set, zones);
    if (!alert)
        zone_set_list_visible(stage->zones, zones);
    g_auto(pixman_region32_t) uncovered = region_of(stage->view.tile);
    for (guint i = zones->len; i > 0; i--) {
        struct rect rect = zone_rect(zones->pdata[i - 1]);
        if (!region_touches(&uncovered, rect))
            g_ptr_array_remove_index(zones, i - 1);
        region_remove(&uncovered, rect);
    }
    return zones;
}

GPtrArray *stage_find_zones(const struct stage *stage, const char *name) {
    GPtrArray *found = g_ptr_array_new();
    if (!name) {
        g_ptr_array_add(found, stage->main);
        return found;
    }
    g_autoptr(GPtrArray) zones = stage_list_zones(stage);
    for (int running = 1; running >= 0 && found->len == 0; running--) {
        for (guint i = 0; i < zones->len; i++) {
            struct zone *zone = zones->pdata[i];
            if (g_str_equal(zone_spec(zone)->name, name) && zone_is_running(zone) == running)
                g_ptr_array_add(found, zone);
        }
    }
    return found;
}

struct stage_showing stage_showing(const struct stage *stage) {
    const struct alert_view *alert = &stage->alert;
    return alert->loaded ? showing_of(alert->serial, alert->loaded, NULL)
                         : zone_showing(stage->main);
}

const char *stage_tap_command(const struct stage *stage, struct point point) {
    struct rect tile = stage->view.tile;
    int x = tile.x + MIN((int)(point.x * tile.width), tile.width - 1);
    int y = tile.y + MIN((int)(point.y * tile.height), tile.height - 1);
    const struct zone *zone = NULL;
    g_autoptr(GPtrArray) zones = stage_list_visible_zones(stage);
    for (guint i = 0; i < zones->len; i++) {
        if (rect_contains(zone_rect(zones->pdata[i]), x, y))
            zone = zones->pdata[i];
    }
    const char *command = NULL;
    if (shows_alert(stage))
        command = arrangement_tap_command(&stage->context, stage->alert.loaded, x, y, zone != NULL);
    else if (!stage->alert.loaded)
        command = zone_tap_command(stage->main, x, y, zone != NULL);
    return command || !zone ? command : zone_tap_command(zone, x, y, false);
}

/* The alert's come first, since a long list is cut short. */
GArray *stage_list_problems(const struct stage *stage) {
    GArray *problems = g_array_new(FALSE, FALSE, sizeof(struct stage_problem));
    g_autoptr(GPtrArray) zones = stage_list_zones(stage);
    alert_view_list_problems(&stage->alert, problems);
    zone_list_problems(stage->main, problems);
    for (guint i = 0; i < zones->len; i++)
        zone_list_problems(zones->pdata[i], problems);
    return problems;
}
