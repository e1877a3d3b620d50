#include "disk/disk.h"

#include "base/alarm.h"
#include "base/failure.h"
#include "base/process.h"
#include "base/random.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#define TICK (50 * USEC_PER_MSEC)
#define STALL (200 * USEC_PER_MSEC)
#define SLOW_AFTER USEC_PER_SEC
#define MAX_WORKING_HELPERS 3
#define MAX_SLOW_PER_STORAGE 2
/* How many stuck helpers it takes to keep a call off their storage. Only a part of it may hang, and
 * a request can be lost for good on storage that has recovered, so one is not enough. */
#define STUCK_TO_STOP_RETRY 3
#define STUCK_TO_STOP_CALL 4
#define STUCK_TO_STOP_URGENT 7
#define MAX_STUCK_PER_PATH 2

struct disk_call {
    const char *operation;
    GVariant *arguments;
    const struct disk_listener *listener; /* NULL once it is cancelled */
    void *data;
    bool is_urgent;
    uint64_t subject; /* its operation and its path */
    usec asked_at;
    enum disk_delay delay;
    uint64_t blocked_by; /* the hung or busy storage that it waits for, or 0 */
    usec blocked_at;
};

struct helper {
    struct disk *disk;
    struct process *process;
    sd_event_source *source;
    struct disk_call *call; /* NULL while it is idle */
    GVariant *request;      /* until it is all sent */
    size_t sent;
    GByteArray *reply;
    uint64_t storage;
    usec began, stalled_for;
};

/* A helper that is stalled, or that was killed and may not have died. */
struct stuck {
    uint64_t storage, subject;
    unsigned on_storage; /* how many are stuck there */
    bool may_retry;
};

struct disk {
    sd_event *loop;
    int inotify;
    sd_event_source *timer;
    GQueue waiting; /* calls */
    GPtrArray *helpers;
    GArray *abandoned; /* of struct stuck */
};

static void call_destroy(void *data) {
    struct disk_call *call = data;
    g_variant_unref(call->arguments);
    g_free(call);
}

static void call_finish(struct disk_call *call, GVariant *result, const GError *error) {
    if (call->listener)
        call->listener->done(call->data, result, error);
    call_destroy(call);
}

static void call_fail(struct disk_call *call, enum error_kind kind, const char *message) {
    g_autoptr(GError) error = g_error_new_literal(SWELTER_ERROR, kind, message);
    call_finish(call, NULL, error);
}

static void helper_destroy(void *data) {
    struct helper *helper = data;
    sd_event_source_disable_unref(helper->source);
    process_destroy(helper->process);
    g_clear_pointer(&helper->call, call_destroy);
    g_clear_pointer(&helper->request, g_variant_unref);
    g_byte_array_unref(helper->reply);
    g_free(helper);
}

static void helper_fail(struct helper *helper, const char *message) {
    struct disk_call *call = g_steal_pointer(&helper->call);
    g_ptr_array_remove(helper->disk->helpers, helper);
    if (call)
        call_fail(call, ERROR_PASSING, message);
}

static void take_reply(struct helper *helper) {
    g_autoptr(GVariant) reply = disk_wire_parse(helper->reply, DISK_REPLY_TYPE);
    helper->reply = g_byte_array_new();
    helper->stalled_for = 0;
    process_expect(helper->process, false);
    struct disk_call *call = g_steal_pointer(&helper->call);
    g_autoptr(GVariant) result = NULL;
    int kind = 0;
    const char *message = NULL;
    uint64_t blocked_by = 0;
    g_variant_get(reply, "(mvi^&ayt)", &result, &kind, &message, &blocked_by);
    if (result) {
        call_finish(call, result, NULL);
    } else if (blocked_by) {
        call->blocked_at = call->blocked_by ? call->blocked_at : clock_monotonic();
        call->blocked_by = blocked_by;
        g_queue_push_tail(&helper->disk->waiting, call);
    } else {
        call_fail(call, kind, message);
    }
}

