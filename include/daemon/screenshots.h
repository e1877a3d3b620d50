/* The replies to `screenshot`. The frame is drawn again in ordinary memory, since scan-out memory
 * is never read. */
#pragma once

#include "daemon/screens.h"

struct screenshots;

struct screenshots *screenshots_create(struct tasks *tasks, struct renderer *renderer,
                                       struct screens *screens);
/* Cancels those that are being encoded, which fail when their tasks end. NULL is allowed. */
void screenshots_destroy(struct screenshots *screenshots);

void screenshots_take(struct screenshots *screenshots, const struct request *request);
