#include "fleet/answers.h"

#include "base/problem.h"
#include "base/text.h"
#include "command/json_text.h"
#include "ctl/print.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PNG_SIGNATURE "\x89PNG\r\n\x1a\n"
#define MAX_PICTURE_TEXT (64 << 20)

enum result { ANSWERED, REFUSED, SILENT, RESULT_COUNT };
static const char *const result_names[] = {"answered", "refused", "silent"};

struct answer {
    const struct box *box;
    enum result result;
    json_t *reply;
    char *error, *file;
    char *draft;       /* has the pieces of a picture, until the last one comes */
    json_int_t offset; /* of the next piece */
};

struct answers {
    struct answers_options options;
    struct answer *all; /* in the order of the boxes */
    GHashTable *by_name;
    guint settled; /* those before this need no more waiting */
};

struct answers *answers_create(const struct answers_options *options) {
    struct answers *answers = g_new(struct answers, 1);
    *answers = (struct answers){.options = *options,
                                .all = g_new(struct answer, options->boxes->len),
                                .by_name = g_hash_table_new(g_str_hash, g_str_equal)};
    for (guint i = 0; i < options->boxes->len; i++) {
        const struct box *box = options->boxes->pdata[i];
        answers->all[i] = (struct answer){.box = box, .result = SILENT};
        g_hash_table_insert(answers->by_name, box->name, &answers->all[i]);
    }
    return answers;
}

void answers_destroy(struct answers *answers) {
    for (guint i = 0; i < answers->options.boxes->len; i++) {
        json_decref(answers->all[i].reply);
        g_free(answers->all[i].error);
        g_free(answers->all[i].file);
        if (answers->all[i].draft)
            unlink(answers->all[i].draft);
        g_free(answers->all[i].draft);
    }
    g_hash_table_unref(answers->by_name);
    g_free(answers->all);
    g_free(answers);
}

/* Opened for each piece, since there may be more boxes than descriptors. */
static bool add_to_draft(struct answer *answer, const char *path, const guchar *bytes, gsize size) {
    if (!answer->draft)
        answer->draft = g_strdup_printf("%s.%d.part", path, getpid());
    FILE *file = fopen(answer->draft, answer->offset ? "ae" : "we");
    if (!file)
        return false;
    bool is_written = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && is_written;
}

/* The file is named after the topic, which the broker vouches for, and by nothing in the reply. */
static bool save_picture(const struct answers *answers, struct answer *answer, const json_t *reply,
                         GError **error) {
    const char *encoded = message_text(reply, "png");
    gsize size = 0;
    g_autofree guchar *png = encoded ? g_base64_decode(encoded, &size) : NULL;
    if (json_integer_value(json_object_get(reply, "offset")) != answer->offset)
        return refuse(error, "a part of its picture was lost; try again");
    if (!png || (!answer->offset && (size < strlen(PNG_SIGNATURE) ||
                                     memcmp(png, PNG_SIGNATURE, strlen(PNG_SIGNATURE)) != 0)))
        return refuse(error, "its reply has no PNG picture");
    if (answer->offset > MAX_PICTURE_TEXT)
        return refuse(error, "its picture is too large; try --width");
    g_autofree char *name = g_strconcat(answer->box->name, ".png", NULL);
    g_autofree char *path = answers->options.picture_file
                                ? g_strdup(answers->options.picture_file)
                                : g_build_filename(answers->options.picture_folder, name, NULL);
    bool is_last = !json_is_true(json_object_get(reply, "more"));
    if (!add_to_draft(answer, path, png, size) || (is_last && rename(answer->draft, path) < 0))
        return refuse(error, "cannot write %s: %s", path, g_strerror(errno));
    answer->offset += (json_int_t)strlen(encoded);
    if (is_last) {
        g_clear_pointer(&answer->draft, g_free);
        answer->file = g_steal_pointer(&path);
    }
    return true;
}

static bool take_reply(const struct answers *answers, struct answer *answer, json_t *reply,
                       GError **error) {
    const char *refusal = message_text(reply, "error");
    if (!json_is_true(json_object_get(reply, "ok")))
        return refuse(error, "%.1000s", refusal ? refusal : "it gave no reason");
    if (answers->options.verb == VERB_SCREENSHOT)
        return save_picture(answers, answer, reply, error);
    answer->reply = json_incref(reply);
    return true;
}

static void print_watched(const struct answers *answers, const char *name, json_t *event) {
    if (answers->options.as_json) {
        json_auto_t *row = json_pack("{s:s, s:O}", "name", name, "event", event);
        g_autofree char *text = json_dumps(row, JSON_REAL_PRECISION(15));
        puts(text);
    } else {
        printf("%s: ", name);
        print_event(event);
    }
    (void)fflush(stdout);
}

