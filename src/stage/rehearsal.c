#include "stage/rehearsal.h"

#include "media/load.h"
#include "player/timeline.h"

#define PROBE_SIDE 16

struct rehearsal {
    struct rehearsal_plan plan;
    usec wall_offset;
    struct tasks *tasks;
    struct stage *stage;
    /* Runs ahead without pixels, to find the slide from which the stage has to start. */
    struct player scout;
    GHashTable *probed;
    struct worker *prober;
};

static struct moment moment_at(const struct rehearsal *rehearsal, usec now) {
    usec wall = now + rehearsal->wall_offset;
    struct moment moment = {now, wall, local_time_at(wall), rehearsal->plan.variables};
    moment.local.known |= rehearsal->plan.clock_given;
    return moment;
}

static bool is_in_sync(const struct rehearsal *rehearsal) {
    return rehearsal->plan.setup.playlist->show->sync;
}

/* Tells the scout whether a file opens, and how long its clip is. */
static void probe(struct rehearsal *rehearsal, const struct entry *entry,
                  const struct moment *moment) {
    if (!entry->path || is_in_sync(rehearsal) || g_hash_table_contains(rehearsal->probed, entry))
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
    if (load_picture(rehearsal->prober, &request, &picture, &info, &error)) {
        g_hash_table_add(rehearsal->probed, (void *)entry);
        player_loaded(&rehearsal->scout, entry, info.motion == MOTION_VIDEO ? info.length : 0, 0,
                      moment);
    } else if (player_failed(&rehearsal->scout, entry, error_kind_of(error), error->message,
                             moment)) {
        struct stage_problem problem =
            stage_problem_of(entry, health_failure(&rehearsal->scout.lineup.health, entry));
        rehearsal->plan.problem(rehearsal->plan.data, &problem);
    }
    picture_finish(&picture);
    g_free(info.live_text);
}

usec rehearsal_loop_length(struct rehearsal *rehearsal) {
    struct moment moment = moment_at(rehearsal, rehearsal->plan.first_frame);
    struct lineup *lineup = &rehearsal->scout.lineup;
    usec length = 0;
    for (enum loop loop = LOOP_SLIDES; loop <= LOOP_FALLBACK && length == 0; loop++) {
        const GPtrArray *order = lineup_order(lineup, loop, 0);
        for (guint i = 0; i < order->len; i++) {
            const struct entry *entry = order->pdata[i];
            if (!player_why_skipped(&rehearsal->scout, entry, &moment))
                probe(rehearsal, entry, &moment);
            if (!player_why_skipped(&rehearsal->scout, entry, &moment))
                length += lineup_length(lineup, entry);
        }
    }
    return length > 0 ? length : player_card.spec->duration;
}

struct rehearsal *rehearsal_create(const struct rehearsal_plan *plan) {
    struct tasks *tasks = tasks_create();
    if (!tasks)
        return NULL;
    struct rehearsal *rehearsal = g_new(struct rehearsal, 1);
    *rehearsal = (struct rehearsal){.plan = *plan,
                                    .wall_offset = plan->clock - plan->first_frame,
                                    .tasks = tasks,
                                    .probed = g_hash_table_new(NULL, NULL),
                                    .prober = worker_create()};
    player_init(&rehearsal->scout, plan->setup.playlist, 0);
    if (is_in_sync(rehearsal) && !plan->clock_given)
        rehearsal->wall_offset = plan->clock - (plan->clock % rehearsal_loop_length(rehearsal));
    return rehearsal;
}

void rehearsal_destroy(struct rehearsal *rehearsal) {
    if (!rehearsal)
        return;
    stage_destroy(rehearsal->stage);
    tasks_destroy(rehearsal->tasks);
    player_finish(&rehearsal->scout);
    worker_destroy(rehearsal->prober);
    g_hash_table_unref(rehearsal->probed);
    g_free(rehearsal);
}

static usec next_event(const struct player *player) {
    return player->upcoming.entry ? MIN(player->wake, player->upcoming.start) : player->wake;
}

/* Skips the slides that are over before the first frame, but for the last, which that frame's
 * transition may need. Returns the time reached. */
static usec scout_ahead(struct rehearsal *rehearsal) {
    struct player *scout = &rehearsal->scout;
    const struct cue *upcoming = &scout->upcoming;
    usec target = rehearsal->plan.first_frame;
    for (struct moment moment = moment_at(rehearsal, 0);;) {
        player_update(scout, &moment);
        if (!upcoming->entry || upcoming->start > moment.now) {
            if (next_event(scout) > target)
                return moment.now;
            moment = moment_at(rehearsal, next_event(scout));
        } else if (moment.now + upcoming->length > target) {
            return moment.now;
        } else {
            probe(rehearsal, upcoming->entry, &moment);
            if (!scout->stale)
                player_advance(scout, &moment, moment.now);
        }
    }
}

/* A synchronised show has no history: it starts just before the first frame's slide does. */
static usec start_in_sync(struct rehearsal *rehearsal) {
    usec target = rehearsal->plan.first_frame;
    struct moment moment = moment_at(rehearsal, target);
    struct timeline_view view =
        timeline_look(&rehearsal->scout.lineup, LOOP_SLIDES, &moment, target);
    if (!view.now.entry)
        view = timeline_look(&rehearsal->scout.lineup, LOOP_FALLBACK, &moment, target);
    return view.next.entry ? view.now.start - 1 : target;
}

static void settle(struct rehearsal *rehearsal, usec time) {
    struct moment moment = moment_at(rehearsal, time);
    do
        stage_update(rehearsal->stage, &moment);
    while (tasks_drain(rehearsal->tasks));
}

static void start(struct rehearsal *rehearsal) {
    const struct rehearsal_plan *plan = &rehearsal->plan;
    struct moment moment = moment_at(rehearsal, 0);
    if (plan->first_slide)
        player_go_to(&rehearsal->scout, plan->first_slide, &moment);
    bool by_clock = is_in_sync(rehearsal) && !plan->first_slide;
    moment = moment_at(rehearsal, by_clock ? start_in_sync(rehearsal) : scout_ahead(rehearsal));

    struct stage_options options = {.tasks = rehearsal->tasks,
                                    .renderer = plan->renderer,
                                    .offline = true,
                                    .problem = plan->problem,
                                    .data = plan->data};
    rehearsal->stage = stage_create(&options, &plan->setup, &moment);
    struct player *player = stage_player(rehearsal->stage);
    player_follow(player, &rehearsal->scout);
    if (rehearsal->scout.request.entry)
        player_go_to(player, plan->first_slide, &moment);
    settle(rehearsal, moment.now);
}

void rehearsal_scene(struct rehearsal *rehearsal, usec elapsed, struct scene *scene) {
    if (!rehearsal->stage)
        start(rehearsal);
    usec time = rehearsal->plan.first_frame + elapsed;
    const struct player *player = stage_player(rehearsal->stage);
    while (next_event(player) < time)
        settle(rehearsal, next_event(player));
    /* A clip that has broken off shows it only when it is drawn, and then asks for another turn. */
    usec wake = USEC_NEVER;
    for (int turn = 0; turn < 2 && (turn == 0 || wake <= time); turn++) {
        settle(rehearsal, time);
        stage_compose(rehearsal->stage, time, scene, &wake);
    }
}
