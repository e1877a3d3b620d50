/* Any bytes on a connection get whole lines of JSON back, and any words get a command or an error.
 */
#include "control/clients.h"
#include "fuzz/fuzz.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void obey(void *data, const struct command *command, struct reply *reply) {
    g_assert(command->verb != VERB_GOTO || command->slide);
    g_assert(command->verb != VERB_SET || command->variables);
    g_assert(command->verb != VERB_UNSET || command->name || command->all);
    g_assert(command->verb != VERB_ALERT || command->text || command->slide);
    reply_succeed(reply, json_pack("{s:o}", "text", json_text(command->text)));
}

static void check_replies(char *replies) {
    for (char *end = NULL; (end = strchr(replies, '\n')); replies = end + 1) {
        json_auto_t *reply = json_loadb(replies, (size_t)(end - replies), 0, NULL);
        g_assert(json_is_boolean(json_object_get(reply, "ok")));
    }
    g_assert(*replies == '\0');
}

static void converse(const uint8_t *data, size_t size) {
    sd_event *loop = NULL;
    g_autoptr(GString) replies = g_string_new(NULL);
    int ends[2];
    if (sd_event_new(&loop) < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) < 0 ||
        write(ends[0], data, size) < 0)
        g_error("cannot set up the connection");
    shutdown(ends[0], SHUT_WR);
    struct clients *clients = clients_create(loop, obey, NULL);
    clients_add(clients, ends[1]);
    while (sd_event_run(loop, 0) > 0) {
        char chunk[4096];
        for (ssize_t length = 0; (length = read(ends[0], chunk, sizeof chunk)) > 0;)
            g_string_append_len(replies, chunk, length);
    }
    check_replies(replies->str);
    clients_destroy(clients);
    sd_event_unref(loop);
    close(ends[0]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    converse(data, size);
    g_autofree char *line = g_strndup((const char *)data, size);
    g_autoptr(GError) error = NULL;
    struct command command = {0};
    bool valid = command_parse_line(&command, line, &error);
    g_assert(valid == (error == NULL));
    command_finish(&command);
    return 0;
}
