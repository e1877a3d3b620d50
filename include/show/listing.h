/* What the disk has at one path: a file, a folder's files, or a config's text. Immutable and
 * reference-counted. Making one may hang, so the daemon leaves that to a process (see disk.h). */
#pragma once

#include "base/problem.h"

#include <stdint.h>

#define FOLDER_MAX_FILES 200000
#define PLAYLIST_NAME "playlist.yaml"
#define CONFIG_MAX_BYTES ((size_t)4 * 1024 * 1024)

enum listing_mode {
    LIST_FILE,
    LIST_FOLDER,
    LIST_EITHER,
    LIST_CONFIG,        /* a file with its text, unless it is a folder or named like a picture */
    LIST_RECURSIVE = 4, /* a flag */
    LIST_TEXT = 8,      /* a file with its text */
    LIST_ONLY_PLAYLIST = 16, /* a flag: the folder's files may be left out */
};

struct listed_file {
    uint64_t stamp;      /* changes when the file does; 0 if it is absent */
    uint64_t storage;    /* its file system; 0 if that is not known */
    int64_t changed;     /* seconds since 1970 */
    uint32_t path;       /* see listing_path */
    uint8_t has_pages;   /* a PDF, or a TIFF with several */
    uint8_t may_be_live; /* if it is short, it is the clip of a Live Photo */
    uint16_t is_gap;     /* no file, but a name that could not be looked at, for a passing reason */
};

struct listing {
    bool is_folder;
    bool is_absent;        /* a text, or a folder, that is not there; the folder is then empty */
    bool incomplete;       /* a part could not be read, for a passing reason */
    GArray *files;         /* in natural order, without junk; just one if it is no folder */
    GString *paths;        /* end to end, each with its terminator */
    GPtrArray *folders;    /* that were entered */
    GPtrArray *companions; /* the paths that are left out as such; they are not packed */
    GPtrArray *problems;   /* errors all */
    GBytes *text;          /* of a config, a text or a folder's playlist; or NULL */
};

/* Asked before each path is touched. Returns its file system, or 0 if it must be left alone. */
typedef uint64_t storage_guard(const char *path);

/* `guard` may be NULL. A passing error at `path` itself gives NULL. */
struct listing *listing_make(const char *path, enum listing_mode mode, storage_guard *guard,
                             GError **error);
/* What is known of a path that could not be looked at: `error` is its one problem. */
struct listing *listing_of_error(const char *path, enum listing_mode mode, const GError *error);
/* Puts what `earlier` had in place of what could not be looked at. Only before it is shared. */
void listing_fill_gaps(struct listing *listing, const struct listing *earlier);
struct listing *listing_ref(struct listing *listing);
void listing_unref(struct listing *listing);
typedef struct listing Listing;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_unref)

const struct listed_file *listing_file(const struct listing *listing, size_t index);
const char *listing_path(const struct listing *listing, size_t index);
bool listing_equal(const struct listing *a, const struct listing *b);

/* For the way from one process to another. */
GVariant *listing_pack(const struct listing *listing);
struct listing *listing_unpack(GVariant *packed);
