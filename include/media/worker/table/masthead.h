/* What is the same on every page: the title, subtitle, logo and footer. */
#pragma once

#include "media/worker/table/box.h"

struct masthead {
    const struct theme *theme;
    const struct phrase *title, *subtitle, *footer;
    double logo_aspect; /* its width over its height, or 0 for no logo */
    double size;        /* of the title, if there is room */
    bool is_beside;     /* the rows, and not above them */
};

/* Each takes what it needs from `area`. */
void masthead_place(const struct masthead *masthead, struct area *area, GArray *boxes);
void masthead_place_footer(const struct masthead *masthead, struct area *area, GArray *boxes);
