/* A PDF page's TrimBox, through qpdf: poppler-glib does not tell it. It is a module. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* What a printer would cut off the left, top, right and bottom of the page as it is seen, as shares
 * of its sides. False if that is nothing, or the file cannot be read. */
typedef bool pdf_trim_finder(const char *file, size_t size, int page, double margins[4]);
pdf_trim_finder pdf_trim_find;
