#include "media/worker/still_colour.h"

#include "media/worker/jpeg_structure.h"
#include "media/worker/jxl_frames.h"

#include <lcms2.h>
#include <math.h>
#include <stddef.h>
#include <string.h>

/* The thumbnail call has no black point compensation, and so shows the blackest ink as grey. */
static VipsImage *cmyk_to_rgb(const struct still *still, VipsImage *ink, double shrink) {
    double factor = MAX(1, floor(shrink / 2));
    bool inverts = still->format == FORMAT_JPEG && jpeg_stores_plain_ink(still->bytes);
    g_autoptr(Vips) smaller = NULL;
    g_autoptr(Vips) mended = NULL;
    g_autoptr(Vips) light = NULL;
    VipsImage *plain = NULL;
    if (vips_shrink(ink, &smaller, factor, factor, NULL) ||
        (inverts && vips_invert(smaller, &mended, NULL)) ||
        vips_icc_transform(mended ? mended : smaller, &light, "srgb", "input_profile", "cmyk",
                           "embedded", TRUE, "black_point_compensation", TRUE, NULL) ||
        vips_copy(light, &plain, NULL))
        return NULL;
    vips_image_remove(plain, VIPS_META_ICC_NAME);
    return plain;
}

static VipsBlob *create_adobe_rgb(void) {
    static const cmsCIExyY white = {0.3127, 0.3290, 1};
    static const cmsCIExyYTRIPLE primaries = {{0.64, 0.33, 1}, {0.21, 0.71, 1}, {0.15, 0.06, 1}};
    cmsToneCurve *curve = cmsBuildGamma(NULL, 563.0 / 256);
    if (!curve)
        return NULL;
    cmsHPROFILE profile =
        cmsCreateRGBProfile(&white, &primaries, (cmsToneCurve *[]){curve, curve, curve});
    cmsFreeToneCurve(curve);
    if (!profile)
        return NULL;
    char bytes[2048];
    cmsUInt32Number size = sizeof bytes;
    bool is_saved = cmsSaveProfileToMem(profile, bytes, &size);
    cmsCloseProfile(profile);
    return is_saved ? vips_blob_copy(bytes, size) : NULL;
}

/* A camera that is set to Adobe RGB embeds no profile, and says so only in its EXIF. */
static VipsBlob *find_profile(VipsImage *header) {
    static const char index_name[] = "exif-ifd4-InteroperabilityIndex";
    const void *icc = NULL;
    const char *index = NULL;
    size_t size = 0;
    if (vips_image_get_typeof(header, VIPS_META_ICC_NAME) &&
        vips_image_get_blob(header, VIPS_META_ICC_NAME, &icc, &size) == 0)
        return vips_blob_copy(icc, size);
    bool is_adobe = header->Bands >= 3 && vips_image_get_typeof(header, index_name) &&
                    vips_image_get_string(header, index_name, &index) == 0 &&
                    g_str_has_prefix(index, "R03");
    return is_adobe ? create_adobe_rgb() : NULL;
}

static int map_region(VipsRegion *out, void *sequence, void *image, void *map, gboolean *stop) {
    VipsRegion *in = sequence;
    const VipsRect *area = &out->valid;
    if (vips_region_prepare(in, area) != 0)
        return -1;
    for (int y = area->top; y < VIPS_RECT_BOTTOM(area); y++)
        colour_map_convert(map, (const void *)VIPS_REGION_ADDR(in, area->left, y), in->im->Bands,
                           (size_t)area->width, VIPS_REGION_ADDR(out, area->left, y));
    return 0;
}

