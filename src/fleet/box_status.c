#include "fleet/box_status.h"

#include "build_config.h"
#include "command/json_text.h"
#include "fleet/message.h"

#include <glob.h>
#include <math.h>
#include <sys/statvfs.h>

#define MAX_PROBLEMS 10
#define MAX_PROBLEM_LETTERS 400
#define THERMAL_ZONES "/sys/class/thermal/thermal_zone*/temp"

static json_t *field_or_null(json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return value ? value : json_null();
}

static json_t *describe_displays(json_t *outputs) {
    static const char *const fields[] = {"name", "width", "height", "power"};
    json_t *displays = json_array();
    for (size_t i = 0; i < json_array_size(outputs); i++) {
        json_t *display = json_object();
        for (size_t k = 0; k < G_N_ELEMENTS(fields); k++)
            json_object_set(display, fields[k],
                            json_object_get(json_array_get(outputs, i), fields[k]));
        json_array_append_new(displays, display);
    }
    return displays;
}

static json_t *describe_problems(json_t *daemon, const char *failure) {
    json_t *problems = json_array(), *found = json_object_get(daemon, "problems");
    if (failure)
        json_array_append_new(problems, json_text(failure));
    if (message_text(daemon, "waiting"))
        json_array_append(problems, json_object_get(daemon, "waiting"));
    for (size_t i = 0; i < json_array_size(found); i++) {
        const char *file = message_text(json_array_get(found, i), "file");
        const char *error = message_text(json_array_get(found, i), "error");
        if (error && file && !g_str_has_prefix(error, file))
            json_array_append_new(problems, json_sprintf("%s: %s", file, error));
        else if (error)
            json_array_append_new(problems, json_string(error));
    }
    return problems;
}

/* Without the seconds left, which would make every status differ. */
static json_t *describe_alert(json_t *alert) {
    if (!json_is_object(alert))
        return json_null();
    json_t *copy = json_copy(alert);
    json_object_del(copy, "seconds");
    return copy;
}

/* A screen of zones alone has no slide of its own. */
static json_t *current_slide(json_t *daemon) {
    json_t *slide = field_or_null(daemon, "slide"), *zones = json_object_get(daemon, "zones");
    for (size_t i = 0; i < json_array_size(zones) && json_is_null(slide); i++)
        slide = field_or_null(json_array_get(zones, i), "slide");
    return slide;
}

json_t *box_status_create(const struct fleet_config *config, json_t *daemon, const char *failure) {
    json_t *groups = json_array();
    for (const char **group = config->groups; *group; group++)
        json_array_append_new(groups, json_string(*group));
    json_t *televisions = json_object_get(daemon, "televisions");
    const char *version = message_text(daemon, "version");
    return json_pack("{s:i, s:o, s:s, s:n, s:O, s:b, s:o, s:o, s:o, s:o}", "format", FLEET_FORMAT,
                     "groups", groups, "version", version ? version : SWELTER_VERSION, "release",
                     "slide", current_slide(daemon), "paused",
                     json_is_true(json_object_get(daemon, "paused")), "alert",
                     describe_alert(json_object_get(daemon, "alert")), "displays",
                     describe_displays(json_object_get(daemon, "outputs")), "televisions",
                     televisions ? json_incref(televisions) : json_array(), "problems",
                     describe_problems(daemon, failure));
}

void box_status_limit_problems(json_t *status) {
    json_t *problems = json_object_get(status, "problems"), *kept = json_array();
    size_t count = json_array_size(problems);
    for (size_t i = 0; i < MIN(count, MAX_PROBLEMS); i++) {
        const char *text = json_string_value(json_array_get(problems, i));
        if (!text)
            continue;
        g_autofree char *start =
            g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), MAX_PROBLEM_LETTERS));
        json_array_append_new(kept, json_string(start));
    }
    if (count > MAX_PROBLEMS)
        json_array_append_new(kept, json_sprintf("and %zu more", count - MAX_PROBLEMS));
    json_object_set_new(status, "problems", kept);
}

/* Of the hottest sensor, in degrees Celsius. */
static json_t *read_temperature(void) {
    glob_t found = {0};
    gint64 hottest = 0;
    glob(THERMAL_ZONES, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_autofree char *text = NULL;
        if (g_file_get_contents(found.gl_pathv[i], &text, NULL, NULL))
            hottest = MAX(hottest, g_ascii_strtoll(text, NULL, 10));
    }
    globfree(&found);
    return hottest > 0 ? json_integer(llround((double)hottest / 1000)) : json_null();
}

static json_t *read_disk(const char *folder) {
    struct statvfs disk;
    if (statvfs(folder, &disk) < 0)
        return json_null();
    return json_pack("{s:I, s:I}", "free", (json_int_t)disk.f_bavail * (json_int_t)disk.f_frsize,
                     "total", (json_int_t)disk.f_blocks * (json_int_t)disk.f_frsize);
}

void box_status_add_readings(json_t *status, const char *folder) {
    json_object_set_new(status, "disk", read_disk(folder));
    json_object_set_new(status, "temperature", read_temperature());
    json_object_set_new(status, "time", json_integer(clock_wall() / USEC_PER_SEC));
}
