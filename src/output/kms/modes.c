#include "output/kms/modes.h"

#include <math.h>
#include <string.h>

#define USUAL_REFRESH 60
#define SLOWEST_SMOOTH 49
#define FASTEST_USUAL 61
#define PIXELS_OF_4K (3840 * 2160)

struct mode mode_from_drm(const drmModeModeInfo *mode) {
    double pixels = (double)mode->htotal * mode->vtotal * MAX(1, mode->vscan);
    double refresh = pixels > 0 ? mode->clock * 1000.0 / pixels : 0;
    refresh *= mode->flags & DRM_MODE_FLAG_INTERLACE ? 2 : 1;
    refresh /= mode->flags & DRM_MODE_FLAG_DBLSCAN ? 2 : 1;
    /* Firmware framebuffers and some small panels make their timings up. */
    return (struct mode){mode->hdisplay, mode->vdisplay,
                         refresh >= 10 && refresh <= 500 ? refresh : USUAL_REFRESH};
}

static bool is_refused(const drmModeConnector *connector, const drmModeModeInfo *mode,
                       const GArray *refusals) {
    for (guint i = 0; i < refusals->len; i++) {
        const struct refusal *refusal = &g_array_index(refusals, struct refusal, i);
        if (refusal->connector == connector->connector_id &&
            memcmp(&refusal->mode, mode, sizeof *mode) == 0)
            return true;
    }
    return false;
}

static bool is_smooth(const drmModeModeInfo *mode) {
    return !(mode->flags & DRM_MODE_FLAG_INTERLACE) &&
           mode_from_drm(mode).refresh >= SLOWEST_SMOOTH;
}

static const drmModeModeInfo *nearest_of_size(const drmModeConnector *connector, struct mode wanted,
                                              const GArray *refusals) {
    const drmModeModeInfo *best = NULL;
    double least = INFINITY;
    for (const drmModeModeInfo *mode = connector->modes;
         mode < connector->modes + connector->count_modes; mode++) {
        double distance = fabs(mode_from_drm(mode).refresh -
                               (wanted.refresh > 0 ? wanted.refresh : USUAL_REFRESH)) +
                          (mode->flags & DRM_MODE_FLAG_INTERLACE ? 1000 : 0);
        if (mode->hdisplay == wanted.width && mode->vdisplay == wanted.height && distance < least &&
            !is_refused(connector, mode, refusals)) {
            best = mode;
            least = distance;
        }
    }
    return best;
}

/* The kernel lists the preferred mode first, if there is one, and then the largest. */
static const drmModeModeInfo *first_usable(const drmModeConnector *connector,
                                           const GArray *refusals) {
    const drmModeModeInfo *first = NULL;
    for (const drmModeModeInfo *mode = connector->modes;
         mode < connector->modes + connector->count_modes; mode++) {
        bool outranks = !first || (mode->type & ~first->type & DRM_MODE_TYPE_PREFERRED);
        if (outranks && !is_refused(connector, mode, refusals))
            first = mode;
    }
    return first;
}

/* Of the largest size that has one, at the rate nearest to the usual. */
static const drmModeModeInfo *largest_smooth(const drmModeConnector *connector,
                                             const GArray *refusals) {
    for (const drmModeModeInfo *mode = connector->modes;
         mode < connector->modes + connector->count_modes; mode++) {
        if (!is_smooth(mode) || is_refused(connector, mode, refusals))
            continue;
        struct mode size = {.width = mode->hdisplay, .height = mode->vdisplay};
        const drmModeModeInfo *usual = nearest_of_size(connector, size, refusals);
        return usual && is_smooth(usual) ? usual : mode;
    }
    return NULL;
}

const drmModeModeInfo *modes_choose(const drmModeConnector *connector, struct mode wanted,
                                    const GArray *refusals, struct mode *larger) {
    *larger = (struct mode){0};
    const drmModeModeInfo *asked = nearest_of_size(connector, wanted, refusals);
    const drmModeModeInfo *own = first_usable(connector, refusals);
    if (asked || !own)
        return asked;
    const drmModeModeInfo *hd = nearest_of_size(connector, (struct mode){1920, 1080, 0}, refusals);
    if (own->hdisplay * own->vdisplay >= PIXELS_OF_4K && hd && is_smooth(hd) &&
        mode_from_drm(hd).refresh <= FASTEST_USUAL) {
        *larger = mode_from_drm(own);
        return hd;
    }
    /* With no preferred mode, nothing says that the largest is the panel's own. */
    const drmModeModeInfo *smooth =
        own->type & DRM_MODE_TYPE_PREFERRED ? NULL : largest_smooth(connector, refusals);
    if (smooth) {
        if (smooth->hdisplay * smooth->vdisplay < own->hdisplay * own->vdisplay)
            *larger = mode_from_drm(own);
        return smooth;
    }
    return is_smooth(own)
               ? own
               : nearest_of_size(connector, (struct mode){own->hdisplay, own->vdisplay, 0},
                                 refusals);
}
