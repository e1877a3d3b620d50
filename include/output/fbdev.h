/* A framebuffer device, for displays that have no KMS driver. */
#pragma once

#include "output/display.h"

#include <stdio.h>

struct fbdev;

/* The output is added before it returns. */
struct fbdev *fbdev_open(const char *path, const struct output_context *context, GError **error);
bool fbdev_is_present(const struct fbdev *fbdev);
/* Removes its output. */
void fbdev_destroy(struct fbdev *fbdev);

/* For `swelter outputs`. False if it cannot be read. */
bool fbdev_describe(const char *path, FILE *stream);
