#include "fleet/topics.h"

#include "base/problem.h"

#include <string.h>

#define FROM_BOX "swelter/box/"

bool fleet_name_check(const char *name, GError **error) {
    bool valid = *name && strlen(name) <= MAX_NAME_BYTES && g_utf8_validate(name, -1, NULL);
    for (const char *at = name; valid && *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        valid = g_unichar_isalnum(letter) ||
                (at > name && (g_unichar_ismark(letter) || strchr("-_.", *at)));
    }
    if (!valid)
        return refuse(error,
                      "\"%.100s\" cannot be a name; start with a letter or digit, and use only "
                      "those and - _ . for at most %d bytes",
                      name, MAX_NAME_BYTES);
    return true;
}

bool target_parse(struct target *target, const char *text, GError **error) {
    if (g_ascii_strcasecmp(text, "@all") == 0) {
        *target = (struct target){.kind = TARGET_ALL};
        return true;
    }
    bool is_group = text[0] == '@';
    *target =
        (struct target){.kind = is_group ? TARGET_GROUP : TARGET_BOX, .name = text + is_group};
    return fleet_name_check(target->name, error);
}

char *target_format(const struct target *target) {
    if (target->kind == TARGET_ALL)
        return g_strdup("@all");
    return g_strconcat(target->kind == TARGET_GROUP ? "@" : "", target->name, NULL);
}

char *topic_to(const struct target *target, const char *kind) {
    if (target->kind == TARGET_ALL)
        return g_strconcat("swelter/to/all/", kind, NULL);
    return g_strjoin("/", "swelter/to", target->kind == TARGET_GROUP ? "group" : "box",
                     target->name, kind, NULL);
}

char *topic_from(const char *name, const char *kind) {
    return g_strconcat(FROM_BOX, name, "/", kind, NULL);
}

char *topic_sender(const char *topic) {
    if (!g_str_has_prefix(topic, FROM_BOX))
        return NULL;
    const char *start = topic + strlen(FROM_BOX);
    g_autofree char *name = g_strndup(start, strcspn(start, "/"));
    return fleet_name_check(name, NULL) ? g_steal_pointer(&name) : NULL;
}
