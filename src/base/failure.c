#include "base/failure.h"

struct backoff {
    usec first, longest;
    int growth;
};

static const struct backoff passing = {500 * USEC_PER_MSEC, 4 * USEC_PER_SEC, 2};
static const struct backoff lasting = {5 * USEC_PER_SEC, USEC_PER_SEC * 6 * 3600, 6};

bool failure_note(struct failure *failure, enum error_kind kind, const char *message, usec now) {
    const struct backoff *backoff = kind == ERROR_LASTING ? &lasting : &passing;
    bool is_new = g_strcmp0(failure->message, message) != 0;
    if (is_new) {
        g_free(failure->message);
        failure->message = g_strdup(message);
    }
    usec pause = kind == failure->kind ? failure->pause * backoff->growth : 0;
    failure->kind = kind;
    failure->pause = CLAMP(pause, backoff->first, backoff->longest);
    failure->retry_at = now + failure->pause;
    return is_new;
}

bool failure_note_error(struct failure *failure, const GError *error, usec now) {
    return failure_note(failure, error_kind_of(error), error->message, now);
}

void failure_clear(struct failure *failure) {
    g_free(failure->message);
    *failure = (struct failure){0};
}

void failure_retry_now(struct failure *failure) {
    failure->pause = 0;
    failure->retry_at = INT64_MIN;
}

bool failure_is_due(const struct failure *failure, usec now) {
    return failure->message && failure->retry_at <= now;
}

bool failure_is_passing(const struct failure *failure) {
    return failure->message && failure->kind != ERROR_LASTING;
}

usec failure_next_retry(const struct failure *failure, usec now) {
    return failure->message && failure->retry_at > now ? failure->retry_at : USEC_NEVER;
}

usec failure_random_pause(unsigned failures, usec longest) {
    usec pause = MIN(USEC_PER_SEC << MIN(failures, 16), longest);
    return (usec)((double)pause * g_random_double_range(0.25, 1));
}
