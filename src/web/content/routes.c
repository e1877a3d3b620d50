#include "web/content/routes.h"

static const struct web_route routes[] = {{0}};

const struct web_part content_part = {.routes = routes};
