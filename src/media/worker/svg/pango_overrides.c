#include "media/worker/svg/pango_overrides.h"

#include <dlfcn.h>
#include <math.h>
#include <pango/pango.h>

static bool keeps_ligatures;

void svg_keep_ligatures(bool is_on) {
    keeps_ligatures = is_on;
}

/* librsvg 2.54 measures text under the transform that it is drawn with, and gets the width wrong
 * when that stretches one way more than the other. Centred lines and spans are then misplaced. So
 * such text is measured with no transform, as librsvg 2.60 measures all text. */
void pango_context_set_matrix(PangoContext *context, const PangoMatrix *matrix) {
    void (*original)(PangoContext *, const PangoMatrix *) =
        dlsym(RTLD_NEXT, "pango_context_set_matrix");
    double across = 1, down = 1;
    pango_matrix_get_font_scale_factors(matrix, &across, &down);
    original(context, fabs(across - down) > 0.005 * down ? NULL : matrix);
}

/* librsvg gives all text a letter spacing, and even one of 0 turns Pango's ligatures off. A rise of
 * 0 does nothing. */
PangoAttribute *pango_attr_letter_spacing_new(int letter_spacing) {
    PangoAttribute *(*original)(int) = dlsym(RTLD_NEXT, "pango_attr_letter_spacing_new");
    return keeps_ligatures && letter_spacing == 0 ? pango_attr_rise_new(0)
                                                  : original(letter_spacing);
}
