/* libtiff is not used, since it cannot open most RAW files, and swelter-disk links no decoder. */
#include "base/tiff.h"

#include <stdint.h>
#include <unistd.h>

#define MAX_DIRECTORIES 4096
#define MAX_ENTRIES 256
#define MAX_CHILDREN 8
#define BIG_ENTRY_SIZE 20

enum tag {
    TAG_NEW_SUBFILE_TYPE = 254,
    TAG_SUBFILE_TYPE = 255,
    TAG_WIDTH = 256,
    TAG_PHOTOMETRIC = 262,
    TAG_ORIENTATION = 274,
    TAG_TILE_WIDTH = 322,
    TAG_CHILDREN = 330,
    TAG_DNG_VERSION = 50706,
};
enum { SUBFILE_REDUCED = 1, SUBFILE_PAGE = 2, SUBFILE_MASK = 4, OLD_SUBFILE_REDUCED = 2 };
enum { PHOTOMETRIC_CFA = 32803, PHOTOMETRIC_LINEAR_RAW = 34892 };

struct tiff {
    int fd;
    off_t start;
    bool is_big_endian;
    size_t word; /* the size of an offset: 8 in a BigTIFF */
    uint64_t first;
};

struct directory {
    uint64_t next, width, subfile_type, orientation;
    uint64_t child_count, children; /* the one child's offset, or that of the list */
    bool is_raw, is_tiled;
};

uint64_t tiff_number(const uint8_t *bytes, size_t size, bool is_big_endian) {
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[is_big_endian ? i : size - 1 - i];
    return number;
}

static uint64_t number_in(const struct tiff *tiff, const uint8_t *bytes, size_t size) {
    return tiff_number(bytes, size, tiff->is_big_endian);
}

static bool read_at(const struct tiff *tiff, uint64_t offset, uint8_t *bytes, size_t size) {
    return offset < INT64_MAX / 2 &&
           pread(tiff->fd, bytes, size, tiff->start + (off_t)offset) == (ssize_t)size;
}

/* 0 past the end. */
static uint64_t number_at(const struct tiff *tiff, uint64_t offset, size_t size) {
    uint8_t bytes[8];
    return read_at(tiff, offset, bytes, size) ? number_in(tiff, bytes, size) : 0;
}

static struct tiff tiff_of(int fd, off_t start) {
    struct tiff tiff = {.fd = fd, .start = start};
    tiff.is_big_endian = number_at(&tiff, 0, 1) == 'M';
    tiff.word = number_at(&tiff, 2, 2) == 43 ? 8 : 4;
    tiff.first = number_at(&tiff, tiff.word, tiff.word);
    return tiff;
}

static void read_entry(const struct tiff *tiff, const uint8_t *entry, struct directory *directory) {
    enum { TYPE_SHORT = 3, TYPE_LONG = 4, TYPE_DIRECTORY = 13 };
    uint64_t tag = number_in(tiff, entry, 2), type = number_in(tiff, entry + 2, 2);
    uint64_t count = number_in(tiff, entry + 4, tiff->word);
    size_t size = type == TYPE_SHORT                            ? 2
                  : type == TYPE_LONG || type == TYPE_DIRECTORY ? 4
                                                                : tiff->word;
    uint64_t value = number_in(tiff, entry + 4 + tiff->word, size);
    if (tag == TAG_NEW_SUBFILE_TYPE)
        directory->subfile_type |= value;
    if (tag == TAG_SUBFILE_TYPE && value == OLD_SUBFILE_REDUCED)
        directory->subfile_type |= SUBFILE_REDUCED;
    if (tag == TAG_WIDTH)
        directory->width = value;
    if (tag == TAG_ORIENTATION && value <= 8)
        directory->orientation = value;
    if (tag == TAG_CHILDREN) {
        directory->child_count = count;
        directory->children = value;
    }
    directory->is_tiled |= tag == TAG_TILE_WIDTH;
    directory->is_raw |=
        tag == TAG_DNG_VERSION ||
        (tag == TAG_PHOTOMETRIC && (value == PHOTOMETRIC_CFA || value == PHOTOMETRIC_LINEAR_RAW));
}

static bool read_directory(const struct tiff *tiff, uint64_t offset, struct directory *directory) {
    size_t count_size = tiff->word == 8 ? 8 : 2, entry_size = 4 + (2 * tiff->word);
    uint64_t count = offset ? number_at(tiff, offset, count_size) : 0;
    uint8_t entries[MAX_ENTRIES * BIG_ENTRY_SIZE];
    size_t size = (size_t)MIN(count, MAX_ENTRIES) * entry_size;
    if (count == 0 || count > UINT16_MAX || !read_at(tiff, offset + count_size, entries, size))
        return false;
    *directory = (struct directory){
        .next = number_at(tiff, offset + count_size + (count * entry_size), tiff->word)};
    for (size_t at = 0; at < size; at += entry_size)
        read_entry(tiff, entries + at, directory);
    return true;
}

bool tiff_is_camera_raw(int fd) {
    struct tiff tiff = tiff_of(fd, 0);
    struct directory first, child;
    if (!read_directory(&tiff, tiff.first, &first))
        return false;
    for (uint64_t i = 0; i < MIN(first.child_count, MAX_CHILDREN); i++) {
        uint64_t offset = first.child_count == 1
                              ? first.children
                              : number_at(&tiff, first.children + (i * tiff.word), tiff.word);
        if (read_directory(&tiff, offset, &child) && child.is_raw)
            return true;
    }
    return first.is_raw;
}

int tiff_orientation(int fd, off_t start) {
    struct tiff tiff = tiff_of(fd, start);
    struct directory first;
    return read_directory(&tiff, tiff.first, &first) ? (int)first.orientation : 0;
}

/* Some programs do not mark a pyramid's levels, but those are tiled and ever smaller. */
static bool is_page(const struct directory *directory, uint64_t last_page_width) {
    if (directory->subfile_type & (SUBFILE_REDUCED | SUBFILE_MASK))
        return false;
    return directory->subfile_type & SUBFILE_PAGE || !directory->is_tiled ||
           directory->width > (last_page_width + 1) / 2;
}

GArray *tiff_list_pages(int fd, guint limit) {
    struct tiff tiff = tiff_of(fd, 0);
    GArray *pages = g_array_sized_new(FALSE, TRUE, sizeof(int), 1);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    struct directory directory = {.next = tiff.first};
    uint64_t width = 0;
    for (int number = 0; number < MAX_DIRECTORIES && pages->len < limit; number++) {
        if (!g_hash_table_add(seen, g_memdup2(&directory.next, sizeof directory.next)) ||
            !read_directory(&tiff, directory.next, &directory))
            break;
        if (is_page(&directory, width)) {
            g_array_append_val(pages, number);
            width = directory.width;
        }
    }
    return g_array_set_size(pages, MAX(pages->len, 1));
}
