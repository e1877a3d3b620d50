#include "media/worker/table/layout.h"

#include "media/worker/table/grid.h"
#include "media/worker/table/masthead.h"
#include "media/worker/table/menu.h"

#include <math.h>

#define SCREEN 1080.0
#define DEFAULT_MIN_SIZE 32
#define TINIEST_SIZE 8
/* A smaller board is drawn as a miniature of this one. */
#define SHORTEST_SIDE 60
#define PADDING_X 54
#define NARROW_PADDING_X 36
#define PADDING_Y 36
#define LARGE_TITLE 108
#define SMALL_TITLE 76
#define MAX_DOTS 12

/* A long table has better uses for the room. */
static double title_size(const struct layout *layout, bool is_beside) {
    if (is_beside)
        return MIN(SMALL_TITLE, 0.4 * layout->height);
    double room = layout->width * layout->height / MAX(1, layout->body->count);
    double ease = CLAMP((room - 6e4) / 2e5, 0, 1);
    double size = SMALL_TITLE + (ease * (LARGE_TITLE - SMALL_TITLE));
    size *= layout->height > 1.4 * SCREEN ? 1.2 : 1;
    return size * sqrt(layout->trim);
}

/* Places all that surrounds the rows, and returns the room that is left for those. */
static struct area place_surround(struct layout *layout, const struct table *table,
                                  double logo_aspect) {
    const struct theme *theme = &layout->theme;
    char *const *texts = table->style.texts;
    double trim = layout->trim, padding = PADDING_Y * sqrt(trim);
    double padding_x = layout->width > SCREEN ? PADDING_X : NARROW_PADDING_X;
    double side = ((theme->frame_side + padding_x) * trim) + (12 * (1 - trim));
    double top = (theme->frame_top * trim) + padding;
    double bottom = (theme->frame_bottom * trim) + padding;
    struct area area = {side, top, layout->width - (2 * side), layout->height - top - bottom};
    layout->pager = (struct area){side, area.y + area.height, area.width, padding};

    bool is_beside = layout->height < 420 && layout->width > 3.5 * layout->height;
    struct masthead masthead = {
        .theme = theme,
        .title = phrase_get(layout->typesetter, FACE_TITLE, texts[TABLE_TITLE]),
        .subtitle = phrase_get(layout->typesetter, FACE_NOTE, texts[TABLE_SUBTITLE]),
        .footer = phrase_get(layout->typesetter, FACE_NOTE, texts[TABLE_FOOTER]),
        .logo_aspect = logo_aspect,
        .size = title_size(layout, is_beside),
        .is_beside = is_beside};
    if (layout->body->count == 0 && masthead.title)
        layout->is_mirrored = masthead.title->is_right_to_left;
    /* A band runs to the top edge, so its title needs no frame above it. */
    double lift = theme->has_banners && !is_beside ? 0.6 * top : 0;
    struct area rest = {area.x, area.y - lift, area.width, area.height + lift};
    masthead_place(&masthead, &rest, layout->fixed);
    layout->band = (struct area){0, 0, layout->width, 0.3 * top};
    if (layout->fixed->len > 0 && is_beside) {
        layout->band = (struct area){0, 0, rest.x + side, layout->height};
        area.x = rest.x + (2 * side);
        area.width = rest.width - (2 * side);
    } else if (layout->fixed->len > 0) {
        layout->band.height = rest.y + (0.55 * padding);
        double gap = theme->has_banners ? 2 * padding : 0.42 * masthead.size;
        gap = MIN(gap, 0.2 * rest.height);
        area.y = rest.y + gap;
        area.height = rest.height - gap;
    }
    masthead_place_footer(&masthead, &area, layout->fixed);
    return area;
}

