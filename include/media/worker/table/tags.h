/* Short labels in pills. `em` is the size of the name that they go with. */
#pragma once

#include "media/worker/table/box.h"

double tag_width(const struct phrase *tag, double em);
double tag_height(double em);
/* `middle` is from the pen's top. */
void tag_write(const struct pen *pen, const struct phrase *tag, double x, double middle,
               enum ink ink);

/* These take phrases, the last of which is NULL. */

/* In one line, with the space before it. */
double tags_width(const struct phrase *const *tags, double em);
void tags_write_line(const struct pen *pen, const struct phrase *const *tags, double x,
                     double middle);
/* In as many lines as they need, from `y` on. Returns their height. */
double tags_write_block(const struct pen *pen, const struct phrase *const *tags, double y);
