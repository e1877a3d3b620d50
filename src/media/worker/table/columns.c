#include "media/worker/table/columns.h"

#include <math.h>

#define GREATEST_SIZE 62
#define SIZE_STEP 1.04
#define MAX_COLUMNS 24
/* In ems. */
#define GUTTER 1.75
#define SECTION_GAP 0.6 /* more than between rows */
#define NARROWEST 5
#define MAX_SPREAD 0.9
#define MAX_SPREAD_TO_LEVEL 0.6
/* Of a column's height. */
#define TALLEST_HEADER 0.3
#define TALLEST_HEADING 0.42

typedef double block_writer(const struct body *body, int index, const struct pen *pen);

/* Shrinks the pen until the block fits. Returns its height. */
static double write_within(const struct body *body, block_writer *write, int index, struct pen *pen,
                           double limit) {
    struct pen measuring = *pen;
    measuring.boxes = NULL;
    double height = 0;
    while ((height = write(body, index, &measuring)) > limit)
        measuring.size *= shrink_step(height, limit);
    pen->size = measuring.size;
    return pen->boxes ? write(body, index, pen) : height;
}

static double write_header(const struct columns *columns, struct pen pen) {
    const struct body *body = columns->body;
    return body->kind->header ? write_within(body, body->kind->header, 0, &pen,
                                             TALLEST_HEADER * columns->area.height)
                              : 0;
}

static double write_heading(const struct columns *columns, int section, struct pen pen) {
    return write_within(columns->body, columns->body->kind->heading, section, &pen,
                        TALLEST_HEADING * columns->flow.height);
}

struct trial {
    double size;
    int across;
    struct body_fit fit;
    int shrunk; /* rows that are too tall for a column */
    int pages;
};

/* Sets the widths and the size, and finds `fit`. */
static void prepare(struct columns *columns, struct trial *trial) {
    struct body *body = columns->body;
    double em = trial->size, gaps = trial->across - 1;
    double width = (columns->area.width - (gaps * GUTTER * em)) / trial->across;
    columns->width = MIN(width, body->max_width * em);
    columns->gutter = (GUTTER * em) + MIN(width - columns->width, em);
    trial->fit = body->kind->prepare(body, em, columns->width);
    columns->size = trial->fit.size;
}

/* Sets the heights, and finds `shrunk` and `pages`. */
static void measure(struct columns *columns, struct flow_row *rows, struct trial *trial) {
    const struct body *body = columns->body;
    const struct pen pen = {.width = columns->width, .size = columns->size};
    columns->header = write_header(columns, pen);
    columns->flow = (struct flow){.rows = rows,
                                  .count = body->count,
                                  .row_gap = body->row_gap * pen.size,
                                  .section_gap = (body->row_gap + SECTION_GAP) * pen.size,
                                  .height = columns->area.height - columns->header,
                                  .columns = trial->across};
    trial->shrunk = 0;
    for (int i = 0; i < body->count; i++) {
        struct flow_row *row = &rows[i];
        row->section = body->entries[i].section;
        row->heading = flow_starts_section(&columns->flow, i)
                           ? write_heading(columns, row->section, pen)
                           : rows[i - 1].heading;
        struct pen fitted = pen;
        row->height =
            write_within(body, body->kind->row, i, &fitted, columns->flow.height - row->heading);
        trial->shrunk += fitted.size < pen.size;
    }
    trial->pages = flow_count_pages(&columns->flow);
}

/* The size, less something for each thing that spoils the look of the pages. */
static double judge(const struct columns *columns, const struct trial *trial) {
    const struct flow *flow = &columns->flow;
    int count = 0, splits = 0;
    int *starts = flow_break(flow, &count);
    double total = 0, tallest = 0;
    for (int i = 0; i < count; i++) {
        double height = flow_height(flow, starts[i], starts[i + 1]);
        total += height;
        tallest = MAX(tallest, height);
        splits += !flow_starts_section(flow, starts[i]) &&
                  columns->body->sections[flow->rows[starts[i]].section];
    }
    g_free(starts);
    double mean = total / (trial->pages * trial->across);
    return trial->fit.size * (1 - (0.5 * sqrt(trial->fit.wrapped))) *
           (1 - (0.36 * splits / count)) * (trial->fit.is_cramped ? 0.7 : 1) *
           pow(mean / tallest, 0.4) * pow(mean / flow->height, 0.12);
}

static int compare_needs(const struct trial *a, const struct trial *b) {
    return a->shrunk != b->shrunk ? a->shrunk - b->shrunk : a->pages - b->pages;
}

