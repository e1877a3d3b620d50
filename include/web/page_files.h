/* The files of the page and the description of the API, which are the same on every box. */
#pragma once

#include "web/routes.h"

extern const struct web_route description_routes[];

/* Replies with the file that the path names. */
void page_files_serve(struct web_exchange *exchange, char *const *segments);
