#include "media/worker/svg/document.h"

#include "base/problem.h"
#include "media/worker/svg/tree.h"

#include <gio/gunixinputstream.h>
#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <string.h>
#include <unistd.h>

#define MAX_BYTES ((size_t)128 << 20)
#define MAX_ENTITY_BYTES ((size_t)32 << 20)
#define MAX_ENTITY_DEPTH 8
/* An entity that is empty still takes time. */
#define ENTITY_OVERHEAD 32

#if LIBXML_VERSION >= 21200
typedef const xmlError reported_error;
#else
typedef xmlError reported_error;
#endif

struct reading {
    size_t entity_bytes;
    xmlError fault;
};

GBytes *svg_read(int fd, GError **error) {
    g_autoptr(GInputStream) file = g_unix_input_stream_new(fd, FALSE);
    g_autoptr(GZlibDecompressor) gzip = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP);
    char first = 0;
    bool compressed = pread(fd, &first, 1, 0) == 1 && first == 0x1f;
    g_autoptr(GInputStream) stream =
        compressed ? g_converter_input_stream_new(file, G_CONVERTER(gzip)) : g_object_ref(file);
    g_autoptr(GByteArray) text = g_byte_array_new();
    guint8 chunk[65536];
    gssize size = 0;
    while (text->len <= MAX_BYTES &&
           (size = g_input_stream_read(stream, chunk, sizeof chunk, NULL, error)) > 0)
        g_byte_array_append(text, chunk, (guint)size);
    if (text->len > MAX_BYTES)
        g_set_error(error, SWELTER_ERROR, 0, "an SVG may be at most 128 MiB");
    return size == 0 ? g_byte_array_free_to_bytes(g_steal_pointer(&text)) : NULL;
}

/* One that names a file is declared as empty. */
static void declare_entity(void *parser, const xmlChar *name, int type, const xmlChar *public_id,
                           const xmlChar *system_id, xmlChar *content) {
    xmlChar nothing[] = "";
    bool is_parameter =
        type == XML_INTERNAL_PARAMETER_ENTITY || type == XML_EXTERNAL_PARAMETER_ENTITY;
    xmlSAX2EntityDecl(parser, name,
                      is_parameter ? XML_INTERNAL_PARAMETER_ENTITY : XML_INTERNAL_GENERAL_ENTITY,
                      NULL, NULL, content ? content : nothing);
}

static void add_size(const xmlEntity *entity, int depth, size_t *total) {
    const char *text = entity->content ? (const char *)entity->content : "";
    *total += depth > MAX_ENTITY_DEPTH ? MAX_ENTITY_BYTES + 1 : strlen(text) + ENTITY_OVERHEAD;
    for (text = strchr(text, '&'); text && *total <= MAX_ENTITY_BYTES;
         text = strchr(text + 1, '&')) {
        g_autofree char *name = g_strndup(text + 1, strcspn(text + 1, ";&"));
        const xmlEntity *inner = xmlGetDocEntity(entity->doc, (const xmlChar *)name);
        if (inner && inner->etype != XML_INTERNAL_PREDEFINED_ENTITY)
            add_size(inner, depth + 1, total);
    }
}

/* libxml2's own limit is off, since it comes with one on the size of an embedded picture. */
static xmlEntity *count_entity(xmlParserCtxt *parser, xmlEntity *entity) {
    size_t *total = &((struct reading *)parser->_private)->entity_bytes;
    if (entity && entity->etype != XML_INTERNAL_PREDEFINED_ENTITY)
        add_size(entity, 0, total);
    if (*total <= MAX_ENTITY_BYTES)
        return entity;
    parser->wellFormed = 0;
    xmlStopParser(parser);
    return NULL;
}

static xmlEntity *get_entity(void *parser, const xmlChar *name) {
    return count_entity(parser, xmlSAX2GetEntity(parser, name));
}

static xmlEntity *get_parameter_entity(void *parser, const xmlChar *name) {
    return count_entity(parser, xmlSAX2GetParameterEntity(parser, name));
}

/* libxml2 reads on after a fault, and its later errors only follow from the first. */
static void keep_first_fault(void *parser, reported_error *fault) {
    struct reading *reading = ((xmlParserCtxt *)parser)->_private;
    if (fault->level == XML_ERR_FATAL && reading->fault.code == XML_ERR_OK)
        xmlCopyError(fault, &reading->fault);
}

xmlDoc *svg_parse(GBytes *text, GError **error) {
    struct reading reading = {0};
    xmlParserCtxt *parser = xmlNewParserCtxt();
    parser->_private = &reading;
    parser->sax->serror = keep_first_fault;
    parser->sax->entityDecl = declare_entity;
    parser->sax->getEntity = get_entity;
    parser->sax->getParameterEntity = get_parameter_entity;
    g_autoptr(xmlDoc) document = xmlCtxtReadMemory(
        parser, g_bytes_get_data(text, NULL), (int)g_bytes_get_size(text), NULL, NULL,
        XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_HUGE | XML_PARSE_NOERROR |
            XML_PARSE_NOWARNING);
    xmlFreeParserCtxt(parser);
    g_autofree char *message = g_strdup(reading.fault.message ? reading.fault.message : "");
    int line = MAX(1, reading.fault.line);
    xmlResetError(&reading.fault);
    if (reading.entity_bytes > MAX_ENTITY_BYTES) {
        g_set_error(error, SWELTER_ERROR, 0,
                    "an SVG's entities may expand to at most 32 MiB, and nest 8 deep");
    } else if (!document) {
        g_set_error(error, SWELTER_ERROR, 0, "not a whole SVG; line %d: %s", line,
                    g_strstrip(message));
    } else if (!svg_is(xmlDocGetRootElement(document), "svg")) {
        g_set_error(error, SWELTER_ERROR, 0, "a web page or other XML, not an SVG");
    } else {
        return g_steal_pointer(&document);
    }
    return NULL;
}

GBytes *svg_write(xmlDoc *document) {
    xmlChar *text = NULL;
    int size = 0;
    xmlDocDumpMemoryEnc(document, &text, &size, "UTF-8");
    return g_bytes_new_with_free_func(text, (size_t)size, xmlFree, text);
}
