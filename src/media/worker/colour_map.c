/* zimg or Little CMS converts a grid of colours once, and pixels are interpolated in that grid:
 * their exact conversions are too slow for every frame of a clip. The grid holds linear light that
 * is not yet clipped, which has no kink at the edge of sRGB's gamut. */
#include "media/worker/colour_map.h"

#include <lcms2.h>
#include <math.h>
#include <string.h>
#include <zimg.h>

#define CELL_BITS 11
#define CELL (1 << CELL_BITS)
#define SIDE ((1 << (16 - CELL_BITS)) + 1)
#define NODES (SIDE * SIDE * SIDE)

/* Linear light is looked up by the top bits of its float, from 2^-22 to 1, so that the steps are
 * finest in the shadows. */
#define DARKEST_BITS ((127 - 22) << 23)
#define WHITE_BITS (127 << 23)
#define LEVEL_SHIFT 14
#define LEVELS (((WHITE_BITS - DARKEST_BITS) >> LEVEL_SHIFT) + 1)

/* In cd/m²: the white of paper and lettering in HDR (BT.2408) and in SDR, and the usual peak. */
#define HDR_WHITE 203.0
#define SDR_WHITE 100.0
#define USUAL_PEAK 1000.0
/* Up to this share of white, HDR is shown as it is. The rest of the range is for highlights. */
#define KNEE 0.65F

#define ZIMG_ALIGNMENT 64

typedef float light __attribute__((vector_size(16), aligned(4)));

struct colour_map {
    light grid[NODES]; /* red changes fastest */
    uint8_t levels[LEVELS];
};

/* One row of floats for each of red, green and blue. */
struct planes {
    float *rows[3];
    size_t count;
};

static struct planes planes_create(size_t count) {
    struct planes planes = {.count = count};
    for (int i = 0; i < 3; i++)
        planes.rows[i] = g_aligned_alloc0(count + ZIMG_ALIGNMENT, sizeof(float), ZIMG_ALIGNMENT);
    return planes;
}

static void planes_finish(struct planes *planes) {
    for (int i = 0; i < 3; i++)
        g_aligned_free(planes->rows[i]);
}
#define scoped_planes __attribute__((cleanup(planes_finish))) struct planes

static zimg_image_format format_of(size_t count, int primaries, int transfer) {
    zimg_image_format format;
    zimg_image_format_default(&format, ZIMG_API_VERSION);
    format.width = (unsigned)count;
    format.height = 1;
    format.pixel_type = ZIMG_PIXEL_FLOAT;
    format.color_family = ZIMG_COLOR_RGB;
    format.matrix_coefficients = ZIMG_MATRIX_RGB;
    format.color_primaries = (zimg_color_primaries_e)primaries;
    format.transfer_characteristics = (zimg_transfer_characteristics_e)transfer;
    return format;
}

/* To BT.709's primaries, which are sRGB's. Linear 1 is `white` cd/m². */
static bool convert_with_zimg(const struct planes *from, int primaries, int transfer, double white,
                              struct planes *to, int to_transfer) {
    zimg_image_format source = format_of(from->count, primaries, transfer);
    zimg_image_format target = format_of(from->count, ZIMG_PRIMARIES_BT709, to_transfer);
    zimg_graph_builder_params options;
    zimg_graph_builder_params_default(&options, ZIMG_API_VERSION);
    options.nominal_peak_luminance = white;
    /* The approximation applies HLG's system gamma to each channel, which oversaturates. */
    options.allow_approximate_gamma = 0;
    zimg_filter_graph *graph = zimg_filter_graph_build(&source, &target, &options);
    if (!graph)
        return false;
    zimg_image_buffer_const in = {.version = ZIMG_API_VERSION};
    zimg_image_buffer out = {.version = ZIMG_API_VERSION};
    for (int i = 0; i < 3; i++) {
        in.plane[i].data = from->rows[i];
        out.plane[i].data = to->rows[i];
        in.plane[i].mask = out.plane[i].mask = ZIMG_BUFFER_MAX;
    }
    size_t size = 0;
    zimg_filter_graph_get_tmp_size(graph, &size);
    void *scratch = g_aligned_alloc(size, 1, ZIMG_ALIGNMENT);
    bool done = zimg_filter_graph_process(graph, &in, &out, scratch, NULL, NULL, NULL, NULL) ==
                ZIMG_ERROR_SUCCESS;
    g_aligned_free(scratch);
    zimg_filter_graph_free(graph);
    return done;
}

