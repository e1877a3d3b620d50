#include "stage/table_pages.h"

#include "show/table.h"

#include <inttypes.h>

#define FADE (400 * USEC_PER_MSEC)
/* Time for a weak box to draw a page. */
#define LEAD (3 * USEC_PER_SEC)

static void page_finish(struct table_page *page) {
    sprite_finish(&page->sprite);
    g_clear_pointer(&page->signature, g_free);
}

void table_pages_finish(struct table_pages *pages) {
    page_finish(&pages->slots[0]);
    page_finish(&pages->slots[1]);
}

char *table_signature(const struct table_spec *spec, const struct placeholder_values *values) {
    g_autofree char *live_text = table_live_text(spec);
    g_autofree char *expanded = placeholder_expand(live_text, values);
    return g_strdup_printf("%" PRIx64 " %s", scope_source_stamp(values->scope, spec->source),
                           expanded);
}

/* One page's time on screen. */
struct turn {
    int page, before, after; /* the last two are -1 if there is no such page */
    usec age, left;
};

static struct turn turn_at(const struct table_pages *pages, struct page_clock clock) {
    int64_t number = CLAMP(clock.elapsed, 0, MAX(0, clock.end - 1)) / clock.duration;
    /* Until a page has been drawn, it is for the worker to count round. */
    int64_t count = pages->count > 0 ? pages->count : G_MAXINT;
    bool turns = pages->count > 1, is_last = (number + 1) * clock.duration >= clock.end;
    usec age = clock.elapsed - (number * clock.duration);
    return (struct turn){.page = (int)(number % count),
                         .before = turns && number > 0 ? (int)((number - 1) % count) : -1,
                         .after = turns && !is_last ? (int)((number + 1) % count) : -1,
                         .age = age,
                         .left = clock.duration - age};
}

static const struct table_page *find(const struct table_pages *pages, int number) {
    for (size_t i = 0; i < G_N_ELEMENTS(pages->slots); i++) {
        if (pages->slots[i].signature && pages->slots[i].number == number)
            return &pages->slots[i];
    }
    return NULL;
}

static bool is_current(const struct table_page *page, const char *signature) {
    return page && g_str_equal(page->signature, signature);
}

static usec fade_of(struct page_clock clock) {
    return MIN(FADE, clock.duration / 4);
}

int table_pages_wanted(const struct table_pages *pages, const char *signature,
                       struct page_clock clock, usec *wait) {
    struct turn turn = turn_at(pages, clock);
    usec lead = MIN(LEAD, clock.duration / 2);
    if (turn.after >= 0)
        *wait = MIN(*wait, turn.left > lead ? turn.left - lead : turn.left);
    if (!is_current(find(pages, turn.page), signature))
        return turn.page;
    if (turn.before >= 0 && turn.age < fade_of(clock) && !find(pages, turn.before))
        return turn.before;
    bool is_due = turn.after >= 0 && turn.left <= lead;
    return is_due && !is_current(find(pages, turn.after), signature) ? turn.after : -1;
}

void table_pages_install(struct table_pages *pages, struct table_page page,
                         struct page_clock clock) {
    page.number %= pages->count;
    struct turn turn = turn_at(pages, clock);
    const struct table_page *same = find(pages, page.number), *up = find(pages, turn.page);
    const struct table_page *kept = up ? up : find(pages, turn.before);
    size_t slot = same ? (size_t)(same - pages->slots) : kept == pages->slots;
    page_finish(&pages->slots[slot]);
    pages->slots[slot] = page;
    /* What is left of an older table must not come up again. */
    struct table_page *other = &pages->slots[!slot];
    if (page.number == turn.page && !is_current(other->signature ? other : NULL, page.signature))
        page_finish(other);
}

struct page_view table_pages_view(const struct table_pages *pages, struct page_clock clock) {
    struct turn turn = turn_at(pages, clock);
    const struct table_page *up = find(pages, turn.page), *old = find(pages, turn.before);
    struct page_view view = {.opacity = 1, .wait = turn.after >= 0 ? turn.left : USEC_NEVER};
    if (up && old && turn.age < fade_of(clock)) {
        view.old = &old->sprite;
        view.opacity = (double)turn.age / (double)fade_of(clock);
        /* Together they cover about as much as one, so that a panel neither blinks nor darkens. */
        view.old_opacity = 1 - (view.opacity * view.opacity * view.opacity * view.opacity);
        view.wait = 0;
    }
    /* A page that is late leaves another up. */
    if (!up)
        up = old ? old : &pages->slots[!pages->slots[0].signature];
    view.current = up->signature ? &up->sprite : NULL;
    return view;
}
