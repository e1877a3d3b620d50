/* What a stage cannot show, and why. */
#pragma once

#include "stage/loaded_slide.h"

/* `in_folder` is true if the config does not name the file itself. */
struct stage_problem {
    const char *file, *message;
    const char *zone; /* NULL outside zones */
    enum error_kind kind;
    struct place place;
    bool in_folder;
};

typedef void stage_problem_handler(void *data, const struct stage_problem *problem);

/* Of a slide of `playlist`, or with no `entry`, of its card. `playlist` may be NULL. */
struct stage_problem stage_problem_of(const struct playlist *playlist, const struct entry *entry,
                                      const struct failure *failure);
/* `index` is as for loaded_slide_part. */
struct stage_problem stage_problem_of_part(struct loaded_slide *loaded, size_t index);

/* These add to an array of struct stage_problem, if there is anything to add. */
void stage_problems_add(GArray *problems, const struct playlist *playlist,
                        const struct entry *entry, const struct failure *failure);
void stage_problems_add_parts(GArray *problems, struct loaded_slide *loaded);
