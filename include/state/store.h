/* What outlives a restart, and its way to and from the state folder.
 *
 * A change takes effect at once and is written in the background, again and again if need be. A
 * file is only ever written over content that has been read and taken in, so what was stored comes
 * back even if the folder could not be read at first. */
#pragma once

#include "disk/disk.h"
#include "state/stored_state.h"

struct store;

/* The default folder: systemd's, else the user's. The caller frees it. */
char *store_default_folder(void);

/* `changed` is called when something has been taken in from the disk. */
struct store *store_create(sd_event *loop, struct disk *disk, const char *folder,
                           void (*changed)(void *data), void *data);
/* Those who still wait are told that it was not stored. */
void store_destroy(struct store *store);

/* Those given by `set`. */
GHashTable *store_variables(const struct store *store);
/* Of struct timed_value, by name. */
GHashTable *store_timed_values(const struct store *store);
/* `deadline` may be USEC_NEVER. */
void store_set_variables(struct store *store, GHashTable *variables, usec deadline);
void store_move_deadline(struct store *store, const char *name, usec deadline);
void store_end_timed_value(struct store *store, const char *name);
/* NULL unsets them all. */
void store_unset_variable(struct store *store, const char *name);

const struct alert *store_alert(const struct store *store);
/* Copies it. Against both of these, a stored alert of a higher priority that is read later wins. */
void store_set_alert(struct store *store, const struct alert *alert);
void store_dismiss_alert(struct store *store, int priority);

/* The text of the last config that loaded, if that was from `path`; else NULL. */
const char *store_config(const struct store *store, const char *path);
/* The texts of its includes and playlists, by path. The table is replaced and never changed. */
GHashTable *store_config_parts(const struct store *store);
void store_set_config(struct store *store, const char *path, const char *text, GHashTable *parts);

/* Calls `done`, perhaps at once, when every change so far is on disk and the disk has been read, or
 * when that has failed or is taking too long. */
void store_wait(struct store *store, void (*done)(void *data, bool stored), void *data);
/* Tries now what has failed, and looks whether the folder's content is another. */
void store_check(struct store *store);

/* Adds why it cannot be read or written, if so, and a warning for each file that it set aside. */
void store_add_problems(const struct store *store, GPtrArray *problems);
