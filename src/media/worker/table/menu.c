#include "media/worker/table/menu.h"

#include "media/worker/table/cells.h"
#include "media/worker/table/tags.h"

#include <math.h>

/* In proportion to a name. */
#define DESCRIPTION_SIZE 0.7
#define PRICE_GAP 0.75
#define LEADER_GAP 0.25
#define WIDEST_OF_SEVERAL_PRICES 4.5
#define ROOM_FOR_NAMES 5.5
#define ROOM_FOR_DESCRIPTIONS 13
#define NARROWEST 10.5
#define NARROWEST_DESCRIBED 12.5
#define AMPLE 20

struct item {
    const struct phrase *name, *description;
    const struct phrase **prices; /* one for each of the menu's sizes */
    const struct phrase **tags;
};

/* The prices of one size in one section. */
struct price_column {
    bool is_used;
    double widest, widest_word; /* in ems */
    double x, width;
};

struct price_columns {
    struct price_column *of_size;
    int used;
    double widest_name; /* in ems */
    double start;       /* of the first, or the column's end */
    bool are_stacked;   /* under each name, for want of room beside it */
};

struct menu {
    struct body body;
    struct item *items;
    struct price_columns *sections;
    const struct phrase *sizes[TABLE_MAX_COLUMNS];
    int size_count;
    const struct phrase *sold_out;
    bool has_descriptions;
    double inset;
};

static void place_prices(const struct menu *menu, struct price_columns *columns, double em,
                         double width) {
    double for_names = CLAMP(columns->widest_name + 1, 3, ROOM_FOR_NAMES) * em;
    double room = width - MAX(for_names, 0.36 * width) - (columns->used * PRICE_GAP * em);
    double least = 0, most = 0;
    for (int i = 0; i < menu->size_count; i++) {
        struct price_column *column = &columns->of_size[i];
        double wanted = MIN(column->widest, columns->used > 1 ? WIDEST_OF_SEVERAL_PRICES : 8);
        column->width = MAX(wanted, column->widest_word) * em;
        least += column->widest_word * em;
        most += column->width;
    }
    columns->are_stacked = columns->used > 0 && least > room;
    double share = most > room && most > least ? (room - least) / (most - least) : 1;
    columns->start = width;
    double end = width;
    for (int i = menu->size_count - 1; i >= 0 && !columns->are_stacked; i--) {
        struct price_column *column = &columns->of_size[i];
        if (!column->is_used)
            continue;
        column->width -= (1 - share) * (column->width - (column->widest_word * em));
        columns->start = column->x = end - column->width;
        end = column->x - (PRICE_GAP * em);
    }
}

/* Where the item's prices begin. A lone one leaves the name all the room that it does not need. */
static double start_of_prices(const struct menu *menu, int entry, double em, double width) {
    const struct price_columns *columns = &menu->sections[menu->body.entries[entry].section];
    for (int i = 0; i < menu->size_count && !columns->are_stacked; i++) {
        const struct phrase *price = menu->items[entry].prices[i];
        const struct price_column *column = &columns->of_size[i];
        if (price)
            return columns->used > 1 ? column->x : MAX(column->x, width - (price->width * em));
    }
    return width;
}

static double room_for_name(double start, double em, double width) {
    return start < width ? start - (PRICE_GAP * em) : width;
}

static struct body_fit prepare(struct body *body, double size, double width) {
    struct menu *menu = (struct menu *)body;
    menu->inset = body_inset(body, size);
    width -= 2 * menu->inset;
    struct body_fit fit = {.size = size};
    for (int i = 0; i < body->section_count; i++) {
        place_prices(menu, &menu->sections[i], size, width);
        fit.is_cramped = fit.is_cramped || menu->sections[i].are_stacked;
    }
    for (int i = 0; i < body->count; i++) {
        const struct item *item = &menu->items[i];
        double room = room_for_name(start_of_prices(menu, i, size, width), size, width);
        double name = item->name ? item->name->width * size : 0;
        if (name + tags_width(item->tags, size) > room)
            fit.wrapped += (name > room ? 1 : 0.4) / body->count;
        if (item->name && item->name->widest_word * size > room && width < AMPLE * size)
            fit.is_cramped = fit.is_cramped || item->name->widest_word < NARROWEST;
    }
    double narrowest = menu->has_descriptions ? NARROWEST_DESCRIBED : NARROWEST;
    if (width + (2 * menu->inset) < narrowest * size ||
        (fit.wrapped > 0.35 && width < AMPLE * size))
        fit.is_cramped = true;
    return fit;
}

