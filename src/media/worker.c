#include "media/worker.h"

#include "media/call.h"
#include "media/wire.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>

#define FOLDER "media/worker"
#define PROGRAM "swelter-worker"
#define TITLE "the decoder"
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
#define MAX_SPARES 3
/* A patient worker may compute for this many time limits, and stand still for two. */
#define PATIENCE 30

struct worker {
    const char *folder, *program, *title;
    bool is_patient;
    enum worker_pace pace;
    struct process *process; /* NULL while there is none */
    /* A process can read only the files of its first request. One that drew a file with live text
     * will be asked for it again, and so is kept as a spare while another serves. */
    bool drew_live_file;
    GQueue spares; /* the one that has waited longest is first */
    struct process_label label;
    atomic_bool cancelled;
    usec asked_at;
    usec sampled_at, sampled_cpu_time; /* 0 until the time limit is near */
};

static _Atomic uint64_t deaths;

enum { CONFINEMENT_KNOWN = 1, CONFINEMENT_LANDLOCK = 2, CONFINEMENT_SECCOMP = 4 };
static atomic_int latest_confinement;

uint64_t worker_death_count(void) {
    return deaths;
}

struct confinement worker_confinement(void) {
    int latest = latest_confinement;
    if (!latest)
        return (struct confinement){.landlock = landlock_abi() > 0,
                                    .seccomp = kernel_has_seccomp()};
    return (struct confinement){.landlock = latest & CONFINEMENT_LANDLOCK,
                                .seccomp = latest & CONFINEMENT_SECCOMP};
}

static void note_confinement(struct confinement confinement) {
    latest_confinement = CONFINEMENT_KNOWN | (confinement.landlock ? CONFINEMENT_LANDLOCK : 0) |
                         (confinement.seccomp ? CONFINEMENT_SECCOMP : 0);
}

struct worker *worker_create(void) {
    struct worker *worker = g_new(struct worker, 1);
    *worker = (struct worker){.folder = FOLDER, .program = PROGRAM, .title = TITLE};
    return worker;
}

struct worker *worker_create_patient(const char *folder, const char *program, const char *title,
                                     enum worker_pace pace) {
    struct worker *worker = g_new(struct worker, 1);
    *worker = (struct worker){
        .folder = folder, .program = program, .title = title, .is_patient = true, .pace = pace};
    return worker;
}

struct worker *worker_create_preparer(enum worker_pace pace) {
    return worker_create_patient(FOLDER, PROGRAM, TITLE, pace);
}

struct worker *worker_create_for(const struct worker *owner) {
    struct worker *worker = worker_create();
    worker->label = owner->label;
    return worker;
}

static void stop(struct worker *worker) {
    g_clear_pointer(&worker->process, process_destroy);
    worker->drew_live_file = false;
}

void worker_destroy(struct worker *worker) {
    if (!worker)
        return;
    stop(worker);
    while (worker->spares.length > 0)
        process_destroy(g_queue_pop_head(&worker->spares));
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
    if (worker->is_patient)
        worker->sampled_cpu_time = process_cpu_time(worker->process);
    process_expect(worker->process, expecting);
}

bool worker_poll(const struct worker *worker) {
    struct pollfd wait = {.fd = worker_socket(worker), .events = POLLIN};
    return poll(&wait, 1, CANCEL_CHECK_MS) > 0;
}

static bool check_patiently(struct worker *worker, GError **error) {
    usec limit = process_time_limit();
    bool is_stalled = process_stalled_for(worker->process) >= 2 * limit;
    if (!is_stalled &&
        process_cpu_time(worker->process) - worker->sampled_cpu_time < PATIENCE * limit)
        return true;
    stop(worker);
    deaths++;
    if (is_stalled)
        return refuse_as(error, ERROR_PASSING, "%s has stalled", worker->title);
    return refuse(error, "%s has not finished within %g s of processor time", worker->title,
                  usec_to_seconds(PATIENCE * limit));
}

