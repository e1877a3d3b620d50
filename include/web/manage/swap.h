/* New files for several folders, which go in together or not at all. They wait in a hidden folder
 * inside each, and what they replace is moved into another. Only one may be under way. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* It has a folder for each restore, named by the time. */
#define SWAP_ASIDE ".swelter-before-restore"

struct swap;

struct swap *swap_create(void);
/* Removes the files that have not gone in. */
void swap_destroy(struct swap *swap);
typedef struct swap Swap;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Swap, swap_destroy)

/* The name of its folder in SWAP_ASIDE. */
const char *swap_name(const struct swap *swap);
/* A descriptor, which the caller closes, to write the new `relative` to. The folder is made if need
 * be. A file that turns out the same as the old one is left alone. */
int swap_add(struct swap *swap, const char *folder, const char *relative, GError **error);
/* Does nothing if that was added. */
bool swap_remove(struct swap *swap, const char *folder, const char *relative, GError **error);
/* What fails half way is undone. */
bool swap_commit(struct swap *swap, GError **error);
