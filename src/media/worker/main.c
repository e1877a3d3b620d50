#include "base/date.h"
/* swelter-worker: answers requests on the socket that it inherits. Only swelter starts it. */
#include "media/wire.h"
#include "media/worker/card.h"
#include "media/worker/clip.h"
#include "media/worker/confine.h"
#include "media/worker/copy_maker.h"
#include "media/worker/data.h"
#include "media/worker/depth_map.h"
#include "media/worker/encode.h"
#include "media/worker/facts.h"
#include "media/worker/parent_watch.h"
#include "media/worker/picture.h"
#include "media/worker/read_faults.h"
#include "media/worker/sandbox.h"
#include "media/worker/source_open.h"
#include "media/worker/sprite.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_MEMORY (UINT64_C(1536) << 20)

static bool count_pages(struct job *job, GError **error) {
    const struct picture_request *request = &job->request.picture;
    g_autoptr(Source) source = source_open(
        &(struct source_request){.path = request->path, .context = &request->context}, error);
    job->answer.pages = source ? source->pages : 0;
    return source != NULL;
}

static job_handler *const handlers[] = {
    [REQUEST_PICTURE] = picture_make,  [REQUEST_SPRITE] = sprite_make,
    [REQUEST_CARD] = card_make,        [REQUEST_PAGES] = count_pages,
    [REQUEST_CLIP] = clip_begin,       [REQUEST_PNG] = png_make,
    [REQUEST_GIF_BEGIN] = gif_begin,   [REQUEST_GIF_ADD] = gif_add,
    [REQUEST_GIF_END] = gif_end,       [REQUEST_MAP_BEGIN] = depth_map_begin,
    [REQUEST_MAP_END] = depth_map_end, [REQUEST_DATA] = data_make,
    [REQUEST_FACTS] = facts_make,      [REQUEST_COPY_BEGIN] = copy_begin,
    [REQUEST_COPY_STEP] = copy_step,
};

static struct scope *scope_of(const struct attachments *received) {
    g_autoptr(GHashTable) variables = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = TEXT_VARIABLES; i + 1 < received->texts->len; i += 2)
        g_hash_table_insert(variables, received->texts->pdata[i], received->texts->pdata[i + 1]);
    return scope_create(variables, NULL);
}

static void restore_pointers(struct job *job, struct scope *scope, GPtrArray *warnings) {
    struct worker_request *request = &job->request;
    const struct attachments *received = &job->received;
    struct load_context *context = &request->picture.context;
    context->values.scope = scope;
    context->values.slide = attachments_text(received, TEXT_SLIDE);
    context->warnings = request->wants_warnings ? warnings : NULL;
    request->picture.path = request->overlay.source = attachments_text(received, TEXT_MAIN);
    request->picture.caption = request->overlay.font = attachments_text(received, TEXT_MORE);
    request->data.name = context->values.slide;
    request->data.encoding = request->overlay.font;
    request->picture.cache = attachments_text(received, TEXT_CACHE);
    request->picture.maps = request->maps;
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++)
        request->maps[kind].path = attachments_text(received, TEXT_MAPS + kind);
}

static bool attach_images(struct job *job, GError **error) {
    struct image *images[] = ANSWER_IMAGES(&job->answer);
    for (size_t i = 0; i < G_N_ELEMENTS(images); i++) {
        if (images[i]->pixels && !attachments_add_image(&job->sent, images[i]))
            return refuse_as(error, ERROR_PASSING, "cannot hand over the pixels: %s",
                             g_strerror(errno));
    }
    return true;
}

static bool carry_out(struct job *job, GError **error) {
    bool done = confine_and_run(job, handlers[job->request.kind], error);
    /* An error that is already passing may name the map that it is about. */
    if (error_kind_of(*error) == ERROR_LASTING)
        done = read_faults_check(done, error);
    return done && attach_images(job, error);
}

static bool answer(struct job *job) {
    g_autoptr(Scope) scope = scope_of(&job->received);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    restore_pointers(job, scope, warnings);
    bool done = carry_out(job, &error);
    if (!done)
        attachments_set_text(&job->sent, TEXT_ERROR, error ? error->message : "cannot be drawn");
    job->answer.error_kind = error_kind_of(error);
    for (guint i = 0; i < warnings->len; i++)
        attachments_set_text(&job->sent, TEXT_WARNINGS + i, warnings->pdata[i]);
    if (!wire_send_answer(WORKER_SOCKET, &job->answer, &job->sent))
        return false;
    if (done && job->request.kind == REQUEST_CLIP)
        clip_serve();
    return true;
}

/* Half a file makes a decoder print hundreds of warnings, and the answer already says what is
 * wrong. */
static void discard_log(const char *domain, GLogLevelFlags level, const char *message, void *data) {
}

int main(void) {
    if (!job_has_socket("swelter-worker"))
        return 2;
    date_set_locale();
    /* GIO would otherwise look for a desktop's network file systems. */
    g_setenv("GIO_USE_VFS", "local", TRUE);
    /* libvips 8.14 compiles its vector code as it runs. That aborts in the service's sandbox when
     * /tmp is read-only or noexec, and the code crashes on 32-bit ARM. It saves 5% of a load. */
    g_setenv("VIPS_NOVECTOR", "1", TRUE);
    /* It would otherwise put a large picture in a temporary file, which a worker cannot make. */
    g_setenv("VIPS_DISC_THRESHOLD", "2g", TRUE);
    sandbox_limit_memory(MAX_MEMORY);
    g_log_set_default_handler(discard_log, NULL);
    parent_watch_start();
    read_faults_init();
    while (job_serve(answer))
        continue;
    _exit(WORKER_EXIT_NO_MESSAGE);
}
