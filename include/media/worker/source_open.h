/* Hands a file to the opener of its type. */
#pragma once

#include "media/worker/source.h"

/* The path must be one of the current request's. */
struct source *source_open(const struct source_request *request, GError **error);