static double write_heading(const struct body *body, int section, const struct pen *pen) {
    const struct menu *menu = (const struct menu *)body;
    const struct price_columns *columns = &menu->sections[section];
    struct paragraph labels[TABLE_MAX_COLUMNS];
    int count = 0;
    for (int i = 0; i < menu->size_count && !columns->are_stacked; i++) {
        const struct price_column *column = &columns->of_size[i];
        if (column->is_used && menu->sizes[i])
            labels[count++] = (struct paragraph){menu->sizes[i],
                                                 .x = menu->inset + column->x,
                                                 .width = column->width,
                                                 .size = LABEL_SIZE * pen->size,
                                                 .align = 1,
                                                 .ink = INK_LABEL};
    }
    return body_write_heading(body, section, pen, labels, count);
}

static void write_leader(const struct menu *menu, const struct pen *pen, double from, double to,
                         double baseline) {
    double em = pen->size, width = to - from - (2 * LEADER_GAP * em);
    if (menu->body.theme->has_leaders && width > 0.6 * em)
        pen_add(pen, (struct layout_box){
                         BOX_LEADER,
                         {from + (LEADER_GAP * em), baseline - (0.1 * em), width, 0.1 * em},
                         .size = em});
}

static struct paragraph price_of(const struct menu *menu, int entry, int size, double em) {
    const struct entry *at = &menu->body.entries[entry];
    const struct price_column *column = &menu->sections[at->section].of_size[size];
    return (struct paragraph){menu->items[entry].prices[size],
                              .x = column->x,
                              .width = column->width,
                              .size = em,
                              .align = 1,
                              .ink = INK_PRICE,
                              .is_struck = at->is_sold_out};
}

/* The line that the prices share with the name. */
struct price_line {
    double baseline, middle;
    double name_end;
};

/* Returns where they end. That is the same when the item is sold out, so that nothing moves. */
static double write_prices(const struct menu *menu, int entry, const struct pen *pen,
                           struct price_line line) {
    double em = pen->size, bottom = 0, start = pen->width;
    struct pen prices = *pen;
    if (menu->body.entries[entry].is_sold_out && menu->sold_out) {
        double x = pen->width - tag_width(menu->sold_out, em);
        if (x >= line.name_end + (LEADER_GAP * em)) {
            struct pen solid = *pen;
            x = menu->body.is_centred ? line.name_end + (LEADER_GAP * em) : x;
            solid.is_faint = false;
            tag_write(&solid, menu->sold_out, x, line.middle, INK_NOTE);
            prices.boxes = NULL;
        }
    }
    if (menu->sections[menu->body.entries[entry].section].are_stacked)
        return 0;
    for (int i = 0; i < menu->size_count; i++) {
        struct paragraph price = price_of(menu, entry, i, em);
        if (!price.phrase)
            continue;
        price.y = line.baseline - paragraph_ascent(price);
        struct extent extent = pen_write(&prices, price);
        bottom = MAX(bottom, price.y + extent.height);
        start = MIN(start, price.x + price.width - extent.first_width);
    }
    if (bottom > 0)
        write_leader(menu, &prices, line.name_end, start, line.baseline);
    return bottom;
}

static double write_stacked_prices(const struct menu *menu, int entry, const struct pen *pen,
                                   double y) {
    for (int i = 0; i < menu->size_count; i++) {
        struct paragraph price = price_of(menu, entry, i, 0.9 * pen->size);
        if (!price.phrase)
            continue;
        struct paragraph label = {menu->sizes[i], .width = 0.42 * pen->width,
                                  .size = LABEL_SIZE * pen->size, .ink = INK_NOTE};
        paragraph_keep_words(&label);
        price.x = label.phrase ? paragraph_measure(label).width + (0.04 * pen->width) : 0;
        price.width = pen->width - price.x;
        paragraph_keep_words(&price);
        double baseline = y + MAX(paragraph_ascent(price), paragraph_ascent(label));
        label.y = baseline - paragraph_ascent(label);
        price.y = baseline - paragraph_ascent(price);
        struct extent left = pen_write(pen, label), right = pen_write(pen, price);
        write_leader(menu, pen, left.first_width, pen->width - right.first_width, baseline);
        y = MAX(label.y + left.height, price.y + right.height);
    }
    return y;
}

