#include "stage/zone.h"

#include "player/timeline.h"

struct zone {
    struct stage_context *context;
    struct slideshow slideshow;
    int x, y;
    usec stopped_at; /* the time that its clock shows; USEC_NEVER while it runs */
    usec updated_at;

    const struct overlay_list *overlay_specs;
    struct file_summary overlay_files;
    struct loaded_slide *overlays, *next_overlays;
    struct arrangement arranged_overlays;
    struct part_updater updater;
};

static void take_setup(struct zone *zone, const struct zone_setup *setup) {
    zone->x = setup->x;
    zone->y = setup->y;
    zone->overlay_specs = setup->overlays;
    zone->overlay_files = setup->overlay_files;
}

struct zone *zone_create(struct stage_context *context, const struct zone_setup *setup,
                         const struct slide_zone_hooks *zones, struct clip_users *clip_users) {
    struct zone *zone = g_rc_box_new0(struct zone);
    zone->context = context;
    zone->stopped_at = zone->updated_at = context->moment.now;
    zone->updater = context_make_updater(context);
    slideshow_init(&zone->slideshow, context, &setup->slideshow, zones, clip_users);
    take_setup(zone, setup);
    return zone;
}

void zone_configure(struct zone *zone, const struct zone_setup *setup) {
    slideshow_configure(&zone->slideshow, &setup->slideshow);
    take_setup(zone, setup);
}

static void drop_overlays(struct zone *zone) {
    part_updater_finish(&zone->updater);
    g_clear_pointer(&zone->overlays, loaded_slide_unref);
    g_clear_pointer(&zone->next_overlays, loaded_slide_unref);
}

static void zone_finish(void *data) {
    struct zone *zone = data;
    drop_overlays(zone);
    arrangement_finish(&zone->arranged_overlays);
    slideshow_finish(&zone->slideshow);
}

struct zone *zone_ref(struct zone *zone) {
    return g_rc_box_acquire(zone);
}

void zone_unref(void *data) {
    g_rc_box_release_full(data, zone_finish);
}

const struct entry *zone_current_entry(const struct zone *zone) {
    return zone->slideshow.player.current.entry;
}

const struct health *zone_health(const struct zone *zone) {
    return &zone->slideshow.player.play_order.health;
}

struct playlist *zone_playlist(const struct zone *zone) {
    return zone->slideshow.player.play_order.playlist;
}

const struct view *zone_view(const struct zone *zone) {
    return &zone->slideshow.loads.view;
}

const struct zone_spec *zone_spec(const struct zone *zone) {
    return zone_playlist(zone)->zone;
}

const struct slideshow *zone_slideshow(const struct zone *zone) {
    return &zone->slideshow;
}

struct rect zone_rect(const struct zone *zone) {
    return (struct rect){zone->x, zone->y, zone_view(zone)->width, zone_view(zone)->height};
}

struct rect zone_drawn(const struct zone *zone) {
    return zone->slideshow.loads.drawn;
}

bool zone_has_clip(const struct zone *zone) {
    return zone->slideshow.loads.is_clip_user;
}

bool zone_is_paused(const struct zone *zone) {
    return zone->slideshow.player.paused;
}

bool zone_is_running(const struct zone *zone) {
    return zone->stopped_at == USEC_NEVER;
}

bool zone_is_changing(const struct zone *zone) {
    const struct cue *upcoming = &zone->slideshow.player.upcoming;
    return upcoming->entry && upcoming->start <= zone->context->moment.now;
}

bool zone_awaits_overlays(const struct zone *zone) {
    return zone->next_overlays && !loaded_slide_fits(zone->overlays, zone_view(zone));
}

struct stage_showing zone_showing(const struct zone *zone) {
    return showing_of(zone->slideshow.serial, zone->slideshow.slide,
                      playlist_zone_name(zone_playlist(zone)));
}

usec zone_lag_at(struct zone *zone, const struct cue *cue) {
    if (!cue->in_phase)
        return USEC_NEVER;
    return timeline_time_without_zones(&zone->slideshow.player.play_order, cue,
                                       &zone->context->moment);
}

void zone_follow(struct zone *zone, const struct zone *leader) {
    player_follow(&zone->slideshow.player, &leader->slideshow.player);
    zone->stopped_at = leader->stopped_at;
}

void zone_retry(struct zone *zone) {
    slideshow_retry(&zone->slideshow);
    loaded_slide_retry_parts(zone->overlays);
}

/* Tells a stopped player that it is `time` now, with nothing having passed for it. */
static void carry_clock_to(struct zone *zone, usec time) {
    if (zone_is_running(zone))
        return;
    player_shift(&zone->slideshow.player, time - zone->stopped_at);
    zone->stopped_at = time;
}

static struct player *player_for_command(struct zone *zone) {
    carry_clock_to(zone, zone->context->moment.now);
    return &zone->slideshow.player;
}

void zone_step(struct zone *zone, int step) {
    player_step(player_for_command(zone), step, &zone->context->moment);
}

void zone_go_to(struct zone *zone, const struct entry *entry) {
    player_go_to(player_for_command(zone), entry, &zone->context->moment);
}

void zone_set_paused(struct zone *zone, bool paused) {
    player_set_paused(player_for_command(zone), paused, zone->context->moment.now);
}

