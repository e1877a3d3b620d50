#include "media/worker/source.h"

#include "media/worker/canvas.h"

bool source_check_size(double width, double height, GError **error) {
    if (width * height > SOURCE_MAX_PIXELS)
        return refuse(error, "%.0f by %.0f pixels is over the limit of 256 megapixels", width,
                      height);
    return true;
}

void source_destroy(struct source *source) {
    if (!source)
        return;
    source->kind->finish(source);
    g_free(source->live_text);
    g_free(source->notice);
    g_free(source);
}

bool source_draw(struct source *source, struct scaling scaling, int rotation, struct image *out,
                 GError **error) {
    struct view stored = {.width = scaling.width,
                          .height = scaling.height,
                          .rotation = (360 - source->rotation) % 360};
    struct rect whole = view_turn(&stored, view_canvas(&stored));
    scaling = (struct scaling){whole.width, whole.height, view_turn(&stored, scaling.crop)};
    rotation = (rotation + source->rotation) % 360;
    if (rotation == 0)
        return source->kind->draw(source, scaling, out, error);
    /* Kept, since a clip needs one of the same size for every frame. */
    static struct image unturned;
    if (unturned.width != scaling.crop.width || unturned.height != scaling.crop.height)
        image_finish(&unturned);
    bool drawn = (unturned.pixels ||
                  canvas_create(&unturned, scaling.crop.width, scaling.crop.height, 4, 0, error)) &&
                 source->kind->draw(source, scaling, &unturned, error);
    if (drawn)
        canvas_turn(&unturned, out, rotation);
    if (source->motion == MOTION_STILL)
        image_finish(&unturned);
    return drawn;
}

void source_warn(const struct load_context *context, const char *format, ...) {
    if (!context->warnings)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *warning = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(context->warnings, warning, g_str_equal, NULL))
        g_ptr_array_add(context->warnings, g_steal_pointer(&warning));
}
