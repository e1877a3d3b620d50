#pragma once

#include "parse/data.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

/* "[{a=1|b=2}{a=3|b=4}]", or "error: " and the message. The caller frees it. */
char *describe_bytes(const char *bytes, size_t size, struct data_options options);
char *describe(const char *text, struct data_options options);

void check_parsed(const char *text, struct data_options options, const char *expected);
/* `part` is somewhere in the message. */
void check_refused(const char *text, struct data_options options, const char *part);
/* `head`, `count` times `middle`, and `tail`. */
char *repeat(const char *head, const char *middle, int count, const char *tail);
