/* What a picture's subject decides: the crop, the focus and the strength of its parallax. */
#pragma once

#include "depth/subject.h"
#include "media/worker/fit.h"

/* Of a depth map's file. */
bool framing_find_subject(struct source *map, const struct map_spec *spec, struct subject *subject,
                          GError **error);

/* `subject` is NULL if none was looked for. `moves` is false for a picture that stays flat. */
bool framing_choose(struct source *source, const struct picture_request *request,
                    const struct subject *subject, bool moves, struct framing *framing,
                    struct fitting *fitting, GError **error);
