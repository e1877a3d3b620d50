/* What a connector says about its display. */
#pragma once

#include "output/kms/properties.h"

#include <stdio.h>

/* The caller frees it. */
char *connector_name(const drmModeConnector *connector);
int connector_rotation(int fd, const drmModeConnector *connector);

/* False if there may well be no display on it, whatever its status says. */
bool connector_is_certain(const drmModeConnector *connector);

/* For `swelter outputs`. */
void connector_describe(int fd, const drmModeConnector *connector, FILE *stream);
