/* Finds out whether slides open, and how long their clips and tables are, without keeping their
 * pixels. It is how an offline stage gets past the slides before its first frame. Its calls block.
 */
#pragma once

#include "stage/loaded_slide.h"

struct prober;

struct prober *prober_create(void);
void prober_destroy(struct prober *prober);

/* A placeholder for the key's slide, or one with its error. Each file is opened only once. */
struct loaded_slide *prober_probe(struct prober *prober, const struct load_key *key,
                                  const struct placeholder_values *values);
