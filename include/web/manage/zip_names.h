/* Files' names in a zip. libarchive takes them to be in the locale's encoding, and normalises what
 * it reads, while a playlist needs the very bytes. */
#pragma once

#include <archive.h>
#include <archive_entry.h>
#include <glib.h>

/* Writes %XX for what would not come back the same. */
int zip_write_header(struct archive *zip, struct archive_entry *entry, const char *name);
/* `name` is set to a string that the caller frees, or to NULL if the entry has no usable one. */
int zip_read_header(struct archive *zip, struct archive_entry **entry, char **name);
