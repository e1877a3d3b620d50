/* What a restore replaced waits in a hidden folder beside it. That need not be in a playlist's
 * folder, so the service's state has a list of the folders that restores have written to. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* It has an entry for each restore, named by the time. */
#define ASIDE_NAME ".swelter-before-restore"
#define ASIDE_KEEP_SECONDS (7 * 86400)

bool aside_note_folder(const char *state, const char *path, GError **error);
/* Their paths. */
GPtrArray *aside_list_folders(const char *state);
