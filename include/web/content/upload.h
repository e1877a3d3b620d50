/* A file on its way into a folder of the show. It is hidden until it is whole and has been tried.
 */
#pragma once

#include "web/content/error.h"

#define UPLOAD_MAX_BYTES (INT64_C(4) << 30)

struct upload;

/* `length` is -1 if it is not known. */
struct upload *upload_begin(const struct web_site *site, const char *playlist, const char *name,
                            int64_t length, GError **error);
bool upload_add(struct upload *upload, const void *bytes, size_t size, GError **error);
/* Returns the name that it got, which the caller frees. */
char *upload_finish(struct upload *upload, GError **error);
/* Leaves nothing of one that was not finished. */
void upload_destroy(struct upload *upload);
