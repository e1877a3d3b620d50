/* The reply to `list`. A long one is written on a thread, and only one at a time. */
#include "daemon/parts.h"

#define MAX_SLIDES_ON_LOOP 2000

struct list_job {
    struct daemon *daemon;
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
    g_hash_table_unref(job->moment.variables);
}

static void end_long_list(void *data) {
    GQueue *queue = &((struct list_job *)data)->daemon->long_lists;
    struct daemon *daemon = ((struct list_job *)data)->daemon;
    answer(g_queue_pop_head(queue));
    while (daemon->stopping && queue->length > 0)
        answer(g_queue_pop_head(queue));
    if (queue->length > 0)
        tasks_start(daemon->tasks, write_slides, end_long_list, g_queue_peek_head(queue));
}

void list_report(struct daemon *daemon, const struct command *command, struct reply *reply) {
    const struct screen *screen = screens_find(daemon, command->output);
    const struct player *player = screen ? stage_player(screen->stage) : NULL;
    struct playlist *playlist = player
                                    ? player->play_order.playlist
                                    : catalogue_setup(daemon->catalogue, command->output).playlist;
    if (playlist->unfinished && playlist->slide_count == 0 &&
        reloader_is_listing(daemon->reloader)) {
        reply_fail(reply, "the slides are still being listed; try again in a moment");
        return;
    }
    struct list_job *job = g_new(struct list_job, 1);
    *job = (struct list_job){.daemon = daemon,
                             .reply = reply,
                             .playlist = playlist_ref(playlist),
                             .current = player ? player->current.entry : NULL,
                             .moment = daemon_moment(daemon, clock_monotonic())};
    g_hash_table_ref(job->moment.variables);
    if (player)
        health_copy(&job->health, &player->play_order.health);
    else
        health_init(&job->health);
    if (playlist->slide_count <= MAX_SLIDES_ON_LOOP) {
        write_slides(job);
        answer(job);
        return;
    }
    g_queue_push_tail(&daemon->long_lists, job);
    if (daemon->long_lists.length == 1)
        tasks_start(daemon->tasks, write_slides, end_long_list, job);
}
