#include "stage/offline_stage.h"

#include "player/timeline.h"

/* A clip that has broken off shows it only when it is drawn, and then asks for another turn. */
#define MAX_TURNS 4

struct offline_stage {
    struct offline_plan plan;
    usec wall_offset;
    struct tasks *tasks;
    struct prober *prober;
    struct prepare_queue *prepare_queue;
    struct stage *stage;
};

static struct moment moment_at(const struct offline_stage *offline, usec now) {
    usec wall = now + offline->wall_offset;
    struct moment moment = {
        .now = now, .wall = wall, .local = local_time_at(wall), .scope = offline->plan.scope};
    moment.local.known |= offline->plan.clock_given;
    return moment;
}

static bool is_in_sync(const struct offline_stage *offline) {
    return offline->plan.setup.files->show->sync;
}

/* Tells the player whether a file opens, and how long its clip is. */
static void probe(struct offline_stage *offline, struct player *player, const struct entry *entry,
                  const struct view *view, const struct moment *moment) {
    struct playlist *playlist = player->play_order.playlist;
    struct placeholder_values values = {
        .scope = moment->scope, .wall_time = moment->wall, .slide = entry->name, .photo = NULL};
    struct load_key key = load_key_of_slide(playlist, entry, view, view->tile);
    struct loaded_slide *found = prober_probe(offline->prober, &key, &values);
    if (!found->error) {
        player_loaded(player, entry, found->motion == MOTION_VIDEO ? found->clip_length : 0, 0,
                      moment);
        player_set_pages_length(player, entry, loaded_slide_pages_length(found, moment));
    } else if (player_failed(player, entry, error_kind_of(found->error), found->error->message,
                             moment)) {
        struct stage_problem problem =
            stage_problem_of(playlist, entry, health_failure(&player->play_order.health, entry));
        offline->plan.problem(offline->plan.data, &problem);
    }
    loaded_slide_unref(found);
}

/* `alone` is set to the slide that makes up the whole loop, or NULL. */
static usec loop_length(struct offline_stage *offline, const struct slide_list *slides,
                        const struct entry **alone) {
    struct moment moment = moment_at(offline, offline->plan.first_frame);
    struct player player;
    player_init(&player, show_files_playlist(offline->plan.setup.files, slides), 0);
    const struct zone_spec *zone = player.play_order.playlist->zone;
    struct view view = offline->plan.setup.view;
    if (zone)
        view = zone_spec_view(zone, &view, zone_spec_rect(zone, &view));
    play_order_update(&player.play_order, &moment);
    usec length = 0;
    *alone = NULL;
    for (enum loop loop = LOOP_SLIDES; loop <= LOOP_FALLBACK && length == 0; loop++) {
        const GPtrArray *entries = play_order_entries(&player.play_order, loop, 0);
        for (guint i = 0; i < entries->len; i++) {
            const struct entry *entry = entries->pdata[i];
            if (!is_in_sync(offline) && !player_why_skipped(&player, entry, &moment))
                probe(offline, &player, entry, &view, &moment);
            if (player_why_skipped(&player, entry, &moment))
                continue;
            *alone = length == 0 ? entry : NULL;
            length += play_order_length(&player.play_order, entry);
        }
    }
    player_finish(&player);
    return length;
}

static usec longest_loop(struct offline_stage *offline, const struct zone_list *zones) {
    struct moment moment = moment_at(offline, offline->plan.first_frame);
    const struct entry *alone = NULL;
    usec longest = 0;
    for (size_t i = 0; zones && i < zones->count; i++) {
        const struct zone_spec *zone = &zones->items[i];
        usec length =
            moment_is_in(&moment, zone->when) ? loop_length(offline, &zone->slides, &alone) : 0;
        longest = MAX(longest, length);
    }
    return longest;
}

usec offline_stage_loop_length(struct offline_stage *offline) {
    const struct screen_spec *screen = offline->plan.setup.screen;
    const struct entry *alone = NULL;
    usec main = loop_length(offline, screen->slides, &alone);
    usec of_screen = longest_loop(offline, screen->zones);
    usec of_slide = longest_loop(offline, alone ? alone->spec->zones : NULL);
    usec length = MAX(main, MAX(of_screen, of_slide));
    return length > 0 ? length : player_card.spec->duration;
}

