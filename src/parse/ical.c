/* libical's parser gives no line numbers, drops what follows the 500th date of a list, and can
 * take over 100 times the size of a file in memory. */
#include "parse/ical.h"

#include "base/problem.h"
#include "parse/cell.h"

#include <libical/ical.h>
#include <string.h>

#define MAX_DEPTH 8
#define MAX_COMPONENTS 200000

void ical_join_characters(char *text) {
    for (char *at = strchr(text, '\n'); at; at = strchr(at + 1, '\n')) {
        size_t fold = at > text && at[-1] == '\r' ? 3 : 2;
        for (; (at[1] == ' ' || at[1] == '\t') && ((guchar)at[2] & 0xc0) == 0x80; at++) {
            char byte = at[2], *start = at + 2 - fold;
            memmove(start + 1, start, fold);
            *start = byte;
        }
    }
}

/* Unfolds the line at `*next` in place, and moves past it. */
static char *take_line(char **next, int *line) {
    char *start = *next, *to = start, *at = start;
    while (*at) {
        if (*at != '\r' && *at != '\n') {
            *to++ = *at++;
            continue;
        }
        at += strspn(at, "\r");
        at += *at == '\n';
        ++*line;
        if (*at != ' ' && *at != '\t')
            break;
        at++;
    }
    *next = at;
    *to = '\0';
    return start;
}

static char *capitalise(char *text) {
    for (char *at = text; *at; at++)
        *at = g_ascii_toupper(*at);
    return text;
}

/* False for a line that is no property, such as the rest of a text that was not folded. */
static bool split_line(char *line, struct ical_property *property) {
    char *at = line + strcspn(line, ";:"), *tzid = NULL;
    while (*at == ';') {
        *at++ = '\0';
        char *parameter = at;
        bool is_zone = g_ascii_strncasecmp(parameter, "TZID=", 5) == 0, is_quoted = false;
        /* Outlook leaves out the quotes around "(UTC+01:00) Amsterdam". */
        for (; *at && (is_quoted || !strchr(";:", *at)); at++)
            is_quoted ^= *at == '"' || (is_zone && parameter[5] == '(' && strchr("()", *at));
        if (is_zone) {
            tzid = parameter + 5 + (parameter[5] == '"');
            if (at[-1] == '"')
                at[-1] = '\0';
        }
    }
    if (*at != ':')
        return false;
    *at = '\0';
    property->tzid = tzid ? cell_cut(tzid, CELL_MAX_NAME) : NULL;
    property->name = capitalise(line);
    bool is_boundary = g_str_equal(line, "BEGIN") || g_str_equal(line, "END");
    char *value = g_strstrip(at + 1);
    property->value = is_boundary ? capitalise(value) : value;
    return true;
}

static struct ical_component *create_component(const char *name) {
    struct ical_component *component = g_new(struct ical_component, 1);
    *component =
        (struct ical_component){name, g_array_new(FALSE, FALSE, sizeof(struct ical_property)),
                                g_ptr_array_new_with_free_func((GDestroyNotify)ical_destroy)};
    return component;
}

void ical_destroy(struct ical_component *component) {
    g_array_unref(component->properties);
    g_ptr_array_unref(component->children);
    g_free(component);
}

static bool read_components(char *text, struct ical_component *root, GError **error) {
    struct ical_component *open[MAX_DEPTH + 1] = {root};
    int depth = 0, count = 0;
    for (int line = 1; *text;) {
        struct ical_property property = {.line = line};
        if (!split_line(g_strchug(take_line(&text, &line)), &property))
            continue;
        if (g_str_equal(property.name, "BEGIN")) {
            if (depth == 0 && !g_str_equal(property.value, "VCALENDAR"))
                return refuse(error, "line %d: BEGIN:VCALENDAR must come first", property.line);
            if (depth == MAX_DEPTH || ++count > MAX_COMPONENTS)
                return refuse(error, "line %d: there are too many BEGIN lines", property.line);
            open[depth + 1] = create_component(property.value);
            g_ptr_array_add(open[depth]->children, open[depth + 1]);
            depth++;
        } else if (!g_str_equal(property.name, "END")) {
            g_array_append_val(open[depth]->properties, property);
        } else if (depth > 0 && g_str_equal(property.value, open[depth]->name)) {
            depth--;
        } else if (*text) {
            return refuse(error, "line %d: this END does not match the last BEGIN", property.line);
        }
    }
    if (depth > 0)
        return refuse(error, "it has no END:VCALENDAR after its last event, so it may be "
                             "half-written");
    if (count == 0)
        return refuse(error, "it has no BEGIN:VCALENDAR, so it is not a calendar");
    return true;
}

struct ical_component *ical_read(char *text, GError **error) {
    struct ical_component *root = create_component("");
    if (read_components(text, root, error))
        return root;
    ical_destroy(root);
    return NULL;
}

const struct ical_property *ical_next(const struct ical_component *component, const char *name,
                                      const struct ical_property *previous) {
    const struct ical_property *all = (const void *)component->properties->data;
    for (size_t i = previous ? (size_t)(previous - all) + 1 : 0; i < component->properties->len;
         i++) {
        if (g_str_equal(all[i].name, name))
            return &all[i];
    }
    return NULL;
}

const char *ical_value(const struct ical_component *component, const char *name) {
    const struct ical_property *property = ical_next(component, name, NULL);
    return property ? property->value : "";
}

char *ical_text(const char *value) {
    GString *text = g_string_new(NULL);
    for (const char *at = value; *at; at++) {
        bool is_escape = *at == '\\' && at[1] && strchr("nN,;:\"\\", at[1]);
        at += is_escape;
        g_string_append_c(text, is_escape && g_ascii_isalpha(*at) ? '\n' : *at);
    }
    return g_string_free(text, FALSE);
}

bool ical_read_time(const char *value, struct ical_time *time) {
    g_autofree char *one = g_strndup(value, strcspn(value, ",/"));
    struct icaltimetype parts = icaltime_from_string(capitalise(g_strstrip(one)));
    *time = (struct ical_time){
        civil_make(parts.year, parts.month, parts.day, parts.hour, parts.minute, parts.second),
        parts.is_date, g_str_has_suffix(one, "Z")};
    return time->time != 0;
}

const char *ical_next_value(const char *value) {
    const char *comma = strchr(value, ',');
    return comma && comma[1] ? comma + 1 : NULL;
}

bool ical_refuse(const struct ical_property *property, GError **error) {
    g_autofree char *value = cell_cut(cell_one_line(g_strdup(property->value)), 80);
    return refuse(error, "line %d: %s:%s is not valid", property->line, property->name, value);
}
