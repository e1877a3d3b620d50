#include "fetch/vet.h"

#include "media/load.h"

#include <pthread.h>
#include <string.h>

/* Many sources fall due together, and each parser takes memory. */
#define MAX_PARSERS 4

static const struct {
    const char *word, *title;
} formats[] = {
    [DATA_CSV] = {"csv", "plain text or CSV"},
    [DATA_JSON] = {"json", "JSON"},
    [DATA_FEED] = {"feed", "a feed"},
    [DATA_CALENDAR] = {"calendar", "a calendar"},
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t parser_ended = PTHREAD_COND_INITIALIZER;
static int parsers;

static void count_parsers(int change) {
    pthread_mutex_lock(&lock);
    while (parsers + change > MAX_PARSERS)
        pthread_cond_wait(&parser_ended, &lock);
    parsers += change;
    pthread_cond_broadcast(&parser_ended);
    pthread_mutex_unlock(&lock);
}

/* Such as {"error": true, "reason": "Daily limit exceeded"}. */
static bool is_error_reply(const struct dataset *dataset) {
    static const char *const keys[] = {"error",  "errors",  "fault",     "message",
                                       "reason", "detail",  "status",    "code",
                                       "cod",    "success", "errorcode", NULL};
    value_foreach(dataset, VALUE_ROOT, field) {
        if (!g_strv_contains(keys, value_key(dataset, field)))
            return false;
    }
    return value_kind(dataset, VALUE_ROOT) == VALUE_RECORD && value_first(dataset, VALUE_ROOT);
}

bool vet_file(const struct source_spec *spec, const char *path, struct content *content,
              GError **error) {
    struct data_options options = source_spec_options(spec, clock_wall());
    count_parsers(1);
    struct worker *worker = worker_create();
    g_autoptr(Dataset) dataset = load_dataset(worker, path, &options, error);
    worker_destroy(worker);
    count_parsers(-1);
    *content = (struct content){DATA_AUTO, 0, false};
    if (!dataset)
        return false;
    enum data_format format = dataset_format(dataset);
    if (format <= DATA_AUTO || format >= G_N_ELEMENTS(formats))
        return refuse(error, "it is of no known format");
    content->format = format;
    content->is_error_reply = is_error_reply(dataset);
    value_id row = format == DATA_CSV ? value_first(dataset, VALUE_ROOT) : 0;
    if (row) {
        value_foreach(dataset, row, cell) content->columns++;
    }
    return true;
}

static bool starts_with(GBytes *whole, GBytes *start) {
    size_t whole_size = 0;
    size_t size = 0;
    const char *text = g_bytes_get_data(whole, &whole_size);
    const char *wanted = g_bytes_get_data(start, &size);
    while (size > 0 && g_ascii_isspace(wanted[size - 1]))
        size--;
    return size > 0 && size <= whole_size && memcmp(text, wanted, size) == 0;
}

bool vet_replacement(const struct source_spec *spec, GBytes *copy, struct content of_copy,
                     GBytes *reply, struct content of_reply, GError **error) {
    /* One line of text is a table with no rows. If that is all that the first fetch got, it must
     * not keep the real thing out. */
    if (of_copy.format == DATA_AUTO || (of_copy.format == DATA_CSV && of_copy.columns == 0))
        return true;
    if (spec->format == DATA_AUTO && of_reply.format != of_copy.format)
        return refuse(error,
                      "the reply is %s, but the last good copy is %s; if the source has changed "
                      "for good, give it \"format: %s\"",
                      formats[of_reply.format].title, formats[of_copy.format].title,
                      formats[of_reply.format].word);
    if (spec->format == DATA_AUTO && of_reply.columns == 1 && of_copy.columns > 1)
        return refuse(error, "the reply is plain text, but the last good copy has columns; if the "
                             "source has changed for good, give it \"format: csv\"");
    if (spec->format == DATA_AUTO && of_reply.is_error_reply && !of_copy.is_error_reply)
        return refuse(error, "the reply looks like an error message; if it is none, give the "
                             "source \"format: json\"");
    if (of_reply.format == DATA_CSV && of_reply.columns == 0 && !starts_with(copy, reply))
        return refuse(error, "the reply has neither rows nor the header of the last good copy");
    return true;
}
