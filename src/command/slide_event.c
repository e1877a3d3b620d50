#include "command/slide_event.h"

#include <glib.h>
#include <time.h>

bool slide_event_read(json_t *event, struct slide_event *play) {
    *play = (struct slide_event){0};
    const char *kind = "", *zone = NULL;
    json_unpack(event, "{s:s, s:s, s?s, s?s}", "event", &kind, "slide", &play->slide, "label",
                &play->label, "zone", &zone);
    /* A ticker's background is a slide too, named as its zone is. */
    if (!g_str_equal(kind, "slide") || !play->slide ||
        (!play->label && g_strcmp0(play->slide, zone) == 0))
        return false;
    time_t now = time(NULL);
    struct tm local;
    tzset();
    return localtime_r(&now, &local) && strftime(play->day, sizeof play->day, "%F", &local) > 0;
}
