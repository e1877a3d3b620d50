/* The folder of prepared files, which has a limit on its size. */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

/* `given` may be NULL. The caller frees it. */
char *cache_choose_folder(const char *given);

/* Blocks, until `cancelled` is set at the latest, while swelter-disk writes it. The files beside it
 * that have gone unused for longest make room, if that is at least `min_age` seconds. */
bool cache_store(const char *path, GBytes *content, guint32 min_age, const atomic_bool *cancelled,
                 GError **error);
