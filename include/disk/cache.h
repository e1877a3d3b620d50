/* The folder of prepared files, which has a limit on its size. swelter-disk writes them. */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

/* `given` may be NULL. The caller frees it. */
char *cache_choose_folder(const char *given);
/* In bytes. */
guint64 cache_limit(void);

/* The files that have gone unused for longest make room for a new one. */
struct cache_rules {
    const char *const *folders; /* that share the limit; NULL for only the file's own */
    guint32 min_age;            /* in seconds; files used since then stay */
    bool drops_own_kind;        /* `min_age` spares only the files of the other folders */
    const char *const *kept;    /* the names of more that stay; may be NULL */
};

/* One file on its way in. All zero at first. */
struct cache_writer {
    struct process *helper;
    guint64 room; /* the most that the file may come to, as of the latest piece */
};

struct cache_piece {
    GBytes *bytes;
    guint64 offset;
    bool is_last;
};

/* Blocks, until `cancelled` is set at the latest. The file appears with its last piece, and leaves
 * nothing behind if that never comes. An empty piece changes nothing, but finds `room`. */
bool cache_write(struct cache_writer *writer, const char *path, struct cache_piece piece,
                 const struct cache_rules *rules, const atomic_bool *cancelled, GError **error);
void cache_writer_finish(struct cache_writer *writer);
/* The same for a file of one piece. */
bool cache_store(const char *path, GBytes *content, const struct cache_rules *rules,
                 const atomic_bool *cancelled, GError **error);
