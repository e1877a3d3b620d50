/* The reply to `metrics`, in Prometheus's text format. */
#pragma once

#include "daemon/status.h"

void metrics_report(const struct status_sources *sources, const struct request *request);
