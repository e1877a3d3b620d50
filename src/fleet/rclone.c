#include "fleet/rclone.h"

#include "base/problem.h"
#include "base/text.h"
#include "fleet/files.h"

#include <jansson.h>
#include <string.h>

#define PATIENCE (120 * USEC_PER_SEC)
#define MAX_REASON 400

/* From "Exit Code" in rclone(1). */
enum { EXIT_NO_FOLDER = 3, EXIT_NO_FILE = 4 };

/* The callers try again, with pauses. Small buffers suit a small box. */
static const char *const common_options[] = {"--use-json-log",
                                             "--stats=500ms",
                                             "--stats-log-level=NOTICE",
                                             "--ask-password=false",
                                             "--retries=1",
                                             "--low-level-retries=3",
                                             "--contimeout=20s",
                                             "--buffer-size=1M",
                                             "--timeout=60s",
                                             NULL};

struct run {
    const struct rclone_call *call;
    char *first_error, *last_line;
    json_int_t work;
};

static bool take_output(void *data, const void *bytes, size_t size, GError **error) {
    const struct rclone_call *call = ((struct run *)data)->call;
    return !call->output || call->output(call->data, bytes, size, error);
}

static json_int_t count_of(const json_t *stats, const char *name) {
    return json_integer_value(json_object_get(stats, name));
}

static bool take_stats(struct run *run, const json_t *stats) {
    json_int_t before = run->work;
    run->work = count_of(stats, "bytes") + count_of(stats, "checks") + count_of(stats, "transfers");
    if (run->call->progress)
        run->call->progress(run->call->data, count_of(stats, "bytes"),
                            count_of(stats, "totalBytes"));
    return run->work != before;
}

/* Version 1.60 prints its last words as plain text, after the date and time. */
static const char *without_time(const char *line) {
    return line + strspn(line, "0123456789/: ");
}

static bool take_line(void *data, const char *line) {
    struct run *run = data;
    json_auto_t *entry = json_loads(line, 0, NULL);
    if (json_object_get(entry, "stats"))
        return take_stats(run, json_object_get(entry, "stats"));
    const char *message = json_string_value(json_object_get(entry, "msg"));
    const char *level = json_string_value(json_object_get(entry, "level"));
    if (message && !run->first_error && g_strcmp0(level, "error") == 0)
        run->first_error = g_strdup(message);
    g_free(run->last_line);
    run->last_line = g_strdup(message ? message : without_time(line));
    return false;
}

/* Reasons reach the broker, and those of a remote that is given by its settings repeat them. */
static char *describe(const struct run *run) {
    const char *said = run->first_error ? run->first_error : run->last_line;
    g_autofree char *printable = text_printable(said ? said : "it gave no reason");
    g_autoptr(GRegex) secrets = g_regex_new(
        "(?<=://)[^/@\\s]+(?=@)|,\\w*(pass|secret|key|token)\\w*=\\K[^,:]+", 0, 0, NULL);
    g_autofree char *safe = g_regex_replace_literal(secrets, printable, -1, 0, "...", 0, NULL);
    return g_utf8_substring(safe, 0, MIN(MAX_REASON, g_utf8_strlen(safe, -1)));
}

bool rclone_run(const struct rclone_call *call, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "rclone");
    g_strv_builder_add(builder, call->options[0]);
    g_strv_builder_addv(builder, (const char **)common_options);
    g_strv_builder_addv(builder, (const char **)call->options + 1);
    g_strv_builder_add_many(builder, "--", call->from, call->to, NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    struct run run = {.call = call};
    int status = program_run(&(struct program){.arguments = (const char *const *)arguments,
                                               .input = call->input,
                                               .output = take_output,
                                               .line = take_line,
                                               .data = &run,
                                               .patience = PATIENCE,
                                               .cancel = call->cancel},
                             error);
    if (status > 0) {
        g_autofree char *reason = describe(&run);
        g_set_error(error, SWELTER_ERROR, ERROR_PASSING, "rclone: %s", reason);
    }
    if (call->is_absent)
        *call->is_absent = status == EXIT_NO_FOLDER || status == EXIT_NO_FILE;
    g_free(run.first_error);
    g_free(run.last_line);
    return status == 0;
}

char *rclone_path(const char *store, const char *name) {
    /* On some remotes, "remote:/x" is another place than "remote:x". */
    bool is_open = g_str_has_suffix(store, ":") || g_str_has_suffix(store, "/");
    return g_strconcat(store, is_open ? "" : "/", name, NULL);
}

struct reading {
    GByteArray *bytes;
    size_t limit;
    const char *name;
};

static bool append(void *data, const void *bytes, size_t size, GError **error) {
    struct reading *reading = data;
    if (size > reading->limit - reading->bytes->len)
        return refuse(error, "%s in the store is larger than %zu bytes", reading->name,
                      reading->limit);
    g_byte_array_append(reading->bytes, bytes, (guint)size);
    return true;
}

GBytes *rclone_read(const char *store, const char *name, size_t limit, const int *cancel,
                    GError **error) {
    g_autofree char *path = rclone_path(store, name);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    struct rclone_call call = {.options = (const char *[]){"cat", NULL},
                               .from = path,
                               .output = append,
                               .data = &(struct reading){bytes, limit, name},
                               .cancel = cancel};
    return rclone_run(&call, error) ? g_byte_array_free_to_bytes(g_steal_pointer(&bytes)) : NULL;
}

/* rclone 1.60 writes a local file in place, where a reader could find half of it. */
static bool write_locally(const char *path, GBytes *bytes, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) < 0)
        return files_fail(error, "make", folder);
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    return files_replace(path, data ? data : "", size, error);
}

bool rclone_write(const char *store, const char *name, GBytes *bytes, const int *cancel,
                  GError **error) {
    g_autofree char *path = rclone_path(store, name);
    if (g_path_is_absolute(path))
        return write_locally(path, bytes, error);
    return rclone_run(&(struct rclone_call){.options = (const char *[]){"rcat", NULL},
                                            .from = path,
                                            .input = bytes,
                                            .cancel = cancel},
                      error);
}
