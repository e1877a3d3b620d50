#include "fetch/refresh.h"

#include "fetch/header_file.h"
#include "fetch/http.h"
#include "fetch/schedule.h"
#include "fetch/store.h"
#include "fetch/vet.h"

#include <unistd.h>

/* Trouble with the parser itself says nothing of the copy, so the copy keeps its protection. */
static bool vet_copy(const struct refresh *refresh, struct content *content, GError **error) {
    g_autofree char *path = fetch_copy_path(refresh->cache, refresh->spec);
    g_autoptr(GError) fault = NULL;
    if (vet_file(refresh->spec, path, content, &fault) || error_kind_of(fault) == ERROR_LASTING)
        return true;
    return refuse(error, "cannot check the last copy: %s", fault->message);
}

static bool vet_reply(const struct refresh *refresh, GBytes *copy, struct content of_copy,
                      GBytes *reply, GError **error) {
    if (g_bytes_get_size(reply) == 0)
        return refuse(error, "the reply is empty");
    g_autofree char *path = store_write_scratch(refresh->cache, refresh->spec, reply, error);
    if (!path)
        return false;
    struct content of_reply;
    bool parses = vet_file(refresh->spec, path, &of_reply, error);
    unlink(path);
    if (!parses)
        g_prefix_error(error, "the reply cannot be used: ");
    return parses && vet_replacement(refresh->spec, copy, of_copy, reply, of_reply, error);
}

static bool take_reply(struct refresh *refresh, const struct stored *old, struct content of_copy,
                       const struct http_reply *reply, GError **error) {
    struct fetch_record record = {.checked = refresh->checked,
                                  .tried = refresh->checked,
                                  .etag = reply->body ? reply->etag : old->record.etag,
                                  .last_modified = reply->body ? reply->last_modified
                                                               : old->record.last_modified};
    GBytes *body = reply->body ? reply->body : old->copy;
    refresh->is_changed = of_copy.format == DATA_AUTO || !g_bytes_equal(body, old->copy);
    if (refresh->is_changed && !vet_reply(refresh, old->copy, of_copy, body, error))
        return false;
    return store_save(refresh->cache, refresh->spec, body, &record, error);
}

static bool update(struct refresh *refresh, const struct stored *old, GError **error) {
    const struct source_spec *spec = refresh->spec;
    const struct fetch_record *record = &old->record;
    struct content of_copy = {DATA_AUTO, 0, false};
    if (old->copy && !vet_copy(refresh, &of_copy, error))
        return false;
    bool has_good_copy = of_copy.format != DATA_AUTO;
    if (has_good_copy && record->checked && !record->error && !refresh->is_forced &&
        schedule_time_left(record->checked, spec->every, clock_wall()) > 0) {
        refresh->checked = record->checked;
        return true;
    }
    g_auto(GStrv) headers = spec->header_file ? header_file_read(spec->header_file, error) : NULL;
    if (spec->header_file && !headers)
        return false;
    struct fetch_request request = {.spec = spec,
                                    .secret_headers = headers,
                                    .etag = has_good_copy ? record->etag : NULL,
                                    .last_modified = has_good_copy ? record->last_modified : NULL,
                                    .cancelled = &refresh->cancelled};
    struct http_reply reply;
    bool is_good =
        http_get(&request, &reply, error) && take_reply(refresh, old, of_copy, &reply, error);
    refresh->retry_after = reply.retry_after;
    refresh->is_unreachable = reply.is_unreachable;
    http_reply_finish(&reply);
    return is_good;
}

bool refresh_run(struct refresh *refresh, GError **error) {
    /* From before the request, so that a slow reply does not look fresher than it is. */
    usec began = clock_wall();
    refresh->checked = began;
    struct stored old = store_read(refresh->cache, refresh->spec);
    refresh->was_failing = old.record.error != NULL;
    GError *fault = NULL;
    bool is_good = update(refresh, &old, &fault);
    stored_finish(&old);
    if (is_good)
        return true;
    if (!refresh->cancelled)
        store_save_failure(refresh->cache, refresh->spec, began, fault->message);
    g_propagate_error(error, fault);
    return false;
}
