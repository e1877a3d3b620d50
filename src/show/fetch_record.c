#include "show/fetch_record.h"

#include "command/json_text.h"

#define FORMAT 1
#define MAX_SECONDS INT64_C(100000000000)

static char *path_of(const char *cache, const struct source_spec *spec, const char *extension) {
    g_autofree char *identity = g_strjoin("\n", spec->url, spec->header_file, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    return g_strdup_printf("%s/" FETCH_FOLDER "/%.32s.%s", cache, hash, extension);
}

char *fetch_copy_path(const char *cache, const struct source_spec *spec) {
    return path_of(cache, spec, "data");
}

char *fetch_record_path(const char *cache, const struct source_spec *spec) {
    return path_of(cache, spec, "json");
}

static usec time_at(json_t *root, const char *key) {
    double seconds = json_number_value(json_object_get(root, key));
    return (usec)(CLAMP(seconds, 0, (double)MAX_SECONDS) * USEC_PER_SEC);
}

static char *text_at(json_t *root, const char *key) {
    return g_strdup(json_string_value(json_object_get(root, key)));
}

struct fetch_record fetch_record_parse(GBytes *text) {
    size_t size = 0;
    const char *bytes = text ? g_bytes_get_data(text, &size) : NULL;
    json_auto_t *root = bytes ? json_loadb(bytes, size, 0, NULL) : NULL;
    if (json_integer_value(json_object_get(root, "format")) != FORMAT)
        return (struct fetch_record){0};
    json_int_t failures = json_integer_value(json_object_get(root, "failures"));
    return (struct fetch_record){.checked = time_at(root, "checked"),
                                 .tried = time_at(root, "tried"),
                                 .failures = (int)CLAMP(failures, 0, 1000000),
                                 .error = text_at(root, "error"),
                                 .etag = text_at(root, "etag"),
                                 .last_modified = text_at(root, "last_modified")};
}

static json_t *text_or_none(const char *text) {
    return text ? json_text(text) : NULL;
}

char *fetch_record_format(const struct fetch_record *record) {
    json_auto_t *root =
        json_pack("{s:i, s:f, s:f, s:i, s:o*, s:o*, s:o*}", "format", FORMAT, "checked",
                  usec_to_seconds(record->checked), "tried", usec_to_seconds(record->tried),
                  "failures", record->failures, "error", text_or_none(record->error), "etag",
                  text_or_none(record->etag), "last_modified", text_or_none(record->last_modified));
    return json_dumps(root, JSON_INDENT(1) | JSON_REAL_PRECISION(16));
}

void fetch_record_finish(struct fetch_record *record) {
    g_free(record->error);
    g_free(record->etag);
    g_free(record->last_modified);
    *record = (struct fetch_record){0};
}
