#include "daemon/request.h"

#include "base/text.h"

/* Suggestions are looked for on the event loop, so only in a playlist of ordinary size. */
#define MAX_NAMES_TO_COMPARE 2000

bool request_is_from_input(const struct request *request) {
    enum origin origin = request->origin;
    return origin == ORIGIN_KEY || origin == ORIGIN_TAP || origin == ORIGIN_SWIPE ||
           origin == ORIGIN_POINTER;
}

/* Those of the command's output, or of every screen. The caller frees the array. */
static GPtrArray *zones_in_reach(const struct command *command,
                                 const struct config_snapshot *snapshot) {
    if (command->output)
        return show_files_list_zones(snapshot->files, show_screen(snapshot->show, command->output));
    GPtrArray *zones = g_ptr_array_new();
    for (guint i = 0; i < snapshot->files->playlists->len; i++) {
        struct playlist *playlist = snapshot->files->playlists->pdata[i];
        if (playlist->zone)
            g_ptr_array_add(zones, playlist);
    }
    return zones;
}

bool request_check_zone(const struct request *request, const struct config_snapshot *snapshot) {
    const struct command *command = request->command;
    g_autoptr(GPtrArray) named =
        config_snapshot_playlists(snapshot, command->output, command->zone);
    if (named->len > 0)
        return true;
    g_autoptr(GPtrArray) zones = zones_in_reach(command, snapshot);
    g_autofree char *message = playlists_describe_unknown_zone(zones, command->zone);
    reply_fail(request->reply, "%s", message);
    return false;
}

bool request_check_has_slides(const struct request *request,
                              const struct config_snapshot *snapshot) {
    const struct command *command = request->command;
    g_autoptr(GPtrArray) mains = config_snapshot_playlists(snapshot, command->output, NULL);
    g_autoptr(GPtrArray) zones = zones_in_reach(command, snapshot);
    bool has_slides = command->zone || zones->len == 0;
    for (guint i = 0; i < mains->len; i++) {
        const struct playlist *playlist = mains->pdata[i];
        has_slides =
            has_slides || playlist->count > 0 || playlist->first_folder || playlist->unfinished;
    }
    if (has_slides)
        return true;
    g_autofree char *names = playlists_join_zone_names(zones);
    reply_fail(request->reply, "all the slides are in zones; add --zone with one of: %s", names);
    return false;
}

void request_refuse_slide(const struct request *request, const struct config_snapshot *snapshot) {
    const struct command *command = request->command;
    g_autoptr(GPtrArray) zones = zones_in_reach(command, snapshot);
    struct playlist *playlist = NULL;
    const struct entry *entry = playlists_find(zones, command->slide, &playlist);
    if (entry && entry->spec->is_backdrop && command->verb == VERB_ALERT) {
        reply_fail(request->reply, "\"%s\" is a zone with no slide to show as an alert",
                   command->slide);
        return;
    }
    if (entry && g_strcmp0(playlist_zone_name(playlist), command->zone) != 0) {
        reply_fail(request->reply, SLIDE_IS_IN_ZONE, command->slide, playlist_zone_name(playlist));
        return;
    }
    g_autoptr(GPtrArray) named =
        config_snapshot_playlists(snapshot, command->output, command->zone);
    playlist = named->pdata[0];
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

json_t *request_add_zone(json_t *object, const char *zone) {
    if (zone)
        json_object_set_new(object, "zone", json_text(zone));
    return object;
}
