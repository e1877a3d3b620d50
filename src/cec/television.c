#include "cec/television.h"

#include <glib.h>
#include <linux/cec-funcs.h>

/* Each try waits twice as long as the last before it is checked: a minute in all, since some
 * televisions take half of that to start. */
#define MAX_TRIES 5
#define FIRST_WAIT (2 * USEC_PER_SEC)
/* Few televisions announce that they have come on. */
#define POLL_INTERVAL (60 * USEC_PER_SEC)
/* The kernel reports the outcome of a question long before this, unless its queue overflowed. */
#define ANSWER_TIMEOUT (10 * USEC_PER_SEC)

struct television {
    struct television_options options;
    uint16_t physical;
    uint8_t logical;
    bool wants_on;
    bool is_active; /* its input is ours, as far as we have heard */
    bool is_absent; /* nothing acknowledged the last question */
    enum television_power power;

    enum { SWITCHING, SETTLED, GIVEN_UP } phase;
    int tries;
    enum { STEP_SWITCH, STEP_ASK, STEP_AWAIT_ANSWER } step;
    usec step_at;
};

static bool is_on_bus(const struct television *television) {
    return television->logical != CEC_LOG_ADDR_INVALID;
}

static struct cec_msg message_to(const struct television *television, uint8_t destination) {
    struct cec_msg message;
    cec_msg_init(&message, is_on_bus(television) ? television->logical : CEC_LOG_ADDR_UNREGISTERED,
                 destination);
    return message;
}

static bool transmit(const struct television *television, struct cec_msg *message) {
    return television->options.send(television->options.data, message);
}

static void take_input(struct television *television) {
    if (!television->wants_on || !is_on_bus(television))
        return;
    struct cec_msg message = message_to(television, CEC_LOG_ADDR_BROADCAST);
    cec_msg_active_source(&message, television->physical);
    transmit(television, &message);
    television->is_active = true;
}

static void start_switching(struct television *television, usec now) {
    television->phase = SWITCHING;
    television->tries = 0;
    television->step = STEP_SWITCH;
    television->step_at = now;
}

/* The kernel lets Image View On out with no address, for a television that looks unplugged. */
static void send_switch(struct television *television, usec now) {
    struct cec_msg message = message_to(television, CEC_LOG_ADDR_TV);
    if (television->wants_on)
        cec_msg_image_view_on(&message);
    else
        cec_msg_standby(&message);
    if (television->wants_on || is_on_bus(television))
        transmit(television, &message);
    television->is_active = false;
    take_input(television);
    television->step = STEP_ASK;
    television->step_at = now + (FIRST_WAIT << television->tries);
    television->tries = MIN(television->tries + 1, MAX_TRIES);
}

static void rest(struct television *television, usec now) {
    television->step = STEP_ASK;
    television->step_at = is_on_bus(television) ? now + POLL_INTERVAL : USEC_NEVER;
}

static void take_answer(struct television *television, enum television_power power, bool is_absent,
                        usec now) {
    bool has_returned = television->is_absent && !is_absent;
    television->power = power;
    television->is_absent = is_absent;
    bool has_obeyed = power == (television->wants_on ? TELEVISION_ON : TELEVISION_STANDBY);
    if (television->phase != SWITCHING && has_returned && television->wants_on) {
        /* As after a power cut, from which most come back in standby. */
        start_switching(television, now);
    } else if (has_obeyed) {
        /* While it was starting, it may not have heard which input to show. */
        if (television->phase == SWITCHING)
            take_input(television);
        television->phase = SETTLED;
        rest(television, now);
    } else if (television->phase == SWITCHING && television->tries < MAX_TRIES) {
        television->step = STEP_SWITCH;
        television->step_at = now;
    } else if (television->phase != SETTLED && television->wants_on && !is_on_bus(television)) {
        /* It may come back still looking unplugged, and there is nobody to disturb. */
        television->phase = GIVEN_UP;
        television->step = STEP_SWITCH;
        television->step_at = now;
    } else {
        if (television->phase == SWITCHING)
            television->phase = GIVEN_UP;
        rest(television, now);
    }
}

static void ask(struct television *television, usec now) {
    struct cec_msg message = message_to(television, CEC_LOG_ADDR_TV);
    cec_msg_give_device_power_status(&message, true);
    television->step = STEP_AWAIT_ANSWER;
    television->step_at = now + ANSWER_TIMEOUT;
    if (!is_on_bus(television) || !transmit(television, &message))
        take_answer(television, TELEVISION_UNKNOWN, true, now);
}

usec television_update(struct television *television, usec now) {
    while (television->step_at <= now) {
        if (television->step == STEP_SWITCH)
            send_switch(television, now);
        else if (television->step == STEP_ASK)
            ask(television, now);
        else
            take_answer(television, TELEVISION_UNKNOWN, television->is_absent, now);
    }
    return television->step_at;
}

void television_switch(struct television *television, bool on, usec now) {
    television->wants_on = on;
    start_switching(television, now);
}

void television_set_addresses(struct television *television, uint16_t physical, uint8_t logical,
                              usec now) {
    bool has_changed = physical != television->physical || logical != television->logical;
    television->physical = physical;
    television->logical = logical;
    if (!has_changed)
        return;
    if (!is_on_bus(television)) {
        television->power = TELEVISION_UNKNOWN;
        /* Dropping off the bus is how some televisions obey. */
        if (!television->wants_on && television->phase == SWITCHING && television->tries > 0 &&
            physical == CEC_PHYS_ADDR_INVALID)
            television->phase = SETTLED;
        if (television->phase != SWITCHING)
            rest(television, now);
    } else if (television->wants_on || television->phase == SWITCHING) {
        start_switching(television, now);
    } else {
        /* Somebody has turned it on out of hours, and may. */
        television->step = STEP_ASK;
        television->step_at = now;
    }
}