bool worker_check_time(struct worker *worker, GError **error) {
    if (worker->is_patient)
        return check_patiently(worker, error);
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

static bool explain_end(const char *title, struct process_end end, GError **error) {
    bool killed = end.signal == SIGKILL || end.signal == SIGTERM;
    if (!end.known || end.status == WORKER_EXIT_NO_MESSAGE)
        return refuse_as(error, ERROR_PASSING, "cannot reach %s", title);
    if (end.status == EXIT_NOT_LOADED)
        return refuse_as(error, ERROR_PASSING, "%s could not load its libraries", title);
    if (end.status == WORKER_EXIT_UNREADABLE)
        return refuse_as(error, ERROR_PASSING,
                         "cannot be read: its storage failed, or it shrank while it was read");
    /* The first release's worker leaves without a word when a request is not of its own size. */
    if (!end.signal && end.status == 0)
        return refuse_as(error, ERROR_UPGRADED, WIRE_UPGRADED);
    if (!end.signal)
        return refuse(error, "%s crashed or ran out of memory", title);
    return refuse_as(error, killed && end.peak_size <= LARGE_WORKER ? ERROR_PASSING : ERROR_LASTING,
                     "%s crashed or ran out of memory (%s)", title, g_strsignal(end.signal));
}

void worker_reap(struct worker *worker, usec timeout, GError **error) {
    explain_end(worker->title, process_wait(worker->process, timeout), error);
    stop(worker);
    deaths++;
}

static bool ensure_running(struct worker *worker, bool *is_new, GError **error) {
    /* An idle worker may have been killed, which is no file's fault. */
    if (worker->process && poll(&(struct pollfd){.fd = worker_socket(worker)}, 1, 0) > 0)
        worker_reap(worker, 0, NULL);
    *is_new = !worker->process;
    if (*is_new)
        worker->process = process_start(worker->folder, worker->program, -1, error);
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

static bool exchange(struct worker *worker, const struct worker *owner, struct call *call,
                     GError **error) {
    attachments_finish(&call->received);
    attachments_init(&call->received);
    if (!wire_send_request(worker_socket(worker), &call->request, &call->sent) && errno != EPIPE &&
        errno != ECONNRESET)
        return refuse_as(error, ERROR_PASSING, "cannot reach the decoder: %s", g_strerror(errno));
    worker_expect(worker, true);
    if (!await_answer(worker, owner, error) || !receive_answer(worker, call, error))
        return false;
    worker_expect(worker, false);
    return true;
}

/* To the first spare, or else to none. */
static void change_process(struct worker *worker, bool to_spare) {
    struct process *spare = to_spare ? g_queue_pop_head(&worker->spares) : NULL;
    if (worker->drew_live_file)
        g_queue_push_tail(&worker->spares, g_steal_pointer(&worker->process));
    stop(worker);
    if (worker->spares.length > MAX_SPARES)
        process_destroy(g_queue_pop_head(&worker->spares));
    worker->process = spare;
    worker->drew_live_file = spare != NULL;
}

/* Only a process can tell what it may read, since this one must not touch the files. */
static bool ask_until_in_reach(struct worker *worker, const struct worker *owner, struct call *call,
                               GError **error) {
    for (int untried = (int)worker->spares.length;; untried--) {
        bool is_new = false;
        if (worker_is_cancelled(owner))
            return refuse_as(error, ERROR_PASSING, "cancelled");
        if (!ensure_running(worker, &is_new, error) || !exchange(worker, owner, call, error))
            return false;
        if (!call->answer.out_of_reach || is_new)
            return true;
        change_process(worker, untried > 0);
    }
}

bool worker_call(struct worker *worker, struct worker *owner, struct call *call, GError **error) {
    call->request.is_idle = worker->pace == PACE_IDLE;
    if (!ask_until_in_reach(worker, owner, call, error))
        return false;
    const struct worker_request *request = &call->request;
    const char *refusal = attachments_text(&call->received, TEXT_ERROR);
    enum error_kind kind = message_error_kind(call->answer.error_kind);
    if (refusal && (kind != ERROR_LASTING || worker->is_patient)) {
        /* Libraries remember what they could not load, such as a font, and do not try it again. */
        stop(worker);
        return refuse_as(error, kind, "%.1000s", refusal);
    }
    note_confinement(call->answer.confinement);
    if (attachments_text(&call->received, TEXT_LIVE) &&
        (request->kind != REQUEST_SPRITE || overlay_has_file(&request->overlay)))
        worker->drew_live_file = true;
    if (refusal)
        return refuse(error, "%.1000s", refusal);
    return true;
}
