/* The boxes are those of ISO/IEC 23008-12. What is malformed is left for libheif to refuse. */
#include "media/worker/heif_boxes.h"

#include <string.h>

#define BOX_HEADER 8
/* A "full" box starts with its version and flags. */
#define FULL_HEADER 4
#define MAX_PROPERTIES 0x7fff

/* Bytes that are read from the front. */
struct cursor {
    uint8_t *at, *end;
};

struct box {
    uint8_t *start; /* NULL if there is none */
    struct cursor body;
};

/* An entry of `iref`. */
struct reference {
    struct box box;
    uint32_t from, count;
    struct cursor targets;
};

struct meta {
    struct cursor children;
    uint32_t primary;
    struct box references;
    size_t id_size; /* in a reference */
};

static size_t left_in(struct cursor cursor) {
    return (size_t)(cursor.end - cursor.at);
}

/* 0 past the end. */
static uint32_t take(struct cursor *cursor, size_t size) {
    uint32_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | (cursor->at < cursor->end ? *cursor->at++ : 0);
    return number;
}

static uint8_t *put(uint8_t *to, size_t number, size_t size) {
    for (size_t i = size; i > 0; i--, number >>= 8)
        to[i - 1] = (uint8_t)number;
    return to + size;
}

static bool take_box(struct cursor *cursor, struct box *box) {
    uint8_t *start = cursor->at;
    size_t room = left_in(*cursor);
    if (room < BOX_HEADER)
        return false;
    uint64_t size = take(cursor, 4);
    take(cursor, 4);
    if (size == 1) {
        size = (uint64_t)take(cursor, 4) << 32;
        size |= take(cursor, 4);
    }
    if (size > room || size < (size_t)(cursor->at - start))
        return false;
    *box = (struct box){start, {cursor->at, start + size}};
    cursor->at = box->body.end;
    return true;
}

static bool is_type(struct box box, const char *type) {
    return box.start && memcmp(box.start + 4, type, 4) == 0;
}

static struct box find_box(struct cursor cursor, const char *type) {
    for (struct box box; take_box(&cursor, &box);) {
        if (is_type(box, type))
            return box;
    }
    return (struct box){0};
}

static uint32_t take_version(struct cursor *cursor) {
    return take(cursor, FULL_HEADER) >> 24;
}

static struct meta meta_of(struct cursor file) {
    struct meta meta = {.children = find_box(file, "meta").body};
    take_version(&meta.children);
    struct cursor primary = find_box(meta.children, "pitm").body;
    meta.primary = take(&primary, take_version(&primary) == 0 ? 2 : 4);
    meta.references = find_box(meta.children, "iref");
    meta.id_size = take_version(&meta.references.body) == 0 ? 2 : 4;
    return meta;
}

static bool take_reference(const struct meta *meta, struct cursor *list, struct reference *entry) {
    if (!take_box(list, &entry->box))
        return false;
    entry->targets = entry->box.body;
    entry->from = take(&entry->targets, meta->id_size);
    entry->count = take(&entry->targets, 2);
    return true;
}

static bool names_primary(const struct meta *meta, struct reference entry) {
    for (uint32_t i = 0; i < entry.count && left_in(entry.targets) >= meta->id_size; i++) {
        if (take(&entry.targets, meta->id_size) == meta->primary)
            return true;
    }
    return false;
}

/* Writes what is kept of `entry` at `to`, which is not after it. Returns the end of that. */
static uint8_t *keep_reference(const struct meta *meta, struct reference entry, uint8_t *to) {
    bool is_about = is_type(entry.box, "cdsc") || (is_type(entry.box, "auxl") && entry.count > 1);
    if (is_type(entry.box, "thmb") || (is_about && !names_primary(meta, entry)))
        return to;
    size_t size = (size_t)(entry.box.body.end - entry.box.start);
    memmove(to, entry.box.start, size);
    if (!is_about)
        return to + size;
    uint8_t *end = put(to + BOX_HEADER, entry.from, meta->id_size);
    end = put(put(end, 1, 2), meta->primary, meta->id_size);
    put(to, (size_t)(end - to), 4);
    return end;
}

