#include "command/words.h"

#include "base/duration.h"
#include "base/problem.h"
#include "command/verbs.h"

#include <math.h>
#include <string.h>

static bool add_assignment(json_t *request, const char *word, GError **error) {
    const char *equals = strchr(word, '=');
    if (!equals)
        return refuse(error, "\"%s\" is not NAME=VALUE; quote a value that has spaces", word);
    if (!json_object_get(request, "variables"))
        json_object_set_new(request, "variables", json_object());
    g_autofree char *name = g_strndup(word, (size_t)(equals - word));
    json_object_set_new(json_object_get(request, "variables"), name, json_string(equals + 1));
    return true;
}

static bool add_value(json_t *request, enum field field, const char *word, GError **error) {
    const char *name = field_table[field].name;
    json_t *value = NULL;
    if (field == FIELD_VARIABLES)
        return add_assignment(request, word, error);
    if (field == FIELD_SECONDS) {
        usec span = 0;
        if (!duration_parse(word, &span))
            return refuse(error, "\"%s\" is not a time such as 30s or 5m", word);
        value = json_real(usec_to_seconds(span));
    } else if (field == FIELD_PRIORITY || field == FIELD_WIDTH || field == FIELD_X ||
               field == FIELD_Y) {
        char *end = NULL;
        double number = g_ascii_strtod(word, &end);
        if (end == word || *end || !isfinite(number))
            return refuse(error, "%s takes a number, not \"%s\"", name, word);
        value = json_real(number);
    } else {
        value = json_string(word);
    }
    json_object_set_new(request, name, value);
    return true;
}

static bool add_option(json_t *request, const struct verb_info *verb, char ***words,
                       GError **error) {
    const char *word = **words;
    size_t length = strcspn(word, "=");
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const char *option = field_table[field].option;
        if (!option || strlen(option) != length || strncmp(option, word, length) != 0 ||
            !((verb->optional | verb->positional) & FIELD_BIT(field)))
            continue;
        if (field == FIELD_ALL)
            return json_object_set_new(request, "all", json_true()) == 0;
        const char *value = word[length] ? word + length + 1 : *++*words;
        return value ? add_value(request, field, value, error)
                     : refuse(error, "%s needs a value", option);
    }
    return refuse(error, "%s takes no option %s", verb->name, word);
}

static bool add_bare_words(json_t *request, const struct verb_info *verb, char **bare,
                           GError **error) {
    /* A slide's name or an alert's text may have spaces without being quoted. */
    if (*bare && verb->positional & (FIELD_BIT(FIELD_SLIDE) | FIELD_BIT(FIELD_TEXT))) {
        g_autofree char *joined = g_strjoinv(" ", bare);
        return add_value(request, g_bit_nth_lsf(verb->positional, -1), joined, error);
    }
    for (int field = -1; *bare; bare++) {
        if (field != FIELD_VARIABLES)
            field = g_bit_nth_lsf(verb->positional, field);
        if (field < 0)
            return refuse(error, "unexpected \"%s\"; the form is: %s %s", *bare, verb->name,
                          verb->arguments);
        if (!add_value(request, field, *bare, error))
            return false;
    }
    return true;
}

static bool fill_request(json_t *request, char **words, GError **error) {
    enum verb verb = 0;
    for (char **word = words; *word; word++) {
        if (!g_utf8_validate(*word, -1, NULL))
            return refuse(error, "the text is not UTF-8");
    }
    if (!verb_find(words[0], &verb, error))
        return false;
    json_object_set_new(request, "command", json_string(verb_table[verb].name));
    g_autoptr(GPtrArray) bare = g_ptr_array_new();
    bool options_ended = false;
    while (*++words) {
        if (options_ended || !g_str_has_prefix(*words, "--"))
            g_ptr_array_add(bare, *words);
        else if (g_str_equal(*words, "--"))
            options_ended = true;
        else if (!add_option(request, &verb_table[verb], &words, error))
            return false;
    }
    g_ptr_array_add(bare, NULL);
    return add_bare_words(request, &verb_table[verb], (char **)bare->pdata, error);
}

json_t *request_from_words(char **words, GError **error) {
    json_auto_t *request = json_object();
    return fill_request(request, words, error) ? json_incref(request) : NULL;
}