struct offline_stage *offline_stage_create(const struct offline_plan *plan) {
    struct tasks *tasks = tasks_create();
    if (!tasks)
        return NULL;
    struct offline_stage *offline = g_new(struct offline_stage, 1);
    *offline = (struct offline_stage){.plan = *plan,
                                      .wall_offset = plan->clock - plan->first_frame,
                                      .tasks = tasks,
                                      .prober = prober_create()};
    offline->prepare_queue = prepare_queue_create(&(struct prepare_options){
        .cache = plan->cache, .problem = plan->problem, .data = plan->data});
    if (is_in_sync(offline) && !plan->clock_given)
        offline->wall_offset = plan->clock - (plan->clock % offline_stage_loop_length(offline));
    return offline;
}

void offline_stage_destroy(struct offline_stage *offline) {
    if (!offline)
        return;
    stage_destroy(offline->stage);
    tasks_destroy(offline->tasks);
    prober_destroy(offline->prober);
    prepare_queue_destroy(offline->prepare_queue);
    g_free(offline);
}

/* Just before the slide that is up at `target` goes up in that playlist. */
static usec start_of_slot(const struct offline_stage *offline, struct playlist *playlist,
                          usec target) {
    struct moment moment = moment_at(offline, target);
    struct play_order play_order;
    play_order_init(&play_order, 0);
    play_order_set_playlist(&play_order, playlist);
    struct timeline_view view = timeline_look(&play_order, LOOP_SLIDES, &moment, target);
    if (!view.now.entry)
        view = timeline_look(&play_order, LOOP_FALLBACK, &moment, target);
    play_order_finish(&play_order);
    return view.next.entry ? view.now.start - 1 : target;
}

/* A synchronised show has no history but for the transitions that may still be running. */
static usec start_in_sync(const struct offline_stage *offline) {
    const struct stage_setup *setup = &offline->plan.setup;
    g_autoptr(GPtrArray) zones = show_files_list_zones(setup->files, setup->screen);
    struct playlist *main = show_files_playlist(setup->files, setup->screen->slides);
    usec start = start_of_slot(offline, main, offline->plan.first_frame);
    /* The slide that is leaving may have a zone that is in a transition itself. */
    if (zones->len > setup->screen->zones->count)
        start = start_of_slot(offline, main, start);
    for (guint i = 0; i < zones->len; i++) {
        usec own = start_of_slot(offline, zones->pdata[i], offline->plan.first_frame);
        start = MIN(start, own);
    }
    return start;
}

static void settle(struct offline_stage *offline, usec time) {
    struct moment moment = moment_at(offline, time);
    do
        stage_update(offline->stage, &moment);
    while (tasks_drain(offline->tasks));
}

static void go_to_first_slide(struct offline_stage *offline) {
    g_autoptr(GPtrArray) zones = stage_find_zones(offline->stage, offline->plan.first_zone);
    for (guint i = 0; i < zones->len; i++) {
        const struct entry *entry =
            playlist_find(zone_playlist(zones->pdata[i]), offline->plan.first_slide);
        if (entry)
            zone_go_to(zones->pdata[i], entry);
    }
}

static void start(struct offline_stage *offline) {
    const struct offline_plan *plan = &offline->plan;
    bool by_clock = is_in_sync(offline) && !plan->first_slide;
    struct moment moment = moment_at(offline, by_clock ? start_in_sync(offline) : 0);
    struct stage_options options = {.tasks = offline->tasks,
                                    .renderer = plan->renderer,
                                    .prepare_queue = offline->prepare_queue,
                                    .offline = true,
                                    .prober = offline->prober,
                                    .first_frame = plan->first_frame,
                                    .problem = plan->problem,
                                    .data = plan->data};
    offline->stage = stage_create(&options, &plan->setup, &moment);
    if (plan->first_slide)
        go_to_first_slide(offline);
    settle(offline, moment.now);
}

void offline_stage_scene(struct offline_stage *offline, usec elapsed, struct scene *scene) {
    if (!offline->stage)
        start(offline);
    usec time = offline->plan.first_frame + elapsed;
    while (stage_next_event(offline->stage) < time)
        settle(offline, stage_next_event(offline->stage));
    usec wake = time;
    for (int turn = 0; turn < MAX_TURNS && wake <= time; turn++) {
        settle(offline, time);
        stage_compose(offline->stage, time, scene, &wake);
    }
}
