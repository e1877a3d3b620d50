/* One loaded slide as a scene borrows it, valid until it is arranged again. */
#pragma once

#include "stage/context.h"

/* All zero is an empty one. */
struct arrangement {
    struct picture picture;
    GArray *overlays;
};

void arrangement_finish(struct arrangement *arrangement);

/* `wake` is brought forward to when a clip or a schedule next changes it. */
struct scene_slide arrangement_make(struct arrangement *arrangement,
                                    const struct stage_context *context,
                                    const struct loaded_slide *loaded, usec time, usec *wake);

/* Whether `loaded`, as it was just arranged, has a clip that an update has yet to hear has failed.
 */
bool arrangement_found_failure(const struct loaded_slide *loaded);

/* The `tap` command of its topmost overlay at this pixel of its view, or NULL. With
 * `under_zone`, a zone lies there, and so over the overlays that are `behind`. */
const char *arrangement_tap_command(const struct stage_context *context,
                                    const struct loaded_slide *loaded, int x, int y,
                                    bool under_zone);