static void place_empty_text(struct layout *layout, const char *text, struct area area) {
    struct paragraph words = {phrase_get(layout->typesetter, FACE_NOTE, text), .width = area.width,
                              .size = 56, .align = layout->theme.is_centred ? 0.5 : 0,
                              .ink = INK_TEXT};
    paragraph_keep_words(&words);
    paragraph_fit(&words, area.height);
    paragraph_balance(&words);
    words.y = 0.45 * (area.height - paragraph_measure(words).height);
    pen_write(&(struct pen){layout->fixed, area.x, area.y, .row = NO_ROW}, words);
}

struct layout *layout_create(const struct table *table, int width, int height, double logo_aspect,
                             const struct load_context *context) {
    struct layout *layout = g_new0(struct layout, 1);
    double scale = view_scale(&context->view);
    layout->scale = MIN(scale, (double)MIN(width, height) / SHORTEST_SIDE);
    /* Whole units, so that rounding cannot give two screens of one shape different pages. */
    layout->width = floor((width / layout->scale) + 1e-6);
    layout->height = floor((height / layout->scale) + 1e-6);
    layout->trim = MIN(1, MIN(layout->width, layout->height) / SCREEN);
    layout->theme = theme_resolve(&table->style);
    layout->typesetter = typesetter_create(&layout->theme, context);
    layout->fixed = g_array_new(FALSE, FALSE, sizeof(struct layout_box));
    layout->body = (table_find_role(table, ROLE_NAME) >= 0 ? menu_create : table_grid_create)(
        table, &layout->theme, layout->typesetter);
    layout->is_mirrored = layout->body->is_right_to_left;

    struct area area = place_surround(layout, table, logo_aspect);
    double least =
        table->style.size.unit ? length_resolve(table->style.size, SCREEN, 1) : DEFAULT_MIN_SIZE;
    if (layout->body->count > 0)
        columns_plan(&layout->columns, layout->body, area, MAX(least, TINIEST_SIZE));
    else
        place_empty_text(layout, table->style.texts[TABLE_EMPTY], area);
    layout->pages = MAX(1, layout->columns.pages);
    if (layout->is_mirrored)
        layout->band.x = layout->width - layout->band.width;
    return layout;
}

void layout_destroy(struct layout *layout) {
    columns_finish(&layout->columns);
    body_destroy(layout->body);
    typesetter_destroy(layout->typesetter);
    g_array_unref(layout->fixed);
    g_free(layout);
}

static void place_pager(const struct layout *layout, int page, GArray *boxes) {
    struct area area = layout->pager;
    const struct pen pen = {boxes, area.x, area.y, .row = NO_ROW};
    double dot = CLAMP(0.3 * area.height, 5, 11), pitch = 2.1 * dot;
    double width = (layout->pages * pitch) - (pitch - dot);
    if (layout->pages > MAX_DOTS || width > area.width) {
        g_autofree char *text = g_strdup_printf("%d / %d", page + 1, layout->pages);
        struct paragraph number = {phrase_get(layout->typesetter, FACE_LABEL, text),
                                   .width = area.width, .size = 20, .align = 0.5, .ink = INK_NOTE};
        paragraph_fit(&number, area.height);
        number.y = (area.height - paragraph_measure(number).height) / 2;
        pen_write(&pen, number);
        return;
    }
    for (int i = 0; i < layout->pages; i++)
        pen_add(&pen, (struct layout_box){BOX_DOT,
                                          {((area.width - width) / 2) + (i * pitch),
                                           (area.height - dot) / 2, dot, dot},
                                          .is_faint = i != page});
}

GArray *layout_page(const struct layout *layout, int page) {
    GArray *boxes = g_array_copy(layout->fixed);
    if (layout->body->count > 0)
        columns_place(&layout->columns, page, boxes);
    if (layout->pages > 1)
        place_pager(layout, page, boxes);
    for (guint i = 0; layout->is_mirrored && i < boxes->len; i++) {
        struct layout_box *box = &g_array_index(boxes, struct layout_box, i);
        box->area.x = layout->width - box->area.x - box->area.width;
        box->points_left = !box->points_left;
    }
    return boxes;
}
