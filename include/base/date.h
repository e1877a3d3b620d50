/* Dates in words, in the order of the locale. */
#pragma once

enum date_style {
    DATE_FULL,       /* Thursday 31 December 2026 */
    DATE_NO_WEEKDAY, /* 31 December 2026 */
    DATE_NO_YEAR,    /* Thursday 31 December */
    DATE_STYLE_COUNT,
};

/* Takes the locale from the environment, but for numbers. For the start of `main`. */
void date_set_locale(void);
/* A sentence if the environment's locale for dates is not installed, else NULL. The caller frees
 * it. */
char *date_locale_problem(void);

/* A format for strftime. */
const char *date_format(enum date_style style);
