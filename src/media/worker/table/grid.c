#include "media/worker/table/grid.h"

#include "media/worker/table/cells.h"

#include <math.h>

/* In ems. */
#define HEADER_SIZE 0.7
#define GAP 0.9
#define WIDEST_GAP 2.5
#define LONGEST_WHOLE_WORD 9
#define SHORT_CELL 6

struct grid_column {
    int source; /* in the table */
    const struct phrase *header;
    double least, most; /* in ems */
    bool is_numeric;
    double x, width;
};

struct table_grid {
    struct body body;
    struct grid_column columns[TABLE_MAX_COLUMNS];
    int column_count;
    const struct phrase **cells; /* entry by entry */
    double least, most;          /* of all columns and their gaps, in ems */
};

/* Wide columns give up their room first, so that few cells wrap. Returns the width at which they
 * are capped. */
static double find_cap(const struct table_grid *grid, double room) {
    double low = 0, high = grid->most;
    for (int step = 0; step < 24; step++) {
        double cap = (low + high) / 2, total = 0;
        for (int i = 0; i < grid->column_count; i++)
            total += CLAMP(cap, grid->columns[i].least, grid->columns[i].most);
        *(total <= room ? &low : &high) = cap;
    }
    return low;
}

static struct body_fit prepare(struct body *body, double size, double width) {
    struct table_grid *grid = (struct table_grid *)body;
    double margins = body_inset(body, 2);
    double fitting = width / (grid->least + margins);
    struct body_fit fit = {.size = CLAMP(fitting, size / 2, size),
                           .is_cramped = width < MIN(grid->most + margins, 24) * size};
    /* Where even half the size is too large, the columns shrink further than their text. */
    double em = MIN(fit.size, fitting);
    int gaps = MAX(0, grid->column_count - 1);
    double room = (width / em) - margins - (gaps * GAP);
    double cap = grid->most + margins <= width / em ? INFINITY : find_cap(grid, room);
    double spare = room;
    for (int i = 0; i < grid->column_count; i++) {
        struct grid_column *column = &grid->columns[i];
        column->width = CLAMP(cap, column->least, column->most);
        spare -= column->width;
    }
    double wider = gaps > 0 ? CLAMP(spare / gaps, 0, WIDEST_GAP - GAP) : 0;
    double share = MAX(0, spare - (gaps * wider)) / MAX(1, grid->column_count);
    double x = margins / 2;
    for (int i = 0; i < grid->column_count; i++) {
        struct grid_column *column = &grid->columns[i];
        /* Numbers in the first column stay at the edge, and their share comes after them. */
        bool is_kept = i == 0 && gaps > 0 && column->is_numeric;
        double next = x + column->width + share + GAP + wider;
        column->x = x * em;
        column->width = (column->width + (is_kept ? 0 : share)) * em;
        x = next;
    }
    for (int entry = 0; entry < body->count; entry++) {
        bool wraps = false;
        for (int i = 0; i < grid->column_count && !wraps; i++) {
            const struct phrase *cell = grid->cells[(entry * grid->column_count) + i];
            wraps = cell && cell->width * fit.size > grid->columns[i].width + 0.01;
        }
        fit.wrapped += wraps ? 1.0 / body->count : 0;
    }
    return fit;
}

static struct paragraph in_column(const struct grid_column *column, const struct phrase *phrase,
                                  double size, enum ink ink) {
    return (struct paragraph){phrase,
                              .x = column->x,
                              .width = column->width,
                              .size = size,
                              .align = column->is_numeric,
                              .ink = ink};
}

static double write_header(const struct body *body, int unused, const struct pen *pen) {
    const struct table_grid *grid = (const struct table_grid *)body;
    double em = pen->size, baseline = 0, below = 0;
    /* Under sub-headings, which have the banners and rules, the header is the quieter. */
    bool is_quiet = body->section_count > 1 || body->sections[0];
    bool has_banner = body->theme->has_banners && !is_quiet;
    struct paragraph headers[TABLE_MAX_COLUMNS];
    for (int i = 0; i < grid->column_count; i++) {
        headers[i] = in_column(&grid->columns[i], grid->columns[i].header, HEADER_SIZE * em,
                               is_quiet ? INK_NOTE : INK_HEADING);
        struct extent extent = paragraph_measure(headers[i]);
        baseline = MAX(baseline, extent.last_baseline);
        below = MAX(below, extent.height - extent.last_baseline);
    }
    if (baseline == 0)
        return 0;
    baseline += has_banner ? 0.24 * em : 0;
    double bottom = baseline + below + (0.24 * em), top = has_banner ? 0 : baseline + below;
    enum box_kind kind = is_quiet ? BOX_DIVIDER : has_banner ? BOX_BANNER : BOX_UNDERLINE;
    pen_add(pen, (struct layout_box){kind, {0, top, pen->width, bottom - top}, .size = em});
    for (int i = 0; i < grid->column_count; i++) {
        headers[i].y = baseline - paragraph_measure(headers[i]).last_baseline;
        pen_write(pen, headers[i]);
    }
    return bottom + (0.36 * em);
}

