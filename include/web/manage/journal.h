/* The record, in the service's state, from which a restore is finished after a crash. Besides its
 * `format` it has the swap's `name` and `changes`, and the backup's `variables`. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* What is yet to be done. The files must not be gone through again once the page can change them,
 * while the variables may have to wait for the daemon. */
enum journal_stage { JOURNAL_FILES, JOURNAL_VARIABLES };

/* At the first stage. These three are durable. */
bool journal_write(const char *state, json_t *journal, GError **error);
bool journal_advance(const char *state, GError **error);
void journal_remove(const char *state);
/* NULL with no error if there is none at that stage. */
json_t *journal_read(const char *state, enum journal_stage stage, GError **error);
