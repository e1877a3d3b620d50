#include "daemon/playback.h"

struct playback {
    struct playback_options options;
    bool is_paused_by_input;
};

static bool is_paused(struct stage *stage) {
    return stage_player(stage)->paused;
}

bool playback_is_paused(const struct screen *screen) {
    return screen && is_paused(screen->stage);
}

bool playback_is_paused_by_input(const struct playback *playback) {
    return playback->is_paused_by_input;
}

/* Returns false if the stage has no such slide. */
static bool run_on_stage(struct stage *stage, const struct command *command, bool pause) {
    struct player *player = stage_player(stage);
    const struct moment *moment = stage_moment(stage);
    if (command->verb == VERB_GOTO) {
        const struct entry *entry = playlist_find(player->play_order.playlist, command->slide);
        if (!entry)
            return false;
        player_go_to(player, entry, moment);
    } else if (command->verb == VERB_NEXT || command->verb == VERB_PREVIOUS) {
        player_step(player, command->verb == VERB_NEXT ? 1 : -1, moment);
    } else if (command->verb == VERB_POINTER) {
        stage_steer(stage, (struct point){.x = command->x, .y = command->y});
    } else {
        player_set_paused(player, pause, moment->now);
    }
    return true;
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

void playback_run(struct playback *playback, const struct request *request) {
    const struct command *command = request->command;
    const struct config_snapshot *snapshot = config_current(playback->options.config);
    /* Before the output is separated from its mirrors, since a refused command changes nothing. */
    if (command->verb == VERB_GOTO && command->output &&
        !playlist_find(config_snapshot_setup(snapshot, command->output).playlist, command->slide)) {
        request_refuse_slide(request, snapshot);
        return;
    }
    g_autoptr(GPtrArray) stages = stages_for(playback->options.screens, command);
    if (stages->len == 0) {
        reply_fail(request->reply, "nothing is playing yet; `swelterctl status` says why");
        return;
    }
    /* One decision for all screens, so that a toggle cannot leave them in different states. */
    bool was_paused = is_paused(stages->pdata[0]);
    bool pause = command->verb == VERB_TOGGLE ? !was_paused : command->verb == VERB_PAUSE;
    if (command->verb == VERB_TOGGLE || command->verb == VERB_PAUSE || command->verb == VERB_RESUME)
        playback->is_paused_by_input = pause && request_is_from_input(request) &&
                                       (playback->is_paused_by_input || !was_paused);

    struct moment moment = screens_moment(playback->options.screens, clock_monotonic());
    bool done = false;
    for (guint i = 0; i < stages->len; i++) {
        stage_update(stages->pdata[i], &moment);
        done = run_on_stage(stages->pdata[i], command, pause) || done;
    }
    playback->options.changed(playback->options.data);
    if (done)
        reply_succeed(request->reply, NULL);
    else
        request_refuse_slide(request, snapshot);
}

struct playback *playback_create(const struct playback_options *options) {
    struct playback *playback = g_new(struct playback, 1);
    *playback = (struct playback){.options = *options};
    return playback;
}

void playback_destroy(struct playback *playback) {
    g_free(playback);
}
