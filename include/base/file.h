#pragma once

#include <glib.h>
#include <stdbool.h>
#include <unistd.h>

/* In place, so that `path` may be a device or a pipe. A symbolic link is replaced. */
static inline bool file_write(const char *path, const void *bytes, size_t size, GError **error) {
    /* GLib 2.74 leaves the end of a longer file. Any error comes again from the write. */
    if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        (void)!truncate(path, 0);
    return g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666,
                                    error);
}
