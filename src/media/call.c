#include "media/call.h"

#include <string.h>

/* From sources, in one SVG. */
#define MAX_VALUES 2000
#define NAME_DIGITS 64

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
    if (context->values.scope)
        g_hash_table_foreach(scope_variables(context->values.scope), add_variable,
                             call->sent.texts);
    call_add_values(call, context->live_text);
}

static bool has_variable(const struct call *call, const char *name) {
    const GPtrArray *texts = call->sent.texts;
    for (guint i = TEXT_VARIABLES; i < texts->len; i += 2) {
        if (g_str_equal(texts->pdata[i], name))
            return true;
    }
    return false;
}

bool call_add_values(struct call *call, const char *live_text) {
    guint count = call->sent.texts->len;
    g_auto(GStrv) names = placeholder_variables(live_text ? live_text : "");
    for (char **name = names; *name && name < names + MAX_VALUES; name++) {
        g_autofree char *value = placeholder_lookup(*name, &call->request.picture.context.values);
        if (value && !has_variable(call, *name))
            add_variable(*name, value, call->sent.texts);
    }
    return call->sent.texts->len > count;
}

/* A worker that has been taken over must not choose where a file is written. */
char *call_cache_name(const struct call *call, const char *suffix) {
    const char *name = attachments_text(&call->received, TEXT_NAME);
    bool is_valid = name && strspn(name, "0123456789abcdef") == NAME_DIGITS &&
                    g_str_equal(name + NAME_DIGITS, suffix);
    return is_valid ? g_strdup(name) : NULL;
}

void call_forget_answer(struct call *call) {
    picture_finish(&call->answer.picture);
    sprite_finish(&call->answer.sprite);
    call->answer = (struct answer){0};
    attachments_finish(&call->received);
    attachments_init(&call->received);
}

void call_set_picture(struct call *call, const struct picture_request *request) {
    call->request.picture = *request;
    call->request.picture.uses_hardware &= call->request.kind == REQUEST_CLIP;
    attachments_set_text(&call->sent, TEXT_MAIN, request->path);
    attachments_set_text(&call->sent, TEXT_MORE, request->caption);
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
