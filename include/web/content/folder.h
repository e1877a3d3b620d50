/* A content folder, used through its descriptor. A name is that of something directly in it, and a
 * symbolic link is never followed, so nothing outside is reached. Errors are CONTENT_ERRORs. */
#pragma once

#include "web/content/error.h"

#include <stdint.h>
#include <unistd.h>

/* A descriptor that `g_auto(Descriptor)` closes. -1 is none. */
typedef int Descriptor;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Descriptor, close, -1)

/* `path` comes from the config, never from a request. With `create`, an absent one is made. */
int folder_open(const char *path, bool create, GError **error);
int folder_open_child(int folder, const char *name, bool create, GError **error);
/* The folder that has `relative`, which may lead through folders below. */
int folder_open_parent(int folder, const char *relative, GError **error);
/* An absent one is writable if it can be made. */
bool folder_is_writable(const char *path);
/* Keeps other requests out until this descriptor is closed. Locking it again does nothing. */
void folder_lock(int folder);
/* All but "." and "..", unsorted. */
GPtrArray *folder_list(int folder);
bool folder_has(int folder, const char *name);
/* With all that is in it. */
void folder_remove(int folder, const char *name);
/* Whether `bytes` more would leave the reserve that the rest of the box needs. */
bool folder_has_room(int folder, uint64_t bytes);
/* How many bytes would have to be freed for that. */
uint64_t folder_shortage(int folder, uint64_t bytes);
/* How many bytes folder_remove would free. */
uint64_t folder_measure(int folder, const char *name);

/* A plain file, to read. */
int folder_open_file(int folder, const char *name, GError **error);
/* An absent file reads as an empty one. */
GBytes *folder_read(int folder, const char *name, size_t limit, GError **error);
/* What the API calls `version`. The caller frees it. */
char *content_version(GBytes *content);
/* Locks the folder and replaces the file, whole and durably. Unless `version` is NULL, it fails
 * with CONTENT_CONFLICT if the file's is another. */
bool folder_write(int folder, const char *name, GBytes *content, const char *version,
                  GError **error);

/* A file that is being written, under a hidden name. */
struct draft {
    int folder; /* borrowed */
    int fd;
    char name[48];
};

struct draft *draft_create(int folder, GError **error);
bool draft_append(struct draft *draft, const void *bytes, size_t size, GError **error);
/* Gives it its name, durably. Without `replace`, a name that is taken is a CONTENT_CONFLICT, and
 * another may be tried. */
bool draft_publish(struct draft *draft, const char *name, bool replace, GError **error);
/* Removes it unless it was published. */
void draft_destroy(struct draft *draft);
typedef struct draft Draft;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_destroy)
/* Removes those that a crash or a power cut left behind. */
void folder_sweep_drafts(int folder);