/* Counted apart from the workers, so that neither can use up the other's room. */
static struct process_label label_of(uint64_t storage, uint64_t subject) {
    return (struct process_label){.storage = random_mix(storage, 2),
                                  .subject = random_mix(storage, subject)};
}

static void update_label(const struct helper *helper) {
    process_set_label(helper->process,
                      label_of(helper->storage, helper->call ? helper->call->subject : 0));
}

static void take_storage(struct helper *helper) {
    if (helper->reply->len == sizeof helper->storage)
        memcpy(&helper->storage, helper->reply->data, sizeof helper->storage);
    g_byte_array_set_size(helper->reply, 0);
    update_label(helper);
}

/* Moves one packet. False if the helper has gone. */
static bool exchange(struct helper *helper) {
    int socket = process_socket(helper->process);
    if (helper->request) {
        if (!disk_wire_send(socket, helper->request, &helper->sent, MSG_DONTWAIT))
            return errno == EAGAIN;
        if (helper->sent == g_variant_get_size(helper->request)) {
            g_clear_pointer(&helper->request, g_variant_unref);
            sd_event_source_set_io_events(helper->source, EPOLLIN);
        }
        return true;
    }
    int kind = disk_wire_receive(socket, helper->reply, MSG_DONTWAIT);
    if (kind == DISK_PACKET_STORAGE)
        take_storage(helper);
    else if (kind == DISK_PACKET_LAST && helper->call)
        take_reply(helper);
    return kind >= 0 || errno == EAGAIN;
}

static void dispatch(struct disk *disk);

static int on_helper(sd_event_source *source, int fd, uint32_t events, void *data) {
    struct helper *helper = data;
    struct disk *disk = helper->disk;
    if (!exchange(helper))
        helper_fail(helper, "the process that reads and writes files was ended");
    else if (helper->call)
        return 0;
    dispatch(disk);
    return 0;
}

static struct helper *helper_create(struct disk *disk, GError **error) {
    struct process *process = process_start("disk/helper", "swelter-disk", disk->inotify, error);
    if (!process)
        return NULL;
    struct helper *helper = g_new(struct helper, 1);
    *helper = (struct helper){.disk = disk, .process = process, .reply = g_byte_array_new()};
    int result = sd_event_add_io(disk->loop, &helper->source, process_socket(process), EPOLLIN,
                                 on_helper, helper);
    if (result < 0) {
        g_set_error(error, SWELTER_ERROR, ERROR_PASSING, "%s", g_strerror(-result));
        helper_destroy(helper);
        return NULL;
    }
    g_ptr_array_add(disk->helpers, helper);
    return helper;
}

static void helper_begin(struct helper *helper, struct disk_call *call, const GArray *avoid) {
    helper->call = call;
    helper->began = clock_monotonic();
    helper->sent = 0;
    helper->request = g_variant_ref_sink(
        g_variant_new("(usv@at)", DISK_WIRE_VERSION, call->operation, call->arguments,
                      g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64, avoid->data, avoid->len,
                                                sizeof(uint64_t))));
    update_label(helper);
    process_expect(helper->process, true);
    sd_event_source_set_io_events(helper->source, EPOLLOUT);
}

static bool contains(const GArray *storages, uint64_t storage) {
    for (guint i = 0; i < storages->len; i++) {
        if (g_array_index(storages, uint64_t, i) == storage)
            return true;
    }
    return false;
}

static void add_stuck(GArray *all, struct stuck stuck) {
    stuck.on_storage = process_count_stuck(label_of(stuck.storage, 0).storage);
    g_array_append_val(all, stuck);
}

static GArray *list_stuck(struct disk *disk) {
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct stuck));
    for (guint i = 0; i < disk->helpers->len; i++) {
        const struct helper *helper = disk->helpers->pdata[i];
        if (helper->call && helper->stalled_for >= STALL)
            add_stuck(all,
                      (struct stuck){.storage = helper->storage, .subject = helper->call->subject});
    }
    for (guint i = disk->abandoned->len; i > 0; i--) {
        struct stuck stuck = g_array_index(disk->abandoned, struct stuck, i - 1);
        unsigned count = process_count_stuck(label_of(stuck.storage, stuck.subject).subject);
        stuck.may_retry = count < MAX_STUCK_PER_PATH;
        if (count > 0)
            add_stuck(all, stuck);
        else
            g_array_remove_index_fast(disk->abandoned, i - 1);
    }
    return all;
}

