/* accounts.json in the state folder, and the one copy of it in memory. `swelter-web reset` replaces
 * the file behind a running service, so each use looks at it again, and writers lock the folder.
 *
 *   format    1
 *   people    name, role, password (a hash), addresses (from which they have logged in)
 *   sessions  id, hash, person, created, used, agent
 *   tokens    id, hash, person, created, used, name, role
 */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

struct account_file;

struct account_file *account_file_open(const char *folder, GError **error);
void account_file_close(struct account_file *file);

/* The document, or NULL while the file is damaged. Either way, the caller must unlock. */
json_t *account_file_lock(struct account_file *file);
void account_file_unlock(struct account_file *file);

/* These need the lock. */
/* Counts the times that the file was found replaced. */
unsigned account_file_generation(const struct account_file *file);
/* Takes over a changed copy, which becomes the document only if it could be written. */
bool account_file_replace(struct account_file *file, json_t *document, GError **error);
/* Writes the document after a change in place. That holds even on a full disk, and is written once
 * the disk works again. */
void account_file_save(struct account_file *file);

/* With nobody in it. */
json_t *account_file_new_document(void);
bool account_file_is_valid(json_t *document);
