#include "daemon/request.h"

#include "base/text.h"

/* Suggestions are looked for on the event loop, so only in a playlist of ordinary size. */
#define MAX_NAMES_TO_COMPARE 2000

bool request_is_from_input(const struct request *request) {
    enum origin origin = request->origin;
    return origin == ORIGIN_KEY || origin == ORIGIN_TAP || origin == ORIGIN_SWIPE ||
           origin == ORIGIN_POINTER;
}

void request_refuse_slide(const struct request *request, const struct config_snapshot *snapshot) {
    const struct command *command = request->command;
    const struct playlist *playlist = config_snapshot_setup(snapshot, command->output).playlist;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < MIN(playlist->count, MAX_NAMES_TO_COMPARE); i++)
        g_ptr_array_add(names, (void *)playlist->entries[i].name);
    const char *nearest = text_nearest(command->slide, (const char **)names->pdata, names->len);
    if (nearest)
        reply_fail(request->reply, "no slide named \"%s\"; did you mean \"%s\"?", command->slide,
                   nearest);
    else
        reply_fail(request->reply, "no slide named \"%s\"", command->slide);
}

/* The change is on screen either way. */
json_t *request_describe_save(bool stored) {
    return stored ? json_object() : json_pack("{s:b}", "stored", false);
}

static void on_saved(void *reply, bool stored) {
    reply_succeed(reply, request_describe_save(stored));
}

void request_reply_once_saved(const struct request *request, struct store *store) {
    if (request->reply)
        store_wait(store, on_saved, request->reply);
}
