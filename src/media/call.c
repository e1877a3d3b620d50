#include "media/call.h"

#include <string.h>

static void add_variable(void *name, void *value, void *texts) {
    g_ptr_array_add(texts, g_strdup(name));
    g_ptr_array_add(texts, g_strdup(value));
}

void call_init(struct call *call, enum request_kind kind, const struct load_context *context) {
    memset(call, 0, sizeof *call);
    call->request.kind = kind;
    attachments_init(&call->sent);
    attachments_init(&call->received);
    g_ptr_array_set_size(call->sent.texts, TEXT_VARIABLES);
    if (!context)
        return;
    call->request.picture.context = *context;
    call->request.wants_warnings = context->warnings != NULL;
    attachments_set_text(&call->sent, TEXT_SLIDE, context->values.slide);
    if (context->values.variables)
        g_hash_table_foreach(context->values.variables, add_variable, call->sent.texts);
}

void call_set_picture(struct call *call, const struct picture_request *request) {
    call->request.picture = *request;
    attachments_set_text(&call->sent, TEXT_MAIN, request->path);
    attachments_set_text(&call->sent, TEXT_CACHE, request->cache);
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++) {
        call->request.maps[kind] = request->maps[kind];
        attachments_set_text(&call->sent, TEXT_MAPS + kind, request->maps[kind].path);
    }
}

void call_finish(struct call *call) {
    attachments_finish(&call->sent);
    attachments_finish(&call->received);
}