static void set_clock(struct zone *zone, struct zone_turn turn) {
    if (turn.mode >= ZONE_COVERED) {
        carry_clock_to(zone, turn.since);
        zone->stopped_at = USEC_NEVER;
    } else if (turn.since != USEC_NEVER && zone_is_running(zone)) {
        zone->stopped_at = MAX(turn.since, zone->updated_at);
    }
    if (turn.mode == ZONE_PREPARING)
        carry_clock_to(zone, zone->context->moment.now);
    if (turn.lag != USEC_NEVER)
        player_set_timeline_lag(&zone->slideshow.player, turn.lag);
    zone->updated_at = zone->context->moment.now;
}

/* The next set goes up once each of its overlays has been tried. */
static void swap_overlays(struct zone *zone) {
    if (!zone->next_overlays || loaded_slide_has_new_parts(zone->next_overlays))
        return;
    loaded_slide_keep_overlays(zone->next_overlays, zone->overlays);
    loaded_slide_unref(zone->overlays);
    zone->overlays = g_steal_pointer(&zone->next_overlays);
}

static void update_overlays(struct zone *zone) {
    struct load_key key = {.playlist = zone_playlist(zone),
                           .overlays = zone->overlay_specs,
                           .files = zone->overlay_files,
                           .view = *zone_view(zone),
                           .drawn = zone_view(zone)->tile};
    /* A set whose files have changed again is finished first, or none might ever be. */
    if (zone->next_overlays && !load_key_is_like(&zone->next_overlays->key, &key))
        g_clear_pointer(&zone->next_overlays, loaded_slide_unref);
    swap_overlays(zone);
    if (!zone->next_overlays && !loaded_slide_fills(zone->overlays, &key)) {
        zone->next_overlays = loaded_slide_of_new_overlays(&key);
        swap_overlays(zone);
    }
    if (zone->overlays) {
        zone->overlays->began = context_epoch(zone->context);
        zone->overlays->turns_pages = true;
    }
}

static void update_parts(struct zone *zone) {
    struct stage_context *context = zone->context;
    update_overlays(zone);
    struct updated_slides slides = {
        .visible = {zone->slideshow.slide, zone->overlays, zone->next_overlays},
        .waiting = slide_loads_waiting(&zone->slideshow.loads),
        .slide = zone_showing(zone).name,
        .photo = zone->slideshow.slide ? &zone->slideshow.slide->photo : NULL};
    context_update_parts(context, &zone->updater, &slides);
    if (zone->next_overlays && !loaded_slide_has_new_parts(zone->next_overlays))
        context_wake_by(context, context->moment.now);
}

void zone_update(struct zone *zone, struct zone_turn turn) {
    static const enum slideshow_mode modes[] = {
        [ZONE_RESTING] = SLIDESHOW_RESTING,     [ZONE_OVERLAYS_ONLY] = SLIDESHOW_RESTING,
        [ZONE_PREPARING] = SLIDESHOW_PREPARING, [ZONE_COVERED] = SLIDESHOW_COVERED,
        [ZONE_PLAYING] = SLIDESHOW_PLAYING,
    };
    set_clock(zone, turn);
    struct player *player = &zone->slideshow.player;
    /* A slide that had had its time when the zone left is not loaded again. */
    bool is_spent = turn.mode == ZONE_PREPARING && !zone->slideshow.slide && zone_is_changing(zone);
    if (player->current.entry && (is_spent || turn.mode == ZONE_OVERLAYS_ONLY))
        player_cut_short(player);
    if (turn.mode != ZONE_LEAVING)
        slideshow_update(&zone->slideshow, modes[turn.mode]);
    if (turn.mode == ZONE_RESTING)
        drop_overlays(zone);
    else if (!context_is_skipping(zone->context))
        update_parts(zone);
}

bool zone_arrange(struct zone *zone, usec time, struct scene_layer *layer, usec *wake) {
    const struct zone_spec *spec = zone_spec(zone);
    const struct view *view = zone_view(zone);
    *layer = (struct scene_layer){.x = zone->x, .y = zone->y};
    if (spec) {
        int shorter = MIN(view->width, view->height);
        layer->radius = MIN(length_resolve(spec->radius, shorter, view_scale(view)), shorter / 2.0);
    }
    if (loaded_slide_fits(zone->overlays, view)) {
        struct scene_slide arranged =
            arrangement_make(&zone->arranged_overlays, zone->context, zone->overlays, time, wake);
        layer->overlays = arranged.overlays;
        layer->overlay_count = arranged.overlay_count;
    }
    return slideshow_arrange(&zone->slideshow, time, layer, wake);
}

const char *zone_tap_command(const struct zone *zone, int x, int y, bool under_zone) {
    const struct loaded_slide *from_the_top[] = {zone->overlays, zone->slideshow.slide};
    for (size_t i = 0; i < G_N_ELEMENTS(from_the_top); i++) {
        const char *command = NULL;
        if (loaded_slide_fits(from_the_top[i], zone_view(zone)))
            command = arrangement_tap_command(zone->context, from_the_top[i], x - zone->x,
                                              y - zone->y, under_zone);
        if (command)
            return command;
    }
    return zone_spec(zone) ? zone_spec(zone)->tap : NULL;
}

void zone_list_problems(const struct zone *zone, GArray *problems) {
    stage_problems_add_parts(problems, zone->overlays);
    slideshow_list_problems(&zone->slideshow, problems);
}
