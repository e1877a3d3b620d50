/* The name that an upload is stored under. The caller frees the results. */
#pragma once

#include "base/file_format.h"

#include <glib.h>

#define TABLE_EXTENSIONS "csv tsv"
#define OFFICE_EXTENSIONS "pptx ppt ppsx pps odp docx doc odt key"
#define SPREADSHEET_EXTENSIONS "xlsx xls ods numbers"

/* As near to `given` as a slide's name can be: not hidden, junk, a map or a playlist, and fit for
 * any file system. */
char *file_name_clean(const char *given, enum file_format format);
/* `name`, with a number if it would replace one of `taken`, or be paired with one. */
char *file_name_unique(const char *name, const GPtrArray *taken);
