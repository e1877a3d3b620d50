/* librsvg 2.54 measures text under the transform that it is drawn with, and gets the width wrong
 * when that stretches one way more than the other. Centred lines and spans are then misplaced. The
 * worker exports this in place of Pango's function, so that such text is measured with no
 * transform, as librsvg 2.60 measures all text. */
#include <dlfcn.h>
#include <math.h>
#include <pango/pango.h>

void pango_context_set_matrix(PangoContext *context, const PangoMatrix *matrix) {
    void (*original)(PangoContext *, const PangoMatrix *) =
        dlsym(RTLD_NEXT, "pango_context_set_matrix");
    double across = 1, down = 1;
    pango_matrix_get_font_scale_factors(matrix, &across, &down);
    original(context, fabs(across - down) > 0.005 * down ? NULL : matrix);
}
