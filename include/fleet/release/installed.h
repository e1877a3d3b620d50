/* The releases on a box, in releases/ under the agent's state folder:
 *
 *   show.yaml          includes the release that plays, and records the earlier ones and the last
 *                      order, so that one rename changes all of that together
 *   ID/manifest.json   a release, which gets this name only when it is whole and on the disk
 *   ID/files/
 *   orders.json        those that are still to be carried out
 *   downloads/ID/HASH  whole or begun
 *   spare              room for a rollback on a full disk
 */
#pragma once

#include "fleet/release/order.h"

#include <limits.h>

#define INSTALLED_FOLDER "releases"
#define INSTALLED_SHOW "show.yaml"
#define INSTALLED_ORDERS "orders.json"
#define INSTALLED_DOWNLOADS "downloads"
#define INSTALLED_MANIFEST "manifest.json"
#define INSTALLED_FILES "files"
/* The one that plays, and two to go back to. */
#define INSTALLED_KEPT 3

struct installed {
    const char *folder;
    char ids[INSTALLED_KEPT][HASH_LENGTH + 1]; /* the one that plays first */
    unsigned count;
    struct release_order last; /* of which only the sequence and the target are kept */
    char config[PATH_MAX];     /* the daemon's, when it last said so; else empty */
};

/* With no record, none is installed. Earlier releases that have gone are left out. */
bool installed_read(struct installed *installed, const char *folder, GError **error);
/* Makes the folder, and a show.yaml that waits for the first release, unless they are there. */
bool installed_start(const char *folder, GError **error);
/* These two change only the struct. */
void installed_push(struct installed *installed, const char *id);
void installed_pop(struct installed *installed);

/* The text of show.yaml. */
GBytes *installed_show(const struct installed *installed, GError **error);
/* The swap itself. */
bool installed_write(const struct installed *installed, GError **error);

struct manifest *installed_manifest(const char *folder, const char *id, GError **error);
/* Whether it is there with every file. Without `reads_all`, only their sizes are compared. */
bool installed_is_whole(const char *folder, const char *id, bool reads_all);

/* Removes the releases that neither the record nor one of `orders` names, and what a killed
 * update has left, but no download. */
void installed_tidy(const struct installed *installed, const GArray *orders);
/* Sees that `size` more bytes fit. If that takes it, and is enough, it removes the releases that
 * are not in `needed`, a set of ids, the oldest first. */
bool installed_make_room(struct installed *installed, int64_t size, GHashTable *needed,
                         GError **error);
