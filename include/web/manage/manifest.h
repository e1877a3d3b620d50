/* The manifest.json of a backup. Besides `product`, `format` and `created` it has:
 *
 *   holdings   each with the `entry` under which it lies in the zip, the `path` that it came from,
 *              and its `kind`: folder, side or menu
 *   settings   as in the API
 *   variables  those that were set, each with `name`, `value` and perhaps the Unix time it `ends`
 */
#pragma once

#include "web/manage/holdings.h"

#define MANIFEST_NAME "manifest.json"

/* Its holdings are in the order of `holdings`. NULL while the daemon is not running, since only
 * that knows the variables. */
json_t *manifest_make(const struct settings *settings, const struct holdings *holdings,
                      GError **error);
/* NULL unless it is one that can be restored. */
json_t *manifest_parse(GBytes *text, GError **error);
/* For each of its holdings, the one of this show that takes its place. */
GPtrArray *manifest_map(json_t *manifest, const struct holdings *holdings, GError **error);
/* Has the daemon set its `variables`, which a journal has too, and unset all others. */
bool manifest_set_variables(json_t *manifest, struct daemon_client *daemon, GError **error);