static enum television_power reported_power(const struct cec_msg *message) {
    static const enum television_power powers[] = {
        [CEC_OP_POWER_STATUS_ON] = TELEVISION_ON,
        [CEC_OP_POWER_STATUS_STANDBY] = TELEVISION_STANDBY,
        [CEC_OP_POWER_STATUS_TO_ON] = TELEVISION_TURNING_ON,
        [CEC_OP_POWER_STATUS_TO_STANDBY] = TELEVISION_TURNING_OFF,
    };
    bool is_report = cec_msg_opcode(message) == CEC_MSG_REPORT_POWER_STATUS &&
                     message->msg[2] < G_N_ELEMENTS(powers);
    return is_report ? powers[message->msg[2]] : TELEVISION_UNKNOWN;
}

/* A question comes back as its reply, or as itself if there was none. */
static void take_outcome(struct television *television, const struct cec_msg *message, usec now) {
    bool is_question =
        message->rx_status || cec_msg_opcode(message) == CEC_MSG_GIVE_DEVICE_POWER_STATUS;
    /* The kernel leaves the bits of failed attempts set when a later one succeeds. */
    bool is_absent =
        (message->tx_status & (CEC_TX_STATUS_OK | CEC_TX_STATUS_NACK)) == CEC_TX_STATUS_NACK;
    if (is_question && television->step == STEP_AWAIT_ANSWER)
        take_answer(television, reported_power(message), is_absent, now);
}

static void follow_route(struct television *television, const uint8_t *address) {
    television->is_active = (address[0] << 8 | address[1]) == television->physical;
    if (television->is_active)
        take_input(television);
}

/* The kernel answers those about our name, version, vendor and address. */
static void answer(const struct television *television, const struct cec_msg *message) {
    struct cec_msg reply = message_to(television, cec_msg_initiator(message));
    switch (cec_msg_opcode(message)) {
    case CEC_MSG_GIVE_DEVICE_POWER_STATUS:
        cec_msg_report_power_status(&reply, television->wants_on ? CEC_OP_POWER_STATUS_ON
                                                                 : CEC_OP_POWER_STATUS_STANDBY);
        break;
    case CEC_MSG_MENU_REQUEST:
        /* Some televisions pass on their keys only to a device that is showing a menu. */
        cec_msg_menu_status(&reply, CEC_OP_MENU_STATE_ACTIVATED);
        break;
    case CEC_MSG_GIVE_DECK_STATUS:
        if (message->msg[2] == CEC_OP_STATUS_REQ_OFF)
            return;
        cec_msg_deck_status(&reply,
                            television->wants_on ? CEC_OP_DECK_INFO_PLAY : CEC_OP_DECK_INFO_STOP);
        break;
    case CEC_MSG_FEATURE_ABORT:
    case CEC_MSG_USER_CONTROL_PRESSED:
    case CEC_MSG_USER_CONTROL_RELEASED:
        return;
    default:
        cec_msg_feature_abort(&reply, message->msg[1], CEC_OP_ABORT_UNRECOGNIZED_OP);
    }
    transmit(television, &reply);
}

void television_receive(struct television *television, const struct cec_msg *message, usec now) {
    /* Only what we sent has a number. */
    if (message->sequence) {
        take_outcome(television, message, now);
        return;
    }
    bool is_from_television = cec_msg_initiator(message) == CEC_LOG_ADDR_TV;
    switch (cec_msg_opcode(message)) {
    case CEC_MSG_REPORT_POWER_STATUS:
        if (is_from_television)
            television->power = reported_power(message);
        break;
    case CEC_MSG_STANDBY:
        /* The show goes on, so that it is there when the television is turned on again. */
        if (is_from_television)
            television->power = TELEVISION_STANDBY;
        break;
    case CEC_MSG_ACTIVE_SOURCE:
        television->is_active = false;
        break;
    case CEC_MSG_REQUEST_ACTIVE_SOURCE:
        if (television->is_active)
            take_input(television);
        break;
    case CEC_MSG_SET_STREAM_PATH:
    case CEC_MSG_ROUTING_INFORMATION:
        follow_route(television, &message->msg[2]);
        break;
    case CEC_MSG_ROUTING_CHANGE:
        follow_route(television, &message->msg[4]);
        break;
    default:
        if (message->len > 1 && !cec_msg_is_broadcast(message) &&
            cec_msg_initiator(message) != CEC_LOG_ADDR_UNREGISTERED)
            answer(television, message);
    }
}

enum television_power television_power(const struct television *television) {
    return television->power;
}

const char *television_problem(const struct television *television) {
    if (!television->wants_on || television->phase != GIVEN_UP)
        return NULL;
    if (television->is_absent)
        return "no television answers; check its power and cable, and turn on CEC in its menu";
    if (television->power == TELEVISION_STANDBY)
        return "the television stays in standby; let CEC turn it on, in its menu";
    return NULL;
}

struct television *television_create(const struct television_options *options) {
    struct television *television = g_new(struct television, 1);
    *television = (struct television){.options = *options,
                                      .physical = CEC_PHYS_ADDR_INVALID,
                                      .logical = CEC_LOG_ADDR_INVALID,
                                      .phase = SETTLED,
                                      .step_at = USEC_NEVER};
    return television;
}

void television_destroy(struct television *television) {
    g_free(television);
}
