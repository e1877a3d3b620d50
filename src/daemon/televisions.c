#include "daemon/televisions.h"

#include "base/alarm.h"
#include "base/log.h"
#include "cec/adapter.h"
#include "cec/remote.h"
#include "cec/television.h"

#include <glob.h>
#include <systemd/sd-device.h>

#define ADAPTER_PATTERN "/dev/cec[0-9]*"
#define RETRY (5 * USEC_PER_SEC)

struct televisions {
    struct televisions_options options;
    sd_device_monitor *monitor;
    sd_event_source *review;
    bool is_enabled, must_scan;
    GPtrArray *devices;
};

struct device {
    struct televisions *televisions;
    char *path;
    struct adapter *adapter; /* NULL if it cannot be opened */
    GError *error;
    usec claim_at; /* when to open it, or see that it is still ours; else USEC_NEVER */
    char *output;  /* NULL if it does not say */

    struct television *television; /* NULL if no screen uses the adapter */
    bool wants_on, must_switch;
    struct remote remote;
    sd_event_source *timer;
};

static const struct show *show_of(const struct televisions *televisions) {
    return config_current(televisions->options.config)->show;
}

static void run_television(const struct device *device) {
    usec now = clock_monotonic();
    alarm_set(device->timer,
              device->television ? television_update(device->television, now) : USEC_NEVER);
}

static int on_timer(sd_event_source *source, uint64_t now, void *device) {
    run_television(device);
    return 0;
}

static bool on_send(void *device, struct cec_msg *message) {
    return adapter_send(((struct device *)device)->adapter, message);
}

static void on_received(void *data, const struct cec_msg *message) {
    struct device *device = data;
    if (!device->television)
        return;
    television_receive(device->television, message, clock_monotonic());
    run_television(device);
    /* By the time that it arrived, since a slow frame must not turn a held key into two. */
    int code = remote_read(&device->remote, message, (usec)(message->rx_ts / 1000));
    const struct televisions_options *options = &device->televisions->options;
    if (code)
        options->key(options->data, device->output, code);
}

static void on_adapter_changed(void *data) {
    struct device *device = data;
    /* Another program may have set it up in its own way. The delay keeps two from a tight race. */
    if (device->television && adapter_state(device->adapter)->logical == CEC_LOG_ADDR_INVALID)
        device->claim_at = MIN(device->claim_at, clock_monotonic() + RETRY);
    alarm_set(device->televisions->review, 0);
}

static void device_destroy(void *data) {
    struct device *device = data;
    sd_event_source_disable_unref(device->timer);
    television_destroy(device->television);
    adapter_close(device->adapter);
    g_clear_error(&device->error);
    g_free(device->output);
    g_free(device->path);
    g_free(device);
}

static gboolean has_path(const void *device, const void *path) {
    return g_str_equal(((const struct device *)device)->path, path);
}

static bool is_gone(const struct device *device) {
    return device->adapter ? adapter_state(device->adapter)->is_gone
                           : !g_file_test(device->path, G_FILE_TEST_EXISTS);
}

static void find_devices(struct televisions *televisions) {
    GPtrArray *devices = televisions->devices;
    for (guint i = devices->len; i > 0; i--) {
        if (is_gone(devices->pdata[i - 1])) {
            g_ptr_array_remove_index(devices, i - 1);
            /* Its successor may have the same path, and be there already. */
            televisions->must_scan = true;
        }
    }
    glob_t found = {0};
    bool any = televisions->must_scan && glob(ADAPTER_PATTERN, 0, NULL, &found) == 0;
    televisions->must_scan = false;
    for (size_t i = 0; any && i < found.gl_pathc; i++) {
        if (g_ptr_array_find_with_equal_func(devices, found.gl_pathv[i], has_path, NULL))
            continue;
        struct device *device = g_new(struct device, 1);
        *device = (struct device){
            .televisions = televisions,
            .path = g_strdup(found.gl_pathv[i]),
            .timer = alarm_create(televisions->options.loop, on_timer, device),
        };
        g_ptr_array_add(devices, device);
    }
    globfree(&found);
}

/* Of a try to open or claim it. Takes over `error`, which is NULL after a success. */
static void set_outcome(struct device *device, GError *error) {
    if (error && (!device->error || !g_str_equal(error->message, device->error->message)))
        log_warning("%s: %s", device->path, error->message);
    g_clear_error(&device->error);
    device->error = error;
    device->claim_at = error ? clock_monotonic() + RETRY : USEC_NEVER;
}

