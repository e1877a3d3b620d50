#include "web/manage/routes.h"

static const struct web_route routes[] = {{0}};

const struct web_part manage_part = {.routes = routes};
