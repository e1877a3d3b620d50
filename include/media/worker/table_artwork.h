/* A `table` overlay: the request's table and files, as a board. */
#pragma once

#include "media/worker/artwork.h"
#include "media/worker/job.h"

bool table_artwork_make(struct artwork *artwork, struct job *job, struct room room, GError **error);
