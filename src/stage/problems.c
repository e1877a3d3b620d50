#include "stage/parts.h"

struct stage_problem stage_problem_of(const struct entry *entry, const char *message) {
    return (struct stage_problem){entry->path ? entry->path : entry->name, message,
                                  entry->spec->place, entry->in_folder};
}

static struct stage_problem problem_of_layer(const struct sheet *sheet, size_t index) {
    const struct overlay_spec *overlay = &sheet->order.overlays->items[index];
    return (struct stage_problem){overlay->source, sheet->layers[index].error, overlay->place,
                                  false};
}

void problems_report_layers(struct stage *stage, struct sheet *sheet) {
    for (size_t i = 0; sheet && i < sheet->layer_count; i++) {
        if (sheet->layers[i].error && !sheet->layers[i].reported) {
            sheet->layers[i].reported = true;
            struct stage_problem problem = problem_of_layer(sheet, i);
            stage->options.problem(stage->options.data, &problem);
        }
    }
}

static void list_layers(const struct sheet *sheet, stage_problem_handler *handler, void *data) {
    for (size_t i = 0; sheet && i < sheet->layer_count; i++) {
        if (sheet->layers[i].error) {
            struct stage_problem problem = problem_of_layer(sheet, i);
            handler(data, &problem);
        }
    }
}

void stage_list_problems(const struct stage *stage, stage_problem_handler *handler, void *data) {
    const struct lineup *lineup = &stage->player.lineup;
    for (size_t i = 0; i < lineup->playlist->count; i++) {
        const struct entry *entry = &lineup->playlist->entries[i];
        const char *failure = lineup_failure(lineup, entry);
        if (failure) {
            struct stage_problem problem = stage_problem_of(entry, failure);
            handler(data, &problem);
        }
    }
    list_layers(stage->slide, handler, data);
    list_layers(stage->overlays, handler, data);
}
