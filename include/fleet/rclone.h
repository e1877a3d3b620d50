/* The store: any remote of rclone's, or an absolute path. These calls block, so the agent makes
 * them from a thread or a child process. The store's errors are passing ones, with rclone's own
 * reason as their message. */
#pragma once

#include "fleet/program.h"

struct rclone_call {
    const char *const *options; /* the subcommand and its flags, ending in NULL */
    const char *from, *to;      /* its paths; `to` may be NULL */
    GBytes *input;              /* may be NULL, as may the rest */
    program_output *output;
    void (*progress)(void *data, int64_t bytes, int64_t total); /* about twice a second */
    void *data;
    const int *cancel; /* as in struct program */
    bool *is_absent;   /* is set if it failed because `from` is not there */
};

/* It gives up after two minutes in which nothing has moved. */
bool rclone_run(const struct rclone_call *call, GError **error);

/* `name`, such as "plays/shop-1", inside the store. The caller frees it. */
char *rclone_path(const char *store, const char *name);

/* A whole file of at most `limit` bytes. Stores that have no real folders, such as S3, give no
 * bytes for a file that is not there. `cancel` may be NULL. */
GBytes *rclone_read(const char *store, const char *name, size_t limit, const int *cancel,
                    GError **error);
/* Makes or replaces a file, and its folders. In a store that is a path, it appears whole. */
bool rclone_write(const char *store, const char *name, GBytes *bytes, const int *cancel,
                  GError **error);
