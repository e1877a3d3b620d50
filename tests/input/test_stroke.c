#include "unit.h"

#include "input/stroke.h"

#include <glib.h>

static void strokes_are_told_apart(void **state) {
    static const struct {
        double across, down, seconds;
        enum stroke_kind kind;
        enum swipe swipe;
    } cases[] = {
        {0.01, 0.01, 3, STROKE_TAP, 0},
        {-0.3, 0.05, 0.3, STROKE_SWIPE, SWIPE_LEFT},
        {0.3, 0, 0.3, STROKE_SWIPE, SWIPE_RIGHT},
        {0, -0.2, 0.2, STROKE_SWIPE, SWIPE_UP},
        {0.05, 0.4, 0.5, STROKE_SWIPE, SWIPE_DOWN},
        {0.3, 0, 4, STROKE_DRAG, 0},
        {0.3, 0.3, 0.3, STROKE_DRAG, 0},
        {0.06, 0, 0.1, STROKE_DRAG, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct stroke stroke;
        enum swipe swipe = 0;
        stroke_begin(&stroke, 0.5, 0.5, 0);
        stroke_move(&stroke, 0.5 + cases[i].across, 0.5 + cases[i].down);
        assert_int_equal(stroke_end(&stroke, (usec)(cases[i].seconds * USEC_PER_SEC), &swipe),
                         cases[i].kind);
        assert_int_equal(swipe, cases[i].swipe);
    }
}

static void a_finger_that_wanders_and_returns_has_not_tapped(void **state) {
    struct stroke stroke;
    enum swipe swipe = 0;
    stroke_begin(&stroke, 0.5, 0.5, 0);
    stroke_move(&stroke, 0.9, 0.5);
    stroke_move(&stroke, 0.5, 0.5);
    assert_int_equal(stroke_end(&stroke, USEC_PER_SEC, &swipe), STROKE_DRAG);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strokes_are_told_apart),
        cmocka_unit_test(a_finger_that_wanders_and_returns_has_not_tapped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
