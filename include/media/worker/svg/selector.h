/* CSS selectors. One that needs a pointer, or is not known, matches nothing. */
#pragma once

#include <glib.h>
#include <libxml/tree.h>
#include <stdbool.h>

/* `selector` is one of a list, trimmed. */
bool selector_matches(const char *selector, xmlNode *node);
unsigned selector_specificity(const char *selector);
/* Something that every match has: "#id", ".class", an element's name, or else "". */
char *selector_key(const char *selector);
