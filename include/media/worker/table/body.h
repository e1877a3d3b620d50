/* What a menu and a grid have in common: rows in sections, which can be set at any size. */
#pragma once

#include "media/worker/table/box.h"
#include "show/table.h"

/* In proportion to a name. */
#define LABEL_SIZE 0.6

struct entry {
    int row; /* of the table */
    int section;
    bool is_sold_out;
};

struct body_fit {
    double size;     /* less than was asked for, if words would have had to break */
    double wrapped;  /* the share of the rows that take more lines than they would like */
    bool is_cramped; /* so the width is better than nothing only */
};

struct body {
    const struct body_kind *kind;
    const struct table *table;
    const struct theme *theme;
    struct typesetter *typesetter;
    struct entry *entries; /* in the order shown */
    int count;
    const struct phrase **sections; /* NULL for one without a name */
    int section_count;
    /* In ems. */
    double row_gap, max_width;
    bool has_dividers;
    bool is_centred; /* line by line, as a list with no prices is */
    bool is_right_to_left;
};

/* Those with a pen return the height that they take. */
struct body_kind {
    /* Readies the others for columns of this width. */
    struct body_fit (*prepare)(struct body *body, double size, double width);
    /* Optional: what tops every column. */
    double (*header)(const struct body *body, int unused, const struct pen *pen);
    double (*heading)(const struct body *body, int section, const struct pen *pen);
    double (*row)(const struct body *body, int entry, const struct pen *pen);
    /* Frees what the kind has added, and not the struct. */
    void (*finish)(struct body *body);
};

/* Groups the table's rows by section. */
void body_init(struct body *body, const struct table *table, const struct theme *theme,
               struct typesetter *typesetter);
void body_destroy(struct body *body);

/* -1 if there is none. */
int table_find_role(const struct table *table, enum column_role role);

/* How far a heading's text is from the column's edges. */
double body_inset(const struct body *body, double size);

/* A section's heading, with `labels` beside it on its last baseline. */
double body_write_heading(const struct body *body, int section, const struct pen *pen,
                          const struct paragraph *labels, int label_count);
