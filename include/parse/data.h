/* The bytes of a source to a dataset. Only a confined worker runs this. */
#pragma once

#include "base/dataset.h"

/* An error's message does not name the file. */
struct dataset *data_parse(GBytes *bytes, const struct data_options *options, GError **error);
