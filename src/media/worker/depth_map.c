#include "media/worker/depth_map.h"

#include "depth/graphic.h"
#include "depth/snap.h"
#include "media/worker/canvas.h"
#include "media/worker/fit.h"
#include "media/worker/maps.h"
#include "media/worker/request_files.h"
#include "media/worker/source_open.h"

#include <errno.h>
#include <math.h>
#include <png.h>
#include <string.h>
#include <unistd.h>

#define MAP_SIDE 2048
#define FLAT_MAP_SIDE 256
/* A small picture is judged at its own size, since enlarging it would smooth its noise away. */
#define MIN_MAP_SIDE 1024
/* The PNG's "Source" says what a map came from: this, or the model's id. */
#define FROM_PICTURE "the picture"
#define HEADER_BYTES 256

/* From the first step to the second, so that a file that changes in between does no harm. */
static struct image picture;

static void append(png_structp png, png_bytep bytes, size_t size) {
    g_byte_array_append(png_get_io_ptr(png), bytes, (guint)size);
}

/* Without this, libpng would take the array for a FILE. */
static void flush_nothing(png_structp png) {
}

/* libpng aborts on an error, of which it can have none here but a lack of memory. */
static bool send_map(struct job *job, const struct image *map, const char *origin, GError **error) {
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, bytes, append, flush_nothing);
    png_set_IHDR(png, info, (png_uint_32)map->width, (png_uint_32)map->height, 8,
                 PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_text text = {
        .compression = PNG_TEXT_COMPRESSION_NONE, .key = (char *)"Source", .text = (char *)origin};
    png_set_text(png, info, &text, 1);
    png_write_info(png, info);
    for (int y = 0; y < map->height; y++)
        png_write_row(png, image_at(map, 0, y));
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    if (!attachments_add_bytes(&job->sent, bytes->data, bytes->len))
        return refuse_as(error, ERROR_PASSING, "%s", g_strerror(errno));
    return true;
}

static bool send_flat_map(struct job *job, const struct source *source, GError **error) {
    job->answer.map_step = MAP_FLAT;
    struct scaling size = scaling_within(source, FLAT_MAP_SIDE);
    scoped_image map = {0};
    return canvas_create(&map, size.width, size.height, 1, 0, error) &&
           send_map(job, &map, FROM_PICTURE, error);
}

static bool send_snapped(struct job *job, struct grid *estimate, const char *origin,
                         GError **error) {
    scoped_image map = {0};
    if (!canvas_create(&map, picture.width, picture.height, 1, 0, error))
        return false;
    job->answer.map_step = MAP_MADE;
    snap_depth(estimate, &picture, &map);
    return send_map(job, &map, origin, error);
}

/* With no model, a map from any will do. One that does not decode is made again. */
static bool cached_map_will_do(const struct picture_request *request, const char *model) {
    char header[HEADER_BYTES];
    const char *path = request_files_cached();
    ssize_t size = path ? request_files_peek(path, header, sizeof header) : -1;
    if (size <= 0 || (model && !memmem(header, (size_t)size, model, strlen(model)) &&
                      !memmem(header, (size_t)size, FROM_PICTURE, strlen(FROM_PICTURE))))
        return false;
    scoped_image drawn = {0};
    g_autoptr(Source) map = source_open(
        &(struct source_request){.path = path, .is_data = true, .context = &request->context},
        NULL);
    return map && map_draw(map, scaling_within(map, FLAT_MAP_SIDE), 0, &drawn, NULL);
}

/* A logo or a cut-out has no scene around it. */
static bool has_transparency(void) {
    size_t clear = 0;
    for (int y = 0; y < picture.height; y++) {
        for (int x = 0; x < picture.width; x++)
            clear += image_at(&picture, x, y)[3] < 128;
    }
    return clear > (size_t)picture.width * picture.height / 50;
}

static bool draw_picture(struct source *source, int side, GError **error) {
    return map_draw(source, scaling_within(source, side), 0, &picture, error);
}

bool depth_map_begin(struct job *job, GError **error) {
    const struct picture_request *request = &job->request.picture;
    attachments_set_text(&job->sent, TEXT_NAME, request_files_cache_name());
    job->answer.map_step = MAP_CACHED;
    if (cached_map_will_do(request, attachments_text(&job->received, TEXT_MORE)))
        return true;
    g_autoptr(Source) source = source_open(
        &(struct source_request){.path = request->path, .context = &request->context}, error);
    if (!source)
        return false;
    job->answer.map_step = MAP_UNWANTED;
    if (!source_may_be_photograph(source))
        return true;
    int side = (int)MIN(MAX(source->width, source->height), MAP_SIDE);
    if (!draw_picture(source, side, error))
        return false;
    scoped_grid stored = {0};
    bool has_own = source->kind->read_depth && source->kind->read_depth(source, &stored);
    if (!has_own && (has_transparency() || picture_is_graphic(&picture, source->is_from_camera)))
        return send_flat_map(job, source, error);
    if (side < MIN_MAP_SIDE && !draw_picture(source, MIN_MAP_SIDE, error))
        return false;
    if (has_own)
        return send_snapped(job, &stored, FROM_PICTURE, error);
    job->answer.map_step = MAP_NEEDS_MODEL;
    job->answer.passed_on = picture;
    if (!attachments_add_image(&job->sent, &picture))
        return refuse_as(error, ERROR_PASSING, "%s", g_strerror(errno));
    return true;
}

bool depth_map_end(struct job *job, GError **error) {
    scoped_image floats = job->request.image;
    const char *model = attachments_text(&job->received, TEXT_MORE);
    if (!attachments_map_image(&job->received, 0, &floats) || floats.pixel_size != sizeof(float) ||
        !picture.pixels || !model)
        return refuse_as(error, ERROR_PASSING, "the model's estimate was lost");
    scoped_grid estimate = grid_create(floats.width, floats.height, 1);
    for (int y = 0; y < floats.height; y++)
        memcpy(grid_at(&estimate, 0, y), image_at(&floats, 0, y),
               (size_t)floats.width * sizeof(float));
    return send_snapped(job, &estimate, model, error);
}