static double write_heading(const struct body *body, int section, const struct pen *pen) {
    struct pen smaller = *pen;
    smaller.size *= 0.85;
    return body_write_heading(body, section, &smaller, NULL, 0);
}

static double write_row(const struct body *body, int entry, const struct pen *pen) {
    const struct table_grid *grid = (const struct table_grid *)body;
    const struct phrase *const *cells = &grid->cells[entry * grid->column_count];
    double baseline = 0, bottom = pen->size;
    for (int i = 0; i < grid->column_count; i++)
        if (cells[i])
            baseline = MAX(baseline, cells[i]->ascent * pen->size);
    for (int i = 0; i < grid->column_count; i++) {
        struct paragraph cell =
            in_column(&grid->columns[i], cells[i], pen->size, i == 0 ? INK_PRICE : INK_TEXT);
        cell.y = baseline - paragraph_ascent(cell);
        cell.is_name = i == 0;
        cell.is_struck = body->entries[entry].is_sold_out;
        double end = cell.y + pen_write(pen, cell).height;
        bottom = MAX(bottom, end);
    }
    return bottom;
}

static void finish(struct body *body) {
    g_free(((struct table_grid *)body)->cells);
}

static void widen(struct grid_column *column, const struct phrase *phrase, double size) {
    if (!phrase)
        return;
    bool is_whole = phrase->width <= SHORT_CELL && cell_is_numeric(phrase->text);
    double least = is_whole ? phrase->width : MIN(phrase->widest_word, LONGEST_WHOLE_WORD);
    column->least = MAX(column->least, least * size);
    column->most = MAX(column->most, phrase->width * size);
}

/* Returns how many more of its cells with words run right to left than left to right. */
static int read_column(struct table_grid *grid, int index) {
    const struct body *body = &grid->body;
    const struct table *table = body->table;
    struct grid_column *column = &grid->columns[index];
    bool is_price = table->columns[column->source].role == ROLE_PRICE;
    int numbers = 0, words = 0, right_to_left = 0;
    column->least = column->most = 1;
    column->header =
        phrase_get(body->typesetter, FACE_LABEL, table->columns[column->source].heading);
    widen(column, column->header, HEADER_SIZE);
    for (int entry = 0; entry < body->count; entry++) {
        g_autofree char *text =
            cell_format_price(table_cell(table, body->entries[entry].row, column->source),
                              is_price ? table->style.texts[TABLE_CURRENCY] : NULL);
        enum face face = cell_is_numeric(text) ? FACE_PRICE : index == 0 ? FACE_NAME : FACE_CELL;
        const struct phrase *cell = phrase_get(body->typesetter, face, text);
        grid->cells[(entry * grid->column_count) + index] = cell;
        widen(column, cell, 1);
        if (cell) {
            ++*(cell_is_numeric(text) ? &numbers : &words);
            right_to_left += cell->is_right_to_left;
        }
    }
    column->is_numeric = is_price || numbers > 2 * words;
    return (2 * right_to_left) - words;
}

struct body *table_grid_create(const struct table *table, const struct theme *theme,
                               struct typesetter *typesetter) {
    static const struct body_kind kind = {.prepare = prepare,
                                          .header = write_header,
                                          .heading = write_heading,
                                          .row = write_row,
                                          .finish = finish};
    struct table_grid *grid = g_new0(struct table_grid, 1);
    struct body *body = &grid->body;
    body_init(body, table, theme, typesetter);
    body->kind = &kind;
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].role != ROLE_SECTION && table->columns[i].role != ROLE_SOLD_OUT)
            grid->columns[grid->column_count++].source = (int)i;
    grid->cells = g_new0(const struct phrase *, (body->count * grid->column_count) + 1);
    int right_to_left = 0;
    grid->least = grid->most = grid->column_count > 0 ? -GAP : 1;
    for (int i = 0; i < grid->column_count; i++) {
        right_to_left += read_column(grid, i);
        grid->least += GAP + grid->columns[i].least;
        grid->most += GAP + grid->columns[i].most;
    }
    body->is_right_to_left = right_to_left > 0;
    body->has_dividers = true;
    body->row_gap = 0.45;
    body->max_width = MAX(18, grid->most + (3 * grid->column_count));
    return body;
}
