/* Dates in words, in the order of the locale. */
#pragma once

enum date_style {
    DATE_FULL,       /* Thursday 31 December 2026 */
    DATE_NO_WEEKDAY, /* 31 December 2026 */
    DATE_NO_YEAR,    /* Thursday 31 December */
    DATE_STYLE_COUNT,
};

/* A format for strftime. */
const char *date_format(enum date_style style);
