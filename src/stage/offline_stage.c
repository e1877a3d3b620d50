#include "stage/offline_stage.h"

#include "media/load.h"
#include "player/timeline.h"

#define PROBE_SIDE 16

struct offline_stage {
    struct offline_plan plan;
    usec wall_offset;
    struct tasks *tasks;
    struct stage *stage;
    /* Runs ahead without pixels, to find the slide from which the stage has to start. */
    struct player lookahead;
    GHashTable *probed;
    struct worker *prober;
};

static struct moment moment_at(const struct offline_stage *offline, usec now) {
    usec wall = now + offline->wall_offset;
    struct moment moment = {now, wall, local_time_at(wall), offline->plan.variables};
    moment.local.known |= offline->plan.clock_given;
    return moment;
}

static bool is_in_sync(const struct offline_stage *offline) {
    return offline->plan.setup.playlist->show->sync;
}

/* Tells the look-ahead player whether a file opens, and how long its clip is. */
static void probe(struct offline_stage *offline, const struct entry *entry,
                  const struct moment *moment) {
    if (!entry->path || is_in_sync(offline) || g_hash_table_contains(offline->probed, entry))
        return;
    struct view view = view_for_panel(PROBE_SIDE, PROBE_SIDE, 0, NULL);
    struct picture_request request = {
        .context = {.view = view, .region = view.tile, .values.variables = moment->variables},
        .path = entry->path,
        .page = entry->page,
        .oversample = 1,
        .maps = player_card.maps,
    };
    struct picture picture = {0};
    struct picture_info info = {0};
    g_autoptr(GError) error = NULL;
    if (load_picture(offline->prober, &request, &picture, &info, &error)) {
        g_hash_table_add(offline->probed, (void *)entry);
        player_loaded(&offline->lookahead, entry, info.motion == MOTION_VIDEO ? info.length : 0, 0,
                      moment);
    } else if (player_failed(&offline->lookahead, entry, error_kind_of(error), error->message,
                             moment)) {
        struct stage_problem problem =
            stage_problem_of(entry, health_failure(&offline->lookahead.play_order.health, entry));
        offline->plan.problem(offline->plan.data, &problem);
    }
    picture_finish(&picture);
    g_free(info.live_text);
}

usec offline_stage_loop_length(struct offline_stage *offline) {
    struct moment moment = moment_at(offline, offline->plan.first_frame);
    struct play_order *play_order = &offline->lookahead.play_order;
    usec length = 0;
    for (enum loop loop = LOOP_SLIDES; loop <= LOOP_FALLBACK && length == 0; loop++) {
        const GPtrArray *key = play_order_entries(play_order, loop, 0);
        for (guint i = 0; i < key->len; i++) {
            const struct entry *entry = key->pdata[i];
            if (!player_why_skipped(&offline->lookahead, entry, &moment))
                probe(offline, entry, &moment);
            if (!player_why_skipped(&offline->lookahead, entry, &moment))
                length += play_order_length(play_order, entry);
        }
    }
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
                                      .probed = g_hash_table_new(NULL, NULL),
                                      .prober = worker_create()};
    player_init(&offline->lookahead, plan->setup.playlist, 0);
    if (is_in_sync(offline) && !plan->clock_given)
        offline->wall_offset = plan->clock - (plan->clock % offline_stage_loop_length(offline));
    return offline;
}

void offline_stage_destroy(struct offline_stage *offline) {
    if (!offline)
        return;
    stage_destroy(offline->stage);
    tasks_destroy(offline->tasks);
    player_finish(&offline->lookahead);
    worker_destroy(offline->prober);
    g_hash_table_unref(offline->probed);
    g_free(offline);
}

static usec next_event(const struct player *player) {
    return player->upcoming.entry ? MIN(player->wake, player->upcoming.start) : player->wake;
}

/* Skips the slides that are over before the first frame, but for the last, which that frame's
 * transition may need. Returns the time reached. */
static usec skip_ahead(struct offline_stage *offline) {
    struct player *lookahead = &offline->lookahead;
    const struct cue *upcoming = &lookahead->upcoming;
    usec target = offline->plan.first_frame;
    for (struct moment moment = moment_at(offline, 0);;) {
        player_update(lookahead, &moment);
        if (!upcoming->entry || upcoming->start > moment.now) {
            if (next_event(lookahead) > target)
                return moment.now;
            moment = moment_at(offline, next_event(lookahead));
        } else if (moment.now + upcoming->length > target) {
            return moment.now;
        } else {
            probe(offline, upcoming->entry, &moment);
            if (!lookahead->stale)
                player_advance(lookahead, &moment, moment.now);
        }
    }
}

/* A synchronised show has no history: it starts just before the first frame's slide does. */
static usec start_in_sync(struct offline_stage *offline) {
    usec target = offline->plan.first_frame;
    struct moment moment = moment_at(offline, target);
    struct timeline_view view =
        timeline_look(&offline->lookahead.play_order, LOOP_SLIDES, &moment, target);
    if (!view.now.entry)
        view = timeline_look(&offline->lookahead.play_order, LOOP_FALLBACK, &moment, target);
    return view.next.entry ? view.now.start - 1 : target;
}

static void settle(struct offline_stage *offline, usec time) {
    struct moment moment = moment_at(offline, time);
    do
        stage_update(offline->stage, &moment);
    while (tasks_drain(offline->tasks));
}

static void start(struct offline_stage *offline) {
    const struct offline_plan *plan = &offline->plan;
    struct moment moment = moment_at(offline, 0);
    if (plan->first_slide)
        player_go_to(&offline->lookahead, plan->first_slide, &moment);
    bool by_clock = is_in_sync(offline) && !plan->first_slide;
    moment = moment_at(offline, by_clock ? start_in_sync(offline) : skip_ahead(offline));

    struct stage_options options = {.tasks = offline->tasks,
                                    .renderer = plan->renderer,
                                    .offline = true,
                                    .problem = plan->problem,
                                    .data = plan->data};
    offline->stage = stage_create(&options, &plan->setup, &moment);
    struct player *player = stage_player(offline->stage);
    player_follow(player, &offline->lookahead);
    if (offline->lookahead.request.entry)
        player_go_to(player, plan->first_slide, &moment);
    settle(offline, moment.now);
}

void offline_stage_scene(struct offline_stage *offline, usec elapsed, struct scene *scene) {
    if (!offline->stage)
        start(offline);
    usec time = offline->plan.first_frame + elapsed;
    const struct player *player = stage_player(offline->stage);
    while (next_event(player) < time)
        settle(offline, next_event(player));
    /* A clip that has broken off shows it only when it is drawn, and then asks for another turn. */
    usec wake = USEC_NEVER;
    for (int turn = 0; turn < 2 && (turn == 0 || wake <= time); turn++) {
        settle(offline, time);
        stage_compose(offline->stage, time, scene, &wake);
    }
}
