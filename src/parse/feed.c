#include "parse/feed.h"

#include "base/problem.h"
#include "parse/feed_date.h"
#include "parse/html.h"
#include "parse/xml.h"

#include <string.h>
#include <time.h>

enum field { TITLE, DESCRIPTION, DATE, LINK, AUTHOR, CATEGORY, FIELD_COUNT };
static const char *const field_names[] = {"title", "description", "date",
                                          "link",  "author",      "category"};

/* The ways to give a field, the best first. With no prefix, it is in the item's own namespace. */
static const struct origin {
    const char *prefix, *name;
    enum field field;
    bool is_html;
} origins[] = {
    {"", "title", TITLE, false},
    {"dc", "title", TITLE, false},
    {"", "description", DESCRIPTION, true},
    {"", "summary", DESCRIPTION, false},
    {"", "content", DESCRIPTION, false},
    {"content", "encoded", DESCRIPTION, true},
    {"dc", "description", DESCRIPTION, false},
    {"media", "description", DESCRIPTION, false},
    {"", "pubDate", DATE, false},
    {"", "published", DATE, false},
    {"dc", "date", DATE, false},
    {"", "updated", DATE, false},
    {"atom", "updated", DATE, false},
    {"", "link", LINK, false},
    {"dc", "creator", AUTHOR, false},
    {"", "name", AUTHOR, false},
    {"", "author", AUTHOR, false},
    {"", "category", CATEGORY, false},
    {"dc", "subject", CATEGORY, false},
};

static const struct {
    const char *prefix, *uri;
} namespaces[] = {
    {"atom", "http://www.w3.org/2005/Atom"},
    {"content", "http://purl.org/rss/1.0/modules/content"},
    {"dc", "http://purl.org/dc/elements/1.1"},
    {"media", "http://search.yahoo.com/mrss"},
};

struct item {
    GString *values[FIELD_COUNT];
    const struct origin *origins[FIELD_COUNT];
};

struct feed {
    struct dataset_builder *builder;
    bool is_atom, has_channel;
    int count;
    struct item item, whole; /* the feed's author stands in for an entry's */
    /* The depths of the elements that are open, or 0. */
    int item_depth, group_depth, field_depth;
    const char *item_uri;
    const struct origin *origin;
    bool is_html, is_xhtml;
    GString *text;
};

static const char *prefix_of(const struct feed *feed, const struct xml_name *name) {
    if (!*name->uri)
        return name->prefix;
    /* libxml2 keeps one copy of each name. */
    if (name->uri == feed->item_uri)
        return "";
    for (size_t i = 0; i < G_N_ELEMENTS(namespaces); i++) {
        if (strncmp(name->uri, namespaces[i].uri, strlen(namespaces[i].uri)) == 0)
            return namespaces[i].prefix;
    }
    return "other";
}

/* RSS has "jo@example.org (Jo Smith)". */
static char *name_of_author(const char *words) {
    const char *open = strstr(words, " (");
    bool has_address = open && open == strchr(words, ' ') && g_str_has_suffix(words, ")") &&
                       memchr(words, '@', (size_t)(open - words));
    return has_address ? g_strndup(open + 2, strlen(open) - 3) : g_strdup(words);
}

static void store_field(struct feed *feed) {
    const struct origin *origin = feed->origin;
    enum field field = origin->field;
    struct item *item = feed->item_depth ? &feed->item : &feed->whole;
    bool is_more = origin == item->origins[field] && (field == AUTHOR || field == CATEGORY);
    if (item->origins[field] && item->origins[field] <= origin && !is_more)
        return;
    g_autofree char *words =
        html_to_words(feed->text->str, feed->is_html ? MARKUP_HTML : MARKUP_UNSURE);
    g_autofree char *value = field == DATE     ? feed_date_to_local(words)
                             : field == AUTHOR ? name_of_author(words)
                                               : g_strdup(words);
    if (!value || !*value)
        return;
    if (is_more)
        g_string_append_printf(item->values[field], ", %s", value);
    else
        g_string_assign(item->values[field], value);
    item->origins[field] = origin;
}

static void start_field(struct feed *feed, const struct origin *origin,
                        const struct xml_element *element) {
    const char *type = xml_attribute(element, "type"), *rel = xml_attribute(element, "rel");
    if ((origin->field == LINK && *rel && !g_str_equal(rel, "alternate")) ||
        (origin->field == DESCRIPTION && strchr(type, '/') && !strstr(type, "text") &&
         !strstr(type, "html")))
        return;
    feed->origin = origin;
    feed->field_depth = element->depth;
    feed->is_html = origin->is_html || (origin->field != LINK && strstr(type, "html"));
    feed->is_xhtml = strstr(type, "xhtml");
    const char *label = xml_attribute(element, "label");
    g_string_assign(feed->text, origin->field == LINK       ? xml_attribute(element, "href")
                                : origin->field != CATEGORY ? ""
                                : *label                    ? label
                                                            : xml_attribute(element, "term"));
}

