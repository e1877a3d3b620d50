#include "stage/parts.h"

static struct card make_card(enum card_style style, const char *title, char *body) {
    return (struct card){style, g_strdup(title), body};
}

struct card notice_card(const struct stage *stage) {
    if (stage->config_problem)
        return make_card(CARD_PROBLEM, "The show could not be loaded",
                         g_strdup(stage->config_problem));

    const struct lineup *lineup = &stage->player.lineup;
    const struct playlist *playlist = lineup->playlist;
    const struct entry *broken = NULL;
    for (size_t i = playlist->slide_count; i > 0; i--) {
        const struct entry *entry = &playlist->entries[i - 1];
        if (lineup_failure(lineup, entry))
            broken = entry;
        else if (entry->spec->when && !entry->spec->hidden)
            return make_card(CARD_NOTICE, "Nothing is scheduled just now", NULL);
    }
    if (playlist->folders->len > 0) {
        g_autofree char *folder = g_filename_display_name(playlist->folders->pdata[0]);
        return make_card(CARD_NOTICE, "Ready for pictures",
                         g_strdup_printf("Copy them into %s", folder));
    }
    if (broken) {
        g_autofree char *why = g_utf8_make_valid(lineup_failure(lineup, broken), -1);
        return make_card(CARD_PROBLEM, "No slide can be shown",
                         g_strdup_printf("%s: %s", broken->name, why));
    }
    g_autofree char *config = g_filename_display_name(playlist->show->path);
    return make_card(CARD_NOTICE, "Ready for slides", g_strdup_printf("List them in %s", config));
}
