#include "parse/xml.h"

#include "base/problem.h"
#include "parse/cell.h"

#include <libxml/chvalid.h>
#include <libxml/parser.h>
#include <string.h>

/* libxml2 takes quadratic time over the first three. */
#define MAX_NAMES 10000
#define MAX_ATTRIBUTES 500
#define MAX_NAMESPACES 200
#define MAX_DEPTH 200

struct reader {
    xmlParserCtxt *parser;
    const struct xml_handlers *handlers;
    void *data;
    int depth;
    int namespaces[MAX_DEPTH + 1]; /* how many are in scope at each depth */
    bool is_complete;
    GError *error;
};

/* Whether XML knows the entity at this &. */
static bool is_reference(const char *at) {
    static const char *const known[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (strncmp(at, known[i], strlen(known[i])) == 0)
            return true;
    }
    if (at[1] != '#')
        return false;
    bool is_hex = at[2] == 'x';
    const char *digits = at + 2 + is_hex;
    size_t count = strspn(digits, is_hex ? "0123456789abcdefABCDEF" : "0123456789");
    guint64 number = count > 0 && count < 9 ? g_ascii_strtoull(digits, NULL, is_hex ? 16 : 10) : 0;
    return digits[count] == ';' && xmlIsCharQ(number) && (number < 0x80 || number >= 0xa0);
}

/* Where the CDATA or comment that starts at `at` ends; `at` itself if none does. */
static const char *literal_end(const char *at) {
    const char *close = strncmp(at, "<![CDATA[", 9) == 0 ? "]]>"
                        : strncmp(at, "<!--", 4) == 0    ? "-->"
                                                         : NULL;
    while (close && *at && strncmp(at, close, 3) != 0)
        at++;
    return at;
}

static bool check_tag(const char *at, GError **error) {
    bool is_doctype = strncmp(at, "<!DOCTYPE", 9) == 0;
    int values = 0;
    char quote = '\0';
    for (at++; *at && (quote || *at != '>') && (is_doctype || *at != '<'); at++) {
        if (*at == quote)
            quote = '\0';
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else if (!quote && is_doctype && strchr("[<", *at))
            return refuse(error, "it defines entities or types of its own, which are not read");
        values += !quote && *at == '=';
        if (is_doctype && *at == '<')
            return refuse(error, "its DOCTYPE is not valid");
    }
    if (values > MAX_ATTRIBUTES)
        return refuse(error, "a tag has more than %d attributes", MAX_ATTRIBUTES);
    return true;
}

/* Escapes each & and < that cannot be markup, and takes out what XML does not allow. */
static bool mend(const char *text, GString *mended, GError **error) {
    const char *literal = text;
    for (const char *at = text; *at; at++) {
        bool is_markup = at >= literal;
        if (is_markup && *at == '&' && !is_reference(at)) {
            g_string_append(mended, "&amp;");
        } else if (is_markup && *at == '<' && at[1] && strchr(" =0123456789", at[1])) {
            g_string_append(mended, "&lt;");
        } else {
            if (is_markup && *at == '<') {
                literal = literal_end(at);
                if (literal == at && !check_tag(at, error))
                    return false;
            }
            bool is_control = (guchar)*at < ' ' && !strchr("\t\r\n", *at);
            g_string_append_c(mended, is_control ? ' ' : *at);
        }
    }
    return true;
}

static struct xml_name name_of(const xmlChar *local, const xmlChar *prefix, const xmlChar *uri) {
    return (struct xml_name){uri ? (const char *)uri : "", prefix ? (const char *)prefix : "",
                             (const char *)local};
}

static bool check_names(struct reader *reader) {
    if (xmlDictSize(reader->parser->dict) <= MAX_NAMES)
        return true;
    xmlStopParser(reader->parser);
    return refuse(&reader->error, "its tags have more than %d different names", MAX_NAMES);
}

static void on_instruction(void *data, const xmlChar *target, const xmlChar *content) {
    check_names(data);
}

