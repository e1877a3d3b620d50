/* Carries out commands, whether they come from the socket or from a key or a touch. */
#include "base/text.h"
#include "daemon/parts.h"

/* Suggestions are looked for on the event loop, so only in a playlist of ordinary size. */
#define MAX_NAMES_TO_COMPARE 2000

void commands_refuse_slide(struct daemon *daemon, const struct command *command,
                           struct reply *reply) {
    const struct playlist *playlist = catalogue_setup(daemon->catalogue, command->output).playlist;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < MIN(playlist->count, MAX_NAMES_TO_COMPARE); i++)
        g_ptr_array_add(names, (void *)playlist->entries[i].name);
    const char *nearest = text_nearest(command->slide, (const char **)names->pdata, names->len);
    if (nearest)
        reply_fail(reply, "no slide named \"%s\"; did you mean \"%s\"?", command->slide, nearest);
    else
        reply_fail(reply, "no slide named \"%s\"", command->slide);
}

/* The change is on screen either way. */
json_t *commands_describe_save(bool stored) {
    return stored ? json_object() : json_pack("{s:b}", "stored", false);
}

static void on_saved(void *reply, bool stored) {
    reply_succeed(reply, commands_describe_save(stored));
}

void commands_reply_once_saved(struct daemon *daemon, struct reply *reply) {
    if (reply)
        store_wait(daemon->store, on_saved, reply);
}

/* Returns false if the stage has no such slide. */
static bool direct_stage(struct stage *stage, const struct command *command, bool pause) {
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
        stage_steer(stage, (struct point){command->x, command->y});
    } else {
        player_set_paused(player, pause, moment->now);
    }
    return true;
}

static void direct(struct daemon *daemon, const struct command *command, struct reply *reply) {
    /* Before the output is parted from its mirrors, since a refused command changes nothing. */
    const struct playlist *playlist = catalogue_setup(daemon->catalogue, command->output).playlist;
    if (command->verb == VERB_GOTO && command->output && !playlist_find(playlist, command->slide)) {
        commands_refuse_slide(daemon, command, reply);
        return;
    }
    /* Steering needs no stage of its own: a finger on one mirror may move them all. */
    bool steering = command->verb == VERB_POINTER && command->output;
    g_autoptr(GPtrArray) stages =
        steering ? g_ptr_array_new() : casting_stages(daemon, command->output);
    if (steering && screens_find(daemon, command->output)->stage)
        g_ptr_array_add(stages, screens_find(daemon, command->output)->stage);
    if (stages->len == 0) {
        reply_fail(reply, "nothing is playing yet; `swelterctl status` says why");
        return;
    }
    /* One decision for all screens, so that a toggle cannot leave them at odds. */
    bool pause = command->verb == VERB_TOGGLE ? !stage_player(stages->pdata[0])->paused
                                              : command->verb == VERB_PAUSE;
    if (command->verb == VERB_TOGGLE || command->verb == VERB_PAUSE || command->verb == VERB_RESUME)
        daemon->paused_by_input =
            pause && !reply && (daemon->paused_by_input || !stage_player(stages->pdata[0])->paused);

    struct moment moment = daemon_moment(daemon, clock_monotonic());
    bool done = false;
    for (guint i = 0; i < stages->len; i++) {
        stage_update(stages->pdata[i], &moment);
        done = direct_stage(stages->pdata[i], command, pause) || done;
    }
    screens_refresh(daemon);
    if (done)
        reply_succeed(reply, NULL);
    else
        commands_refuse_slide(daemon, command, reply);
}

static void switch_power(struct daemon *daemon, const struct command *command,
                         struct reply *reply) {
    const struct screen *only = command->output ? screens_find(daemon, command->output) : NULL;
    if (!only)
        daemon->power = command->power;
    for (guint i = 0; i < daemon->screens->len; i++) {
        struct screen *screen = daemon->screens->pdata[i];
        if (!only || screen == only)
            screen->power = command->power;
    }
    screens_refresh(daemon);
    reply_succeed(reply, NULL);
}

static void reload(struct daemon *daemon, const struct command *command, struct reply *reply) {
    reload_request(daemon, reply);
}

/* The server deals with `watch` itself. */
static verb_handler *const handlers[VERB_COUNT] = {
    [VERB_STATUS] = status_report,
    [VERB_LIST] = list_report,
    [VERB_NEXT] = direct,
    [VERB_PREVIOUS] = direct,
    [VERB_GOTO] = direct,
    [VERB_PAUSE] = direct,
    [VERB_RESUME] = direct,
    [VERB_TOGGLE] = direct,
    [VERB_RELOAD] = reload,
    [VERB_SET] = variables_set,
    [VERB_UNSET] = variables_unset,
    [VERB_ALERT] = alerts_raise,
    [VERB_DISMISS] = alerts_dismiss,
    [VERB_POINTER] = direct,
    [VERB_POWER] = switch_power,
    [VERB_SCREENSHOT] = screenshot_take,
    [VERB_METRICS] = metrics_report,
};

void commands_run(void *data, const struct command *command, struct reply *reply) {
    struct daemon *daemon = data;
    if (command->output && !screens_find(daemon, command->output))
        reply_fail(reply, "no output named \"%s\"; `swelterctl status` lists them",
                   command->output);
    else
        handlers[command->verb](daemon, command, reply);
}
