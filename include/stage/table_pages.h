/* The pages of one table overlay that are drawn: the one that is up, and the one before or after.
 */
#pragma once

#include "base/picture.h"
#include "base/placeholder.h"
#include "show/spec.h"

struct table_page {
    struct sprite sprite;
    int number;
    char *signature; /* of the table that it is a page of; NULL if it holds none */
};

/* All zero is one that has not been drawn. */
struct table_pages {
    int count;
    struct table_page slots[2];
};

/* Which page is up when. */
struct page_clock {
    usec elapsed;  /* since the first page went up */
    usec duration; /* of each */
    usec end;      /* after so long they stop turning; may be USEC_NEVER */
};

void table_pages_finish(struct table_pages *pages);

/* Changes whenever the table's pixels may. The caller frees it. */
char *table_signature(const struct table_spec *spec, const struct placeholder_values *values);

/* The page to draw next, or -1. `wait` is brought down to the time until there may be another. */
int table_pages_wanted(const struct table_pages *pages, const char *signature,
                       struct page_clock clock, usec *wait);
/* Takes over the page. `count` is set first, since the clock may depend on it. */
void table_pages_install(struct table_pages *pages, struct table_page page,
                         struct page_clock clock);

/* One page fading into the next. Either may be NULL. */
struct page_view {
    const struct sprite *old, *current;
    double old_opacity, opacity;
    usec wait; /* until it changes */
};

struct page_view table_pages_view(const struct table_pages *pages, struct page_clock clock);
