#include "media/worker/table/tags.h"

#include <math.h>

/* In proportion to a name. */
#define TEXT_SIZE 0.5
#define HEIGHT 0.76
#define PADDING 0.22
#define GAP 0.16
#define BEFORE 0.34

static double text_size(const struct phrase *tag, double em) {
    return em * MIN(TEXT_SIZE, HEIGHT / (tag->ascent + tag->descent));
}

double tag_height(double em) {
    return HEIGHT * em;
}

double tag_width(const struct phrase *tag, double em) {
    double width = (tag->width * text_size(tag, em)) + (2 * PADDING * em);
    return MAX(width, tag_height(em));
}

void tag_write(const struct pen *pen, const struct phrase *tag, double x, double middle,
               enum ink ink) {
    double em = pen->size;
    pen_add(pen,
            (struct layout_box){BOX_TAG,
                                {x, middle - (HEIGHT * em / 2), tag_width(tag, em), HEIGHT * em},
                                .phrase = tag,
                                .line = {0, tag->length, tag->width},
                                .size = text_size(tag, em),
                                .ink = ink});
}

double tags_width(const struct phrase *const *tags, double em) {
    double width = *tags ? (BEFORE - GAP) * em : 0;
    for (; *tags; tags++)
        width += (GAP * em) + tag_width(*tags, em);
    return width;
}

void tags_write_line(const struct pen *pen, const struct phrase *const *tags, double x,
                     double middle) {
    x += BEFORE * pen->size;
    for (; *tags; tags++) {
        tag_write(pen, *tags, x, middle, INK_TAG);
        x += tag_width(*tags, pen->size) + (GAP * pen->size);
    }
}

double tags_write_block(const struct pen *pen, const struct phrase *const *tags, double y) {
    double em = pen->size, bottom = y, x = INFINITY;
    for (; *tags; tags++) {
        double width = tag_width(*tags, em);
        if (width > pen->width) {
            struct paragraph words = {*tags, .y = bottom, .width = pen->width, TEXT_SIZE * em,
                                      .ink = INK_TAG};
            bottom += pen_write(pen, words).height;
            x = INFINITY;
            continue;
        }
        if (x + width > pen->width) {
            x = 0;
            bottom += (GAP + HEIGHT) * em;
        }
        tag_write(pen, *tags, x, bottom - (HEIGHT * em / 2), INK_TAG);
        x += width + (GAP * em);
    }
    return bottom - y;
}
