#include "command/verbs.h"

#include "base/problem.h"
#include "base/text.h"

#define F(name) FIELD_BIT(FIELD_##name)
#define PLAYLIST (F(OUTPUT) | F(ZONE))

const struct field_info field_table[FIELD_COUNT] = {
    [FIELD_OUTPUT] = {"output", "--output"},
    [FIELD_ZONE] = {"zone", "--zone"},
    [FIELD_SLIDE] = {"slide", "--slide"},
    [FIELD_NAME] = {"name", NULL},
    [FIELD_TEXT] = {"text", NULL},
    [FIELD_VARIABLES] = {"variables", NULL},
    [FIELD_ALL] = {"all", "--all"},
    [FIELD_SECONDS] = {"seconds", "--for"},
    [FIELD_PRIORITY] = {"priority", "--priority"},
    [FIELD_X] = {"x", NULL},
    [FIELD_Y] = {"y", NULL},
    [FIELD_STATE] = {"state", NULL},
    [FIELD_UNTIL] = {"until", "--until"},
    [FIELD_QR] = {"qr", "--qr"},
    [FIELD_WIDTH] = {"width", "--width"},
};

const struct verb_info verb_table[VERB_COUNT] = {
    [VERB_STATUS] = {"status", "", "Say what is on, and what is wrong", 0, PLAYLIST, 0, false},
    [VERB_LIST] = {"list", "", "List the slides", 0, PLAYLIST, 0, false},
    [VERB_NEXT] = {"next", "", "Go to the next slide", 0, PLAYLIST, 0, true},
    [VERB_PREVIOUS] = {"previous", "", "Go back one slide", 0, PLAYLIST, 0, true},
    [VERB_GOTO] = {"goto", "NAME", "Go to that slide", F(SLIDE), PLAYLIST, 0, true},
    [VERB_PAUSE] = {"pause", "", "Hold the slide; its effects go on", 0, PLAYLIST, 0, true},
    [VERB_RESUME] = {"resume", "", "End the pause", 0, PLAYLIST, 0, true},
    [VERB_TOGGLE] = {"toggle", "", "Pause or resume", 0, PLAYLIST, 0, true},
    [VERB_RELOAD] = {"reload", "", "Read the config and the folders again", 0, 0, 0, true},
    [VERB_SET] = {"set", "NAME=VALUE... [--for TIME|--until HH:MM]", "Change live text",
                  F(VARIABLES), F(SECONDS) | F(UNTIL), 0, true},
    [VERB_UNSET] = {"unset", "NAME|--all", "Go back to the config's value", F(NAME), F(ALL),
                    F(NAME) | F(ALL), true},
    [VERB_ALERT] = {"alert", "TEXT|--slide NAME [--for TIME] [--priority N]",
                    "Take over every screen", F(TEXT), F(SLIDE) | F(SECONDS) | F(PRIORITY),
                    F(TEXT) | F(SLIDE), true},
    [VERB_DISMISS] = {"dismiss", "[--priority N]", "End the alert", 0, F(PRIORITY), 0, true},
    [VERB_NOTICE] = {"notice", "TEXT [--qr TEXT] [--for TIME]", "Show a card for a while", F(TEXT),
                     F(QR) | F(SECONDS), 0, true},
    [VERB_POINTER] = {"pointer", "X Y", "Steer the parallax, from 0 to 1", F(X) | F(Y), F(OUTPUT),
                      0, true},
    [VERB_POWER] = {"power", "on|off|auto", "Override the display's schedule", F(STATE), F(OUTPUT),
                    0, true},
    [VERB_SCREENSHOT] = {"screenshot", "FILE [--width N]", "Save what the viewer sees, as PNG", 0,
                         F(OUTPUT) | F(WIDTH), 0, false},
    [VERB_WATCH] = {"watch", "", "Print events as they happen", 0, 0, 0, false},
    [VERB_METRICS] = {"metrics", "", "Print metrics for Prometheus", 0, 0, 0, false},
};

bool verb_find(const char *name, enum verb *verb, GError **error) {
    const char *names[VERB_COUNT];
    for (*verb = 0; *verb < VERB_COUNT; (*verb)++) {
        names[*verb] = verb_table[*verb].name;
        if (g_ascii_strcasecmp(name, names[*verb]) == 0)
            return true;
    }
    const char *nearest = text_nearest(name, names, VERB_COUNT);
    return nearest ? refuse(error, "no verb named \"%s\"; did you mean \"%s\"?", name, nearest)
                   : refuse(error, "no verb named \"%s\"; `swelterctl --help` lists them", name);
}