static void open_device(struct device *device) {
    static const struct adapter_listener listener = {.changed = on_adapter_changed,
                                                     .received = on_received};
    const struct televisions_options *options = &device->televisions->options;
    if (!device->adapter && device->claim_at <= clock_monotonic()) {
        GError *error = NULL;
        device->adapter = adapter_open(options->loop, device->path, &listener, device, &error);
        set_outcome(device, error);
    }
    if (!device->adapter)
        return;
    const struct cec_connector_info *info = &adapter_state(device->adapter)->connector;
    g_clear_pointer(&device->output, g_free);
    if (info->type == CEC_CONNECTOR_TYPE_DRM)
        device->output = g_strdup(
            screens_connector_name(options->screens, info->drm.card_no, info->drm.connector_id));
}

static bool has_own_adapter(const struct televisions *televisions, const char *output) {
    for (guint i = 0; i < televisions->devices->len; i++) {
        const struct device *device = televisions->devices->pdata[i];
        if (g_strcmp0(device->output, output) == 0)
            return true;
    }
    return false;
}

enum demand { DEMAND_NONE, DEMAND_OFF, DEMAND_ON };

static enum demand demand_of_output(const struct televisions *televisions, const char *output) {
    if (!show_screen(show_of(televisions), output)->cec)
        return DEMAND_NONE;
    return screens_want_power(televisions->options.screens, output) ? DEMAND_ON : DEMAND_OFF;
}

/* Of the screens that no adapter says it is on: on, if any of them is. */
static enum demand demand_of_others(const struct televisions *televisions) {
    const struct screens *screens = televisions->options.screens;
    const struct show *show = show_of(televisions);
    enum demand demand = DEMAND_NONE;
    for (size_t i = 0; i < screens_count(screens); i++) {
        const char *name = screens_at(screens, i)->name;
        if (!has_own_adapter(televisions, name))
            demand = MAX(demand, demand_of_output(televisions, name));
    }
    if (screens_count(screens) > 0)
        return demand;
    /* The television may look unplugged until it is woken. */
    for (size_t i = 0; i < show->output_count; i++)
        demand = MAX(demand, demand_of_output(televisions, show->outputs[i].output));
    return demand != DEMAND_NONE ? demand : demand_of_output(televisions, NULL);
}

static enum demand demand_of_device(const struct device *device) {
    const struct adapter_state *state = adapter_state(device->adapter);
    /* An HDMI input, as on a capture card, is a television itself. */
    if (state->physical == 0)
        return DEMAND_NONE;
    if (device->output)
        return demand_of_output(device->televisions, device->output);
    return state->knows_connectors ? DEMAND_NONE : demand_of_others(device->televisions);
}

static void follow_demand(struct device *device) {
    enum demand demand = demand_of_device(device);
    if (demand == DEMAND_NONE) {
        g_clear_pointer(&device->television, television_destroy);
        adapter_release(device->adapter);
        set_outcome(device, NULL);
        return;
    }
    usec now = clock_monotonic();
    bool is_new = !device->television;
    if (is_new)
        device->television =
            television_create(&(struct television_options){.send = on_send, .data = device});
    if (is_new || device->claim_at <= now) {
        GError *error = NULL;
        adapter_claim(device->adapter, &error);
        set_outcome(device, error);
    }
    const struct adapter_state *state = adapter_state(device->adapter);
    television_set_addresses(device->television, state->physical, state->logical, now);
    if (is_new || device->must_switch || device->wants_on != (demand == DEMAND_ON)) {
        device->must_switch = false;
        device->wants_on = demand == DEMAND_ON;
        television_switch(device->television, device->wants_on, now);
    }
}

static int on_review(sd_event_source *source, uint64_t now, void *data) {
    struct televisions *televisions = data;
    find_devices(televisions);
    for (guint i = 0; i < televisions->devices->len; i++)
        open_device(televisions->devices->pdata[i]);
    usec next = USEC_NEVER;
    for (guint i = 0; i < televisions->devices->len; i++) {
        struct device *device = televisions->devices->pdata[i];
        if (device->adapter)
            follow_demand(device);
        run_television(device);
        next = MIN(next, device->claim_at);
    }
    alarm_set(source, next);
    return 0;
}

static int on_udev(sd_device_monitor *monitor, sd_device *event, void *data) {
    struct televisions *televisions = data;
    televisions->must_scan = true;
    /* One that was found before udev had set its group may open now. */
    for (guint i = 0; i < televisions->devices->len; i++) {
        struct device *device = televisions->devices->pdata[i];
        if (!device->adapter)
            device->claim_at = 0;
    }
    alarm_set(televisions->review, 0);
    return 0;
}

