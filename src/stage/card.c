/* Cards are drawn by a worker. Where it fails or is slow, a plain one stands in until it succeeds.
 */
#include "base/log.h"
#include "stage/parts.h"
#include "stage/stall.h"

#define PATIENCE (1500 * USEC_PER_MSEC)

static void note_failure(struct stage *stage, struct failure *failure, enum error_kind kind,
                         const char *why) {
    if (failure_note(failure, kind, why, stage->moment.now))
        problems_report(stage, problems_of_card(failure));
}

struct sheet *card_fetch(struct stage *stage, struct loader *loader, struct failure *failure,
                         const struct card *card, struct sheet *up) {
    struct sheet_order order = {.card = *card, .view = stage->view, .drawn = stage->drawn};
    usec now = stage->moment.now;
    bool is_up = sheet_fills(up, &order);
    if (is_up && !failure_is_due(failure, now) && !loader_find(loader, &order))
        return NULL;

    struct placeholder_values values = stage_values(stage, NULL);
    struct load *load = loader_want(loader, &order, &values, now, true);
    if (load->sheet && !load->sheet->error) {
        failure_clear(failure);
        return loader_take(loader, load);
    }
    if (load->sheet) {
        note_failure(stage, failure, error_kind_of(load->sheet->error),
                     load->sheet->error->message);
        loader_drop(loader, load);
    } else if (stage->options.offline) {
        return NULL;
    } else if (!load->is_late &&
               (now - load->started >= PATIENCE || stall_detected(sheet_order_label(&order)))) {
        load->is_late = true;
        note_failure(stage, failure, ERROR_PASSING, "the decoder does not answer");
    } else if (!failure->message) {
        return NULL;
    }
    return is_up ? NULL : sheet_plain_card(&order);
}
