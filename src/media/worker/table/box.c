#include "media/worker/table/box.h"

#include <math.h>

void pen_add(const struct pen *pen, struct layout_box box) {
    if (!pen->boxes)
        return;
    box.area.x += pen->x;
    box.area.y += pen->y;
    box.row = pen->row;
    box.is_faint = box.is_faint || pen->is_faint;
    g_array_append_val(pen->boxes, box);
}

struct extent pen_write(const struct pen *pen, struct paragraph paragraph) {
    const struct phrase *phrase = paragraph.phrase;
    struct extent extent = {0};
    if (!phrase)
        return extent;
    double size = paragraph.size, room = paragraph.width / size;
    double height = (phrase->ascent + phrase->descent) * size;
    for (struct line line = {0}; phrase_next_line(phrase, room, &line);) {
        line.width = MIN(line.width, room);
        double width = line.width * size;
        double x = paragraph.x + (paragraph.align * (paragraph.width - width));
        pen_add(pen, (struct layout_box){.kind = BOX_TEXT,
                                         .area = {x, paragraph.y + extent.height, width, height},
                                         .is_name = paragraph.is_name,
                                         .phrase = phrase,
                                         .line = line,
                                         .size = size,
                                         .ink = paragraph.ink,
                                         .is_struck = paragraph.is_struck});
        if (extent.lines++ == 0)
            extent.first_width = width;
        extent.last_width = width;
        extent.width = MAX(extent.width, width);
        extent.last_baseline = extent.height + (phrase->ascent * size);
        extent.height += height;
    }
    return extent;
}

struct extent paragraph_measure(struct paragraph paragraph) {
    return pen_write(&(struct pen){0}, paragraph);
}

void paragraph_keep_words(struct paragraph *paragraph) {
    const struct phrase *phrase = paragraph->phrase;
    if (phrase && phrase->widest_word * paragraph->size > paragraph->width)
        paragraph->size = MAX(paragraph->size / 2, paragraph->width / phrase->widest_word);
}

double shrink_step(double height, double limit) {
    return MIN(0.96, sqrt(limit / height));
}

void paragraph_fit(struct paragraph *paragraph, double height) {
    for (double now; (now = paragraph_measure(*paragraph).height) > height;)
        paragraph->size *= shrink_step(now, height);
}

void paragraph_balance(struct paragraph *paragraph) {
    int lines = paragraph_measure(*paragraph).lines;
    while (lines > 1) {
        struct paragraph narrower = *paragraph;
        narrower.width *= 0.96;
        narrower.x += paragraph->align * (paragraph->width - narrower.width);
        if (narrower.width <= narrower.phrase->widest_word * narrower.size ||
            narrower.width < narrower.size || paragraph_measure(narrower).lines > lines)
            return;
        *paragraph = narrower;
    }
}

double paragraph_ascent(struct paragraph paragraph) {
    return paragraph.phrase ? paragraph.phrase->ascent * paragraph.size : 0;
}