static void add_hung_storage(const GArray *all, const struct disk_call *call, GArray *storages) {
    for (guint i = 0; i < all->len; i++) {
        const struct stuck *stuck = &g_array_index(all, struct stuck, i);
        unsigned limit = call->is_urgent ? STUCK_TO_STOP_URGENT : STUCK_TO_STOP_CALL;
        if (stuck->subject == call->subject && !stuck->may_retry)
            limit = 0;
        else if (stuck->subject == call->subject && !call->is_urgent)
            limit = STUCK_TO_STOP_RETRY;
        if (stuck->on_storage >= limit)
            g_array_append_val(storages, stuck->storage);
    }
}

static bool is_slow(const struct helper *helper) {
    return helper->call && helper->stalled_for < STALL &&
           clock_monotonic() - helper->began >= SLOW_AFTER;
}

static void add_busy_storage(const struct disk *disk, GArray *storages) {
    for (guint i = 0; i < disk->helpers->len; i++) {
        const struct helper *helper = disk->helpers->pdata[i];
        unsigned slow = 0;
        for (guint k = 0; k <= i; k++) {
            const struct helper *other = disk->helpers->pdata[k];
            slow += other->storage == helper->storage && is_slow(other);
        }
        if (slow >= MAX_SLOW_PER_STORAGE)
            g_array_append_val(storages, helper->storage);
    }
}

/* Returns an idle helper, or else NULL and how many others count as working. */
static struct helper *idle_helper(const struct disk *disk, unsigned *working) {
    *working = 0;
    for (guint i = 0; i < disk->helpers->len; i++) {
        struct helper *helper = disk->helpers->pdata[i];
        if (!helper->call)
            return helper;
        /* One that never got as far as any storage is no reason to start more without end. */
        *working += (helper->stalled_for < STALL && !is_slow(helper)) || !helper->storage;
    }
    return NULL;
}

/* Returns false if there is no helper for it yet. */
static bool start_call(struct disk *disk, struct disk_call *call, const GArray *avoid) {
    unsigned working = 0;
    struct helper *helper = idle_helper(disk, &working);
    /* One helper is the cheapest, while it keeps up. */
    bool has_waited = clock_monotonic() - call->asked_at >= STALL;
    if (!helper && !(has_waited && call->is_urgent) &&
        working >= (has_waited ? MAX_WORKING_HELPERS : 1))
        return false;
    g_autoptr(GError) error = NULL;
    if (!helper)
        helper = helper_create(disk, &error);
    if (helper)
        helper_begin(helper, call, avoid);
    else
        call_finish(call, NULL, error);
    return true;
}

static void dispatch(struct disk *disk) {
    g_autoptr(GArray) stuck = list_stuck(disk);
    g_autoptr(GArray) busy = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GArray) avoid = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    add_busy_storage(disk, busy);
    for (GList *link = disk->waiting.head, *next = NULL; link; link = next) {
        struct disk_call *call = link->data;
        next = link->next;
        g_array_set_size(avoid, 0);
        add_hung_storage(stuck, call, avoid);
        if (call->blocked_by && !contains(avoid, call->blocked_by))
            call->blocked_at = clock_monotonic();
        if (!call->is_urgent)
            g_array_append_vals(avoid, busy->data, busy->len);
        if (!call->listener)
            call_destroy(call);
        else if ((call->blocked_by && contains(avoid, call->blocked_by)) ||
                 !start_call(disk, call, avoid))
            continue;
        g_queue_delete_link(&disk->waiting, link);
    }
    unsigned working = 0;
    for (struct helper *idle = NULL; (idle = idle_helper(disk, &working));)
        g_ptr_array_remove(disk->helpers, idle);
}

