#include "stage/zone_set.h"

struct zone_set {
    struct stage_context *context;
    struct view view;
    GPtrArray *zones; /* as the config has them */
    GPtrArray *shown; /* the layout that is drawn, which may have zones of an earlier config */
    enum zone_mode mode;
    usec waiting_since, ready_since; /* one of them is USEC_NEVER */
    struct clip_users clip_users;
    struct scene_layer layers[MAX_ZONES];
};

struct zone_set *zone_set_create(struct stage_context *context) {
    struct zone_set *set = g_new(struct zone_set, 1);
    *set = (struct zone_set){.context = context,
                             .zones = g_ptr_array_new_with_free_func(zone_unref),
                             .shown = g_ptr_array_new_with_free_func(zone_unref),
                             .waiting_since = USEC_NEVER,
                             .ready_since = INT64_MIN};
    return set;
}

void zone_set_destroy(struct zone_set *set) {
    g_ptr_array_unref(set->zones);
    g_ptr_array_unref(set->shown);
    g_free(set);
}

static bool is_on_tile(const struct zone *zone) {
    return !rect_is_empty(zone_view(zone)->tile);
}

static struct zone *find_named(const struct zone_set *set, const char *name) {
    for (guint i = 0; i < set->zones->len; i++) {
        if (g_str_equal(zone_spec(set->zones->pdata[i])->name, name))
            return set->zones->pdata[i];
    }
    return NULL;
}

/* A zone that moves or changes its size is replaced, so that the old one can stay up meanwhile. */
static struct zone *configure_zone(struct zone_set *set, const struct zone_spec *spec,
                                   const struct zone_set_setup *setup) {
    struct playlist *playlist = show_files_playlist(setup->files, &spec->slides);
    struct rect rect = zone_spec_rect(spec, &setup->view);
    struct zone_setup zone_setup = {
        .slideshow = {.view = zone_spec_view(spec, &setup->view, setup->region),
                      .playlist = playlist,
                      .has_card = setup->has_cards,
                      .storage_problem = playlist->unfinished ? setup->storage_problem : NULL},
        .x = rect.x,
        .y = rect.y,
        .overlays = &spec->overlays,
        .overlay_files = show_files_overlays(setup->files, &spec->overlays),
    };
    struct zone *old = find_named(set, spec->name);
    if (old && rect_equal(zone_rect(old), rect) &&
        view_equal(zone_view(old), &zone_setup.slideshow.view)) {
        zone_configure(old, &zone_setup);
        return zone_ref(old);
    }
    struct zone *zone = zone_create(set->context, &zone_setup, NULL, &set->clip_users);
    if (old)
        zone_follow(zone, old);
    return zone;
}

void zone_set_configure(struct zone_set *set, const struct zone_set_setup *setup) {
    GPtrArray *zones = g_ptr_array_new_with_free_func(zone_unref);
    for (size_t i = 0; i < setup->zones->count; i++)
        g_ptr_array_add(zones, configure_zone(set, &setup->zones->items[i], setup));
    g_ptr_array_unref(set->zones);
    set->zones = zones;
    if (!view_equal(&set->view, &setup->view))
        g_ptr_array_set_size(set->shown, 0);
    set->view = setup->view;
}

void zone_set_follow(struct zone_set *set, const struct zone_set *leader) {
    for (guint i = 0; i < set->zones->len; i++) {
        struct zone *zone = set->zones->pdata[i];
        const struct zone *twin = find_named(leader, zone_spec(zone)->name);
        if (twin && is_on_tile(twin))
            zone_follow(zone, twin);
    }
}

static bool is_scheduled(const struct zone_set *set, const struct zone *zone) {
    return moment_is_in(&set->context->moment, zone_spec(zone)->when);
}

static bool is_wanted(const struct zone_set *set, const struct zone *zone) {
    return set->mode != ZONE_RESTING && is_on_tile(zone) && is_scheduled(set, zone);
}

static void count_leaving_clips(struct zone_set *set) {
    set->clip_users.leaving = 0;
    for (guint i = 0; i < set->shown->len; i++) {
        const struct zone *zone = set->shown->pdata[i];
        if (!g_ptr_array_find(set->zones, zone, NULL) || !is_wanted(set, zone))
            set->clip_users.leaving += zone_has_clip(zone);
    }
}

static bool any_uses_clock(const struct slide_list *slides) {
    for (size_t i = 0; i < slides->count; i++) {
        if (slide_uses_clock(&slides->items[i]) || slides->items[i].playlist)
            return true;
    }
    return false;
}

/* A zone on another tile has no player running, to wake for the schedules of its slides. */
static bool depends_on_clock(const struct zone *zone) {
    const struct zone_spec *spec = zone_spec(zone);
    return when_uses_clock(spec->when) || (!is_on_tile(zone) && (any_uses_clock(&spec->slides) ||
                                                                 any_uses_clock(&spec->fallback)));
}

