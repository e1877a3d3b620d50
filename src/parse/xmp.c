#include "parse/xmp.h"

#include "parse/cell.h"
#include "parse/xml.h"

#include <string.h>

#define RDF "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
#define DC "http://purl.org/dc/elements/1.1/"
#define PHOTOSHOP "http://ns.adobe.com/photoshop/1.0/"

static const struct xml_name properties[TAG_COUNT] = {
    [TAG_TITLE] = {DC, .local = "title"},
    [TAG_HEADLINE] = {PHOTOSHOP, .local = "Headline"},
    [TAG_DESCRIPTION] = {DC, .local = "description"},
    [TAG_AUTHOR] = {DC, .local = "creator"},
    [TAG_SUBLOCATION] = {"http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/", .local = "Location"},
    [TAG_CITY] = {PHOTOSHOP, .local = "City"},
    [TAG_COUNTRY] = {PHOTOSHOP, .local = "Country"},
    [TAG_TAKEN] = {"http://ns.adobe.com/exif/1.0/", .local = "DateTimeOriginal"},
    [TAG_CREATED] = {PHOTOSHOP, .local = "DateCreated"},
};

struct packet {
    struct photo_tags *tags;
    int rdf_depth;
    enum photo_tag tag; /* of the property that is open, or TAG_COUNT */
    bool is_default;    /* the language of the list's item that is open */
    GString *text;
};

static enum photo_tag tag_of(const struct xml_name *name) {
    enum photo_tag tag = 0;
    while (tag < TAG_COUNT && (g_strcmp0(properties[tag].local, name->local) != 0 ||
                               g_strcmp0(properties[tag].uri, name->uri) != 0))
        tag++;
    return tag;
}

/* Each author counts, but only one language of a text. */
static void store(struct packet *packet, enum photo_tag tag, const char *text) {
    g_autofree char *value = cell_cut(cell_trimmed(text), TAG_MAX_BYTES);
    char **stored = &packet->tags->values[tag];
    bool is_more = *stored && tag == TAG_AUTHOR && strlen(*stored) < TAG_MAX_BYTES;
    if (!*value || (*stored && !is_more && !packet->is_default))
        return;
    char *whole = is_more ? g_strconcat(*stored, ", ", value, NULL) : g_strdup(value);
    g_free(*stored);
    *stored = whole;
}

/* The picture's own properties are two levels below rdf:RDF, or are attributes of the level
 * between. Deeper ones are of other things, such as the files that it was made from. */
static bool on_start(void *data, const struct xml_element *element, GError **error) {
    struct packet *packet = data;
    if (!packet->rdf_depth && g_str_equal(element->name.uri, RDF))
        packet->rdf_depth = element->depth;
    int level = packet->rdf_depth ? element->depth - packet->rdf_depth : 0;
    packet->is_default = g_str_equal(xml_attribute(element, "lang"), "x-default");
    for (int i = 0; level == 1 && i < element->attribute_count; i++) {
        enum photo_tag tag = tag_of(&element->attributes[i].name);
        if (tag < TAG_COUNT)
            store(packet, tag, element->attributes[i].value);
    }
    if (level == 2)
        packet->tag = tag_of(&element->name);
    g_string_truncate(packet->text, 0);
    return true;
}

static void on_text(void *data, const char *text, size_t size) {
    struct packet *packet = data;
    if (packet->tag < TAG_COUNT)
        g_string_append_len(packet->text, text, (gssize)size);
}

static void on_end(void *data, const struct xml_element *element) {
    struct packet *packet = data;
    if (packet->tag < TAG_COUNT)
        store(packet, packet->tag, packet->text->str);
    g_string_truncate(packet->text, 0);
    if (element->depth == packet->rdf_depth + 2)
        packet->tag = TAG_COUNT;
}

void xmp_read_tags(const guint8 *bytes, size_t size, struct photo_tags *tags) {
    static const struct xml_handlers handlers = {on_start, on_text, on_end};
    g_autofree char *raw = g_strndup((const char *)bytes, size);
    g_autofree char *valid = g_utf8_make_valid(raw, -1);
    g_autoptr(GString) text = g_string_new(NULL);
    struct packet packet = {.tags = tags, .tag = TAG_COUNT, .text = text};
    xml_read(valid, &handlers, &packet, NULL);
}
