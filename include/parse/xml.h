/* XML as programs really write it, read in one pass. No entity is expanded and no other file is
 * read: one such as &nbsp; reaches the handlers as it was typed. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct xml_name {
    const char *uri, *prefix, *local; /* "" where there is none */
};

struct xml_attribute {
    struct xml_name name;
    char *value;
};

struct xml_element {
    struct xml_name name;
    struct xml_attribute *attributes; /* only at its start */
    int attribute_count;
    int depth; /* the root's is 1 */
};

struct xml_handlers {
    /* False stops the reading. */
    bool (*start)(void *data, const struct xml_element *element, GError **error);
    void (*text)(void *data, const char *text, size_t size);
    void (*end)(void *data, const struct xml_element *element);
};

/* `text` is valid UTF-8, whatever it declares. What follows the root element is ignored. */
bool xml_read(const char *text, const struct xml_handlers *handlers, void *data, GError **error);
/* By its local name; "" if there is none. */
const char *xml_attribute(const struct xml_element *element, const char *name);
