#include "fleet/send.h"

#include "base/duration.h"
#include "base/problem.h"
#include "command/address.h"
#include "command/command.h"
#include "command/words.h"
#include "fleet/answers.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define FORM "send TARGET VERB [ARGUMENT]... [--timeout TIME] [--json]"
#define USUAL_TIMEOUT (10 * USEC_PER_SEC)
#define LONG_TIMEOUT (60 * USEC_PER_SEC)
#define MAX_TIMEOUT (3600 * USEC_PER_SEC)
/* An alert is kept past its end, or the one that it replaced would show again on a new box. */
#define ALERT_AFTERLIFE (INT64_C(3650) * 86400)

struct invocation {
    GPtrArray *words; /* the target, the verb and its arguments */
    bool as_json, help;
    usec timeout;
    struct target target;
    const char *picture_path;
    json_t *request;
    struct command command;
};

static void print_help(void) {
    puts("Usage: swelter-fleet " FORM "\n\n"
         "  --timeout TIME  How long to wait for answers; then the command expires\n"
         "  --json          Print the answers as JSON\n\nThe verbs are those of swelterctl:");
    for (const struct verb_info *verb = verb_table; verb < verb_table + VERB_COUNT; verb++)
        printf("  %s %s\n", verb->name,
               verb == &verb_table[VERB_SCREENSHOT] ? "[FOLDER] [--width N]" : verb->arguments);
}

static bool read_timeout(const char *text, usec *timeout, GError **error) {
    if (!text || !duration_parse(text, timeout) || *timeout < USEC_PER_SEC ||
        *timeout > MAX_TIMEOUT)
        return refuse(error, "--timeout takes a time from 1s to 1h");
    return true;
}

/* Our own options may stand anywhere before "--". The others are the verb's. */
static bool read_options(struct invocation *invocation, char **words, GError **error) {
    for (bool ended = false; *words; words++) {
        ended = ended || g_str_equal(*words, "--");
        const char *word = ended ? "" : *words;
        if (g_str_equal(word, "--json"))
            invocation->as_json = true;
        else if (g_str_equal(word, "--help") || g_str_equal(word, "-h"))
            invocation->help = true;
        else if (!g_str_equal(word, "--timeout") && !g_str_has_prefix(word, "--timeout="))
            g_ptr_array_add(invocation->words, *words);
        else if (!read_timeout(strchr(word, '=') ? strchr(word, '=') + 1 : *++words,
                               &invocation->timeout, error))
            return false;
    }
    return true;
}

/* The path stays here: no message names a file. */
static const char *take_picture_path(GPtrArray *words) {
    for (guint i = 2; i < words->len; i++) {
        const char *word = words->pdata[i];
        if (!g_str_has_prefix(word, "--"))
            return g_ptr_array_remove_index(words, i);
        i += word[2] && !strchr(word, '=');
    }
    return ".";
}

static bool read_request(struct invocation *invocation, GError **error) {
    GPtrArray *words = invocation->words;
    enum verb verb = 0;
    if (words->len < 2)
        return refuse(error, "the form is: swelter-fleet " FORM);
    if (!target_parse(&invocation->target, words->pdata[0], error) ||
        !verb_find(words->pdata[1], &verb, error))
        return false;
    if (verb == VERB_SCREENSHOT)
        invocation->picture_path = take_picture_path(words);
    if (!invocation->timeout)
        invocation->timeout =
            verb == VERB_SCREENSHOT || verb == VERB_WATCH ? LONG_TIMEOUT : USUAL_TIMEOUT;
    g_ptr_array_add(words, NULL);
    invocation->request = request_from_words((char **)words->pdata + 1, error);
    if (!invocation->request ||
        !command_from_json(&invocation->command, invocation->request, error))
        return false;
    if (json_dumpb(invocation->request, NULL, 0, JSON_COMPACT) >= MAX_REQUEST_BYTES)
        return refuse(error, "a command may be at most 64 KiB; send it in parts");
    return true;
}

static bool choose_picture_place(const struct invocation *invocation,
                                 struct answers_options *options, GError **error) {
    const char *path = invocation->picture_path;
    if (!path)
        return true;
    g_autofree char *lower = g_ascii_strdown(path, -1);
    if (g_str_equal(path, "-") ||
        (g_str_has_suffix(lower, ".png") && invocation->target.kind != TARGET_BOX))
        return refuse(error, "each box gets a file of its own, so name a folder, not %s", path);
    if (g_regex_match_simple("\\.(jpe?g|webp|gif|bmp|tiff?)$", lower, 0, 0))
        return refuse(error, "screenshots are PNG, so name a .png file or a folder, not %s", path);
    if (g_str_has_suffix(lower, ".png"))
        options->picture_file = path;
    else if (g_mkdir_with_parents(options->picture_folder = path, 0777) < 0)
        return refuse(error, "cannot make the folder %s: %s", path, g_strerror(errno));
    return true;
}

