/* A play, as the programs that count them hear of it on the socket. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* The texts are borrowed from the event. */
struct slide_event {
    const char *slide;
    const char *label; /* may be NULL */
    char day[16];      /* today on this box, as 2027-03-01 */
};

/* False if the event is no play. */
bool slide_event_read(json_t *event, struct slide_event *play);
