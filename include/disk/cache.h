/* The folder of prepared files, which has a limit on its size. */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

/* `given` may be NULL. The caller frees it. */
char *cache_choose_folder(const char *given);
/* In bytes. */
guint64 cache_limit(void);

enum cache_result { CACHE_FAILED, CACHE_STORED, CACHE_AT_LIMIT };

/* Blocks, until `cancelled` is set at the latest, while swelter-disk writes it. With `may_drop`,
 * the files beside it that have gone unused for longest make room. */
enum cache_result cache_store(const char *path, GBytes *content, bool may_drop,
                              const atomic_bool *cancelled, GError **error);
