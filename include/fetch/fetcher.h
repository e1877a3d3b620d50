/* A show's URL sources, each refreshed when it is due. Each try has a thread, since not only the
 * server may be slow: so may the resolver, the parser and the storage. */
#pragma once

#include "show/show.h"

struct fetcher;

/* With `once`, each source is fetched once, whether or not it is due. */
struct fetcher *fetcher_create(const char *cache, bool once);
/* Cancels the running tries, and waits for them. */
void fetcher_destroy(struct fetcher *fetcher);

/* A source that is as it was keeps its schedule. */
void fetcher_set_show(struct fetcher *fetcher, struct show *show);
/* Makes every failing source due. */
void fetcher_retry(struct fetcher *fetcher);

/* Collects the tries that have ended, and starts those that are due. Returns the time until the
 * next one is, or USEC_NEVER. */
usec fetcher_step(struct fetcher *fetcher);
/* Readable when a try has ended. */
int fetcher_fd(const struct fetcher *fetcher);

bool fetcher_is_busy(const struct fetcher *fetcher);
bool fetcher_has_failures(const struct fetcher *fetcher);