void answers_take(void *data, const struct message *message) {
    struct answers *answers = data;
    g_autofree char *name = topic_sender(message->topic);
    struct answer *answer = name ? g_hash_table_lookup(answers->by_name, name) : NULL;
    if (!answer || (answer->result != SILENT && answers->options.verb != VERB_WATCH))
        return;
    g_autoptr(GError) error = NULL;
    json_auto_t *reply = message_parse(message, &error);
    json_object_del(reply, "format");
    if (answer->result != SILENT) {
        if (message_text(reply, "event"))
            print_watched(answers, name, reply);
        return;
    }
    if (!reply)
        g_prefix_error(&error, "its reply cannot be read: ");
    if (!reply || !take_reply(answers, answer, reply, &error))
        answer->result = REFUSED;
    else if (!answer->draft)
        answer->result = ANSWERED;
    answer->error = error ? g_strdup(error->message) : NULL;
}

bool answers_are_complete(void *data) {
    struct answers *answers = data;
    for (; answers->settled < answers->options.boxes->len; answers->settled++) {
        const struct answer *answer = &answers->all[answers->settled];
        bool is_watched = answers->options.verb == VERB_WATCH && answer->result == ANSWERED;
        if (is_watched || (answer->result == SILENT && answer->box->is_online))
            return false;
    }
    return true;
}

static const char *reason_of(const struct answers *answers, const struct answer *answer) {
    bool is_kept = answers->options.verb == VERB_ALERT || answers->options.verb == VERB_DISMISS;
    if (answer->result != SILENT)
        return answer->error;
    if (answer->draft)
        return "its picture did not all come in time; try --width";
    if (answer->box->is_online)
        return "no answer in time";
    return is_kept ? "offline; it gets this when it is back" : "offline";
}

static void print_line(const char *prefix, const char *text) {
    g_autofree char *line = text_printable(text ? text : "");
    printf("%s%s\n", prefix, line);
}

static void print_details(enum verb verb, json_t *reply) {
    json_t *warnings = json_object_get(reply, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        print_line("  warning: ", json_string_value(json_array_get(warnings, i)));
    if (json_is_false(json_object_get(reply, "stored")))
        print_line("  warning: ", "done, but it will not survive a restart");
    if (verb == VERB_METRICS && message_text(reply, "text")) {
        g_auto(GStrv) lines = g_strsplit(message_text(reply, "text"), "\n", -1);
        for (char **line = lines; *line; line++)
            print_line("", *line);
    } else if (verb == VERB_STATUS || verb == VERB_LIST) {
        print_reply(verb, reply);
        putchar('\n');
    }
}

static void print_answer(const struct answers *answers, const struct answer *answer) {
    const char *note = answer->file ? answer->file : reason_of(answers, answer);
    printf("%s: %s", answer->box->name, result_names[answer->result]);
    print_line(note ? ": " : "", note);
    if (answer->reply)
        print_details(answers->options.verb, answer->reply);
}

static json_t *describe(const struct answers *answers, const struct answer *answer) {
    return json_pack("{s:s, s:s, s:o, s:O*, s:o*}", "name", answer->box->name, "result",
                     result_names[answer->result], "error", json_text(reason_of(answers, answer)),
                     "reply", answer->reply, "file", answer->file ? json_text(answer->file) : NULL);
}

int answers_print(const struct answers *answers) {
    unsigned counts[RESULT_COUNT] = {0};
    json_auto_t *rows = json_array();
    /* What needs attention comes last, where it stays on the terminal. */
    for (enum result result = 0; result < RESULT_COUNT; result++) {
        for (guint i = 0; i < answers->options.boxes->len; i++) {
            const struct answer *answer = &answers->all[i];
            if (answer->result != result)
                continue;
            counts[result]++;
            if (answers->options.as_json)
                json_array_append_new(rows, describe(answers, answer));
            else
                print_answer(answers, answer);
        }
    }
    if (answers->options.as_json) {
        g_autofree char *text = json_dumps(rows, JSON_REAL_PRECISION(15));
        puts(text);
    } else {
        printf("%u answered, %u refused, %u silent\n", counts[ANSWERED], counts[REFUSED],
               counts[SILENT]);
    }
    if (counts[REFUSED] > 0)
        return EXIT_REFUSED;
    return counts[SILENT] > 0 ? EXIT_SILENT : EXIT_SUCCESS;
}
