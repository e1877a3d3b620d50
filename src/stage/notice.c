#include "stage/notice.h"

/* Takes over `body`. */
static struct card_text make_card(enum card_style style, const char *title, char *body) {
    g_autofree char *raw = body;
    return (struct card_text){style, g_strdup(title), raw ? g_utf8_make_valid(raw, -1) : NULL,
                              NULL};
}

static bool has_schedule_to_wait_for(const struct notice_facts *facts) {
    const struct play_order *play_order = &facts->player->play_order;
    for (size_t i = 0; i < play_order->playlist->slide_count; i++) {
        const struct entry *entry = &play_order->playlist->entries[i];
        /* A table that could not be read is not just waiting for its time. */
        if (!entry->spec->hidden &&
            (facts->storage_problem ? !moment_is_in(facts->moment, entry->spec->when)
                                    : !moment_has_slide(facts->moment, entry->spec)))
            return true;
    }
    return facts->has_zones && play_order->playlist->count == 0;
}

/* The first reason for which something cannot be shown, or NULL. */
static char *first_trouble(const struct notice_facts *facts) {
    const struct play_order *play_order = &facts->player->play_order;
    if (facts->storage_problem)
        return g_strdup(facts->storage_problem);
    const struct problem *problem = problems_first_error(play_order->playlist->problems);
    if (problem)
        return problem_format(problem);
    g_autoptr(GArray) failed = health_list_failed(&play_order->health, play_order->playlist);
    if (failed->len == 0)
        return NULL;
    const struct failed_entry *first = &g_array_index(failed, struct failed_entry, 0);
    return g_strdup_printf("%s: %s", first->entry->name, first->failure->message);
}

struct card_text notice_card(const struct notice_facts *facts) {
    const struct player *player = facts->player;
    const struct playlist *playlist = player->play_order.playlist;
    if (facts->config_problem)
        return make_card(CARD_PROBLEM, "The show could not be loaded",
                         g_strdup(facts->config_problem));

    g_autofree char *trouble = first_trouble(facts);
    bool is_loading = (player->upcoming.entry && player->upcoming.entry != &player_card) ||
                      (player->current.entry && facts->is_blank);
    if (is_loading && trouble)
        return make_card(CARD_NOTICE, "Looking for a slide to show",
                         g_strdup_printf("Skipped %s", trouble));
    if (is_loading || (playlist->unfinished && !trouble))
        return make_card(CARD_NOTICE, "Loading the slides", NULL);
    if (has_schedule_to_wait_for(facts))
        return make_card(CARD_NOTICE, playlist->zone ? NULL : "Nothing is scheduled just now",
                         NULL);
    if (trouble)
        return make_card(CARD_PROBLEM, "No slide can be shown", g_steal_pointer(&trouble));
    if (playlist->first_folder) {
        g_autofree char *folder = g_filename_display_name(playlist->first_folder);
        return make_card(CARD_NOTICE, "Ready for pictures",
                         g_strdup_printf("Copy them into %s", folder));
    }
    g_autofree char *config = g_filename_display_name(playlist->show->path);
    return make_card(CARD_NOTICE, "Ready for slides", g_strdup_printf("List them in %s", config));
}