/* The name and the prices, and the tags too if they fit after the name. Returns where they end. */
static double write_name(const struct menu *menu, int entry, const struct pen *pen,
                         bool *has_tags) {
    const struct item *item = &menu->items[entry];
    double em = pen->size;
    struct paragraph name = {
        item->name,
        .width = room_for_name(start_of_prices(menu, entry, em, pen->width), em, pen->width),
        .size = em,
        .ink = INK_TEXT,
        .is_name = true,
        .is_struck = menu->body.entries[entry].is_sold_out};
    double ascent = item->name ? paragraph_ascent(name) : em;
    for (int i = 0; i < menu->size_count; i++)
        if (item->prices[i])
            ascent = MAX(ascent, item->prices[i]->ascent * em);
    name.y = ascent - paragraph_ascent(name);
    struct extent extent = pen_write(pen, name);
    double raise = (item->name ? item->name->cap_height : 0.7) * em / 2;
    struct price_line line = {.baseline = name.y + extent.last_baseline,
                              .name_end = extent.last_width};
    line.middle = line.baseline - raise;
    double bottom = MAX(name.y + extent.height, line.middle + (tag_height(em) / 2));
    *has_tags = line.name_end + tags_width(item->tags, em) <= name.width;
    if (*has_tags) {
        tags_write_line(pen, item->tags, line.name_end, line.middle);
        line.name_end += tags_width(item->tags, em);
    }
    /* Without a leader to follow from the last line, the eye looks for a price on the first. */
    if (!menu->body.theme->has_leaders && !menu->body.is_centred && extent.lines > 1)
        line = (struct price_line){ascent, ascent - raise, MAX(extent.width, line.name_end)};
    double end = write_prices(menu, entry, pen, line);
    return MAX(bottom, end);
}

/* Moves each line of the boxes from `first` on to the middle, with the tags that follow it. */
static void centre_lines(const struct pen *pen, guint first) {
    struct layout_box *boxes = (struct layout_box *)(void *)pen->boxes->data;
    for (guint end = first; first < pen->boxes->len; first = end) {
        struct area line = boxes[first].area;
        for (end = first + 1; end < pen->boxes->len && boxes[end].area.x > pen->x; end++)
            line.width = boxes[end].area.x + boxes[end].area.width - line.x;
        for (guint i = first; i < end; i++)
            boxes[i].area.x += pen->x - line.x + ((pen->width - line.width) / 2);
    }
}

static double write_item(const struct body *body, int entry, const struct pen *outer) {
    const struct menu *menu = (const struct menu *)body;
    const struct item *item = &menu->items[entry];
    const struct price_columns *columns = &menu->sections[body->entries[entry].section];
    struct pen pen = *outer;
    pen.x += menu->inset;
    pen.width -= 2 * menu->inset;
    double em = pen.size;
    guint first = pen.boxes ? pen.boxes->len : 0;
    bool has_tags = false;
    double y = write_name(menu, entry, &pen, &has_tags);

    double clear = MAX(columns->start - (0.3 * em), ROOM_FOR_DESCRIPTIONS * em);
    struct paragraph description = {item->description, .y = y, .width = MIN(pen.width, clear),
                                    .size = DESCRIPTION_SIZE * em, .ink = INK_NOTE};
    /* That takes time and changes no height, unless tags are to follow the last line. */
    if (pen.boxes && has_tags)
        paragraph_balance(&description);
    struct extent extent = pen_write(&pen, description);
    y += extent.height;
    if (!has_tags && extent.lines > 0 &&
        extent.last_width + tags_width(item->tags, em) <= pen.width)
        tags_write_line(&pen, item->tags, extent.last_width,
                        y - (extent.height / extent.lines / 2));
    else if (!has_tags)
        y += tags_write_block(&pen, item->tags, y);
    if (pen.boxes && body->is_centred)
        centre_lines(&pen, first);
    return columns->are_stacked ? write_stacked_prices(menu, entry, &pen, y) : y;
}

static void finish(struct body *body) {
    struct menu *menu = (struct menu *)body;
    for (int i = 0; i < body->count; i++) {
        g_free(menu->items[i].prices);
        g_free(menu->items[i].tags);
    }
    for (int i = 0; i < body->section_count; i++)
        g_free(menu->sections[i].of_size);
    g_free(menu->items);
    g_free(menu->sections);
}

