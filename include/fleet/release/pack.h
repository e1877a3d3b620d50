/* The operator's folder, made into a release and put in the store. */
#pragma once

#include "fleet/release/manifest.h"

struct pack;

/* Lists the folder, without hidden and temporary files, and checks it. `said` is as for
 * release_check. */
struct pack *pack_open(const char *folder, GPtrArray *said, GError **error);
void pack_destroy(struct pack *pack);
typedef struct pack Pack;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pack, pack_destroy)

const struct manifest *pack_manifest(const struct pack *pack);
bool pack_hash(struct pack *pack, release_progress *progress, GError **error);
/* After pack_hash: sends the files that the store lacks, or with `sends_all` each one, and then
 * the manifest. Returns the release's id, which the caller frees. */
char *pack_store(const struct pack *pack, const char *store, bool sends_all,
                 release_progress *progress, GError **error);
