/* swelterctl: one request to the daemon, and its reply. */
#include "base/file.h"
#include "base/log.h"
#include "base/problem.h"
#include "build_config.h"
#include "command/address.h"
#include "command/command.h"
#include "command/words.h"
#include "ctl/print.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define EXIT_USAGE 2
#define TIMEOUT_SECONDS 120
#define FORM_WIDTH 22

struct invocation {
    const char *socket;
    bool json, help, version;
    GPtrArray *words;
    enum verb verb;
    const char *file; /* for a screenshot */
};

static void print_help(FILE *stream) {
    (void)fputs("Usage: swelterctl [--socket PATH] [--json] VERB [ARGUMENT]...\n\n", stream);
    for (const struct verb_info *verb = verb_table; verb < verb_table + VERB_COUNT; verb++) {
        g_autofree char *form = g_strjoin(" ", verb->name, verb->arguments, NULL);
        if (strlen(form) > FORM_WIDTH)
            (void)fprintf(stream, "  %s\n  %*s  %s\n", form, FORM_WIDTH, "", verb->help);
        else
            (void)fprintf(stream, "  %-*s  %s\n", FORM_WIDTH, form, verb->help);
    }
    (void)fputs(
        "\n  --output NAME           One screen only, for slides, power and screenshots\n"
        "  --zone NAME             That zone's slides, instead of the main playlist\n"
        "  --json                  Print the reply as it came\n"
        "  --socket PATH           Instead of $SWELTER_SOCKET, your own daemon or the service\n",
        stream);
}

static bool is_for_verb(const char *word) {
    return g_str_equal(word, "--output") || g_str_equal(word, "--zone");
}

/* The program's own options may stand anywhere before "--". */
static bool read_options(struct invocation *invocation, char **argv, GError **error) {
    g_autoptr(GPtrArray) early = g_ptr_array_new(); /* a verb's options that came before it */
    for (bool ended = false; *argv; argv++) {
        ended = ended || g_str_equal(*argv, "--");
        const char *word = ended ? "" : *argv;
        if (g_str_equal(word, "--json"))
            invocation->json = true;
        else if (g_str_equal(word, "--help") || g_str_equal(word, "-h"))
            invocation->help = true;
        else if (g_str_equal(word, "--version"))
            invocation->version = true;
        else if (g_str_has_prefix(word, "--socket="))
            invocation->socket = word + strlen("--socket=");
        else if (g_str_equal(word, "--socket") && !argv[1])
            return refuse(error, "--socket needs a path");
        else if (g_str_equal(word, "--socket"))
            invocation->socket = *++argv;
        else if (invocation->words->len == 0 && (early->len % 2 == 1 || is_for_verb(word)))
            g_ptr_array_add(early, *argv);
        else
            g_ptr_array_add(invocation->words, *argv);
    }
    for (guint i = 0; i < early->len && invocation->words->len > 0; i++)
        g_ptr_array_insert(invocation->words, (int)i + 1, early->pdata[i]);
    return true;
}

/* The file's name stays here, since the daemon opens no path that a client names. */
static bool take_file(struct invocation *invocation, GError **error) {
    GPtrArray *words = invocation->words;
    for (guint i = 1; !invocation->file && i < words->len; i++) {
        if (g_str_equal(words->pdata[i], "--output") || g_str_equal(words->pdata[i], "--width"))
            i++;
        else if (!g_str_has_prefix(words->pdata[i], "--"))
            invocation->file = g_ptr_array_remove_index(words, i);
    }
    if (!invocation->file)
        return refuse(error, "the form is: screenshot FILE");
    return true;
}

static char *make_request(struct invocation *invocation, GError **error) {
    if (!verb_find(invocation->words->pdata[0], &invocation->verb, error) ||
        (invocation->verb == VERB_SCREENSHOT && !take_file(invocation, error)))
        return NULL;
    g_ptr_array_add(invocation->words, NULL);
    json_auto_t *request = request_from_words((char **)invocation->words->pdata, error);
    struct command command = {0};
    if (!request || !command_from_json(&command, request, error))
        return NULL;
    command_finish(&command);
    g_autofree char *text = json_dumps(request, JSON_COMPACT);
    return g_strconcat(text, "\n", NULL);
}

