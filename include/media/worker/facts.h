/* What files say of themselves, besides their pixels. */
#pragma once

#include "media/worker/job.h"
#include "media/worker/source.h"

job_handler facts_make;

/* Adds the picture's own facts to the answer, with the request's caption as its description. */
void facts_attach_photo(struct job *job, struct source *source);
