#include "daemon/commands.h"

#include "daemon/metrics.h"

/* Whatever has failed is tried again too. */
static void reload(const struct command_targets *targets, const struct request *request) {
    screens_retry(targets->screens);
    store_check(targets->store);
    config_reload(targets->config, request->reply);
}

static void run(const struct command_targets *targets, const struct request *request) {
    const struct command *command = request->command;
    if (command->output && !screens_find(targets->screens, command->output)) {
        reply_fail(request->reply, "no output named \"%s\"; `swelterctl status` lists them",
                   command->output);
        return;
    }
    if (command->zone && !request_check_zone(request, config_current(targets->config)))
        return;
    /* There is no default, so that the compiler names a verb that is left out. */
    switch (command->verb) {
    case VERB_STATUS:
        status_report(targets->status, request);
        break;
    case VERB_METRICS:
        metrics_report(targets->status, request);
        break;
    case VERB_LIST:
        slide_lists_report(targets->lists, request);
        break;
    case VERB_SCREENSHOT:
        screenshots_take(targets->screenshots, request);
        break;
    case VERB_NEXT:
    case VERB_PREVIOUS:
    case VERB_GOTO:
    case VERB_PAUSE:
    case VERB_RESUME:
    case VERB_TOGGLE:
    case VERB_POINTER:
        playback_run(targets->playback, request);
        break;
    case VERB_RELOAD:
        reload(targets, request);
        break;
    case VERB_SET:
        live_variables_set(targets->variables, request);
        break;
    case VERB_UNSET:
        live_variables_unset(targets->variables, request);
        break;
    case VERB_ALERT:
        alerts_raise(targets->alerts, request);
        if (alerts_current(targets->alerts))
            televisions_insist(targets->televisions, NULL);
        break;
    case VERB_DISMISS:
        alerts_dismiss(targets->alerts, request);
        break;
    case VERB_NOTICE:
        alerts_show_notice(targets->alerts, request);
        break;
    case VERB_POWER:
        screens_set_power(targets->screens, command->output, command->power);
        televisions_insist(targets->televisions, command->output);
        reply_succeed(request->reply, NULL);
        break;
    case VERB_WATCH: /* the server deals with it, and it cannot be bound to a key */
    case VERB_COUNT:
        break;
    }
}

static bool is_for_slides(enum verb verb) {
    return verb == VERB_NEXT || verb == VERB_PREVIOUS || verb == VERB_GOTO || verb == VERB_LIST ||
           verb == VERB_PAUSE || verb == VERB_RESUME || verb == VERB_TOGGLE;
}

void commands_run(const struct command_targets *targets, const struct request *request) {
    struct command command = *request->command;
    const struct zone_spec *main =
        show_main_zone(config_current(targets->config)->show, command.output);
    if (!main || command.zone || !is_for_slides(command.verb)) {
        run(targets, request);
        return;
    }
    command.zone = main->name;
    struct request redirected = *request;
    redirected.command = &command;
    run(targets, &redirected);
}
