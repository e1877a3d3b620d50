/* New files for several folders, which go in together or not at all, even across a crash. They wait
 * in a hidden folder inside each, and what they replace is kept in another (see aside.h). Only one
 * may be under way. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

struct swap;

/* It borrows `state`, and takes the place of any whose journal is still there. */
struct swap *swap_create(const char *state);
/* Removes the files that have not gone in. */
void swap_destroy(struct swap *swap);
typedef struct swap Swap;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Swap, swap_destroy)

/* The name of its folder in ASIDE_NAME. */
const char *swap_name(const struct swap *swap);
/* A descriptor, which the caller closes, to write the new `relative` to. The folder is made if need
 * be. A file that turns out the same as the old one is left alone. */
int swap_add(struct swap *swap, const char *folder, const char *relative, GError **error);
/* Does nothing if that was added. */
bool swap_remove(struct swap *swap, const char *folder, const char *relative, GError **error);
/* What fails half way is undone. A success leaves the journal, with `variables`, at the stage
 * JOURNAL_VARIABLES. */
bool swap_commit(struct swap *swap, json_t *variables, GError **error);
/* Finishes the commit that a crash broke off, or else removes what was waiting for one. */
bool swap_recover(const char *state, GError **error);
