#include "media/depth_map.h"

#include "media/call.h"
#include "media/model_files.h"

#include <errno.h>
#include <string.h>

#define FOLDER "media/estimator"
#define PROGRAM "swelter-depth"
#define MAX_MAP_BYTES ((size_t)8 << 20)

struct worker *estimator_create(enum worker_pace pace) {
    return worker_create_patient(FOLDER, PROGRAM, "the depth model", pace);
}

char *estimator_find_model(struct worker *estimator, const char *path, GError **error) {
    if (!process_is_installed(FOLDER, PROGRAM)) {
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING, "%s", NO_DEPTH_PACKAGE);
        return NULL;
    }
    scoped_call call;
    call_init(&call, REQUEST_MODEL, NULL);
    attachments_set_text(&call.sent, TEXT_MAIN, path);
    if (!worker_call(estimator, estimator, &call, error))
        return NULL;
    const char *id = attachments_text(&call.received, TEXT_NAME);
    return g_strndup(id ? id : "", 64);
}

/* The pixels go from one process to the other without being looked at here. */
static bool pass_on(struct call *to, const struct call *from, GError **error) {
    to->request.image = from->answer.passed_on;
    errno = EBADMSG;
    if (from->received.file_count != 1 || !attachments_add_file(&to->sent, from->received.files[0]))
        return refuse_as(error, ERROR_PASSING, "cannot hand over the pixels: %s",
                         g_strerror(errno));
    return true;
}

bool estimator_test(struct worker *estimator, GError **error) {
    scoped_call call;
    call_init(&call, REQUEST_ESTIMATE, NULL);
    call.request.image = image_layout(1, 1, 4, 0);
    struct image blank = call.request.image;
    bool is_attached = image_allocate(&blank) && attachments_add_image(&call.sent, &blank);
    image_finish(&blank);
    if (!is_attached)
        return refuse_as(error, ERROR_PASSING, "%s", g_strerror(errno));
    return worker_call(estimator, estimator, &call, error);
}

static bool take_map(struct depth_map *map, const struct call *call, GError **error) {
    g_autoptr(GBytes) shared = attachments_map_bytes(&call->received, 0);
    if (!shared || g_bytes_get_size(shared) > MAX_MAP_BYTES)
        return refuse_as(error, ERROR_PASSING, "the decoder gave no map");
    map->png = g_bytes_new(g_bytes_get_data(shared, NULL), g_bytes_get_size(shared));
    map->step = call->answer.map_step == MAP_FLAT ? MAP_FLAT : MAP_MADE;
    return true;
}

/* The estimator's process has ended with its error, so the model is found again first. */
static bool model_works(struct worker *estimator) {
    g_autofree char *model = estimator_find_model(estimator, NULL, NULL);
    return model && estimator_test(estimator, NULL);
}

/* `begin` has the picture's pixels. */
static bool run_model(struct depth_map *map, struct worker *worker, struct worker *estimator,
                      const struct call *begin, GError **error) {
    scoped_call estimate, end;
    call_init(&estimate, REQUEST_ESTIMATE, NULL);
    call_init(&end, REQUEST_MAP_END, NULL);
    attachments_set_text(&end.sent, TEXT_MORE, map->model);
    if (!pass_on(&estimate, begin, error))
        return false;
    map->used_model = worker_call(estimator, estimator, &estimate, error);
    map->model_failed = !map->used_model && !model_works(estimator);
    return map->used_model && pass_on(&end, &estimate, error) &&
           worker_call(worker, worker, &end, error) && take_map(map, &end, error);
}

bool depth_map_make(struct depth_map *map, struct worker *worker, struct worker *estimator,
                    const struct depth_request *request, GError **error) {
    g_autoptr(GError) no_model = NULL;
    map->model = estimator_find_model(estimator, NULL, &no_model);
    scoped_call begin;
    call_init(&begin, REQUEST_MAP_BEGIN, NULL);
    attachments_set_text(&begin.sent, TEXT_MAIN, request->path);
    attachments_set_text(&begin.sent, TEXT_CACHE, request->cache);
    attachments_set_text(&begin.sent, TEXT_MORE, map->model);
    if (request->path && !worker_call(worker, worker, &begin, error))
        return false;
    enum map_step step = request->path ? begin.answer.map_step : MAP_NEEDS_MODEL;
    map->name = call_cache_name(&begin, ".png");
    if (step == MAP_MADE || step == MAP_FLAT)
        return take_map(map, &begin, error);
    map->step = step == MAP_NEEDS_MODEL || step == MAP_CACHED ? step : MAP_UNWANTED;
    if (step != MAP_NEEDS_MODEL)
        return true;
    if (no_model)
        g_propagate_error(error, g_steal_pointer(&no_model));
    map->model_failed = !map->model || g_strcmp0(map->model, request->bad_model) == 0;
    if (map->model_failed)
        return false;
    if (request->path)
        return run_model(map, worker, estimator, &begin, error);
    map->used_model = estimator_test(estimator, error);
    map->model_failed = !map->used_model;
    return map->used_model;
}

void depth_map_finish(struct depth_map *map) {
    g_free(map->name);
    g_free(map->model);
    g_clear_pointer(&map->png, g_bytes_unref);
    *map = (struct depth_map){0};
}
