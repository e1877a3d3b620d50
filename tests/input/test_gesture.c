#include "unit.h"

#include "input/gesture.h"

#include <glib.h>

static void gestures_are_told_apart(void **state) {
    static const struct {
        double across, down, seconds;
        enum gesture_kind kind;
        enum swipe swipe;
    } cases[] = {
        {0.01, 0.01, 3, GESTURE_IS_TAP, 0},
        {-0.3, 0.05, 0.3, GESTURE_IS_SWIPE, SWIPE_LEFT},
        {0.3, 0, 0.3, GESTURE_IS_SWIPE, SWIPE_RIGHT},
        {0, -0.2, 0.2, GESTURE_IS_SWIPE, SWIPE_UP},
        {0.05, 0.4, 0.5, GESTURE_IS_SWIPE, SWIPE_DOWN},
        {0.3, 0, 4, GESTURE_IS_DRAG, 0},
        {0.3, 0.3, 0.3, GESTURE_IS_DRAG, 0},
        {0.06, 0, 0.1, GESTURE_IS_DRAG, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct gesture_tracker gesture;
        enum swipe swipe = 0;
        gesture_begin(&gesture, 0.5, 0.5, 0);
        gesture_move(&gesture, 0.5 + cases[i].across, 0.5 + cases[i].down);
        assert_int_equal(gesture_end(&gesture, (usec)(cases[i].seconds * USEC_PER_SEC), &swipe),
                         cases[i].kind);
        assert_int_equal(swipe, cases[i].swipe);
    }
}

static void a_finger_that_wanders_and_returns_has_not_tapped(void **state) {
    struct gesture_tracker gesture;
    enum swipe swipe = 0;
    gesture_begin(&gesture, 0.5, 0.5, 0);
    gesture_move(&gesture, 0.9, 0.5);
    gesture_move(&gesture, 0.5, 0.5);
    assert_int_equal(gesture_end(&gesture, USEC_PER_SEC, &swipe), GESTURE_IS_DRAG);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gestures_are_told_apart),
        cmocka_unit_test(a_finger_that_wanders_and_returns_has_not_tapped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