static void update_zones(struct zone_set *set, struct zone_turn turn) {
    struct stage_context *context = set->context;
    count_leaving_clips(set);
    for (guint i = 0; i < set->zones->len; i++) {
        struct zone *zone = set->zones->pdata[i];
        struct zone_turn own = turn;
        if (!g_ptr_array_find(set->shown, zone, NULL) && turn.mode >= ZONE_LEAVING) {
            /* One that took over from a zone that is running keeps its time. */
            own.mode = is_wanted(set, zone) ? ZONE_PREPARING : ZONE_RESTING;
            own.since = own.mode == ZONE_PREPARING ? USEC_NEVER : context->moment.now;
        } else if (turn.mode == ZONE_PREPARING && !is_wanted(set, zone)) {
            own.mode = ZONE_RESTING;
        } else if (turn.mode >= ZONE_COVERED) {
            own.since = MAX(turn.since, MIN(set->ready_since, context->moment.now));
        }
        zone_update(zone, own);
        if (turn.mode != ZONE_RESTING && depends_on_clock(zone))
            context_expect_event(context, moment_next_minute(&context->moment));
    }
}

static bool shows_what_is_wanted(const struct zone_set *set) {
    guint count = 0;
    for (guint i = 0; i < set->zones->len; i++) {
        struct zone *zone = set->zones->pdata[i];
        if (!is_wanted(set, zone))
            continue;
        if (count == set->shown->len || set->shown->pdata[count] != zone)
            return false;
        count++;
    }
    return count == set->shown->len;
}

/* A zone that is up already is no reason to wait, whatever its trouble. */
static bool newcomers_are_ready(const struct zone_set *set) {
    for (guint i = 0; i < set->zones->len; i++) {
        const struct zone *zone = set->zones->pdata[i];
        if (is_wanted(set, zone) && !g_ptr_array_find(set->shown, zone, NULL) &&
            (!slideshow_is_ready(zone_slideshow(zone)) || zone_is_changing(zone) ||
             zone_awaits_overlays(zone)))
            return false;
    }
    return true;
}

static void show_what_is_wanted(struct zone_set *set) {
    g_ptr_array_set_size(set->shown, 0);
    for (guint i = 0; i < set->zones->len; i++) {
        if (is_wanted(set, set->zones->pdata[i]))
            g_ptr_array_add(set->shown, zone_ref(set->zones->pdata[i]));
    }
}

void zone_set_update(struct zone_set *set, struct zone_turn turn) {
    usec now = set->context->moment.now;
    set->mode = turn.mode;
    update_zones(set, turn);
    if (turn.mode == ZONE_LEAVING)
        return;
    if (!shows_what_is_wanted(set)) {
        set->waiting_since = MIN(set->waiting_since, now);
        set->ready_since = USEC_NEVER;
        if (!newcomers_are_ready(set) && now < set->waiting_since + ZONE_TIMEOUT) {
            context_wake_by(set->context, set->waiting_since + ZONE_TIMEOUT);
            return;
        }
        show_what_is_wanted(set);
        update_zones(set, turn);
    }
    set->waiting_since = USEC_NEVER;
    set->ready_since = MIN(set->ready_since, now);
}

enum zone_mode zone_set_mode(const struct zone_set *set) {
    return set->mode;
}

usec zone_set_ready_since(const struct zone_set *set) {
    return set->ready_since;
}

static bool may_show(const struct slideshow *slideshow) {
    return slideshow_is_visible(slideshow) || !slideshow_is_ready(slideshow);
}

/* What every tile of a wall knows of a zone, whether or not it plays it. */
static bool is_out_of_hours(const struct zone_set *set, const struct zone *zone) {
    const struct playlist *playlist = zone_playlist(zone);
    bool waits = false;
    for (size_t i = 0; i < playlist->count; i++) {
        const struct slide_spec *spec = playlist->entries[i].spec;
        if (spec->hidden || (i > 0 && spec == playlist->entries[i - 1].spec))
            continue;
        if (moment_has_slide(&set->context->moment, spec))
            return false;
        waits = waits || i < playlist->slide_count;
    }
    return waits;
}

bool zone_set_has_content(const struct zone_set *set) {
    for (guint i = 0; i < set->zones->len; i++) {
        const struct zone *zone = set->zones->pdata[i];
        if (is_scheduled(set, zone) &&
            !rect_is_empty(rect_intersect(zone_rect(zone), view_canvas(&set->view))) &&
            (is_on_tile(zone) ? may_show(zone_slideshow(zone)) : !is_out_of_hours(set, zone)))
            return true;
    }
    return false;
}

bool zone_set_is_on_tile(const struct zone_set *set) {
    for (guint i = 0; i < set->zones->len; i++) {
        const struct slideshow *slideshow = zone_slideshow(set->zones->pdata[i]);
        if (is_wanted(set, set->zones->pdata[i]) && may_show(slideshow))
            return true;
    }
    return false;
}

void zone_set_list(const struct zone_set *set, GPtrArray *zones) {
    g_ptr_array_extend(zones, set->zones, NULL, NULL);
}

void zone_set_list_visible(const struct zone_set *set, GPtrArray *zones) {
    for (guint i = 0; i < set->shown->len; i++) {
        if (slideshow_is_visible(zone_slideshow(set->shown->pdata[i])))
            g_ptr_array_add(zones, set->shown->pdata[i]);
    }
}

size_t zone_set_arrange(struct zone_set *set, usec time, const struct scene_layer **layers,
                        usec *wake) {
    size_t count = 0;
    for (guint i = 0; i < set->shown->len; i++)
        count += zone_arrange(set->shown->pdata[i], time, &set->layers[count], wake);
    *layers = set->layers;
    return count;
}
