#include "media/worker/svg/selector.h"

#include "media/worker/svg/css.h"
#include "media/worker/svg/tree.h"

#include <stdlib.h>
#include <string.h>

#define COMBINATORS CSS_SPACE ">+~"
#define MAX_LENGTH 1024
/* Each descendant combinator multiplies the ways to match. */
#define MAX_STEPS 10000

static bool matches(const char *start, const char *end, xmlNode *node, int *steps);

/* The end of the name, class, id, attribute or pseudo-class at `at`. */
static const char *end_of_simple(const char *at) {
    return css_find(*at == '[' ? at : at + 1, *at == '[' ? "#.:" COMBINATORS : "#.:[" COMBINATORS);
}

static const char *next_simple(const char *at) {
    const char *close = *at == '[' ? css_find(at + 1, "]") : "";
    return *close ? close + 1 : end_of_simple(at);
}

static const char *last_compound(const char *start, const char *end) {
    for (const char *at = css_find(start, COMBINATORS); at < end; at = css_find(start, COMBINATORS))
        start = at + 1;
    return start;
}

static bool has_word(const char *words, const char *word) {
    g_autofree char *spaced = g_strdelimit(g_strdup(words ? words : ""), CSS_SPACE, ' ');
    return svg_word_in(word, spaced);
}

static bool matches_attribute(char *test, const xmlNode *node) {
    test[css_find(test, "]") - test] = '\0';
    size_t length = strcspn(test, "~|^$*=");
    char kind = test[length];
    char *equals = strchr(test, '=');
    g_autofree char *wanted = css_unquote(equals ? g_strstrip(equals + 1) : "");
    test[length] = '\0';
    const char *value = svg_get(node, g_strstrip(test));
    if (!value || !kind)
        return value != NULL;
    return kind == '~'   ? has_word(value, wanted)
           : kind == '^' ? g_str_has_prefix(value, wanted)
           : kind == '$' ? g_str_has_suffix(value, wanted)
           : kind == '*' ? strstr(value, wanted) != NULL
                         : g_str_equal(value, wanted);
}

/* `formula` is such as "2n+1". */
static bool is_nth(const char *name, const char *formula, xmlNode *node) {
    bool from_end = strstr(name, "last"), by_type = strstr(name, "of-type");
    gint64 place = 0;
    for (xmlNode *other = node; other; other = from_end ? other->next : other->prev)
        place += by_type ? svg_is(other, svg_name(node)) : other->type == XML_ELEMENT_NODE;
    g_autoptr(GString) text = g_string_new(formula);
    g_string_replace(text, " ", "", 0);
    g_string_replace(text, "odd", "2n+1", 1);
    g_string_replace(text, "even", "2n", 1);
    const char *n = strchr(text->str, 'n');
    char *end = NULL;
    gint64 period = n ? g_ascii_strtoll(text->str, &end, 10) : 0;
    if (n && end != n)
        period = *text->str == '-' ? -1 : 1;
    gint64 first = g_ascii_strtoll(n ? n + 1 : text->str, NULL, 10);
    gint64 distance = place - CLAMP(first, G_MININT, G_MAXINT);
    return period == 0 ? distance == 0 : distance % period == 0 && distance / period >= 0;
}

static bool matches_pseudo_class(char *name, xmlNode *node, int *steps) {
    char *argument = strchr(name, '(');
    if (!argument && g_str_equal(name, "root"))
        return node->parent->type != XML_ELEMENT_NODE;
    if (!argument && svg_word_in(name, "only-child only-of-type"))
        return is_nth(name, "1", node) &&
               is_nth(strstr(name, "child") ? "last-child" : "last-of-type", "1", node);
    if (!argument)
        return svg_word_in(name, "first-child last-child first-of-type last-of-type") &&
               is_nth(name, "1", node);
    *argument++ = '\0';
    argument[css_find(argument, ")") - argument] = '\0';
    if (g_str_has_prefix(name, "nth-"))
        return is_nth(name, argument, node);
    g_auto(GStrv) options = css_split(argument, ",");
    bool any = false;
    for (char **option = options; *option && !any; option++)
        any = matches(*option, strchr(*option, '\0'), node, steps);
    return g_str_equal(name, "not") ? !any : any && svg_word_in(name, "is where");
}

static bool matches_simple(const char *at, const char *end, xmlNode *node, int *steps) {
    g_autofree char *text = g_strndup(at, (size_t)(end - at));
    if (*text == '[')
        return matches_attribute(text + 1, node);
    if (*text == ':')
        return matches_pseudo_class(text + 1, node, steps);
    g_autofree char *name = css_unquote(text);
    if (*text == '#')
        return g_strcmp0(svg_get(node, "id"), name + 1) == 0;
    if (*text == '.')
        return has_word(svg_get(node, "class"), name + 1);
    return *text == '*' || svg_is(node, name);
}

static bool matches(const char *start, const char *end, xmlNode *node, int *steps) {
    const char *compound = last_compound(start, end);
    if (++*steps > MAX_STEPS || compound == end)
        return false;
    for (const char *at = compound; at < end; at = next_simple(at)) {
        if (!matches_simple(at, next_simple(at), node, steps))
            return false;
    }
    if (compound == start)
        return true;
    char combinator = ' ';
    for (end = compound; end > start && strchr(COMBINATORS, end[-1]); end--)
        combinator = g_ascii_isspace(end[-1]) ? combinator : end[-1];
    bool is_beside = combinator == '+' || combinator == '~';
    do {
        node = is_beside ? xmlPreviousElementSibling(node) : node->parent;
        if (!node || node->type != XML_ELEMENT_NODE)
            return false;
        if (matches(start, end, node, steps))
            return true;
    } while (combinator == ' ' || combinator == '~');
    return false;
}

bool selector_matches(const char *selector, xmlNode *node) {
    int steps = 0;
    size_t length = strlen(selector);
    return length <= MAX_LENGTH && matches(selector, selector + length, node, &steps);
}

static unsigned highest_specificity(const char *arguments) {
    g_autofree char *list = g_strndup(arguments, (size_t)(css_find(arguments, ")") - arguments));
    g_auto(GStrv) options = css_split(list, ",");
    unsigned highest = 0;
    for (char **option = options; *option && strlen(*option) <= MAX_LENGTH; option++) {
        unsigned own = selector_specificity(*option);
        highest = MAX(highest, own);
    }
    return highest;
}

unsigned selector_specificity(const char *selector) {
    unsigned total = 0;
    for (const char *at = selector; *at; at = next_simple(at)) {
        at += strspn(at, COMBINATORS);
        if (!*at)
            break;
        if (g_str_has_prefix(at, ":is(") || g_str_has_prefix(at, ":not("))
            total += highest_specificity(strchr(at, '(') + 1);
        else if (*at != '*' && !g_str_has_prefix(at, ":where("))
            total += *at == '#' ? 1U << 20 : strchr(".[:", *at) ? 1U << 10 : 1;
    }
    return total;
}

char *selector_key(const char *selector) {
    const char *key = "";
    for (const char *at = last_compound(selector, strchr(selector, '\0')); *at;
         at = next_simple(at)) {
        if (!strchr("[:*", *at))
            key = at;
    }
    g_autofree char *text = g_strndup(key, *key ? (size_t)(next_simple(key) - key) : 0);
    return css_unquote(text);
}