static void listen_to_udev(struct televisions *televisions) {
    if (sd_device_monitor_new(&televisions->monitor) < 0 ||
        sd_device_monitor_filter_add_match_subsystem_devtype(televisions->monitor, "cec", NULL) <
            0 ||
        sd_device_monitor_attach_event(televisions->monitor, televisions->options.loop) < 0 ||
        sd_device_monitor_start(televisions->monitor, on_udev, televisions) < 0)
        log_warning("cannot listen to udev, so CEC adapters that come later go unnoticed");
}

static bool uses_cec(const struct show *show) {
    bool any = show->display.cec;
    for (size_t i = 0; i < show->output_count; i++)
        any = any || show->outputs[i].cec;
    return any;
}

void televisions_update(struct televisions *televisions) {
    bool was_enabled = televisions->is_enabled;
    /* A preview on somebody's desktop must leave their television alone. */
    televisions->is_enabled =
        uses_cec(show_of(televisions)) && !screens_are_virtual(televisions->options.screens);
    if (televisions->is_enabled && !was_enabled) {
        listen_to_udev(televisions);
        televisions->must_scan = true;
    } else if (was_enabled && !televisions->is_enabled) {
        televisions->monitor = sd_device_monitor_unref(televisions->monitor);
        g_ptr_array_set_size(televisions->devices, 0);
    }
    alarm_set(televisions->review, televisions->is_enabled ? 0 : USEC_NEVER);
}

void televisions_insist(struct televisions *televisions, const char *output) {
    for (guint i = 0; i < televisions->devices->len; i++) {
        struct device *device = televisions->devices->pdata[i];
        if (!output || !device->output || g_ascii_strcasecmp(output, device->output) == 0)
            device->must_switch = true;
    }
    televisions_update(televisions);
}

json_t *televisions_describe(const struct televisions *televisions) {
    static const char *const powers[] = {
        [TELEVISION_UNKNOWN] = "unknown",         [TELEVISION_ON] = "on",
        [TELEVISION_STANDBY] = "standby",         [TELEVISION_TURNING_ON] = "turning on",
        [TELEVISION_TURNING_OFF] = "turning off",
    };
    json_t *described = json_array();
    for (guint i = 0; i < televisions->devices->len; i++) {
        const struct device *device = televisions->devices->pdata[i];
        if (device->television)
            json_array_append_new(described,
                                  json_pack("{s:o, s:o, s:s}", "adapter", json_text(device->path),
                                            "output", json_text(device->output), "power",
                                            powers[television_power(device->television)]));
    }
    return described;
}

static const char *problem_of(const struct device *device) {
    if (device->error || !device->television)
        return device->error ? device->error->message : NULL;
    const struct adapter_state *state = adapter_state(device->adapter);
    if (device->wants_on && state->needs_address && state->physical == CEC_PHYS_ADDR_INVALID)
        return "this CEC adapter must be told its physical address; see \"Televisions\" in "
               "deploying.md";
    return television_problem(device->television);
}

void televisions_add_problems(const struct televisions *televisions, GPtrArray *problems) {
    bool has_spare_adapter = false;
    for (guint i = 0; i < televisions->devices->len; i++) {
        const struct device *device = televisions->devices->pdata[i];
        const char *problem = problem_of(device);
        if (problem)
            problems_add(problems, SEVERITY_ERROR, device->path, (struct place){0}, "%s", problem);
        has_spare_adapter =
            has_spare_adapter || !device->adapter || (device->television && !device->output);
    }
    const struct screens *screens = televisions->options.screens;
    if (!televisions->is_enabled || televisions->must_scan || has_spare_adapter)
        return;
    /* Not while it is off, since a DisplayPort converter's adapter goes in standby. */
    for (size_t i = 0; i < screens_count(screens); i++) {
        const struct screen *screen = screens_at(screens, i);
        if (screen->output && !has_own_adapter(televisions, screen->name) &&
            demand_of_output(televisions, screen->name) == DEMAND_ON)
            problems_add(problems, SEVERITY_ERROR, screen->name, (struct place){0},
                         "this output has no CEC adapter; fit one, or set cec: false for it");
    }
}

struct televisions *televisions_create(const struct televisions_options *options) {
    struct televisions *televisions = g_new(struct televisions, 1);
    *televisions = (struct televisions){
        .options = *options,
        .review = alarm_create(options->loop, on_review, televisions),
        .devices = g_ptr_array_new_with_free_func(device_destroy),
    };
    televisions_update(televisions);
    return televisions;
}

void televisions_destroy(struct televisions *televisions) {
    if (!televisions)
        return;
    g_ptr_array_unref(televisions->devices);
    sd_device_monitor_unref(televisions->monitor);
    sd_event_source_disable_unref(televisions->review);
    g_free(televisions);
}
