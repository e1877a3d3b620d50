#include "stage/parts.h"

struct stage_problem stage_problem_of(const struct entry *entry, const struct failure *failure) {
    return (struct stage_problem){.file = entry->path ? entry->path : entry->name,
                                  .message = failure->message,
                                  .kind = failure->kind,
                                  .place = entry->spec->place,
                                  .in_folder = entry->in_folder};
}

struct stage_problem problems_of_card(const struct failure *failure) {
    return (struct stage_problem){
        .file = "the card's lettering", .message = failure->message, .kind = failure->kind};
}

static struct stage_problem problem_of_part(struct loaded_slide *loaded, size_t index) {
    const struct failure *failure = &loaded_slide_part(loaded, index)->failure;
    if (index == loaded->overlay_count)
        return stage_problem_of(loaded->key.entry, failure);
    const struct overlay_spec *overlay = &loaded->key.overlays->items[index];
    return (struct stage_problem){.file = overlay->source,
                                  .message = failure->message,
                                  .kind = failure->kind,
                                  .place = overlay->place};
}

void problems_report(struct stage *stage, struct stage_problem problem) {
    stage->options.problem(stage->options.data, &problem);
}

void problems_report_parts(struct stage *stage, struct loaded_slide *loaded) {
    for (size_t i = 0; loaded && i <= loaded->overlay_count; i++) {
        struct part *part = loaded_slide_part(loaded, i);
        if (part->failure.message && !part->reported) {
            part->reported = true;
            problems_report(stage, problem_of_part(loaded, i));
        }
    }
}

static void list_parts(struct loaded_slide *loaded, GArray *problems) {
    for (size_t i = 0; loaded && i <= loaded->overlay_count; i++) {
        if (loaded_slide_part(loaded, i)->failure.message) {
            struct stage_problem problem = problem_of_part(loaded, i);
            g_array_append_val(problems, problem);
        }
    }
}

static void list_one(GArray *problems, const struct entry *entry, const struct failure *failure) {
    if (!failure->message)
        return;
    struct stage_problem problem =
        entry ? stage_problem_of(entry, failure) : problems_of_card(failure);
    g_array_append_val(problems, problem);
}

/* What is on screen comes first, since a long list is cut short. */
GArray *stage_list_problems(const struct stage *stage) {
    GArray *problems = g_array_new(FALSE, FALSE, sizeof(struct stage_problem));
    list_one(problems, stage->alert.key.entry, &stage->alert.slide_failure);
    list_one(problems, NULL, &stage->alert.card_failure);
    list_one(problems, NULL, &stage->card_failure);
    list_parts(stage->alert.loaded, problems);
    list_parts(stage->slide, problems);
    list_parts(stage->overlays, problems);
    const struct play_order *play_order = &stage->player.play_order;
    g_autoptr(GArray) failed = health_list_failed(&play_order->health, play_order->playlist);
    for (guint i = 0; i < failed->len; i++) {
        const struct failed_entry *item = &g_array_index(failed, struct failed_entry, i);
        list_one(problems, item->entry, item->failure);
    }
    return problems;
}