static void judge_delay(struct disk_call *call, usec stalled_for, usec now) {
    if (!call->listener)
        return;
    enum disk_delay delay = DISK_ON_TIME;
    if (stalled_for >= call->listener->timeout)
        delay = DISK_HUNG;
    else if (stalled_for >= STALL || now - call->asked_at >= SLOW_AFTER)
        delay = DISK_SLOW;
    if (delay > call->delay) {
        call->delay = delay;
        call->listener->delayed(call->data, delay);
    }
}

static bool is_abandoned(const struct disk *disk, struct stuck stuck) {
    for (guint i = 0; i < disk->abandoned->len; i++) {
        const struct stuck *known = &g_array_index(disk->abandoned, struct stuck, i);
        if (known->subject == stuck.subject && known->storage == stuck.storage)
            return true;
    }
    return false;
}

static void check_helper(struct helper *helper, usec now) {
    struct disk *disk = helper->disk;
    helper->stalled_for = process_stalled_for(helper->process);
    /* One that hangs stays, since it shows when its storage is back. */
    bool is_unwanted = !helper->call->listener && !helper->call->is_urgent && is_slow(helper);
    if (helper->stalled_for < process_time_limit() && !is_unwanted) {
        judge_delay(helper->call, helper->stalled_for, now);
        return;
    }
    struct stuck stuck = {.storage = helper->storage, .subject = helper->call->subject};
    if (!is_unwanted && !is_abandoned(disk, stuck))
        g_array_append_val(disk->abandoned, stuck);
    helper_fail(helper, NOT_ANSWERING);
}

static int on_tick(sd_event_source *source, uint64_t time, void *data) {
    struct disk *disk = data;
    usec now = clock_monotonic();
    /* Set first, so that a call made from a listener brings it forward. */
    alarm_set(disk->timer, now + TICK);
    for (guint i = disk->helpers->len; i > 0; i--)
        check_helper(disk->helpers->pdata[i - 1], now);
    dispatch(disk);
    for (GList *link = disk->waiting.head; link; link = link->next) {
        struct disk_call *call = link->data;
        judge_delay(call, call->blocked_by ? STALL + now - call->blocked_at : 0, now);
    }
    if (disk->helpers->len == 0 && disk->waiting.length == 0)
        alarm_set(disk->timer, USEC_NEVER);
    return 0;
}

struct disk_call *disk_call(struct disk *disk, const char *operation, GVariant *arguments,
                            const struct disk_listener *listener, void *data) {
    struct disk_call *call = g_new(struct disk_call, 1);
    *call = (struct disk_call){.operation = operation,
                               .arguments = g_variant_ref_sink(arguments),
                               .listener = listener,
                               .data = data,
                               .is_urgent = listener->is_urgent,
                               .asked_at = clock_monotonic()};
    const char *path = NULL;
    g_variant_get_child(call->arguments, 0, "^&ay", &path);
    call->subject = random_mix(g_str_hash(operation), g_str_hash(path));
    g_queue_insert_before(&disk->waiting, call->is_urgent ? disk->waiting.head : NULL, call);
    alarm_set(disk->timer, call->asked_at);
    return call;
}

void disk_cancel(struct disk_call *call) {
    call->listener = NULL;
}

struct disk *disk_create(sd_event *loop, int inotify) {
    struct disk *disk = g_new(struct disk, 1);
    *disk = (struct disk){.loop = loop,
                          .inotify = inotify,
                          .timer = alarm_create(loop, on_tick, disk),
                          .helpers = g_ptr_array_new_with_free_func(helper_destroy),
                          .abandoned = g_array_new(FALSE, FALSE, sizeof(struct stuck))};
    return disk;
}

void disk_destroy(struct disk *disk) {
    if (!disk)
        return;
    g_queue_clear_full(&disk->waiting, call_destroy);
    g_ptr_array_unref(disk->helpers);
    g_array_unref(disk->abandoned);
    sd_event_source_disable_unref(disk->timer);
    g_free(disk);
}
