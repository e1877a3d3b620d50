#include "daemon/slide_lists.h"

#define MAX_SLIDES_ON_LOOP 2000

struct slide_lists {
    struct tasks *tasks;
    const struct config *config;
    const struct screens *screens;
    GQueue long_jobs; /* the first is being written */
};

struct list_job {
    struct slide_lists *lists; /* NULL once that has gone */
    struct reply *reply;
    struct playlist *playlist;
    struct health health;
    const struct entry *current;
    struct moment moment;
    GString *text;
};

static int append(const char *bytes, size_t size, void *text) {
    g_string_append_len(text, bytes, (gssize)size);
    return 0;
}

static void write_slides(void *data) {
    struct list_job *job = data;
    struct player player;
    player_init(&player, job->playlist, 0);
    health_finish(&player.play_order.health);
    health_copy(&player.play_order.health, &job->health);
    job->text = g_string_new("[");
    for (size_t i = 0; i < job->playlist->slide_count; i++) {
        const struct entry *entry = &job->playlist->entries[i];
        const char *why = player_why_skipped(&player, entry, &job->moment);
        json_auto_t *slide =
            json_pack("{s:o, s:f, s:b, s:b, s:o}", "name", json_text(entry->name), "duration",
                      usec_to_seconds(play_order_length(&player.play_order, entry)), "current",
                      entry == job->current, "skipped", why != NULL, "why", json_text(why));
        if (entry->spec->label)
            json_object_set_new(slide, "label", json_text(entry->spec->label));
        g_string_append(job->text, i > 0 ? ", " : "");
        json_dump_callback(slide, append, job->text, JSON_REAL_PRECISION(15));
    }
    g_string_append_c(job->text, ']');
    player_finish(&player);
}

static void answer(void *data) {
    g_autofree struct list_job *job = data;
    g_autoptr(GString) text = job->text;
    if (text)
        reply_succeed_with_text(job->reply, "slides", text);
    else
        reply_fail(job->reply, NO_THREAD);
    health_finish(&job->health);
    playlist_unref(job->playlist);
    scope_unref(job->moment.scope);
}

static void end_long_list(void *data) {
    struct slide_lists *lists = ((struct list_job *)data)->lists;
    answer(data);
    if (!lists)
        return;
    g_queue_pop_head(&lists->long_jobs);
    if (lists->long_jobs.length > 0)
        tasks_start(lists->tasks, write_slides, end_long_list,
                    g_queue_peek_head(&lists->long_jobs));
}

void slide_lists_report(struct slide_lists *lists, const struct request *request) {
    const struct command *command = request->command;
    const struct config_snapshot *snapshot = config_current(lists->config);
    const struct zone *zone = screens_find_zone(lists->screens, command->output, command->zone);
    g_autoptr(GPtrArray) in_config =
        config_snapshot_playlists(snapshot, command->output, command->zone);
    struct playlist *playlist = zone ? zone_playlist(zone) : in_config->pdata[0];
    if (!request_check_has_slides(request, snapshot))
        return;
    if (playlist->unfinished && playlist->slide_count == 0 && config_is_listing(lists->config)) {
        reply_fail(request->reply, "the slides are still being listed; try again in a moment");
        return;
    }
    struct list_job *job = g_new(struct list_job, 1);
    *job = (struct list_job){.lists = lists,
                             .reply = request->reply,
                             .playlist = playlist_ref(playlist),
                             .current = zone ? zone_current_entry(zone) : NULL,
                             .moment = screens_moment(lists->screens, clock_monotonic())};
    scope_ref(job->moment.scope);
    if (zone)
        health_copy(&job->health, zone_health(zone));
    else
        health_init(&job->health);
    if (playlist->slide_count <= MAX_SLIDES_ON_LOOP) {
        write_slides(job);
        answer(job);
        return;
    }
    g_queue_push_tail(&lists->long_jobs, job);
    if (lists->long_jobs.length == 1)
        tasks_start(lists->tasks, write_slides, end_long_list, job);
}

struct slide_lists *slide_lists_create(struct tasks *tasks, const struct config *config,
                                       const struct screens *screens) {
    struct slide_lists *lists = g_new(struct slide_lists, 1);
    *lists = (struct slide_lists){.tasks = tasks, .config = config, .screens = screens};
    return lists;
}

void slide_lists_destroy(struct slide_lists *lists) {
    if (!lists)
        return;
    struct list_job *running = g_queue_pop_head(&lists->long_jobs);
    if (running)
        running->lists = NULL;
    g_queue_clear_full(&lists->long_jobs, answer);
    g_free(lists);
}
