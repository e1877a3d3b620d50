#include "disk/cache.h"

#include "base/failure.h"
#include "base/process.h"
#include "disk/wire.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

#define DEFAULT_MEGABYTES 512
#define CANCEL_CHECK_MS 20

char *cache_choose_folder(const char *given) {
    const char *of_service = g_getenv("CACHE_DIRECTORY");
    if (given)
        return g_canonicalize_filename(given, NULL);
    if (of_service && *of_service)
        return g_strdup(of_service);
    return g_build_filename(g_get_user_cache_dir(), "swelter", NULL);
}

guint64 cache_limit(void) {
    const char *text = g_getenv("SWELTER_CACHE_MB");
    double megabytes = text ? g_ascii_strtod(text, NULL) : 0;
    return (guint64)((megabytes > 0 && megabytes < 1e9 ? megabytes : DEFAULT_MEGABYTES) * 1e6);
}

static bool wait_for(struct process *helper, short event, const atomic_bool *cancelled,
                     GError **error) {
    struct pollfd wait = {.fd = process_socket(helper), .events = event};
    while (poll(&wait, 1, CANCEL_CHECK_MS) <= 0) {
        if (*cancelled || process_stalled_for(helper) >= process_time_limit())
            return refuse_as(error, ERROR_PASSING, "the cache cannot be written: " NOT_ANSWERING);
    }
    return true;
}

static bool exchange(struct process *helper, GVariant *request, GByteArray *reply,
                     const atomic_bool *cancelled, GError **error) {
    int kind = DISK_PACKET_PART;
    process_expect(helper, true);
    for (size_t sent = 0; kind >= 0 && sent < g_variant_get_size(request);) {
        if (!wait_for(helper, POLLOUT, cancelled, error))
            return false;
        if (!disk_wire_send(process_socket(helper), request, &sent, MSG_DONTWAIT) &&
            errno != EAGAIN)
            kind = -1;
    }
    while (kind == DISK_PACKET_PART) {
        if (!wait_for(helper, POLLIN, cancelled, error))
            return false;
        kind = disk_wire_receive(process_socket(helper), reply, 0);
    }
    process_expect(helper, false);
    if (kind != DISK_PACKET_LAST)
        return refuse_as(error, ERROR_PASSING, "the process that writes the cache was ended");
    return true;
}

void cache_writer_finish(struct cache_writer *writer) {
    g_clear_pointer(&writer->helper, process_destroy);
}

bool cache_write(struct cache_writer *writer, const char *path, struct cache_piece piece,
                 const struct cache_rules *rules, const atomic_bool *cancelled, GError **error) {
    static const char *const none[] = {NULL};
    if (!writer->helper)
        writer->helper = process_start("disk/helper", "swelter-disk", -1, error);
    if (!writer->helper)
        return false;
    GVariant *arguments =
        g_variant_new(DISK_CACHE_ARGUMENTS, path, cache_limit(),
                      g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, piece.bytes, TRUE),
                      piece.offset, piece.is_last, rules->folders ? rules->folders : none,
                      rules->min_age, rules->drops_own_kind, rules->kept ? rules->kept : none);
    g_autoptr(GVariant) request = g_variant_ref_sink(
        g_variant_new(DISK_REQUEST_TYPE, DISK_WIRE_VERSION, DISK_CACHE, arguments, NULL));
    GByteArray *bytes = g_byte_array_new();
    bool answered = exchange(writer->helper, request, bytes, cancelled, error);
    g_autoptr(GVariant) reply = disk_wire_parse(bytes, DISK_REPLY_TYPE);
    if (!answered)
        return false;
    g_autoptr(GVariant) result = NULL;
    int kind = 0;
    const char *message = NULL;
    g_variant_get(reply, "(mvi^&ayt)", &result, &kind, &message, NULL);
    if (!result)
        return refuse_as(error, kind, "%s", message);
    g_variant_get(result, "(t)", &writer->room);
    return true;
}

bool cache_store(const char *path, GBytes *content, const struct cache_rules *rules,
                 const atomic_bool *cancelled, GError **error) {
    struct cache_writer writer = {0};
    struct cache_piece whole = {.bytes = content, .is_last = true};
    bool is_stored = cache_write(&writer, path, whole, rules, cancelled, error);
    cache_writer_finish(&writer);
    return is_stored;
}
