/* The daemon's part in a swap. It opens no path that a client names, so its own config includes
 * show.yaml. It thus finds the release after a reboot by itself, as swelter-fetch does. */
#pragma once

#include "fleet/daemon_link.h"
#include "fleet/release/installed.h"

/* Refuses if the daemon's config would not play the release of `installed`, which need not be
 * written yet. It notes that config's path in `installed`, for times when the daemon does not
 * answer. If it never has, nothing is refused. */
bool handover_check(struct daemon_link *daemon, struct installed *installed, GError **error);
/* Has the daemon load what is written, and waits for one of its slides. */
bool handover_finish(struct daemon_link *daemon, GError **error);
/* Whether, by its status, the daemon stays on the slide that it has, even one of the old release:
 * it does under an alert, and while the display is off. */
bool handover_is_held(const json_t *status);
