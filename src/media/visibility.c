#include "media/visibility.h"

#include <stdlib.h>

/* A colour this near to the background in each channel can hardly be seen. */
#define FAINT 64

static uint32_t colour_at(const struct image *image, int index) {
    return *(const uint32_t *)(const void *)image_at(image, index % image->width,
                                                     index / image->width);
}

static int contrast(uint32_t first, uint32_t second) {
    int most = 0;
    for (int shift = 0; shift < 24; shift += 8)
        most = MAX(most, abs((int)(first >> shift & 0xff) - (int)(second >> shift & 0xff)));
    return most;
}

bool picture_is_invisible(struct worker *worker, struct picture_request request,
                          const struct image *shown, uint32_t other) {
    uint32_t own = request.background;
    int count = shown->width * shown->height, bare = 0, bright = 0;
    for (int i = 0; i < count; i++) {
        bare += contrast(colour_at(shown, i), own) == 0;
        bright += contrast(colour_at(shown, i), own) > FAINT;
    }
    if (bare <= count / 10 || bright > count / 10)
        return false;
    request.background = other;
    g_autoptr(GPtrArray) repeated = g_ptr_array_new_with_free_func(g_free);
    request.context.warnings = repeated;
    struct picture second = {0};
    struct picture_info info = {0};
    bool is_loaded = load_picture(worker, &request, &second, &info, NULL) &&
                     second.colour.width == shown->width && second.colour.height == shown->height;
    double ink = 0, seen = 0;
    for (int i = 0; is_loaded && i < count; i++) {
        uint32_t colour = colour_at(shown, i);
        double opacity =
            1 - ((double)contrast(colour, colour_at(&second.colour, i)) / contrast(own, other));
        ink += opacity;
        seen += contrast(colour, own) > FAINT * opacity ? opacity : 0;
    }
    picture_finish(&second);
    picture_info_finish(&info);
    return ink > 1 && ink < 0.9 * count && seen < 0.1 * ink;
}
