/* Which file system a path is on, found without touching one that hangs. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* For the request that now begins. `hung` is borrowed until the next. */
void mounts_begin(const uint64_t *hung, size_t count);

/* A storage_guard. It follows `path`, and tells the daemon of each file system before it is
 * touched. */
uint64_t mounts_enter(const char *path);

/* The hung file system that last turned mounts_enter away, or 0. */
uint64_t mounts_blocked_by(void);
