#pragma once

#include <jansson.h>

/* A JSON string for any bytes, such as a file's name; JSON null for NULL. */
json_t *json_text(const char *text);
