#include "daemon/playback.h"

struct playback {
    struct playback_options options;
    GHashTable *paused_by_input; /* the names of zones, and "" for the main playlist */
};

bool playback_is_paused_by_input(const struct playback *playback) {
    return g_hash_table_size(playback->paused_by_input) > 0;
}

static GPtrArray *stages_for(struct screens *screens, const struct command *command) {
    if (!command->output)
        return screens_list_stages(screens);
    /* Steering needs no stage of its own: a finger on one mirror may move them all. */
    if (command->verb != VERB_POINTER)
        screens_separate(screens, command->output);
    GPtrArray *stages = g_ptr_array_new();
    g_ptr_array_add(stages, screens_find(screens, command->output)->stage);
    return stages;
}

/* Brings the stages up to now. The caller frees the array. */
static GPtrArray *zones_of(struct screens *screens, const GPtrArray *stages, const char *name) {
    struct moment moment = screens_moment(screens, clock_monotonic());
    GPtrArray *zones = g_ptr_array_new();
    for (guint i = 0; i < stages->len; i++) {
        stage_update(stages->pdata[i], &moment);
        g_ptr_array_extend_and_steal(zones, stage_find_zones(stages->pdata[i], name));
    }
    return zones;
}

/* Returns false if none of them has the slide. */
static bool go_to(const GPtrArray *zones, const char *slide) {
    bool found = false;
    for (guint i = 0; i < zones->len; i++) {
        const struct entry *entry = playlist_find(zone_playlist(zones->pdata[i]), slide);
        if (entry)
            zone_go_to(zones->pdata[i], entry);
        found = found || entry;
    }
    return found;
}

static void set_paused(struct playback *playback, const GPtrArray *zones,
                       const struct request *request) {
    const struct command *command = request->command;
    /* One decision for all screens, so that a toggle cannot leave them in different states. */
    bool was_paused = zone_is_paused(zones->pdata[0]);
    bool pause = command->verb == VERB_TOGGLE ? !was_paused : command->verb == VERB_PAUSE;
    const char *name = command->zone ? command->zone : "";
    if (!pause || !request_is_from_input(request))
        g_hash_table_remove(playback->paused_by_input, name);
    else if (!was_paused)
        g_hash_table_add(playback->paused_by_input, g_strdup(name));
    for (guint i = 0; i < zones->len; i++)
        zone_set_paused(zones->pdata[i], pause);
}

/* A NULL name is the main playlist. The zone that was paused may be that of a slide which has left
 * since. */
static void resume_all_named(const GPtrArray *stages, const char *name) {
    for (guint i = 0; i < stages->len; i++) {
        g_autoptr(GPtrArray) zones = stage_list_zones(stages->pdata[i]);
        g_ptr_array_add(zones, stage_main_zone(stages->pdata[i]));
        for (guint k = 0; k < zones->len; k++) {
            if (g_strcmp0(playlist_zone_name(zone_playlist(zones->pdata[k])), name) == 0)
                zone_set_paused(zones->pdata[k], false);
        }
    }
}

static gboolean end_pause(void *key, void *value, void *stages) {
    const char *name = key;
    resume_all_named(stages, *name ? name : NULL);
    return TRUE;
}

/* Returns false if no zone has the slide. */
static bool carry_out(struct playback *playback, const GPtrArray *stages, const GPtrArray *zones,
                      const struct request *request) {
    const struct command *command = request->command;
    if (command->verb == VERB_GOTO)
        return go_to(zones, command->slide);
    if (command->verb == VERB_POINTER) {
        for (guint i = 0; i < stages->len; i++)
            stage_steer(stages->pdata[i], (struct point){.x = command->x, .y = command->y});
    } else if (command->verb == VERB_NEXT || command->verb == VERB_PREVIOUS) {
        for (guint i = 0; i < zones->len; i++)
            zone_step(zones->pdata[i], command->verb == VERB_NEXT ? 1 : -1);
    } else if (request->origin == ORIGIN_IDLE_TIMER) {
        g_hash_table_foreach_remove(playback->paused_by_input, end_pause, (void *)stages);
    } else {
        set_paused(playback, zones, request);
        if (command->zone && !zone_is_paused(zones->pdata[0]))
            resume_all_named(stages, command->zone);
    }
    return true;
}

/* Before the output is separated from its mirrors, since a refused command changes nothing. */
static bool check(const struct request *request, const struct config_snapshot *snapshot) {
    const struct command *command = request->command;
    g_autoptr(GPtrArray) playlists =
        config_snapshot_playlists(snapshot, command->output, command->zone);
    if (command->verb == VERB_GOTO && command->output &&
        !playlists_find(playlists, command->slide, NULL)) {
        request_refuse_slide(request, snapshot);
        return false;
    }
    if (command->verb == VERB_GOTO || command->verb == VERB_POINTER || command->verb == VERB_RESUME)
        return true;
    return request_check_has_slides(request, snapshot);
}

void playback_run(struct playback *playback, const struct request *request) {
    const struct command *command = request->command;
    const struct config_snapshot *snapshot = config_current(playback->options.config);
    if (!check(request, snapshot))
        return;
    g_autoptr(GPtrArray) stages = stages_for(playback->options.screens, command);
    g_autoptr(GPtrArray) zones = zones_of(playback->options.screens, stages, command->zone);
    if (zones->len == 0) {
        reply_fail(request->reply,
                   stages->len == 0
                       ? "nothing is playing yet; `swelterctl status` says why"
                       : "that zone is on no display that is connected, or its slide is absent");
        return;
    }
    bool done = carry_out(playback, stages, zones, request);
    playback->options.changed(playback->options.data);
    if (done)
        reply_succeed(request->reply, NULL);
    else
        request_refuse_slide(request, snapshot);
}

struct playback *playback_create(const struct playback_options *options) {
    struct playback *playback = g_new(struct playback, 1);
    *playback = (struct playback){.options = *options,
                                  .paused_by_input =
                                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return playback;
}

void playback_destroy(struct playback *playback) {
    if (!playback)
        return;
    g_hash_table_unref(playback->paused_by_input);
    g_free(playback);
}
