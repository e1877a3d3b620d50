#include "ctl/print.h"

#include "base/duration.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>

static const char *text_at(json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static double number_at(json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static bool flag_at(json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

/* Names and values come from anywhere, and must not steer the terminal. */
G_GNUC_PRINTF(2, 3) static void print_row(const char *label, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = text_printable(raw);
    printf("%-10s %s\n", label, line);
}

static void print_alert(json_t *alert) {
    double seconds = ceil(number_at(alert, "seconds"));
    g_autofree char *left = duration_format((usec)seconds * USEC_PER_SEC);
    print_row("Alert", "%s (priority %.0f, %s%s)",
              text_at(alert, *text_at(alert, "slide") ? "slide" : "text"),
              number_at(alert, "priority"), seconds > 0 ? left : "until dismissed",
              seconds > 0 ? " left" : "");
}

/* " in zone NAME", or nothing. The caller frees it. */
static char *zone_of(json_t *object) {
    const char *zone = text_at(object, "zone");
    return g_strconcat(*zone ? " in zone " : "", zone, NULL);
}

static void print_zone(json_t *zone) {
    const char *slide = *text_at(zone, "slide") ? text_at(zone, "slide") : "no slide";
    print_row("Zone", "%s: %.0fx%.0f at %.0f,%.0f, %s%s", text_at(zone, "name"),
              number_at(zone, "width"), number_at(zone, "height"), number_at(zone, "x"),
              number_at(zone, "y"), flag_at(zone, "visible") ? slide : "not on screen",
              flag_at(zone, "paused") ? " (paused)" : "");
}

static void print_output(json_t *output) {
    json_t *zones = json_object_get(output, "zones");
    bool has_zones = json_array_size(zones) > 0;
    print_row("Output", "%s: %.0fx%.0f at %.4g Hz, %s, %s; %.0f frames, %.0f dropped",
              text_at(output, "name"), number_at(output, "width"), number_at(output, "height"),
              number_at(output, "refresh"), flag_at(output, "power") ? "on" : "off",
              *text_at(output, "slide") ? text_at(output, "slide")
              : has_zones               ? "zones"
                                        : "no slide",
              number_at(output, "frames"), number_at(output, "dropped"));
    json_t *notes = json_object_get(output, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        print_row("", "%s", json_string_value(json_array_get(notes, i)));
    for (size_t i = 0; i < json_array_size(zones); i++)
        print_zone(json_array_get(zones, i));
}

static int compare_names(const void *a, const void *b) {
    return g_strcmp0(*(char *const *)a, *(char *const *)b);
}

static void print_variables(json_t *variables, json_t *overridden, json_t *ends) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (void *at = json_object_iter(variables); at; at = json_object_iter_next(variables, at))
        g_ptr_array_add(names, (void *)json_object_iter_key(at));
    g_ptr_array_sort(names, compare_names);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *note =
            json_object_get(overridden, name)
                ? g_strdup_printf("  (set; hides the config's \"%s\")", text_at(overridden, name))
                : g_strdup("");
        g_autofree char *left = duration_format(llround(number_at(ends, name)) * USEC_PER_SEC);
        g_autofree char *end =
            json_object_get(ends, name) ? g_strdup_printf("  (for another %s)", left) : NULL;
        print_row(i == 0 ? "Variables" : "", "%s = %s%s", name, text_at(variables, name),
                  end ? end : note);
    }
}

static void print_sources(json_t *sources) {
    size_t index = 0;
    json_t *source = NULL;
    json_array_foreach(sources, index, source) {
        g_autofree char *age = duration_format(llround(number_at(source, "age")) * USEC_PER_SEC);
        bool has_age = json_is_number(json_object_get(source, "age"));
        print_row(index == 0 ? "Sources" : "", "%s: %s%s%s%s", text_at(source, "name"),
                  flag_at(source, "shown") ? "shown" : "not shown", has_age ? ", " : "",
                  has_age ? age : "", has_age ? " old" : "");
    }
}

static void print_confinement(json_t *confinement) {
    bool lacks_seccomp = json_is_false(json_object_get(confinement, "seccomp"));
    if (json_is_false(json_object_get(confinement, "landlock")))
        print_row("Note", "the kernel has no Landlock, so decoders can %s other files",
                  lacks_seccomp ? "read and write" : "read");
    if (lacks_seccomp)
        print_row("Note", "the kernel has no seccomp, so decoders can use every system call");
}

static void print_problem(const char *label, json_t *problem) {
    const char *file = text_at(problem, "file"), *error = text_at(problem, "error");
    bool names_itself = g_str_has_prefix(error, file);
    const char *zone = text_at(problem, "zone");
    print_row(label, "%s%s%s%s%s%s", names_itself ? "" : file, names_itself ? "" : ": ", error,
              *zone ? " (zone " : "", zone, *zone ? ")" : "");
}

static void print_maps(json_t *maps) {
    const char *file = text_at(maps, "working");
    double failed = number_at(maps, "failed");
    g_autofree char *note =
        failed > 0 ? g_strdup_printf(", %.0f failed (`swelter check` names bad files)", failed)
                   : g_strdup("");
    if (number_at(maps, "total") > 0)
        print_row("Depth maps", "%.0f of %.0f ready%s%s%s", number_at(maps, "ready"),
                  number_at(maps, "total"), note, *file ? "; working on " : "", file);
}

static void print_copies(json_t *copies) {
    const char *file = text_at(copies, "working");
    g_autoptr(GString) rest = g_string_new(NULL);
    if (number_at(copies, "failed") > 0)
        g_string_append_printf(rest, ", %.0f failed", number_at(copies, "failed"));
    if (*file)
        g_string_append_printf(rest, "; working on %s (%.0f%%)", file,
                               number_at(copies, "percent"));
    if (number_at(copies, "total") > 0)
        print_row("Clips", "%.0f of %.0f lighter copies ready%s", number_at(copies, "ready"),
                  number_at(copies, "total"), rest->str);
}

bool displays_are_off(json_t *displays) {
    for (size_t i = 0; i < json_array_size(displays); i++) {
        if (flag_at(json_array_get(displays, i), "power"))
            return false;
    }
    return json_array_size(displays) > 0;
}

static void print_status(json_t *status) {
    size_t index = 0;
    json_t *item = NULL;
    g_autofree char *zone = zone_of(status);
    bool has_zones = !*zone && json_array_size(json_object_get(status, "zones")) > 0;
    const char *absent = has_zones ? "those of the zones" : "none";
    print_row("Slide", "%s%s%s%s%s", *text_at(status, "slide") ? text_at(status, "slide") : absent,
              zone, flag_at(status, "paused") ? " (paused)" : "",
              flag_at(status, "sync") ? " (synchronised)" : "",
              displays_are_off(json_object_get(status, "outputs")) ? " (display off)" : "");
    if (json_is_object(json_object_get(status, "alert")))
        print_alert(json_object_get(status, "alert"));
    if (*text_at(status, "waiting"))
        print_row("Waiting", "%s", text_at(status, "waiting"));
    json_array_foreach(json_object_get(status, "outputs"), index, item) {
        print_output(item);
    }
    json_array_foreach(json_object_get(status, "televisions"), index, item) {
        print_row("Television", "%s: %s",
                  text_at(item, *text_at(item, "output") ? "output" : "adapter"),
                  text_at(item, "power"));
    }
    print_variables(json_object_get(status, "variables"), json_object_get(status, "overridden"),
                    json_object_get(status, "ends"));
    print_sources(json_object_get(status, "sources"));
    print_maps(json_object_get(status, "maps"));
    print_copies(json_object_get(status, "copies"));
    print_confinement(json_object_get(status, "confinement"));
    json_array_foreach(json_object_get(status, "notes"), index, item) {
        print_row("Note", "%s", json_string_value(item));
    }
    json_array_foreach(json_object_get(status, "problems"), index, item) {
        print_problem(index == 0 ? "Problems" : "", item);
    }
}

static void print_list(json_t *slides) {
    size_t index = 0;
    json_t *slide = NULL;
    json_array_foreach(slides, index, slide) {
        g_autofree char *length =
            duration_format(llround(number_at(slide, "duration") * USEC_PER_SEC));
        g_autofree char *label =
            g_strdup_printf("%c %7s", flag_at(slide, "current") ? '>' : ' ', length);
        if (flag_at(slide, "skipped"))
            print_row(label, "%s  (skipped: %s)", text_at(slide, "name"), text_at(slide, "why"));
        else
            print_row(label, "%s", text_at(slide, "name"));
    }
}

void print_reply(enum verb verb, json_t *reply) {
    json_t *warnings = json_object_get(reply, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *warning = json_string_value(json_array_get(warnings, i));
        g_autofree char *line = text_printable(warning ? warning : "");
        (void)fprintf(stderr, "swelterctl: warning: %s\n", line);
    }
    if (verb == VERB_STATUS)
        print_status(reply);
    else if (verb == VERB_LIST)
        print_list(json_object_get(reply, "slides"));
    else if (verb == VERB_METRICS)
        (void)fputs(text_at(reply, "text"), stdout);
    else if (json_is_false(json_object_get(reply, "stored")))
        (void)fputs(
            "swelterctl: done, but it will not survive a restart; `swelterctl status` says why\n",
            stderr);
}

void print_event(json_t *event) {
    const char *name = text_at(event, "event");
    json_t *alert = json_object_get(event, "alert");
    g_autofree char *zone = zone_of(event);
    if (g_str_equal(name, "slide"))
        print_row("Slide", "%s%s on %s", text_at(event, "slide"), zone, text_at(event, "output"));
    else if (g_str_equal(name, "problem"))
        print_problem("Problem", event);
    else if (g_str_equal(name, "output"))
        print_row("Output", "%s %s", text_at(event, "name"), text_at(event, "state"));
    else if (json_is_object(alert))
        print_alert(alert);
    else if (alert)
        print_row("Alert", "ended");
    else if (json_object_get(event, "x"))
        print_row("Input", "tap at %.3f, %.3f", number_at(event, "x"), number_at(event, "y"));
    else
        print_row("Input", "%s %s%s", text_at(event, "kind"), text_at(event, "key"),
                  text_at(event, "direction"));
}