static struct trial choose(struct columns *columns, struct flow_row *rows, double least) {
    struct trial best = {0};
    double best_score = 0;
    for (int across = MIN(MAX_COLUMNS, columns->body->count); across >= 1; across--) {
        for (int step = 0; step == 0 || least * pow(SIZE_STEP, step) <= GREATEST_SIZE; step++) {
            struct trial trial = {.size = least * pow(SIZE_STEP, step), .across = across};
            bool is_last_resort = across == 1 && step == 0;
            double needed = ((across * (NARROWEST + GUTTER)) - GUTTER) * trial.size;
            if (!is_last_resort && needed > columns->area.width)
                break;
            prepare(columns, &trial);
            if ((across > 1 && trial.fit.is_cramped) ||
                (!is_last_resort && trial.fit.size < trial.size))
                break;
            measure(columns, rows, &trial);
            int order = best.across ? compare_needs(&trial, &best) : -1;
            if (order > 0)
                break;
            double score = judge(columns, &trial);
            if (order < 0 || score > best_score) {
                best = trial;
                best_score = score;
            }
            if (trial.shrunk > 0)
                break;
        }
    }
    return best;
}

void columns_plan(struct columns *columns, struct body *body, struct area area, double least_size) {
    *columns = (struct columns){.body = body, .area = area};
    struct flow_row *rows = g_new0(struct flow_row, body->count);
    struct trial best = choose(columns, rows, MIN(least_size, area.width / NARROWEST));
    prepare(columns, &best);
    measure(columns, rows, &best);
    columns->pages = best.pages;
    columns->starts = flow_break(&columns->flow, &columns->count);
}

void columns_finish(struct columns *columns) {
    g_free((void *)columns->flow.rows);
    g_free(columns->starts);
}

/* A gap between sections takes twice as much of the spare height as one between rows. */
static int count_shares(const struct columns *columns, int column) {
    int shares = 0;
    for (int i = columns->starts[column] + 1; i < columns->starts[column + 1]; i++)
        shares += flow_starts_section(&columns->flow, i) ? 2 : 1;
    return shares;
}

static double height_of(const struct columns *columns, int column, double spread) {
    return flow_height(&columns->flow, columns->starts[column], columns->starts[column + 1]) +
           (spread * count_shares(columns, column));
}

static void place_column(const struct columns *columns, int column, struct pen pen, double spread) {
    const struct body *body = columns->body;
    const struct flow *flow = &columns->flow;
    int start = columns->starts[column];
    pen.y += write_header(columns, pen);
    for (int i = start; i < columns->starts[column + 1]; i++) {
        const struct flow_row *row = &flow->rows[i];
        if (i == start || flow_starts_section(flow, i)) {
            pen.y += i == start ? 0 : flow->section_gap + (2 * spread);
            pen.y += write_heading(columns, row->section, pen);
        } else {
            double gap = flow->row_gap + spread;
            if (body->has_dividers)
                pen_add(&pen,
                        (struct layout_box){BOX_DIVIDER, {0, 0, pen.width, gap}, .size = pen.size});
            pen.y += gap;
        }
        struct pen item = pen;
        item.row = body->entries[i].row;
        item.is_faint = body->entries[i].is_sold_out;
        pen.y += write_within(body, body->kind->row, i, &item, flow->height - row->heading);
    }
}

/* Whether the rows of the columns from `first` to before `end` are level with each other. */
static bool are_alike(const struct columns *columns, int first, int end) {
    const struct flow *flow = &columns->flow;
    double height = flow->rows[columns->starts[first]].height;
    for (int column = first; column < end; column++)
        for (int i = columns->starts[column]; i < columns->starts[column + 1]; i++)
            if (fabs(flow->rows[i].height - height) > 0.1 * columns->size ||
                (i > columns->starts[column] && flow_starts_section(flow, i)))
                return false;
    return true;
}

void columns_place(const struct columns *columns, int page, GArray *boxes) {
    const struct flow *flow = &columns->flow;
    int first = page * flow->columns, end = MIN(first + flow->columns, columns->count);
    double spread = MAX_SPREAD * columns->size * (columns->body->row_gap + 0.4), tallest = 0;
    for (int i = first; i < end; i++) {
        int shares = count_shares(columns, i);
        double spare = flow->height - height_of(columns, i, 0);
        spread = shares > 0 ? MIN(spread, spare / (shares + 0.5)) : spread;
    }
    for (int i = first; i < end; i++) {
        double height = height_of(columns, i, spread);
        tallest = MAX(tallest, height);
    }
    double pitch = columns->width + columns->gutter;
    double spare = columns->area.width - ((end - first) * pitch) + columns->gutter;
    struct pen pen = {.boxes = boxes,
                      .x = columns->area.x + (columns->body->theme->is_centred ? spare / 2 : 0),
                      .y = columns->area.y +
                           (columns->pages > 1 ? 0 : 0.4 * (flow->height - tallest)),
                      .width = columns->width,
                      .size = columns->size,
                      .row = NO_ROW};
    double most = are_alike(columns, first, end) ? 0 : MAX_SPREAD_TO_LEVEL * columns->size;
    for (int i = first; i < end; i++) {
        /* A short column is let out towards the others' foot, as far as goes unnoticed. */
        int shares = count_shares(columns, i);
        double more = shares > 0 ? (tallest - height_of(columns, i, spread)) / shares : 0;
        place_column(columns, i, pen, spread + MIN(more, most));
        pen.x += pitch;
    }
}
