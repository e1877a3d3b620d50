/* Office files to PDF, by a confined LibreOffice. */
#pragma once

#include "web/content/folder.h"

#define OFFICE_MAX_BYTES (INT64_C(256) << 20)

/* CONTENT_NEEDS_OFFICE if LibreOffice is absent, or cannot be confined. */
bool office_check(GError **error);
/* `input` is the file, whose `name` says what kind it is. */
bool office_convert(const struct web_site *site, int input, const char *name, struct draft *pdf,
                    GError **error);
