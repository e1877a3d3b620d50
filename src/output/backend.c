/* Finds the devices, and looks again whenever udev or a failure gives cause. */
#include "output/backend.h"

#include "base/alarm.h"
#include "base/log.h"
#include "output/console.h"
#include "output/fbdev.h"
#include "output/kms/card.h"
#include "output/virtual.h"

#include <glob.h>
#include <libudev.h>
#include <unistd.h>

#define CARD_PATTERN "/dev/dri/card*"
#define FRAMEBUFFER_PATTERN "/dev/fb[0-9]*"

#define RETRY (500 * USEC_PER_MSEC)
#define RETRY_REFUSED_MODES (5 * USEC_PER_SEC)
#define RELEASE_TIMEOUT (3 * USEC_PER_SEC)

struct backend {
    struct output_context context;
    const char *device;
    bool takes_kms, takes_fbdev;
    sd_event_source *review;
    bool must_probe;
    char *waiting_reason;

    struct udev *udev;
    struct udev_monitor *monitor;
    sd_event_source *udev_events;

    struct virtual_display *virtual;
    GPtrArray *cards;
    struct fbdev *fbdev;
    struct console *console;
};

/* The paths that match, in order, or just `only` if that is not NULL. */
static char **devices_matching(const char *pattern, const char *only) {
    glob_t found = {0};
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    if (only && access(only, F_OK) == 0)
        g_strv_builder_add(paths, only);
    else if (!only && glob(pattern, 0, NULL, &found) == 0)
        g_strv_builder_addv(paths, (const char **)found.gl_pathv);
    globfree(&found);
    return g_strv_builder_end(paths);
}

static void request_review(void *backend) {
    alarm_set(((struct backend *)backend)->review, 0);
}

static gboolean has_path(const void *card, const void *path) {
    return g_str_equal(kms_card_path(card), path);
}

struct findings {
    bool any_card, any_output, any_refusal;
    GError *passing_error; /* what may pass by itself, and so calls for another try */
};

static void open_cards(struct backend *backend, char **paths, struct findings *findings) {
    for (; *paths; paths++) {
        if (g_ptr_array_find_with_equal_func(backend->cards, *paths, has_path, NULL))
            continue;
        struct kms_card *card = NULL;
        struct kms_card_options options = {.path = *paths,
                                           .context = &backend->context,
                                           .changed = request_review,
                                           .data = backend};
        enum kms_card_result result = kms_card_open(
            &card, &options, findings->passing_error ? NULL : &findings->passing_error);
        if (result == KMS_CARD_NOT_KMS)
            continue;
        findings->any_card = true;
        if (backend->takes_kms)
            g_clear_pointer(&backend->fbdev, fbdev_destroy);
        if (card) {
            g_ptr_array_add(backend->cards, card);
            kms_card_update(card, true);
        }
    }
}

static void review_cards(struct backend *backend, struct findings *findings) {
    g_auto(GStrv) paths = devices_matching(CARD_PATTERN, backend->device);
    for (guint i = backend->cards->len; i > 0; i--) {
        struct kms_card *card = backend->cards->pdata[i - 1];
        if (!g_strv_contains((const char *const *)paths, kms_card_path(card)))
            kms_card_set_gone(card);
        kms_card_update(card, backend->must_probe);
        if (kms_card_is_lost(card) && kms_card_release(card)) {
            log_warning("%s has gone, or was taken", kms_card_path(card));
            kms_card_destroy(g_ptr_array_remove_index(backend->cards, i - 1));
        }
    }
    open_cards(backend, paths, findings);
    for (guint i = 0; i < backend->cards->len; i++) {
        const struct kms_card *card = backend->cards->pdata[i];
        findings->any_card = true;
        findings->any_output = findings->any_output || kms_card_has_outputs(card);
        findings->any_refusal = findings->any_refusal || kms_card_has_refusals(card);
    }
}

static void review_framebuffers(struct backend *backend, struct findings *findings) {
    if (backend->fbdev && !fbdev_is_present(backend->fbdev))
        g_clear_pointer(&backend->fbdev, fbdev_destroy);
    g_auto(GStrv) paths = devices_matching(FRAMEBUFFER_PATTERN, backend->device);
    for (char **path = paths; *path && !backend->fbdev; path++)
        backend->fbdev = fbdev_open(*path, &backend->context,
                                    findings->passing_error ? NULL : &findings->passing_error);
    findings->any_output = backend->fbdev != NULL;
}

static const char *why_waiting(const struct backend *backend, const struct findings *findings) {
    if (findings->passing_error)
        return findings->passing_error->message;
    if (findings->any_refusal)
        return "the card refused every mode of the display";
    if (findings->any_card)
        return "no display is connected";
    return backend->device ? "the device given is absent, or drives no display"
                           : "there is no display device; without one, try --backend pipe";
}