static struct item read_item(const struct menu *menu, int row) {
    const struct table *table = menu->body.table;
    struct typesetter *typesetter = menu->body.typesetter;
    struct item item = {.prices = g_new0(const struct phrase *, menu->size_count + 1)};
    g_autoptr(GPtrArray) tags = g_ptr_array_new_with_free_func(g_free);
    for (size_t column = 0, size = 0; column < table->column_count; column++) {
        const char *cell = table_cell(table, row, column);
        enum column_role role = table->columns[column].role;
        if (role == ROLE_NAME) {
            item.name = phrase_get(typesetter, FACE_NAME, cell);
        } else if (role == ROLE_DESCRIPTION) {
            item.description = phrase_get(typesetter, FACE_NOTE, cell);
        } else if (role == ROLE_TAGS) {
            cell_split_tags(cell, tags);
        } else if (role == ROLE_PRICE) {
            g_autofree char *price = cell_format_price(cell, table->style.texts[TABLE_CURRENCY]);
            item.prices[size++] = phrase_get(typesetter, FACE_PRICE, price);
        }
    }
    item.tags = g_new0(const struct phrase *, tags->len + 1);
    for (guint i = 0, count = 0; i < tags->len; i++)
        if ((item.tags[count] = phrase_get(typesetter, FACE_LABEL, tags->pdata[i])))
            count++;
    return item;
}

static void widen(struct price_column *column, const struct phrase *phrase, double size) {
    if (!phrase)
        return;
    column->widest = MAX(column->widest, phrase->width * size);
    /* A short price is never broken, not even at the space before its currency. */
    double whole = phrase->width * size <= WIDEST_OF_SEVERAL_PRICES && size == 1
                       ? phrase->width
                       : phrase->widest_word;
    column->widest_word = MAX(column->widest_word, whole * size);
}

static void add_to_section(const struct menu *menu, struct price_columns *columns,
                           const struct item *item) {
    if (item->name)
        columns->widest_name = MAX(columns->widest_name, item->name->width);
    for (int i = 0; i < menu->size_count; i++) {
        struct price_column *column = &columns->of_size[i];
        if (!item->prices[i])
            continue;
        columns->used += !column->is_used;
        column->is_used = true;
        widen(column, item->prices[i], 1);
        widen(column, menu->sizes[i], LABEL_SIZE);
    }
}

struct body *menu_create(const struct table *table, const struct theme *theme,
                         struct typesetter *typesetter) {
    static const struct body_kind kind = {
        .prepare = prepare, .heading = write_heading, .row = write_item, .finish = finish};
    struct menu *menu = g_new0(struct menu, 1);
    struct body *body = &menu->body;
    body_init(body, table, theme, typesetter);
    body->kind = &kind;
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].role == ROLE_PRICE)
            menu->sizes[menu->size_count++] =
                phrase_get(typesetter, FACE_LABEL, table->columns[i].heading);
    const char *words = table->style.texts[TABLE_SOLD_OUT];
    g_autofree char *sold_out = g_strdelimit(g_strdup(words ? words : "Sold out"), "\r\n", ' ');
    menu->sold_out = phrase_get(typesetter, FACE_LABEL, sold_out);
    menu->sections = g_new0(struct price_columns, body->section_count + 1);
    for (int i = 0; i < body->section_count; i++)
        menu->sections[i].of_size = g_new0(struct price_column, menu->size_count + 1);

    menu->items = g_new0(struct item, body->count + 1);
    int right_to_left = 0;
    double widest = 0;
    body->is_centred = theme->is_centred;
    for (int i = 0; i < body->count; i++) {
        struct item *item = &menu->items[i];
        struct price_columns *columns = &menu->sections[body->entries[i].section];
        *item = read_item(menu, body->entries[i].row);
        add_to_section(menu, columns, item);
        body->is_centred = body->is_centred && columns->used == 0;
        right_to_left += item->name && item->name->is_right_to_left;
        menu->has_descriptions = menu->has_descriptions || item->description;
        widest =
            MAX(widest, columns->widest_name + tags_width(item->tags, 1) + (4 * columns->used));
        if (item->description)
            widest = MAX(widest, item->description->width * DESCRIPTION_SIZE);
    }
    body->is_right_to_left = 2 * right_to_left > body->count;
    body->has_dividers = theme->has_dividers;
    body->row_gap = (menu->has_descriptions ? 0.42 : 0.2) + (theme->has_dividers ? 0.14 : 0);
    body->max_width = theme->is_centred ? CLAMP(widest + 5, 17, 28) : 32;
    return body;
}
