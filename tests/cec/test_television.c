/* The state machine against a television that is slow, deaf or rude. tests/guest has the kernel. */
#include "cec/remote.h"
#include "cec/television.h"
#include "unit.h"

#include <glib.h>
#include <linux/input-event-codes.h>

#define OUR_INPUT 0x2000
#define WAKE "40:04 "
#define WAKE_UNPLUGGED "f0:04 "
#define TAKE_INPUT "4f:82:20:00 "
#define STANDBY "40:36 "
#define ASK "40:8f "

enum { NO_REPLY = -1, NO_ACKNOWLEDGEMENT = -2 };

static struct {
    struct television *television;
    GString *sent;
    int report; /* a CEC_OP_POWER_STATUS_*, or one of the above */
    bool is_asked;
    bool misses_once; /* the next question gets through only at the second attempt */
    usec now;
    int wakeups;
} bus;

static bool on_send(void *data, struct cec_msg *message) {
    for (unsigned i = 0; i < message->len; i++)
        g_string_append_printf(bus.sent, "%02x%c", message->msg[i],
                               i + 1 < message->len ? ':' : ' ');
    bus.is_asked = bus.is_asked || message->reply;
    return true;
}

static struct cec_msg parse(const char *text) {
    g_auto(GStrv) bytes = g_strsplit(text, ":", 0);
    struct cec_msg message = {.len = g_strv_length(bytes), .rx_status = CEC_RX_STATUS_OK};
    for (unsigned i = 0; i < message.len; i++)
        message.msg[i] = (uint8_t)g_ascii_strtoull(bytes[i], NULL, 16);
    return message;
}

static void reply(void) {
    struct cec_msg outcome = parse(bus.report >= 0 ? "04:90:00" : "40:8f");
    outcome.sequence = 1;
    outcome.msg[2] = (uint8_t)bus.report;
    outcome.tx_status = bus.report == NO_ACKNOWLEDGEMENT ? CEC_TX_STATUS_NACK : CEC_TX_STATUS_OK;
    if (bus.misses_once)
        outcome.tx_status |= CEC_TX_STATUS_NACK;
    bus.misses_once = false;
    if (bus.report < 0)
        outcome.rx_status = bus.report == NO_REPLY ? CEC_RX_STATUS_TIMEOUT : 0;
    bus.is_asked = false;
    television_receive(bus.television, &outcome, bus.now);
}

static void pass(int seconds) {
    usec end = bus.now + (seconds * USEC_PER_SEC);
    for (;;) {
        usec next = television_update(bus.television, bus.now);
        if (bus.is_asked) {
            reply();
            continue;
        }
        bus.now = MIN(next, end);
        if (next > end)
            return;
        bus.wakeups++;
    }
}

#define assert_sent(expected)                                                                      \
    do {                                                                                           \
        assert_string_equal(bus.sent->str, expected);                                              \
        g_string_truncate(bus.sent, 0);                                                            \
    } while (0)

static void hear(const char *text) {
    struct cec_msg message = parse(text);
    television_receive(bus.television, &message, bus.now);
    pass(0);
}

static void plug(bool in) {
    television_set_addresses(bus.television, in ? OUR_INPUT : CEC_PHYS_ADDR_INVALID,
                             in ? CEC_LOG_ADDR_PLAYBACK_1 : CEC_LOG_ADDR_INVALID, bus.now);
}

static void turn(bool on, int report, int seconds) {
    bus.report = report;
    television_switch(bus.television, on, bus.now);
    pass(seconds);
}

/* It starts on, and showing our input. */
static int set_up(void **state) {
    bus.television = television_create(&(struct television_options){.send = on_send});
    bus.sent = g_string_new(NULL);
    plug(true);
    turn(true, CEC_OP_POWER_STATUS_ON, 2);
    assert_sent(WAKE TAKE_INPUT ASK TAKE_INPUT);
    bus.wakeups = 0;
    return 0;
}

static int tear_down(void **state) {
    television_destroy(bus.television);
    g_string_free(bus.sent, TRUE);
    return 0;
}

static void a_slow_television_is_given_our_input_once_it_is_on(void **state) {
    turn(true, CEC_OP_POWER_STATUS_TO_ON, 3);
    assert_sent(WAKE TAKE_INPUT ASK WAKE TAKE_INPUT);
    assert_int_equal(television_power(bus.television), TELEVISION_TURNING_ON);
    bus.report = CEC_OP_POWER_STATUS_ON;
    pass(30);
    assert_sent(ASK TAKE_INPUT);
    assert_int_equal(television_power(bus.television), TELEVISION_ON);
}

static void a_person_has_the_last_word_and_rest_costs_a_wakeup_a_minute(void **state) {
    hear("0f:36");
    assert_int_equal(television_power(bus.television), TELEVISION_STANDBY);
    bus.report = CEC_OP_POWER_STATUS_STANDBY;
    pass(180);
    assert_sent(ASK ASK ASK);
    assert_int_equal(bus.wakeups, 3);
    assert_null(television_problem(bus.television));

    turn(false, CEC_OP_POWER_STATUS_STANDBY, 2);
    assert_sent(STANDBY ASK);
    bus.report = CEC_OP_POWER_STATUS_ON;
    plug(false);
    plug(true);
    pass(60);
    assert_sent(ASK ASK);
    assert_int_equal(television_power(bus.television), TELEVISION_ON);
}