static int review(sd_event_source *source, uint64_t now, void *data) {
    struct backend *backend = data;
    if (backend->virtual) {
        virtual_start(backend->virtual, &backend->context);
        return 0;
    }
    struct findings findings = {0};
    alarm_set(backend->review, USEC_NEVER);
    if (backend->takes_kms)
        review_cards(backend, &findings);
    if (backend->takes_fbdev && !findings.any_card)
        review_framebuffers(backend, &findings);
    /* Not before, since the console may belong to a desktop that we are waiting for. */
    if (findings.any_output && !backend->console)
        backend->console = console_take();

    const char *reason = findings.any_output ? NULL : why_waiting(backend, &findings);
    if (reason && g_strcmp0(reason, backend->waiting_reason) != 0)
        log_warning("waiting: %s", reason);
    g_free(backend->waiting_reason);
    backend->waiting_reason = g_strdup(reason);

    uint64_t asked = 0;
    sd_event_source_get_time(backend->review, &asked);
    backend->must_probe = asked == UINT64_MAX && reason && findings.any_refusal;
    if (asked == UINT64_MAX &&
        (findings.passing_error || (reason && (!findings.any_card || findings.any_refusal))))
        alarm_set(backend->review,
                  clock_monotonic() + (backend->must_probe ? RETRY_REFUSED_MODES : RETRY));
    g_clear_error(&findings.passing_error);
    return 0;
}

/* Any event will do, since not every change of a connector is marked as a hotplug. */
static int on_udev(sd_event_source *source, int fd, uint32_t events, void *data) {
    struct backend *backend = data;
    for (struct udev_device *device = NULL;
         (device = udev_monitor_receive_device(backend->monitor));)
        udev_device_unref(device);
    backend->must_probe = true;
    request_review(backend);
    return 0;
}

static void listen_to_udev(struct backend *backend) {
    backend->udev = udev_new();
    struct udev_monitor *monitor = backend->monitor =
        udev_monitor_new_from_netlink(backend->udev, "udev");
    if (!monitor || udev_monitor_filter_add_match_subsystem_devtype(monitor, "drm", NULL) < 0 ||
        udev_monitor_filter_add_match_subsystem_devtype(monitor, "graphics", NULL) < 0 ||
        udev_monitor_enable_receiving(monitor) < 0 ||
        sd_event_add_io(backend->context.loop, &backend->udev_events, udev_monitor_get_fd(monitor),
                        EPOLLIN, on_udev, backend) < 0)
        log_warning("cannot listen to udev, so displays that are plugged in later go unnoticed");
}

struct backend *backend_create(sd_event *loop, const struct backend_options *options,
                               const struct output_listener *listener, void *data, GError **error) {
    bool automatic = g_str_equal(options->name, "auto");
    struct backend *backend = g_new(struct backend, 1);
    *backend = (struct backend){.context = {.loop = loop,
                                            .listener = listener,
                                            .data = data,
                                            .displays = g_ptr_array_new()},
                                .device = options->device,
                                .takes_kms = automatic || g_str_equal(options->name, "kms"),
                                .takes_fbdev = automatic || g_str_equal(options->name, "fbdev"),
                                .review = alarm_create(loop, review, backend),
                                .cards = g_ptr_array_new()};
    sd_event_source_set_priority(backend->review, SD_EVENT_PRIORITY_IMPORTANT);
    request_review(backend);
    if (backend->takes_kms || backend->takes_fbdev) {
        listen_to_udev(backend);
        return backend;
    }
    backend->virtual = virtual_create(options->width, options->height,
                                      g_str_equal(options->name, "pipe"), error);
    if (!backend->virtual)
        g_clear_pointer(&backend, backend_destroy);
    return backend;
}

static void destroy_cards(GPtrArray *cards) {
    usec deadline = clock_monotonic() + RELEASE_TIMEOUT;
    for (guint i = 0; i < cards->len; i++)
        kms_card_release(cards->pdata[i]);
    for (guint i = 0; i < cards->len; i++) {
        struct kms_card *card = cards->pdata[i];
        /* One whose thread is stuck in the kernel is left for the end of the process. */
        if (kms_card_wait(card, deadline))
            kms_card_destroy(card);
        else
            log_warning("%s does not answer; leaving it as it is", kms_card_path(card));
    }
    g_ptr_array_unref(cards);
}

void backend_destroy(struct backend *backend) {
    if (!backend)
        return;
    virtual_destroy(backend->virtual);
    destroy_cards(backend->cards);
    fbdev_destroy(backend->fbdev);
    console_release(backend->console);
    sd_event_source_disable_unref(backend->review);
    sd_event_source_disable_unref(backend->udev_events);
    udev_monitor_unref(backend->monitor);
    udev_unref(backend->udev);
    g_ptr_array_unref(backend->context.displays);
    g_free(backend->waiting_reason);
    g_free(backend);
}

void backend_reconfigure(struct backend *backend) {
    request_review(backend);
}

const char *backend_waiting_reason(const struct backend *backend) {
    return backend->waiting_reason;
}

bool backend_list_displays(FILE *stream) {
    g_auto(GStrv) cards = devices_matching(CARD_PATTERN, NULL);
    g_auto(GStrv) framebuffers = devices_matching(FRAMEBUFFER_PATTERN, NULL);
    bool any = false;
    for (char **path = cards; *path; path++)
        any = kms_card_describe(*path, stream) || any;
    for (char **path = framebuffers; *path; path++)
        any = fbdev_describe(*path, stream) || any;
    if (!*cards && !*framebuffers)
        (void)fputs("There is no display device: no " CARD_PATTERN " and no /dev/fb*.\n", stream);
    return any;
}