/* The same conversion as a clip's frames get. */
static VipsImage *convert_by_tags(VipsImage *image, const struct colour_tags *tags) {
    g_autoptr(Vips) out = vips_image_new();
    VipsImage **steps = (VipsImage **)vips_object_local_array(VIPS_OBJECT(out), 2);
    struct colour_map *map = tags->primaries || tags->transfer ? colour_map_create(tags) : NULL;
    if (!map)
        return vips_copy(image, steps, NULL) ? NULL : g_object_ref(*steps);
    g_object_set_data_full(G_OBJECT(out), "colour-map", map, (GDestroyNotify)colour_map_destroy);
    if (vips_colourspace(image, &steps[0], VIPS_INTERPRETATION_RGB16, NULL) ||
        vips_cast_ushort(steps[0], &steps[1], NULL) ||
        vips_check_bands_atleast("colour", steps[1], 3) ||
        vips_image_pipelinev(out, VIPS_DEMAND_STYLE_THINSTRIP, steps[1], NULL))
        return NULL;
    out->BandFmt = VIPS_FORMAT_UCHAR;
    out->Type = VIPS_INTERPRETATION_sRGB;
    if (vips_image_generate(out, vips_start_one, map_region, vips_stop_one, steps[1], map))
        return NULL;
    return g_steal_pointer(&out);
}

/* libvips takes a JPEG XL of floats for linear light, whatever its profile says. */
static VipsImage *floats_to_words(VipsImage *image) {
    g_autoptr(Vips) scaled = NULL;
    g_autoptr(Vips) words = NULL;
    VipsImage *out = NULL;
    if (vips_linear1(image, &scaled, UINT16_MAX, 0.5, NULL) ||
        vips_cast_ushort(scaled, &words, NULL) ||
        vips_copy(words, &out, "interpretation",
                  image->Bands < 3 ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_RGB16, NULL))
        return NULL;
    return out;
}

/* Neither libvips nor jxl_frames asks libjxl for straight alpha. */
static VipsImage *straighten_jxl(GBytes *file, VipsImage *image) {
    g_autoptr(Vips) whole =
        image->BandFmt == VIPS_FORMAT_FLOAT ? floats_to_words(image) : g_object_ref(image);
    if (!whole || !jxl_is_premultiplied(file))
        return g_steal_pointer(&whole);
    g_autoptr(Vips) straight = NULL;
    VipsImage *out = NULL;
    if (vips_unpremultiply(whole, &straight, NULL) ||
        vips_cast(straight, &out, whole->BandFmt, NULL))
        return NULL;
    return out;
}

/* libvips would apply a grey or CMYK profile to RGB, and take the wrong band for alpha. A grey WebP
 * or animation is decoded as RGB, and a converted file may keep the profile that it had. */
static bool profile_suits(const VipsArea *profile, const VipsImage *image) {
    size_t at = offsetof(cmsICCHeader, colorSpace);
    return image->Bands < 3 || (profile->length >= sizeof(cmsICCHeader) &&
                                memcmp((const char *)profile->data + at, "RGB ", 4) == 0);
}

VipsImage *still_colour_prepare(const struct still *still, VipsImage *image, double shrink) {
    if (image->Type == VIPS_INTERPRETATION_CMYK)
        return cmyk_to_rgb(still, image, shrink);
    g_autoptr(Vips) whole =
        still->format == FORMAT_JXL ? straighten_jxl(still->bytes, image) : g_object_ref(image);
    if (!whole)
        return NULL;
    struct colour_tags tags = still->colour;
    /* A PNG's numbers count before its profile, and a HEIC's only if they say HDR. */
    bool numbers_win = colour_tags_are_hdr(&tags) || (still->format == FORMAT_PNG && tags.transfer);
    VipsArea *profile = numbers_win ? NULL : VIPS_AREA(find_profile(still->header));
    if (profile && !profile_suits(profile, whole))
        g_clear_pointer(&profile, vips_area_unref);
    if (profile)
        tags = colour_tags_of_profile(profile->data, profile->length);
    bool uses_profile = profile && !colour_tags_are_hdr(&tags);
    VipsImage *out = convert_by_tags(whole, uses_profile ? &(struct colour_tags){0} : &tags);
    if (out)
        vips_image_remove(out, VIPS_META_ICC_NAME);
    if (out && uses_profile)
        vips_image_set_blob_copy(out, VIPS_META_ICC_NAME, profile->data, profile->length);
    if (profile)
        vips_area_unref(profile);
    return out;
}