static bool has_short_header(struct box box) {
    return box.start && take(&(struct cursor){box.start, box.body.end}, 4) != 1;
}

void heif_simplify_references(uint8_t *file, size_t size) {
    struct meta meta = meta_of((struct cursor){file, file + size});
    struct box handler = find_box(meta.children, "hdlr"), references = meta.references;
    if (!has_short_header(handler) || !has_short_header(references) ||
        handler.start > references.start)
        return;
    struct cursor list = references.body;
    uint8_t *end = list.at;
    for (struct reference entry; take_reference(&meta, &list, &entry);)
        end = keep_reference(&meta, entry, end);
    put(references.start, (size_t)(end - references.start), 4);
    /* Nothing after the list may move, so the handler's name takes up the bytes that are saved. */
    size_t saved = (size_t)(references.body.end - end);
    memmove(handler.body.end + saved, handler.body.end, (size_t)(end - handler.body.end));
    memset(handler.body.end, 0, saved);
    put(handler.start, (size_t)(handler.body.end - handler.start) + saved, 4);
}

/* The main picture's first tile, and the pictures that belong to it, such as its alpha. */
static uint32_t find_relatives(const struct meta *meta, GHashTable *auxiliaries) {
    struct cursor list = meta->references.body;
    uint32_t tile = 0;
    for (struct reference entry; take_reference(meta, &list, &entry);) {
        if (is_type(entry.box, "auxl") && names_primary(meta, entry))
            g_hash_table_add(auxiliaries, GUINT_TO_POINTER(entry.from));
        if (is_type(entry.box, "dimg") && entry.from == meta->primary)
            tile = take(&entry.targets, meta->id_size);
    }
    return tile;
}

static double take_fraction(struct cursor *cursor) {
    double numerator = (int32_t)take(cursor, 4);
    uint32_t denominator = take(cursor, 4);
    return denominator ? numerator / denominator : 0;
}

/* The stored picture is first mirrored left to right, if at all, and then turned clockwise. */
struct pose {
    bool is_mirrored;
    unsigned quarters;
};

static void read_crop(struct cursor body, struct pose pose, struct heif_layout *layout) {
    double width = take_fraction(&body);
    double height = take_fraction(&body);
    double right = take_fraction(&body);
    double down = take_fraction(&body);
    for (unsigned i = 0; i < pose.quarters; i++) {
        double before = right;
        right = down;
        down = -before;
    }
    layout->width = pose.quarters % 2 ? height : width;
    layout->height = pose.quarters % 2 ? width : height;
    layout->right += pose.is_mirrored ? -right : right;
    layout->down += down;
}

static void read_transform(struct box property, struct pose *pose, struct heif_layout *layout) {
    if (is_type(property, "clap")) {
        read_crop(property.body, *pose, layout);
    } else if (is_type(property, "irot")) {
        pose->quarters = (pose->quarters + 4 - (take(&property.body, 1) & 3)) % 4;
    } else {
        bool swaps_sides = take(&property.body, 1) & 1;
        *pose = (struct pose){!pose->is_mirrored, ((swaps_sides ? 4 : 6) - pose->quarters) % 4};
    }
}

static void read_colour(struct box property, struct colour_tags *tags) {
    struct cursor body = property.body;
    if (is_type(property, "clli"))
        tags->peak = take(&body, 2);
    if (is_type(property, "colr") && left_in(body) > 4 && memcmp(body.at, "nclx", 4) == 0) {
        body.at += 4;
        tags->primaries = (int)take(&body, 2);
        tags->transfer = (int)take(&body, 2);
    }
}

static void read_setup(struct box property, struct heif_stream *stream) {
    if (!is_type(property, "av1C") && !is_type(property, "hvcC"))
        return;
    stream->is_av1 = is_type(property, "av1C");
    stream->setup = property.body.at;
    stream->setup_size = left_in(property.body);
}

