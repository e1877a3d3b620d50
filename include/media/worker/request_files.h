/* The files that the current request names. Each is opened once, so that the one that Landlock is
 * told of is the one that is read, however often it is replaced. */
#pragma once

#include "media/message.h"

/* A file that cannot be opened fails when it is taken. */
void request_files_open(const struct worker_request *request, const struct attachments *received);
void request_files_close(void);

/* The descriptors, borrowed, of the files and of each SVG's folder, where its links may point. */
GArray *request_files_list(void);
/* Whether a file, or the list of an SVG's folder, was refused. */
bool request_files_were_denied(void);
/* Whether an SVG's folder has been replaced since, by one that is refused. */
bool request_files_lost_folder(void);

/* The caller closes it. -1 leaves errno set. */
int request_files_take(const char *path);
/* The same, but it is left to be taken. */
int request_files_borrow(const char *path);
/* Reads its start, and leaves it to be taken. */
ssize_t request_files_peek(const char *path, void *bytes, size_t size);

/* For a request with an automatic depth map or a clip's copy: the name that the content gives that,
 * and a path by which to take it. Each is NULL if there is none. */
const char *request_files_cache_name(void);
const char *request_files_cached(void);
