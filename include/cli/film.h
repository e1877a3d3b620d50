/* Where rendered frames go: a PNG, numbered PNGs, a GIF or Y4M. */
#pragma once

#include "base/image.h"

#include <glib.h>

enum film_kind { FILM_UNKNOWN, FILM_PNG, FILM_NUMBERED_PNG, FILM_GIF, FILM_Y4M };

enum film_kind film_kind_of(const char *path);

struct film;

/* No file is touched before the first frame, so a show that fails leaves an older one alone. */
struct film *film_create(const char *path, double fps);
bool film_add(struct film *film, const struct image *image, GError **error);
bool film_end(struct film *film, GError **error);
void film_destroy(struct film *film);