static light colour_of_node(int node) {
    int steps[] = {node % SIDE, node / SIDE % SIDE, node / (SIDE * SIDE)};
    return (light){(float)steps[0], (float)steps[1], (float)steps[2]} / (float)(SIDE - 1);
}

static bool fill_grid(struct colour_map *map, int primaries, int transfer, double white) {
    scoped_planes coded = planes_create(NODES);
    scoped_planes linear = planes_create(NODES);
    for (int node = 0; node < NODES; node++) {
        for (int i = 0; i < 3; i++)
            coded.rows[i][node] = colour_of_node(node)[i];
    }
    if (!convert_with_zimg(&coded, primaries, transfer, white, &linear, ZIMG_TRANSFER_LINEAR))
        return false;
    for (int node = 0; node < NODES; node++)
        map->grid[node] = (light){linear.rows[0][node], linear.rows[1][node], linear.rows[2][node]};
    return true;
}

static bool fill_levels(struct colour_map *map, int transfer) {
    scoped_planes linear = planes_create(LEVELS);
    scoped_planes coded = planes_create(LEVELS);
    for (int level = 1; level < LEVELS; level++) {
        int32_t middle = DARKEST_BITS + (level << LEVEL_SHIFT) + (1 << (LEVEL_SHIFT - 1));
        memcpy(&linear.rows[0][level], &middle, sizeof middle);
    }
    if (!convert_with_zimg(&linear, ZIMG_PRIMARIES_BT709, ZIMG_TRANSFER_LINEAR, SDR_WHITE, &coded,
                           transfer))
        return false;
    for (int level = 0; level < LEVELS; level++)
        map->levels[level] = (uint8_t)lroundf(CLAMP(coded.rows[0][level], 0, 1) * 255);
    return true;
}

/* Reinhard's curve above the knee, which takes `peak` to white. It goes by the brightest channel,
 * and so keeps hues. */
static void compress_highlights(struct colour_map *map, float peak) {
    float top = (peak - KNEE) / (1 - KNEE);
    for (int node = 0; node < NODES; node++) {
        light colour = map->grid[node];
        float brightest = fmaxf(colour[0], fmaxf(colour[1], colour[2]));
        if (brightest <= KNEE)
            continue;
        float over = fminf(top, (brightest - KNEE) / (1 - KNEE));
        float share = over * (1 + (over / (top * top))) / (1 + over);
        map->grid[node] = colour * ((KNEE + ((1 - KNEE) * share)) / brightest);
    }
}

static bool has_wide_gamut(int primaries) {
    return primaries >= ZIMG_PRIMARIES_FILM && primaries <= ZIMG_PRIMARIES_ST432_1;
}

static bool fill_from_hdr(struct colour_map *map, const struct colour_tags *tags) {
    bool is_stated = tags->transfer == ZIMG_TRANSFER_ST2084 && tags->peak >= SDR_WHITE;
    double peak = is_stated ? MIN(tags->peak, 10000) : USUAL_PEAK;
    double white = MIN(peak, HDR_WHITE);
    bool is_known = has_wide_gamut(tags->primaries) || tags->primaries == ZIMG_PRIMARIES_BT709;
    if (!fill_grid(map, is_known ? tags->primaries : ZIMG_PRIMARIES_BT2020, tags->transfer, white))
        return false;
    compress_highlights(map, (float)(peak / white));
    return fill_levels(map, ZIMG_TRANSFER_IEC_61966_2_1);
}

/* Video keeps its own curve, so that its greys match those of a BT.709 clip. */
static bool fill_from_sdr(struct colour_map *map, const struct colour_tags *tags) {
    int transfer = tags->transfer;
    bool is_linear = transfer == ZIMG_TRANSFER_LINEAR;
    bool is_video = transfer == ZIMG_TRANSFER_BT709 || transfer == ZIMG_TRANSFER_BT601 ||
                    transfer == ZIMG_TRANSFER_BT2020_10 || transfer == ZIMG_TRANSFER_BT2020_12;
    int curve = is_video ? ZIMG_TRANSFER_BT709 : ZIMG_TRANSFER_IEC_61966_2_1;
    bool is_wide = has_wide_gamut(tags->primaries);
    return (is_wide || is_linear) &&
           fill_grid(map, is_wide ? tags->primaries : ZIMG_PRIMARIES_BT709,
                     is_linear ? transfer : curve, SDR_WHITE) &&
           fill_levels(map, curve);
}

