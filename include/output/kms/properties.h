/* libdrm's objects, and their properties by name. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <xf86drm.h>
#include <xf86drmMode.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeRes, drmModeFreeResources)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeConnector, drmModeFreeConnector)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeCrtc, drmModeFreeCrtc)

/* Returns the property's id, or 0. `value` may be NULL. */
uint32_t property_find(int fd, uint32_t object, uint32_t type, const char *name, uint64_t *value);
