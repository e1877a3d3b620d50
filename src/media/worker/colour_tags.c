#include "media/worker/colour_tags.h"

#include "base/file_format.h"

#include <glib.h>
#include <lcms2.h>
#include <stdint.h>
#include <zimg.h>

#define TAG_CICP ((cmsTagSignature)0x63696370)

bool colour_tags_are_hdr(const struct colour_tags *tags) {
    return tags->transfer == ZIMG_TRANSFER_ST2084 || tags->transfer == ZIMG_TRANSFER_ARIB_B67;
}

/* By the X of its red: 0.44 for BT.709, 0.52 for P3 and 0.67 for BT.2020. */
static int primaries_of(cmsHPROFILE profile) {
    const cmsCIEXYZ *red = cmsReadTag(profile, cmsSigRedColorantTag);
    return !red || red->X > 0.6 ? ZIMG_PRIMARIES_BT2020
           : red->X > 0.48      ? ZIMG_PRIMARIES_ST432_1
                                : ZIMG_PRIMARIES_BT709;
}

/* A profile cannot describe HDR. Newer ones say so in a tag, and older ones only in their names,
 * as do those that libjxl 0.7 makes up for a JPEG XL's own numbers. */
struct colour_tags colour_tags_of_profile(const void *icc, size_t size) {
    cmsHPROFILE profile = cmsOpenProfileFromMem(icc, (cmsUInt32Number)size);
    if (!profile)
        return (struct colour_tags){0};
    uint8_t cicp[12] = {0};
    char name[128] = "";
    cmsReadRawTag(profile, TAG_CICP, cicp, sizeof cicp);
    struct colour_tags tags = {.primaries = cicp[8], .transfer = cicp[9]};
    if (tags.transfer == 0 && cmsGetColorSpace(profile) == cmsSigRgbData) {
        cmsGetProfileInfoASCII(profile, cmsInfoDescription, "en", "US", name, sizeof name);
        tags.primaries = primaries_of(profile);
        if (g_regex_match_simple("(^|[^A-Za-z])(PQ|PeQ|(ST ?)?2084)($|[^A-Za-z0-9])", name, 0, 0))
            tags.transfer = ZIMG_TRANSFER_ST2084;
        else if (g_regex_match_simple("(^|[^A-Za-z])HLG($|[^A-Za-z0-9])", name, 0, 0))
            tags.transfer = ZIMG_TRANSFER_ARIB_B67;
    }
    cmsCloseProfile(profile);
    return tags;
}

struct colour_tags colour_tags_of_png(int fd) {
    uint8_t codes[4];
    uint32_t peak = 0; /* in ten-thousandths of a cd/m² */
    struct colour_tags tags = {0};
    if (png_read_chunk(fd, "cICP", codes, sizeof codes))
        tags = (struct colour_tags){.primaries = codes[0], .transfer = codes[1]};
    if (png_read_chunk(fd, "cLLI", &peak, sizeof peak))
        tags.peak = GUINT32_FROM_BE(peak) / 1e4;
    return tags;
}
