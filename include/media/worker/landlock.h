/* Confinement to files, by Landlock. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Leaves this thread and its later ones nothing but to read `paths` and `files`, with all that is
 * below those that are folders, and to use `devices`, which may be NULL. Gives an errno value,
 * which is 0 also on a kernel without Landlock.
 */
int landlock_restrict(const GPtrArray *paths, const GArray *files, const GPtrArray *devices,
                      bool *applied);