static void on_start(void *data, const xmlChar *local, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted, const xmlChar **attributes) {
    struct reader *reader = data;
    int in_scope = reader->namespaces[reader->depth] + namespace_count;
    if (!check_names(reader))
        return;
    if (reader->depth == MAX_DEPTH || in_scope > MAX_NAMESPACES) {
        (void)refuse(&reader->error, "it has more than %d levels or %d namespaces", MAX_DEPTH,
                     MAX_NAMESPACES);
        xmlStopParser(reader->parser);
        return;
    }
    reader->namespaces[++reader->depth] = in_scope;
    struct xml_element element = {.name = name_of(local, prefix, uri),
                                  .attributes = g_new(struct xml_attribute, attribute_count),
                                  .attribute_count = attribute_count,
                                  .depth = reader->depth};
    for (int i = 0; i < attribute_count; i++) {
        const xmlChar **parts = attributes + (5 * i);
        element.attributes[i] =
            (struct xml_attribute){name_of(parts[0], parts[1], parts[2]),
                                   g_strndup((const char *)parts[3], (gsize)(parts[4] - parts[3]))};
    }
    bool goes_on = reader->handlers->start(reader->data, &element, &reader->error);
    for (int i = 0; i < attribute_count; i++)
        g_free(element.attributes[i].value);
    g_free(element.attributes);
    if (!goes_on)
        xmlStopParser(reader->parser);
}

static void on_end(void *data, const xmlChar *local, const xmlChar *prefix, const xmlChar *uri) {
    struct reader *reader = data;
    struct xml_element element = {.name = name_of(local, prefix, uri), .depth = reader->depth--};
    reader->handlers->end(reader->data, &element);
    reader->is_complete = reader->depth == 0;
    if (reader->is_complete)
        xmlStopParser(reader->parser);
}

static void on_text(void *data, const xmlChar *text, int size) {
    struct reader *reader = data;
    reader->handlers->text(reader->data, (const char *)text, (size_t)size);
}

static void explain(struct reader *reader, int lines_before, GError **error) {
    const xmlError *fault = xmlCtxtGetLastError(reader->parser);
    if (reader->error) {
        g_propagate_error(error, reader->error);
    } else if (!fault || !fault->message || fault->code == XML_ERR_DOCUMENT_END) {
        (void)refuse(error, "it ends too soon, so it may be half-written");
    } else {
        g_autofree char *reason = g_utf8_make_valid(fault->message, -1);
        (void)refuse(error, "line %d: not valid XML: %s", lines_before + fault->line,
                     cell_cut(cell_one_line(reason), 200));
    }
}

bool xml_read(const char *text, const struct xml_handlers *handlers, void *data, GError **error) {
    int lines_before = 0;
    for (; g_ascii_isspace(*text); text++)
        lines_before += *text == '\n';
    g_autoptr(GString) mended = g_string_new(NULL);
    if (!mend(text, mended, error))
        return false;
    xmlSAXHandler sax = {.initialized = XML_SAX2_MAGIC,
                         .startElementNs = on_start,
                         .endElementNs = on_end,
                         .processingInstruction = on_instruction,
                         .characters = on_text,
                         .ignorableWhitespace = on_text};
    struct reader reader = {.handlers = handlers, .data = data};
    reader.parser = xmlCreatePushParserCtxt(&sax, &reader, NULL, 0, NULL);
    if (!reader.parser)
        return refuse_as(error, ERROR_PASSING, "out of memory");
    /* NOENT is for &amp; in attributes, since `mend` leaves no entity that a file could define. */
    xmlCtxtUseOptions(reader.parser, XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_HUGE |
                                         XML_PARSE_IGNORE_ENC | XML_PARSE_NOERROR |
                                         XML_PARSE_NOWARNING);
    xmlParseChunk(reader.parser, mended->str, (int)mended->len, true);
    if (!reader.is_complete)
        explain(&reader, lines_before, error);
    xmlFreeParserCtxt(reader.parser);
    return reader.is_complete;
}

const char *xml_attribute(const struct xml_element *element, const char *name) {
    for (int i = 0; i < element->attribute_count; i++) {
        if (g_str_equal(element->attributes[i].name.local, name))
            return element->attributes[i].value;
    }
    return "";
}
