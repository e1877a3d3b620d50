#include "stage/problem.h"

struct stage_problem stage_problem_of(const struct playlist *playlist, const struct entry *entry,
                                      const struct failure *failure) {
    struct stage_problem problem = {.file = "the card's lettering",
                                    .message = failure->message,
                                    .zone = playlist ? playlist_zone_name(playlist) : NULL,
                                    .kind = failure->kind};
    if (entry) {
        problem.file = entry->path ? entry->path : entry->name;
        problem.place = entry->spec->place;
        problem.in_folder = entry->folder != NULL;
    }
    return problem;
}

struct stage_problem stage_problem_of_part(struct loaded_slide *loaded, size_t index) {
    const struct load_key *key = &loaded->key;
    const struct failure *failure = &loaded_slide_part(loaded, index)->failure;
    if (index == loaded->overlay_count)
        return stage_problem_of(key->playlist, key->entry, failure);
    struct stage_problem problem = stage_problem_of(key->playlist, NULL, failure);
    problem.file = key->overlays->items[index].source;
    problem.place = key->overlays->items[index].place;
    return problem;
}

void stage_problems_add(GArray *problems, const struct playlist *playlist,
                        const struct entry *entry, const struct failure *failure) {
    if (!failure->message)
        return;
    struct stage_problem problem = stage_problem_of(playlist, entry, failure);
    g_array_append_val(problems, problem);
}

void stage_problems_add_parts(GArray *problems, struct loaded_slide *loaded) {
    for (size_t i = 0; loaded && i <= loaded->overlay_count; i++) {
        if (loaded_slide_part(loaded, i)->failure.message) {
            struct stage_problem problem = stage_problem_of_part(loaded, i);
            g_array_append_val(problems, problem);
        }
    }
}
