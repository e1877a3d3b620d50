#include "media/worker/table/flow.h"

#include <glib.h>
#include <math.h>

/* A column ends within this many rows of the latest place where it could, which keeps the time
 * linear. */
#define WINDOW 128
/* An empty column would cost 1. */
#define COST_OF_SPLIT 0.08
#define COST_OF_SPLIT_AT_PAGE 0.12
#define COST_OF_LONE_ROW 0.25

bool flow_starts_section(const struct flow *flow, int row) {
    return row == 0 || row == flow->count || flow->rows[row].section != flow->rows[row - 1].section;
}

/* What a row adds to a column that it does not begin. */
static double step(const struct flow *flow, int row) {
    const struct flow_row *at = &flow->rows[row];
    return at->height +
           (flow_starts_section(flow, row) ? flow->section_gap + at->heading : flow->row_gap);
}

static double first_step(const struct flow *flow, int row) {
    return flow->rows[row].heading + flow->rows[row].height;
}

double flow_height(const struct flow *flow, int start, int end) {
    double height = first_step(flow, start);
    for (int row = start + 1; row < end; row++)
        height += step(flow, row);
    return height;
}

static int fill_column(const struct flow *flow, int start) {
    double height = first_step(flow, start);
    int end = start + 1;
    while (end < flow->count && (height += step(flow, end)) <= flow->height)
        end++;
    return end;
}

int flow_count_pages(const struct flow *flow) {
    int columns = 0;
    for (int row = 0; row < flow->count; row = fill_column(flow, row))
        columns++;
    return (columns + flow->columns - 1) / flow->columns;
}

static double cost_of_break(const struct flow *flow, int row, bool ends_page) {
    if (flow_starts_section(flow, row))
        return 0;
    bool leaves_one = flow_starts_section(flow, row - 1) || flow_starts_section(flow, row + 1);
    return COST_OF_SPLIT + (ends_page ? COST_OF_SPLIT_AT_PAGE : 0) +
           (leaves_one ? COST_OF_LONE_ROW : 0);
}

/* The cheapest way for a column to begin at some row. */
struct way {
    bool exists;
    double cost;
    int previous; /* the row that the column before begins at */
};

/* `from` and `to` are the ways of two columns in turn, counted back from their latest starts. */
static void extend(const struct flow *flow, const struct way *from, struct way *to,
                   const int latest[2], bool ends_page) {
    for (int back = 0; back < WINDOW; back++) {
        if (!from[back].exists)
            continue;
        int start = latest[0] - back;
        double height = first_step(flow, start);
        for (int end = start + 1; end <= latest[1]; end++) {
            double spare = 1 - (height / flow->height);
            double cost = from[back].cost + (spare * spare) + cost_of_break(flow, end, ends_page);
            int index = latest[1] - end;
            /* Of two that are equal, the first found leaves the earlier column the longer. */
            if (index < WINDOW && (!to[index].exists || cost < to[index].cost - 1e-9))
                to[index] = (struct way){true, cost, start};
            if (end == flow->count || (height += step(flow, end)) > flow->height)
                break;
        }
    }
}

int *flow_break(const struct flow *flow, int *column_count) {
    int count = flow_count_pages(flow) * flow->columns;
    count = MIN(count, flow->count);
    int *starts = g_new0(int, count + 1);
    for (int i = 1; i <= count; i++) {
        int end = fill_column(flow, starts[i - 1]);
        starts[i] = MIN(end, flow->count - (count - i));
    }
    struct way *ways = g_new0(struct way, (size_t)(count + 1) * WINDOW);
    ways[0].exists = true;
    for (int i = 0; i < count; i++)
        extend(flow, &ways[i * WINDOW], &ways[(i + 1) * WINDOW], &starts[i],
               (i + 1) % flow->columns == 0);
    for (int i = count, row = flow->count; i > 0; i--) {
        int previous = ways[(i * WINDOW) + starts[i] - row].previous;
        starts[i] = row;
        row = previous;
    }
    g_free(ways);
    *column_count = count;
    return starts;
}
