/* The words for when nothing can play. */
#pragma once

#include "player/player.h"
#include "stage/load_key.h"

struct notice_facts {
    const struct player *player;
    const struct moment *moment;
    const char *config_problem, *storage_problem; /* may be NULL */
    bool is_blank;                                /* nothing is up */
    bool has_zones;
};

/* The caller frees its strings. It has no title for a zone that only waits for its schedule. */
struct card_text notice_card(const struct notice_facts *facts);