static void a_question_that_was_repeated_is_not_a_power_cut(void **state) {
    bus.report = CEC_OP_POWER_STATUS_STANDBY;
    bus.misses_once = true;
    pass(180);
    assert_sent(ASK ASK ASK);
}

static void one_that_never_reports_keeps_its_input_after_five_tries(void **state) {
    turn(true, NO_REPLY, 62);
    assert_int_equal(bus.sent->len, 5 * strlen(WAKE TAKE_INPUT ASK));
    g_string_truncate(bus.sent, 0);
    pass(120);
    assert_sent(ASK ASK);
    assert_int_equal(television_power(bus.television), TELEVISION_UNKNOWN);
    assert_null(television_problem(bus.television));
}

static void one_that_is_absent_is_a_problem_and_is_turned_on_when_it_returns(void **state) {
    turn(true, NO_ACKNOWLEDGEMENT, 30);
    assert_null(television_problem(bus.television));
    pass(32);
    assert_contains(television_problem(bus.television), "no television answers");
    g_string_truncate(bus.sent, 0);
    bus.report = CEC_OP_POWER_STATUS_STANDBY;
    pass(60);
    assert_sent(ASK WAKE TAKE_INPUT);
    pass(62);
    assert_contains(television_problem(bus.television), "stays in standby");
    bus.report = CEC_OP_POWER_STATUS_ON;
    pass(60);
    assert_null(television_problem(bus.television));
}

static void one_that_looks_unplugged_in_standby_is_woken(void **state) {
    turn(false, CEC_OP_POWER_STATUS_STANDBY, 1);
    plug(false);
    pass(3600);
    assert_sent(STANDBY);
    assert_int_equal(bus.wakeups, 0);
    turn(true, CEC_OP_POWER_STATUS_ON, 3600);
    assert_contains(television_problem(bus.television), "no television answers");
    g_string_truncate(bus.sent, 0);
    pass(64);
    assert_sent(WAKE_UNPLUGGED);
    plug(true);
    pass(2);
    assert_sent(WAKE TAKE_INPUT ASK TAKE_INPUT);
    assert_null(television_problem(bus.television));
}

static void it_answers_as_a_playback_device(void **state) {
    static const char *const rows[][2] = {
        {"04:8f", "40:90:00 "},
        {"04:8d:02", "40:8e:00 "},
        {"04:1a:03", "40:1b:11 "},
        {"54:89:01", "45:00:89:00 "},
        {"f4:89:01", ""},
        {"04:00:04:00", ""},
        {"04:44:04", ""},
        {"0f:87:00:00:01", ""},
        {"04", ""},
        {"04:90:ff", ""},
        {"0f:85", TAKE_INPUT},
        {"8f:82:10:00", ""},
        {"0f:85", ""},
        {"0f:86:20:00", TAKE_INPUT},
        {"0f:80:20:00:10:00", ""},
        {"0f:85", ""},
        {"0f:80:10:00:20:00", TAKE_INPUT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        hear(rows[i][0]);
        assert_sent(rows[i][1]);
    }
    turn(false, CEC_OP_POWER_STATUS_STANDBY, 0);
    hear("0f:86:20:00");
    hear("04:8f");
    assert_sent(STANDBY "40:90:01 ");
}

static void a_held_key_counts_once(void **state) {
    static const struct {
        const char *message;
        int milliseconds, code;
    } rows[] = {
        {"04:44:00", 0, KEY_ENTER}, {"04:44:00", 450, 0},          {"04:44:00", 900, 0},
        {"04:45", 950, 0},          {"04:44:00", 1000, KEY_ENTER}, {"04:44:21", 1100, KEY_1},
        {"04:44:21", 1700, KEY_1},  {"04:44:40", 3000, 0},         {"04:44:ff", 4000, 0},
        {"04:44", 5000, 0},
    };
    struct remote remote = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct cec_msg message = parse(rows[i].message);
        assert_int_equal(remote_read(&remote, &message, rows[i].milliseconds * USEC_PER_MSEC),
                         rows[i].code);
    }
}

#define ON_BUS(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BUS(a_slow_television_is_given_our_input_once_it_is_on),
        ON_BUS(a_person_has_the_last_word_and_rest_costs_a_wakeup_a_minute),
        ON_BUS(a_question_that_was_repeated_is_not_a_power_cut),
        ON_BUS(one_that_never_reports_keeps_its_input_after_five_tries),
        ON_BUS(one_that_is_absent_is_a_problem_and_is_turned_on_when_it_returns),
        ON_BUS(one_that_looks_unplugged_in_standby_is_woken),
        ON_BUS(it_answers_as_a_playback_device),
        cmocka_unit_test(a_held_key_counts_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
