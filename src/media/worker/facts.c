#include "media/worker/facts.h"

#include "media/worker/request_files.h"
#include "media/worker/source_open.h"

#include <errno.h>
#include <string.h>

#define MAX_CAPTION 4096

static struct photo photo_of(struct source *source) {
    struct photo photo = {0};
    if (source && source->kind->read_photo)
        source->kind->read_photo(source, &photo);
    return photo;
}

bool facts_make(struct job *job, GError **error) {
    struct facts_answer answers[FACTS_MAX_FILES] = {0};
    size_t count = 0;
    for (; count < FACTS_MAX_FILES; count++) {
        struct source_request request = {
            .path = attachments_text(&job->received, TEXT_VARIABLES + count),
            .context = &job->request.picture.context};
        if (!request.path)
            break;
        g_autoptr(GError) fault = NULL;
        g_autoptr(Source) source = source_open(&request, &fault);
        struct photo photo = photo_of(source);
        answers[count] = (struct facts_answer){
            .taken = photo_taken(&photo),
            .clip_length = source && source->motion == MOTION_VIDEO ? source->length : 0,
            .is_passing = error_kind_of(fault) != ERROR_LASTING};
        photo_finish(&photo);
    }
    if (!attachments_add_bytes(&job->sent, answers, count * sizeof *answers))
        return refuse_as(error, ERROR_PASSING, "cannot hand over the facts: %s", g_strerror(errno));
    return true;
}

/* A picture is worth showing without its caption, so a bad one is only warned of. */
static char *read_caption(const char *path, const struct load_context *context) {
    char bytes[MAX_CAPTION + 1];
    ssize_t size = request_files_peek(path, bytes, sizeof bytes);
    const char *why = size < 0                              ? g_strerror(errno)
                      : size > MAX_CAPTION                  ? "it is more than 4096 bytes"
                      : !g_utf8_validate(bytes, size, NULL) ? "save it with the encoding UTF-8"
                                                            : NULL;
    if (why) {
        source_warn(context, "its caption %s is left out: %s", path, why);
        return NULL;
    }
    GString *text = g_string_new_len(bytes, size);
    g_string_replace(text, "\ufeff", "", 0);
    g_string_replace(text, "\r\n", "\n", 0);
    return g_strstrip(g_strdelimit(g_string_free(text, FALSE), "\r", '\n'));
}

void facts_attach_photo(struct job *job, struct source *source) {
    const struct picture_request *request = &job->request.picture;
    struct photo photo = photo_of(source);
    for (int field = 0; field < PHOTO_FIELD_COUNT; field++)
        attachments_set_text(&job->sent, TEXT_PHOTO + field, photo.fields[field]);
    photo_finish(&photo);
    g_autofree char *caption =
        request->caption ? read_caption(request->caption, &request->context) : NULL;
    if (caption)
        attachments_set_text(&job->sent, TEXT_PHOTO + PHOTO_DESCRIPTION, caption);
}