static cmsHPROFILE create_linear_srgb(void) {
    static const cmsCIExyY white = {0.3127, 0.3290, 1};
    static const cmsCIExyYTRIPLE primaries = {{0.64, 0.33, 1}, {0.30, 0.60, 1}, {0.15, 0.06, 1}};
    cmsToneCurve *line = cmsBuildGamma(NULL, 1);
    if (!line)
        return NULL;
    cmsHPROFILE profile =
        cmsCreateRGBProfile(&white, &primaries, (cmsToneCurve *[]){line, line, line});
    cmsFreeToneCurve(line);
    return profile;
}

static bool fill_from_icc(struct colour_map *map, const struct colour_tags *tags) {
    cmsHPROFILE from = cmsOpenProfileFromMem(tags->icc, (cmsUInt32Number)tags->icc_size);
    if (!from)
        return false;
    cmsHPROFILE to = create_linear_srgb();
    cmsHTRANSFORM transform = to ? cmsCreateTransform(from, TYPE_RGBA_FLT, to, TYPE_RGBA_FLT,
                                                      INTENT_RELATIVE_COLORIMETRIC, 0)
                                 : NULL;
    cmsCloseProfile(from);
    if (to)
        cmsCloseProfile(to);
    if (!transform)
        return false;
    for (int node = 0; node < NODES; node++)
        map->grid[node] = colour_of_node(node);
    cmsDoTransform(transform, map->grid, map->grid, NODES);
    cmsDeleteTransform(transform);
    return fill_levels(map, ZIMG_TRANSFER_IEC_61966_2_1);
}

static inline uint32_t level_of(const struct colour_map *map, float value) {
    int32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return map->levels[(CLAMP(bits, DARKEST_BITS, WHITE_BITS) - DARKEST_BITS) >> LEVEL_SHIFT];
}

/* Tetrahedral interpolation: from the cell's darkest corner to its brightest, first along the
 * channel that is furthest into the cell. */
static inline uint32_t look_up(const struct colour_map *map, int red, int green, int blue) {
    enum { R = 1, G = SIDE, B = SIDE * SIDE };
    static const int corners[8][2] = {{B, B + G}, {B, B + R}, {G, G + B}, {R, R + G},
                                      {B, B + G}, {R, R + B}, {G, G + R}, {R, R + G}};
    const light *cell = &map->grid[((red >> CELL_BITS) * R) + ((green >> CELL_BITS) * G) +
                                   ((blue >> CELL_BITS) * B)];
    int r = red & (CELL - 1), g = green & (CELL - 1), b = blue & (CELL - 1);
    const int *path = corners[(r > g) | (g > b) << 1 | (r > b) << 2];
    int most = MAX(r, MAX(g, b)), least = MIN(r, MIN(g, b)), middle = r + g + b - most - least;
    light colour = (cell[0] * (float)(CELL - most) + cell[path[0]] * (float)(most - middle) +
                    cell[path[1]] * (float)(middle - least) + cell[R + G + B] * (float)least) *
                   (1.0F / CELL);
    return 0xff000000 | level_of(map, colour[0]) << 16 | level_of(map, colour[1]) << 8 |
           level_of(map, colour[2]);
}

/* Many a profile is only sRGB under another name, and not worth the time. */
static bool changes_nothing(const struct colour_map *map) {
    for (int node = 0; node < NODES; node++) {
        for (int i = 0; i < 3; i++) {
            if (fabsf((float)level_of(map, map->grid[node][i]) - (colour_of_node(node)[i] * 255)) >
                2.5F)
                return false;
        }
    }
    return true;
}

struct colour_map *colour_map_create(const struct colour_tags *tags) {
    struct colour_map *map = g_new(struct colour_map, 1);
    bool is_filled = colour_tags_are_hdr(tags)
                         ? fill_from_hdr(map, tags)
                         : (tags->icc && fill_from_icc(map, tags)) || fill_from_sdr(map, tags);
    if (!is_filled || changes_nothing(map))
        g_clear_pointer(&map, g_free);
    return map;
}

void colour_map_destroy(struct colour_map *map) {
    g_free(map);
}

void colour_map_convert(const struct colour_map *map, const uint16_t *from, int bands, size_t count,
                        uint8_t *to) {
    for (size_t i = 0; i < count; i++, from += bands, to += bands) {
        uint32_t word = look_up(map, from[0], from[1], from[2]);
        to[0] = (uint8_t)(word >> 16);
        to[1] = (uint8_t)(word >> 8);
        to[2] = (uint8_t)word;
        if (bands == 4)
            to[3] = (uint8_t)(from[3] >> 8);
    }
}

void colour_map_convert_planes(const struct colour_map *map, const uint16_t *const from[3],
                               size_t count, uint32_t *to) {
    for (size_t i = 0; i < count; i++)
        to[i] = look_up(map, from[0][i], from[1][i], from[2][i]);
}
