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

struct loaded_slide *card_fetch(struct stage *stage, struct loader *loader, struct failure *failure,
                                const struct card_text *card, struct loaded_slide *up) {
    struct load_key key = {.card = *card, .view = stage->view, .drawn = stage->drawn};
    usec now = stage->moment.now;
    bool is_up = loaded_slide_fills(up, &key);
    if (is_up && !failure_is_due(failure, now) && !loader_find(loader, &key))
        return NULL;

    struct placeholder_values values = stage_values(stage, NULL);
    struct load *load = loader_want(loader, &key, &values, now, true);
    if (load->loaded && !load->loaded->error) {
        failure_clear(failure);
        return loader_take(loader, load);
    }
    if (load->loaded) {
        note_failure(stage, failure, error_kind_of(load->loaded->error),
                     load->loaded->error->message);
        loader_drop(loader, load);
    } else if (!stage->options.offline && !load->is_late &&
               (now - load->started >= PATIENCE || stall_detected(load_key_label(&key)))) {
        load->is_late = true;
        note_failure(stage, failure, ERROR_PASSING, "the decoder does not answer");
    } else if (stage->options.offline || !failure->message) {
        return NULL;
    }
    return is_up ? NULL : loaded_slide_plain_card(&key);
}