static void note_sequence(void *data, const struct message *message) {
    json_int_t *sequence = data;
    json_auto_t *order = message_parse(message, NULL);
    *sequence = MAX(*sequence, order_sequence(order) + 1);
}

/* Above those of the target's other orders, even if one came from a clock that was ahead. */
static bool add_sequence(struct operator_link *link, const struct target *target, json_t *order,
                         GError **error) {
    json_int_t sequence = order_sent(order);
    g_autofree char *topics = topic_to(target, "alert/+");
    bool is_read =
        operator_subscribe(link, (const char *[]){topics, NULL}, note_sequence, &sequence, error);
    operator_forget(link, &sequence);
    json_object_set_new(order, "sequence", json_integer(sequence));
    return is_read;
}

/* A box may refuse an alert for its priority or its slide. So each of those has its own topic, and
 * what is refused replaces nothing that was taken. */
static char *standing_kind(const struct command *command) {
    if (command->verb != VERB_ALERT || command->text)
        return g_strdup_printf("alert/%d", command->priority);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, command->slide, -1);
    return g_strdup_printf("alert/%d-%.12s", command->priority, hash);
}

static bool publish_standing(struct operator_link *link, const struct invocation *invocation,
                             json_t *order, GError **error) {
    const struct command *command = &invocation->command;
    if (!add_sequence(link, &invocation->target, order, error))
        return false;
    g_autofree char *kind = standing_kind(command);
    g_autofree char *topic = topic_to(&invocation->target, kind);
    struct publication publication = {.topic = topic, .retain = true};
    if (command->duration) {
        json_int_t seconds = (command->duration / USEC_PER_SEC) + ALERT_AFTERLIFE;
        json_object_set_new(order, "lifetime", json_integer(seconds));
        publication.lifetime = seconds * USEC_PER_SEC;
    }
    return operator_publish(link, publication, order, error);
}

static bool publish(struct operator_link *link, const struct invocation *invocation, json_t *order,
                    GError **error) {
    json_object_set(order, "request", invocation->request);
    if (invocation->command.verb == VERB_ALERT || invocation->command.verb == VERB_DISMISS)
        return publish_standing(link, invocation, order, error);
    g_autofree char *topic = topic_to(&invocation->target, "command");
    json_object_set_new(order, "expires",
                        json_integer(order_sent(order) + (invocation->timeout / USEC_PER_MSEC)));
    return operator_publish(
        link, (struct publication){.topic = topic, .lifetime = invocation->timeout}, order, error);
}

struct waiting {
    struct operator_link *link;
    struct answers *answers;
};

/* The broker keeps no answers for a connection that is made again. */
static bool is_over(void *data) {
    const struct waiting *waiting = data;
    return answers_are_complete(waiting->answers) ||
           !operator_stayed_connected(waiting->link, NULL);
}

static int send_and_wait(const struct invocation *invocation, const struct fleet_config *config,
                         GError **error) {
    struct answers_options options = {.verb = invocation->command.verb,
                                      .as_json = invocation->as_json};
    if (!choose_picture_place(invocation, &options, error))
        return EXIT_USAGE;
    g_autoptr(OperatorLink) link = operator_connect(config, error);
    g_autoptr(Roster) roster = link ? roster_load(link, &invocation->target, error) : NULL;
    if (!roster)
        return EXIT_NO_BROKER;
    g_autoptr(GPtrArray) boxes = roster_boxes(roster, error);
    if (!boxes)
        return EXIT_REFUSED;
    options.boxes = boxes;
    g_autoptr(Answers) answers = answers_create(&options);
    json_auto_t *order = order_create();
    g_autofree char *kind = g_strconcat("reply/", order_id(order), NULL);
    g_autofree char *replies = topic_from("+", kind);
    if (!operator_subscribe(link, (const char *[]){replies, NULL}, answers_take, answers, error) ||
        !publish(link, invocation, order, error))
        return EXIT_NO_BROKER;
    operator_wait(is_over, &(struct waiting){link, answers}, invocation->timeout);
    int status = answers_print(answers);
    if (answers_are_complete(answers) || operator_stayed_connected(link, error))
        return status;
    g_prefix_error(error, "the command was sent, but answers may be missing: ");
    return EXIT_NO_BROKER;
}

static int run(struct invocation *invocation, const char *config_path, char **words,
               GError **error) {
    if (!read_options(invocation, words + 1, error))
        return EXIT_USAGE;
    if (invocation->help) {
        print_help();
        return EXIT_SUCCESS;
    }
    g_autoptr(FleetConfig) config =
        read_request(invocation, error) ? subcommand_config(config_path) : NULL;
    return config ? send_and_wait(invocation, config, error) : EXIT_USAGE;
}

int run_send(const char *config_path, char **words, GError **error) {
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    struct invocation invocation = {.words = kept};
    int status = run(&invocation, config_path, words, error);
    command_finish(&invocation.command);
    json_decref(invocation.request);
    return status;
}
