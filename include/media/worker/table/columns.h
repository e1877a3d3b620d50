/* Chooses the size of a body's text and the number of its columns, and places its pages. */
#pragma once

#include "media/worker/table/body.h"
#include "media/worker/table/flow.h"

struct columns {
    struct body *body;
    struct area area;
    double size;
    double width, gutter; /* of a column, and between two */
    double header;        /* its height */
    struct flow flow;
    int *starts; /* as flow_break gives them */
    int count;   /* on all pages */
    int pages;
};

/* Takes the fewest pages that the least size allows, and then the size that looks best on them.
 * The body has rows. */
void columns_plan(struct columns *columns, struct body *body, struct area area, double least_size);
void columns_finish(struct columns *columns);
void columns_place(const struct columns *columns, int page, GArray *boxes);
