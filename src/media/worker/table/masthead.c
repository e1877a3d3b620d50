#include "media/worker/table/masthead.h"

#include <math.h>

/* In proportion to the title. */
#define SUBTITLE_SIZE 0.4
#define LOGO_HEIGHT 1.4
#define GAP 0.35
#define FLOURISH_HEIGHT 0.9
/* Of the area. */
#define TALLEST 0.3
#define WIDEST_BESIDE 0.2

/* A pair, each `reach` from the pen's middle. */
static void write_flourishes(const struct masthead *masthead, const struct pen *pen, double em,
                             double reach, double y) {
    struct area area = {(pen->width / 2) + reach, y, masthead->theme->flourish * em,
                        FLOURISH_HEIGHT * em};
    pen_add(pen, (struct layout_box){BOX_FLOURISH, area, .size = em});
    area.x = pen->width - area.x - area.width;
    pen_add(pen, (struct layout_box){BOX_FLOURISH, area, .size = em, .points_left = true});
}

/* Returns the height that they add above the title, where they go if they do not fit beside it. */
static double adorn(const struct masthead *masthead, const struct pen *pen, struct paragraph title,
                    double spare) {
    struct extent extent = paragraph_measure(title);
    double em = title.size, flourish = masthead->theme->flourish;
    double reach = (extent.width / 2) + (GAP * em);
    if (flourish == 0 || !title.phrase)
        return 0;
    if (extent.lines == 1 && reach + (flourish * em) <= pen->width / 2) {
        double middle = extent.last_baseline - (title.phrase->cap_height * em / 2);
        write_flourishes(masthead, pen, em, reach, middle - (FLOURISH_HEIGHT * em / 2));
        return 0;
    }
    em *= 0.75;
    if (masthead->logo_aspect > 0 || spare < 2 * em || (flourish + 0.1) * em > pen->width / 2)
        return 0;
    write_flourishes(masthead, pen, em, 0.02 * em, 0);
    return (FLOURISH_HEIGHT + 0.1) * em;
}

/* The title over the subtitle, as wide as the pen. Returns their height. */
static double write_titles(const struct masthead *masthead, const struct pen *pen, double limit) {
    double align = masthead->theme->is_centred ? 0.5 : 0;
    struct paragraph title = {masthead->title, .width = pen->width, .size = pen->size,
                              .align = align, .ink = INK_TITLE};
    struct paragraph subtitle = {masthead->subtitle, .width = pen->width,
                                 .size = MAX(SUBTITLE_SIZE * pen->size, MIN(26, 0.6 * pen->size)),
                                 .align = align, .ink = INK_SUBTITLE};
    if (title.phrase && title.phrase->width * title.size * 0.5 < title.width)
        title.size = MIN(title.size, 0.96 * title.width / MAX(title.phrase->width, 0.1));
    if (title.phrase) {
        /* A slightly smaller title is worth its flourishes. */
        double ems = title.phrase->width + (2 * (masthead->theme->flourish + GAP)) + 0.6;
        if (masthead->theme->flourish > 0 && ems * title.size * 0.72 < title.width)
            title.size = MIN(title.size, title.width / ems);
    }
    paragraph_keep_words(&title);
    subtitle.size = MIN(subtitle.size, 0.6 * title.size);
    paragraph_fit(&subtitle, title.phrase ? 0.4 * limit : limit);
    paragraph_fit(&title, limit - paragraph_measure(subtitle).height);
    paragraph_balance(&title);
    paragraph_balance(&subtitle);
    double height = paragraph_measure(title).height + paragraph_measure(subtitle).height;
    title.y = adorn(masthead, pen, title, limit - height);
    subtitle.y = title.y + pen_write(pen, title).height;
    return subtitle.y + pen_write(pen, subtitle).height;
}

/* Returns its height, which is at most `limit`. */
static double write_all(const struct masthead *masthead, struct pen pen, double limit,
                        bool is_stacked) {
    bool has_titles = masthead->title || masthead->subtitle;
    if (masthead->logo_aspect == 0)
        return write_titles(masthead, &pen, limit);
    is_stacked = is_stacked || !has_titles;
    double align = masthead->theme->is_centred ? 0.5 : 0;
    double height = MIN(LOGO_HEIGHT * pen.size, is_stacked && has_titles ? 0.42 * limit : limit);
    height = MIN(height, (is_stacked ? 0.7 : 0.2) * pen.width / masthead->logo_aspect);
    struct area logo = {0, 0, height * masthead->logo_aspect, height};
    struct pen titles = pen;
    if (is_stacked) {
        logo.x = align * (pen.width - logo.width);
        pen_add(&pen, (struct layout_box){BOX_LOGO, logo, .size = pen.size});
        titles.y += 1.15 * height;
        return has_titles
                   ? (1.15 * height) + write_titles(masthead, &titles, limit - (1.15 * height))
                   : height;
    }
    double taken = logo.width + (0.03 * pen.width);
    titles.x += 2 * align * taken;
    titles.width -= (1 + (2 * align)) * taken;
    titles.boxes = NULL;
    double of_titles = write_titles(masthead, &titles, limit);
    height = MAX(height, of_titles);
    titles.boxes = pen.boxes;
    titles.y += (height - of_titles) / 2;
    write_titles(masthead, &titles, limit);
    logo.x = align > 0 ? 0 : pen.width - logo.width;
    logo.y = (height - logo.height) / 2;
    pen_add(&pen, (struct layout_box){BOX_LOGO, logo, .size = pen.size});
    return height;
}

void masthead_place(const struct masthead *masthead, struct area *area, GArray *boxes) {
    if (!masthead->title && !masthead->subtitle && masthead->logo_aspect == 0)
        return;
    struct pen pen = {boxes, area->x, area->y, area->width, masthead->size, .row = NO_ROW};
    if (!masthead->is_beside) {
        double height =
            write_all(masthead, pen, TALLEST * area->height, area->height > 1.2 * area->width);
        area->y += height;
        area->height -= height;
        return;
    }
    pen.width *= WIDEST_BESIDE;
    struct pen measuring = pen;
    measuring.boxes = NULL;
    pen.y += (area->height - write_all(masthead, measuring, area->height, true)) / 2;
    write_all(masthead, pen, area->height, true);
    area->x += pen.width;
    area->width -= pen.width;
}

void masthead_place_footer(const struct masthead *masthead, struct area *area, GArray *boxes) {
    if (!masthead->footer)
        return;
    struct paragraph footer = {masthead->footer, .width = area->width,
                               .size = CLAMP(0.3 * masthead->size, 20, 30),
                               .align = masthead->theme->is_centred ? 0.5 : 0, .ink = INK_NOTE};
    paragraph_fit(&footer, 0.16 * area->height);
    paragraph_balance(&footer);
    area->height -= paragraph_measure(footer).height;
    pen_write(&(struct pen){boxes, area->x, area->y + area->height, .row = NO_ROW}, footer);
    area->height -= MIN(1.2 * footer.size, 0.08 * area->height);
}
