#include "media/call.h"
#include "media/wire.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>

/* Cancelling sets only a flag, so that it needs no descriptor. A wait looks at it this often. */
#define CANCEL_CHECK_MS 20
/* A worker that is killed at this size has most likely been picked for the memory that it took. */
#define LARGE_WORKER ((size_t)256 << 20)
/* The end of the time limit, in which a late worker's use of the processor is measured. */
#define MAX_SAMPLE_TIME (5 * USEC_PER_SEC)
/* One that runs for less than this share of the time is waiting, not computing. */
#define IDLE_SHARE 50
/* The dynamic loader's, when it cannot load a library. */
#define EXIT_NOT_LOADED 127

struct worker {
    struct process *process; /* NULL while there is none */
    struct process_label label;
    atomic_bool cancelled;
    usec asked_at;
    usec sampled_at, sampled_cpu_time; /* 0 until the time limit is near */
};

static _Atomic uint64_t deaths;

uint64_t worker_death_count(void) {
    return deaths;
}

struct confinement worker_confinement(void) {
    return (struct confinement){0};
}

struct worker *worker_create(void) {
    return g_new0(struct worker, 1);
}

struct worker *worker_create_for(const struct worker *owner) {
    struct worker *worker = worker_create();
    worker->label = owner->label;
    return worker;
}

static void stop(struct worker *worker) {
    g_clear_pointer(&worker->process, process_destroy);
}

void worker_destroy(struct worker *worker) {
    if (!worker)
        return;
    stop(worker);
    g_free(worker);
}

void worker_set_label(struct worker *worker, struct process_label label) {
    worker->label = label;
    if (worker->process)
        process_set_label(worker->process, label);
}

void worker_cancel(struct worker *worker) {
    worker->cancelled = true;
}

bool worker_is_cancelled(const struct worker *worker) {
    return worker && worker->cancelled;
}

int worker_socket(const struct worker *worker) {
    return process_socket(worker->process);
}

void worker_expect(struct worker *worker, bool expecting) {
    worker->asked_at = clock_monotonic();
    worker->sampled_at = 0;
    process_expect(worker->process, expecting);
}

bool worker_poll(const struct worker *worker) {
    struct pollfd wait = {.fd = worker_socket(worker), .events = POLLIN};
    return poll(&wait, 1, CANCEL_CHECK_MS) > 0;
}

bool worker_check_time(struct worker *worker, GError **error) {
    usec now = clock_monotonic();
    usec limit = process_time_limit();
    usec sample_time = MIN(limit / 2, MAX_SAMPLE_TIME);
    if (now - worker->asked_at < limit - sample_time)
        return true;
    if (!worker->sampled_at) {
        worker->sampled_at = now;
        worker->sampled_cpu_time = process_cpu_time(worker->process);
    }
    if (now - worker->sampled_at < sample_time)
        return true;
    usec used = process_cpu_time(worker->process) - worker->sampled_cpu_time;
    stop(worker);
    deaths++;
    if (used < (now - worker->sampled_at) / IDLE_SHARE)
        return refuse_as(error, ERROR_PASSING,
                         "not decoded within the limit of %g s: the storage did not answer",
                         usec_to_seconds(limit));
    return refuse(error, "not decoded within the limit of %g s", usec_to_seconds(limit));
}

bool worker_has_ended(struct worker *worker) {
    return process_wait(worker->process, 0).known;
}

static bool explain_end(struct process_end end, GError **error) {
    bool killed = end.signal == SIGKILL || end.signal == SIGTERM;
    if (!end.known || end.status == WORKER_EXIT_NO_MESSAGE)
        return refuse_as(error, ERROR_PASSING, "cannot reach the decoder");
    if (end.status == EXIT_NOT_LOADED)
        return refuse_as(error, ERROR_PASSING, "the decoder could not load its libraries");
    if (end.status == WORKER_EXIT_UNREADABLE)
        return refuse_as(error, ERROR_PASSING,
                         "cannot be read: its storage failed, or it shrank while it was read");
    /* The first release's worker leaves without a word when a request is not of its own size. */
    if (!end.signal && end.status == 0)
        return refuse_as(error, ERROR_UPGRADED, WIRE_UPGRADED);
    if (!end.signal)
        return refuse(error, "the decoder crashed or ran out of memory");
    return refuse_as(error, killed && end.peak_size <= LARGE_WORKER ? ERROR_PASSING : ERROR_LASTING,
                     "the decoder crashed or ran out of memory (%s)", g_strsignal(end.signal));
}

void worker_reap(struct worker *worker, usec patience, GError **error) {
    explain_end(process_wait(worker->process, patience), error);
    stop(worker);
    deaths++;
}

static bool ensure_running(struct worker *worker, GError **error) {
    /* A warm worker may have been killed while it had nothing to do, which is no file's fault. */
    if (worker->process && poll(&(struct pollfd){.fd = worker_socket(worker)}, 1, 0) > 0)
        worker_reap(worker, 0, NULL);
    if (!worker->process)
        worker->process = process_start("media/worker", "swelter-worker", -1, error);
    worker_set_label(worker, worker->label);
    return worker->process != NULL;
}

static bool await_answer(struct worker *worker, const struct worker *owner, GError **error) {
    while (!worker_poll(worker)) {
        if (worker_is_cancelled(owner)) {
            stop(worker);
            return refuse_as(error, ERROR_PASSING, "cancelled");
        }
        if (!worker_check_time(worker, error))
            return false;
    }
    return true;
}

static bool receive_answer(struct worker *worker, struct call *call, GError **error) {
    if (wire_receive_answer(worker_socket(worker), &call->answer, &call->received))
        return true;
    int failure = errno;
    if (failure == ECONNRESET) {
        worker_reap(worker, WORKER_EXIT_TIME, error);
        return false;
    }
    stop(worker);
    if (failure == EPROTONOSUPPORT)
        return refuse_as(error, ERROR_UPGRADED, WIRE_UPGRADED);
    return refuse_as(error, failure == EBADMSG ? ERROR_LASTING : ERROR_PASSING,
                     "cannot take the decoder's answer: %s", g_strerror(failure));
}

bool worker_call(struct worker *worker, struct worker *owner, struct call *call, GError **error) {
    if (worker_is_cancelled(owner))
        return refuse_as(error, ERROR_PASSING, "cancelled");
    if (!ensure_running(worker, error))
        return false;
    if (!wire_send_request(worker_socket(worker), &call->request, &call->sent) && errno != EPIPE &&
        errno != ECONNRESET)
        return refuse_as(error, ERROR_PASSING, "cannot reach the decoder: %s", g_strerror(errno));
    worker_expect(worker, true);
    if (!await_answer(worker, owner, error) || !receive_answer(worker, call, error))
        return false;
    worker_expect(worker, false);
    const char *refusal = attachments_text(&call->received, TEXT_ERROR);
    if (!refusal)
        return true;
    enum error_kind kind = message_error_kind(call->answer.error_kind);
    /* Libraries remember what they could not load, such as a font, and would not try it again. */
    if (kind != ERROR_LASTING)
        stop(worker);
    return refuse_as(error, kind, "%.1000s", refusal);
}
