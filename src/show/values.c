#include "show/values.h"

#include "base/duration.h"

#include <math.h>
#include <string.h>

#define MAX_PERCENT 1000
#define MAX_CONDITIONS 32

bool node_to_bool(const yaml_node_t *node, bool *value) {
    static const char *const yes[] = {"true", "yes", "on", "y", NULL};
    static const char *const no[] = {"false", "no", "off", "n", "none", NULL};
    if (node->type != YAML_SCALAR_NODE)
        return false;
    g_autofree char *word = word_normalise((const char *)node->data.scalar.value);
    *value = g_strv_contains(yes, word);
    return *value || g_strv_contains(no, word);
}

bool node_is_word(const yaml_node_t *node, const char *word) {
    return node->type == YAML_SCALAR_NODE &&
           g_ascii_strcasecmp((const char *)node->data.scalar.value, word) == 0;
}

void read_bool(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    const char *text = reader_scalar(reader, node, key->name);
    if (text && !node_to_bool(node, field))
        reader_error(reader, node, "%s takes true or false, not \"%s\"", key->name, text);
}

/* A number and what follows it, such as "12,5 %". NULL if it is no number. */
static char *split_number(struct reader *reader, yaml_node_t *node, const struct key *key,
                          double *number) {
    const char *text = reader_scalar(reader, node, key->name);
    if (!text)
        return NULL;
    if (g_regex_match_simple("^[-+]?[1-9]\\d{0,2},\\d{3}(\\D|$)", text, 0, 0)) {
        reader_error(reader, node,
                     "the comma in \"%s\" could mean two things; use a point, or nothing", text);
        return NULL;
    }
    g_autofree char *plain = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    char *end = NULL;
    *number = g_ascii_strtod(g_strdelimit(plain, ",", '.'), &end);
    if (end != plain && isfinite(*number))
        return word_normalise(end);
    reader_error(reader, node, "%s takes a number, not \"%s\"", key->name, text);
    return NULL;
}

static bool check_range(struct reader *reader, yaml_node_t *node, const struct key *key,
                        double number, bool valid) {
    valid = valid && number >= key->min && number <= key->max;
    if (!valid)
        reader_error(reader, node, "%s takes a number from %.10g to %.10g, not \"%s\"", key->name,
                     key->min, key->max, (const char *)node->data.scalar.value);
    return valid;
}

void read_number(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    double number = 0;
    g_autofree char *unit = split_number(reader, node, key, &number);
    if (unit && check_range(reader, node, key, number, !*unit || g_str_equal(unit, "px")))
        *(double *)field = number;
}

void read_share(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    double number = 0;
    g_autofree char *unit = split_number(reader, node, key, &number);
    bool percent = unit && g_str_equal(unit, "%");
    number /= percent ? 100 : 1;
    if (unit && check_range(reader, node, key, number, !*unit || percent))
        *(double *)field = number;
}

void read_integer(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    double number = *(int *)field;
    read_number(reader, node, key, &number);
    if (number != floor(number))
        reader_error(reader, node, "%s takes a whole number", key->name);
    *(int *)field = (int)number;
}

void read_length(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    double number = 0;
    g_autofree char *unit = split_number(reader, node, key, &number);
    if (!unit)
        return;
    bool percent = g_str_equal(unit, "%");
    struct key range = *key;
    range.max = percent ? MIN(key->max / 10, MAX_PERCENT) : key->max;
    range.min = percent ? key->min / 10 : key->min;
    if (!percent && *unit && !g_str_equal(unit, "px"))
        reader_error(reader, node, "%s takes pixels or a percentage, such as 120 or 50%%",
                     key->name);
    else if (check_range(reader, node, &range, number, true))
        *(struct length *)field = (struct length){percent ? LENGTH_PERCENT : LENGTH_PIXELS, number};
}

void read_duration(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    const char *text = reader_scalar(reader, node, key->name);
    usec length = 0;
    if (!text)
        return;
    if (!duration_parse(text, &length))
        reader_error(reader, node, "%s takes a time such as 10s, 1.5s, 500ms or 1m30s, not \"%s\"",
                     key->name, text);
    else if (usec_to_seconds(length) < key->min || usec_to_seconds(length) > key->max)
        reader_error(reader, node, "%s must be from %g to %.10g seconds", key->name, key->min,
                     key->max);
    else
        *(usec *)field = length;
}

void read_text(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    const char *text = reader_scalar(reader, node, key->name);
    if (!text)
        return;
    if ((double)strlen(text) < key->min || (double)strlen(text) > key->max)
        reader_error(reader, node, "%s takes from %g to %g bytes of text", key->name, key->min,
                     key->max);
    else if (g_str_has_prefix(text, "\u201c") && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE)
        reader_warning(reader, node, "curly quotes are part of the value; YAML's are straight");
    *(char **)field = reader_keep(reader, g_strdup(text));
}

void read_path(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    char *text = NULL;
    read_text(reader, node, &(struct key){.name = key->name, .min = 1, .max = 4096}, &text);
    if (!text)
        return;
    if (g_uri_peek_scheme(text) && strstr(text, "://"))
        reader_error(reader, node, "only local files can be shown; copy \"%s\" to this box", text);
    const struct config_file *file = node_file(node);
    g_autofree char *plain = reader->in_playlist ? g_canonicalize_filename(text, "/in/") : NULL;
    if (plain && (g_path_is_absolute(text) || !g_str_has_prefix(plain, "/in/") ||
                  g_str_has_prefix(text, "../") || strstr(text, "/../")))
        reader_error(reader, node, "a playlist can name only files inside its folder, not \"%s\"",
                     text);
    else if (plain)
        text = plain + strlen("/in/");
    *(char **)field =
        reader_keep(reader, g_path_is_absolute(text) ? g_strdup(text)
                                                     : g_build_filename(file->folder, text, NULL));
}

void read_choice(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    const char *text = reader_scalar(reader, node, key->name);
    if (!text)
        return;
    g_autofree char *word = word_normalise(text);
    const char *const *words = key->detail;
    for (int i = 0; words[i]; i++) {
        g_autofree char *choice = word_normalise(words[i]);
        if (g_str_equal(word, choice)) {
            *(int *)field = i;
            return;
        }
    }
    g_autofree char *choices = g_strjoinv(", ", (char **)words);
    reader_error(reader, node, "%s cannot be \"%s\"; it takes one of: %s", key->name, text,
                 choices);
}

void read_keys(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    reader_mapping(reader, node, key->name, key->detail, field);
}

static void read_condition(struct reader *reader, yaml_node_t *name, yaml_node_t *value,
                           void *data) {
    struct condition_list *list = data;
    if (list->count == MAX_CONDITIONS) {
        reader_error(reader, name, "at most %d conditions can be listed", MAX_CONDITIONS);
        return;
    }
    struct condition *condition = &list->items[list->count++];
    condition->name = reader_keep(reader, g_strdup((const char *)name->data.scalar.value));
    size_t count = value->type == YAML_SEQUENCE_NODE ? node_count(value) : 1;
    condition->values = reader_allocate(reader, count + 1, sizeof *condition->values);
    for (size_t i = 0; i < count; i++)
        read_text(reader, node_item(value, i), &(struct key){.name = condition->name, .max = 4096},
                  &condition->values[i]);
}

void read_conditions(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    struct condition items[MAX_CONDITIONS];
    struct condition_list list = {items, 0};
    reader_each_pair(reader, node, key->name, false, read_condition, &list);
    *(struct condition_list *)field = (struct condition_list){
        reader_keep(reader, g_memdup2(items, list.count * sizeof *items)), list.count};
}
