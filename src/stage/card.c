#include "stage/card.h"

#include "stage/stall.h"

#define TIMEOUT (1500 * USEC_PER_MSEC)

static void note_failure(struct stage_context *context, const struct load_key *key,
                         struct failure *failure, enum error_kind kind, const char *why) {
    if (failure_note(failure, kind, why, context->moment.now))
        context_report(context, stage_problem_of(key->playlist, NULL, failure));
}

struct loaded_slide *card_fetch(struct stage_context *context, struct loader *loader,
                                struct failure *failure, const struct load_key *key,
                                struct loaded_slide *up) {
    usec now = context->moment.now;
    bool is_up = loaded_slide_fills(up, key);
    if (is_up && !failure_is_due(failure, now) && !loader_find(loader, key))
        return NULL;

    struct placeholder_values values = context_values(context, NULL);
    struct load *load = loader_want(loader, key, &values, now, true);
    if (load->loaded && !load->loaded->error) {
        failure_clear(failure);
        return loader_take(loader, load);
    }
    if (load->loaded) {
        note_failure(context, key, failure, error_kind_of(load->loaded->error),
                     load->loaded->error->message);
        loader_drop(loader, load);
    } else if (!context->options.offline && !load->is_late &&
               (now - load->started >= TIMEOUT || stall_detected(load_key_label(key)))) {
        load->is_late = true;
        note_failure(context, key, failure, ERROR_PASSING, "the decoder does not answer");
    } else if (context->options.offline || !failure->message) {
        return NULL;
    }
    return is_up ? NULL : loaded_slide_plain_card(key);
}
