#include "base/columns.h"

#include "base/dataset.h"
#include "base/text.h"

#include <string.h>

/* As name_fold gives them. */
static const char *const role_words[][7] = {
    [ROLE_SECTION] = {"section", "sections", "category"},
    [ROLE_NAME] = {"name", "item", "items", "itemname", "dish", "product"},
    [ROLE_DESCRIPTION] = {"description", "descriptions"},
    [ROLE_PRICE] = {"price", "prices"},
    [ROLE_TAGS] = {"tags", "tag", "allergens", "allergen", "dietary"},
    [ROLE_SOLD_OUT] = {"soldout"},
    [ROLE_HIDDEN] = {"hidden", "hide"},
};

/* Headers that are a price of that size. */
static const char *const size_words[] = {"small",  "medium", "large",    "regular", "glass",
                                         "bottle", "pint",   "halfpint", NULL};
/* Prices that are not for customers. */
static const char *const trade_words[] = {"cost",      "purchase", "buying",
                                          "wholesale", "supplier", NULL};

/* "Small" of "Price small", "price_small", "Small price" or "Price (Small)"; else NULL. */
static char *size_of_price(const char *header) {
    g_autoptr(GRegex) regex =
        g_regex_new("^\\W*price(?:[\\W_]*?\\((.*)\\)|[\\s_:,./-]+(.+?)|(\\d+))\\s*$|"
                    "^\\s*(.+?)[\\s_:,./-]+price\\s*$",
                    G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(regex, header, 0, &match);
    /* The count ends with the last group that took part. */
    return g_match_info_matches(match)
               ? g_match_info_fetch(match, g_match_info_get_match_count(match) - 1)
               : NULL;
}

enum column_role column_role_of(const char *header, char **size) {
    g_autofree char *key = name_fold(header);
    enum column_role found = ROLE_PLAIN;
    for (enum column_role role = ROLE_SECTION; role <= ROLE_HIDDEN; role++) {
        if (g_strv_contains(role_words[role], key))
            found = role;
    }
    g_autofree char *rest = strstr(key, "price") ? size_of_price(header) : NULL;
    g_autofree char *rest_key = rest ? name_fold(rest) : NULL;
    if (g_strv_contains(size_words, key))
        rest = g_strdup(header);
    else if (rest && g_strv_contains(trade_words, rest_key))
        g_clear_pointer(&rest, g_free);
    if (size)
        *size = g_strdup(rest ? rest : "");
    return rest ? ROLE_PRICE : found;
}

const char *const *column_role_keys(enum column_role role) {
    return role_words[role];
}

bool cell_is_true(const char *cell) {
    static const char *const false_words[] = {
        "falsch", "faux", "falso", "onwaar", "falskt", "falsk", "usann", "epätosi",
        "fałsz",  "ложь", "nein",  "non",    "nee",    "nej",   "não",   "nie",
        "нет",    "-",    "–",     "—",      "☐",      "na",    "none",  NULL};
    g_autofree char *key = name_fold(cell);
    return text_is_true(cell) && !g_strv_contains(false_words, key);
}