static int connect_to_daemon(const char *given, GError **error) {
    g_autofree char *path = given ? g_strdup(given) : address_default();
    struct sockaddr_un address;
    if (!address_make(&address, path, error))
        return -1;
    int fd = address_connect(&address, 0);
    if (fd < 0 && !given && !g_getenv("SWELTER_SOCKET") &&
        address_make(&address, SERVICE_SOCKET, NULL))
        fd = address_connect(&address, 0);
    if (fd < 0 && errno == EACCES)
        g_set_error(error, SWELTER_ERROR, 0,
                    "no permission to use %s; use sudo, or join the group swelter and log in again",
                    address.sun_path);
    else if (fd < 0)
        g_set_error(error, SWELTER_ERROR, 0,
                    "swelter is not running at %s (%s); start it with `systemctl start swelter` or "
                    "`swelter run`",
                    address.sun_path, g_strerror(errno));
    return fd;
}

static json_t *read_message(FILE *stream, bool echo, GError **error) {
    g_autofree char *line = NULL;
    size_t capacity = 0;
    errno = 0;
    json_t *message = getline(&line, &capacity, stream) > 0 ? json_loads(line, 0, NULL) : NULL;
    if (!message)
        g_set_error(error, SWELTER_ERROR, 0, "the daemon %s; see `journalctl -u swelter`",
                    errno == EAGAIN ? "did not answer" : "hung up");
    else if (echo)
        (void)fputs(line, stdout);
    return message;
}

static bool save_screenshot(json_t *reply, const char *path, GError **error) {
    gsize size = 0;
    g_autofree guchar *png =
        g_base64_decode(json_string_value(json_object_get(reply, "png")), &size);
    if (!g_str_equal(path, "-"))
        return file_write(path, png, size, error);
    if (fwrite(png, 1, size, stdout) != size)
        return refuse(error, "cannot write: %s", g_strerror(errno));
    return true;
}

static bool read_reply(const struct invocation *invocation, FILE *stream, GError **error) {
    json_auto_t *reply = read_message(stream, invocation->json, error);
    if (!reply)
        return false;
    if (!json_is_true(json_object_get(reply, "ok")))
        return refuse(error, "%s", json_string_value(json_object_get(reply, "error")));
    if (invocation->file)
        return save_screenshot(reply, invocation->file, error);
    if (!invocation->json)
        print_reply(invocation->verb, reply);
    while (invocation->verb == VERB_WATCH && fflush(stdout) == 0) {
        json_auto_t *event = read_message(stream, invocation->json, error);
        if (!event)
            return false;
        if (!invocation->json)
            print_event(event);
    }
    return true;
}

static bool ask(const struct invocation *invocation, const char *request, GError **error) {
    int fd = connect_to_daemon(invocation->socket, error);
    if (fd < 0)
        return false;
    struct timeval timeout = {.tv_sec = invocation->verb == VERB_WATCH ? 0 : TIMEOUT_SECONDS};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    /* If this fails, the daemon has refused the connection, and its reason can still be read. */
    send(fd, request, strlen(request), MSG_NOSIGNAL);
    FILE *stream = fdopen(fd, "r");
    if (!stream)
        return refuse(error, "%s", g_strerror(errno));
    bool done = read_reply(invocation, stream, error);
    (void)fclose(stream);
    return done;
}

static int run(struct invocation *invocation, char **argv, GError **error) {
    if (!read_options(invocation, argv, error))
        return EXIT_USAGE;
    if (invocation->version) {
        puts("swelterctl " SWELTER_VERSION);
        return EXIT_SUCCESS;
    }
    if (invocation->help || invocation->words->len == 0) {
        print_help(invocation->help ? stdout : stderr);
        return invocation->help ? EXIT_SUCCESS : EXIT_USAGE;
    }
    g_autofree char *request = make_request(invocation, error);
    if (!request)
        return EXIT_USAGE;
    return ask(invocation, request, error) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
    (void)setlocale(LC_CTYPE, "");
    g_set_prgname("swelterctl");
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_autoptr(GError) error = NULL;
    int status = run(&(struct invocation){.words = words}, argv + 1, &error);
    if (error)
        log_error("%s", error->message);
    return status;
}
