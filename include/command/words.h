/* A command line's words to a request. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* The request for a verb and its words. Only command_from_json checks its values. */
json_t *request_from_words(char **words, GError **error);