static void start_part(struct feed *feed, const struct xml_element *element) {
    const char *prefix = prefix_of(feed, &element->name), *name = element->name.local;
    int parent = element->depth - 1;
    if (parent == MAX(feed->item_depth, 1) &&
        ((feed->is_atom && !*prefix && g_str_equal(name, "author")) ||
         (g_str_equal(prefix, "media") && g_str_equal(name, "group")))) {
        feed->group_depth = element->depth;
        return;
    }
    if (parent != feed->item_depth && parent != feed->group_depth)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(origins); i++) {
        if (g_str_equal(origins[i].name, name) && g_str_equal(origins[i].prefix, prefix))
            start_field(feed, &origins[i], element);
    }
}

static bool start_root(struct feed *feed, const struct xml_name *name, GError **error) {
    feed->is_atom = g_str_equal(name->local, "feed");
    feed->item_uri = name->uri;
    if (!feed->is_atom && !g_str_equal(name->local, "rss") && !g_str_equal(name->local, "RDF"))
        return refuse(error, "it is XML that starts with <%.*s>, not an RSS or Atom feed",
                      g_str_is_ascii(name->local) ? 40 : 0, name->local);
    return true;
}

static bool on_start(void *data, const struct xml_element *element, GError **error) {
    struct feed *feed = data;
    const char *name = element->name.local;
    if (element->depth == 1)
        return start_root(feed, &element->name, error);
    feed->has_channel |= g_str_equal(name, "channel");
    if (feed->field_depth) {
        g_string_append_printf(feed->text, "<%s>", name);
    } else if (!feed->item_depth && element->depth <= 3 &&
               g_str_equal(name, feed->is_atom ? "entry" : "item")) {
        feed->item_depth = element->depth;
        feed->item_uri = element->name.uri;
        if (++feed->count > FEED_MAX_ITEMS)
            return refuse(error, "a feed may have at most %d items", FEED_MAX_ITEMS);
    } else {
        start_part(feed, element);
    }
    return true;
}

static void on_text(void *data, const char *text, size_t size) {
    struct feed *feed = data;
    for (size_t i = 0; feed->field_depth && i < size; i++) {
        if (feed->is_xhtml && text[i] == '<')
            g_string_append(feed->text, "&lt;");
        else
            g_string_append_c(feed->text, text[i]);
    }
}

static void add_item(struct feed *feed) {
    dataset_open(feed->builder, VALUE_RECORD, NULL);
    for (enum field field = TITLE; field < FIELD_COUNT; field++) {
        const struct item *from =
            field == AUTHOR && !feed->item.origins[field] ? &feed->whole : &feed->item;
        dataset_add(feed->builder, field_names[field], from->values[field]->str);
        g_string_truncate(feed->item.values[field], 0);
        feed->item.origins[field] = NULL;
    }
    dataset_close(feed->builder);
}

static void on_end(void *data, const struct xml_element *element) {
    struct feed *feed = data;
    if (element->depth == feed->field_depth) {
        store_field(feed);
        feed->field_depth = 0;
    } else if (feed->field_depth) {
        g_string_append_printf(feed->text, "</%s>", element->name.local);
    } else if (element->depth == feed->group_depth) {
        feed->group_depth = 0;
    } else if (element->depth == feed->item_depth) {
        add_item(feed);
        feed->item_depth = 0;
    }
}

struct dataset *feed_to_dataset(const char *text, GError **error) {
    static const struct xml_handlers handlers = {on_start, on_text, on_end};
    tzset();
    g_autoptr(DatasetBuilder) builder = dataset_builder_create(DATA_FEED);
    g_autoptr(GString) field_text = g_string_new(NULL);
    struct feed feed = {.builder = builder, .text = field_text};
    for (int i = 0; i < FIELD_COUNT; i++) {
        feed.item.values[i] = g_string_new(NULL);
        feed.whole.values[i] = g_string_new(NULL);
    }
    dataset_open(builder, VALUE_LIST, NULL);
    bool is_read = xml_read(text, &handlers, &feed, error) &&
                   (feed.is_atom || feed.has_channel || feed.count > 0 ||
                    refuse(error, "it has no <channel>, so it is not an RSS feed"));
    dataset_close(builder);
    for (int i = 0; i < FIELD_COUNT; i++) {
        g_string_free(feed.item.values[i], TRUE);
        g_string_free(feed.whole.values[i], TRUE);
    }
    return is_read ? dataset_builder_finish(builder, USEC_NEVER, error) : NULL;
}
