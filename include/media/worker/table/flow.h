/* Rows of known heights, dealt into columns and pages. */
#pragma once

#include <stdbool.h>

struct flow_row {
    double height;
    int section;
    /* The height of its section's heading, which goes above the section's first row and above the
     * first row of every column. */
    double heading;
};

struct flow {
    const struct flow_row *rows; /* each fits a column under its heading */
    int count;
    double row_gap, section_gap;
    double height; /* of a column */
    int columns;   /* on a page */
};

int flow_count_pages(const struct flow *flow);

/* Fills that many pages evenly, and breaks between sections where it can. Returns the first row of
 * each column, and then `count`, for the caller to free. Only the last page can lack columns. */
int *flow_break(const struct flow *flow, int *column_count);

/* Of a column with the rows from `start` to before `end`. */
double flow_height(const struct flow *flow, int start, int end);
bool flow_starts_section(const struct flow *flow, int row);