/* The first piece of an item's data. Empty unless it is given by its place in the file. */
static struct cursor find_data(const struct meta *meta, uint32_t wanted, struct cursor file) {
    struct cursor list = find_box(meta->children, "iloc").body;
    uint32_t version = take_version(&list), sizes = take(&list, 2);
    size_t id_size = version < 2 ? 2 : 4;
    for (uint32_t items = take(&list, id_size); items > 0 && left_in(list) > 0; items--) {
        uint32_t item = take(&list, id_size);
        uint32_t method = take(&list, version > 0 ? 2 : 0);
        take(&list, 2);
        uint64_t base = take(&list, sizes >> 4 & 15);
        for (uint32_t pieces = take(&list, 2); pieces > 0 && sizes >> 8 != 0; pieces--) {
            take(&list, version > 0 ? sizes & 15 : 0);
            uint64_t start = base + take(&list, sizes >> 12);
            uint64_t end = start + take(&list, sizes >> 8 & 15);
            if (item == wanted && method == 0 && end <= left_in(file))
                return (struct cursor){file.at + start, file.at + end};
        }
    }
    return (struct cursor){file.at, file.at};
}

static GArray *list_properties(struct cursor cursor) {
    GArray *properties = g_array_new(FALSE, FALSE, sizeof(struct box));
    for (struct box box; properties->len < MAX_PROPERTIES && take_box(&cursor, &box);)
        g_array_append_val(properties, box);
    return properties;
}

struct heif_layout heif_take_layout(uint8_t *file, size_t size) {
    static const int orientations[2][4] = {{1, 6, 3, 8}, {2, 7, 4, 5}};
    struct meta meta = meta_of((struct cursor){file, file + size});
    g_autoptr(GHashTable) auxiliaries = g_hash_table_new(NULL, NULL);
    uint32_t tile = find_relatives(&meta, auxiliaries);
    struct cursor boxes = find_box(meta.children, "iprp").body;
    g_autoptr(GArray) properties = list_properties(find_box(boxes, "ipco").body);
    struct cursor list = find_box(boxes, "ipma").body;
    uint32_t header = take(&list, FULL_HEADER);
    size_t id_size = header >> 24 == 0 ? 2 : 4, index_size = header & 1 ? 2 : 1;
    struct heif_layout layout = {0};
    struct colour_tags of_tile = {0};
    struct pose pose = {0};
    for (uint32_t items = take(&list, 4); items > 0 && left_in(list) > 0; items--) {
        uint32_t item = take(&list, id_size);
        bool is_primary = item == meta.primary;
        bool is_posed = is_primary || g_hash_table_contains(auxiliaries, GUINT_TO_POINTER(item));
        uint32_t count = take(&list, 1);
        uint8_t *kept = list.at;
        for (; count > 0 && left_in(list) >= index_size; count--) {
            /* The top bit marks a property as essential, and 0 stands for none. */
            uint32_t entry = take(&list, index_size);
            uint32_t index = entry & (index_size == 2 ? 0x7fff : 0x7f);
            struct box box = index > 0 && index <= properties->len
                                 ? g_array_index(properties, struct box, index - 1)
                                 : (struct box){0};
            bool transforms = is_type(box, "clap") || is_type(box, "irot") || is_type(box, "imir");
            if (index > 0 && !(transforms && is_posed))
                kept = put(kept, entry, index_size);
            if (transforms && is_primary)
                read_transform(box, &pose, &layout);
            if (is_primary || item == tile) {
                read_colour(box, is_primary ? &layout.colour : &of_tile);
                read_setup(box, &layout.stream);
            }
        }
        /* At the end, since libheif 1.15 looks no further than the first. */
        memset(kept, 0, (size_t)(list.at - kept));
    }
    if (layout.colour.primaries == 0)
        layout.colour = of_tile;
    struct cursor data =
        find_data(&meta, tile ? tile : meta.primary, (struct cursor){file, file + size});
    layout.stream.data = data.at;
    layout.stream.data_size = left_in(data);
    layout.orientation = orientations[pose.is_mirrored][pose.quarters];
    return layout;
}
