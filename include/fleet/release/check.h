/* Whether a release's folder is fit to play. The operator and each box both ask. */
#pragma once

#include "fleet/release/manifest.h"

/* Refuses a show that names anything outside the release, has nothing to play, or that `swelter
 * check` fails. `said`, which may be NULL, gains the lines of that command's warnings and errors.
 */
bool release_check(const char *folder, const struct manifest *manifest, GPtrArray *said,
                   GError **error);
