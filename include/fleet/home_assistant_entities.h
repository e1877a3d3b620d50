/* What Home Assistant's MQTT discovery is told of a box. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#define DISCOVERY_PREFIX "homeassistant"
/* Under the box's own topics: its commands, and its picture. */
#define HOME_KIND "home"
#define HOME_PICTURE_KIND HOME_KIND "/picture"

/* Whether Home Assistant takes a box's name in a discovery topic. */
bool home_assistant_takes_name(const char *name);
/* An object with each entity's config, by its discovery topic. */
json_t *home_assistant_entities(const char *name);
