#include "cec/remote.h"

#include <glib.h>
#include <linux/input-event-codes.h>
#include <stdbool.h>

/* A held key is sent again within this time, and its release may never be. */
#define REPEAT_TIME (550 * USEC_PER_MSEC)

/* A keyboard's codes where it has such a key, so that one binding serves both. */
static const uint16_t codes[] = {
    [CEC_OP_UI_CMD_SELECT] = KEY_ENTER,
    [CEC_OP_UI_CMD_ENTER] = KEY_ENTER,
    [CEC_OP_UI_CMD_BACK] = KEY_ESC,
    [CEC_OP_UI_CMD_UP] = KEY_UP,
    [CEC_OP_UI_CMD_DOWN] = KEY_DOWN,
    [CEC_OP_UI_CMD_LEFT] = KEY_LEFT,
    [CEC_OP_UI_CMD_RIGHT] = KEY_RIGHT,
    [CEC_OP_UI_CMD_PAGE_UP] = KEY_PAGEUP,
    [CEC_OP_UI_CMD_PAGE_DOWN] = KEY_PAGEDOWN,
    [CEC_OP_UI_CMD_NUMBER_0_OR_NUMBER_10] = KEY_0,
    [CEC_OP_UI_CMD_NUMBER_1] = KEY_1,
    [CEC_OP_UI_CMD_NUMBER_2] = KEY_2,
    [CEC_OP_UI_CMD_NUMBER_3] = KEY_3,
    [CEC_OP_UI_CMD_NUMBER_4] = KEY_4,
    [CEC_OP_UI_CMD_NUMBER_5] = KEY_5,
    [CEC_OP_UI_CMD_NUMBER_6] = KEY_6,
    [CEC_OP_UI_CMD_NUMBER_7] = KEY_7,
    [CEC_OP_UI_CMD_NUMBER_8] = KEY_8,
    [CEC_OP_UI_CMD_NUMBER_9] = KEY_9,
    [CEC_OP_UI_CMD_DOT] = KEY_DOT,
    [CEC_OP_UI_CMD_CLEAR] = KEY_CLEAR,
    [CEC_OP_UI_CMD_DEVICE_ROOT_MENU] = KEY_HOME,
    [CEC_OP_UI_CMD_DEVICE_SETUP_MENU] = KEY_SETUP,
    [CEC_OP_UI_CMD_CONTENTS_MENU] = KEY_MENU,
    [CEC_OP_UI_CMD_DISPLAY_INFORMATION] = KEY_INFO,
    [CEC_OP_UI_CMD_ELECTRONIC_PROGRAM_GUIDE] = KEY_EPG,
    [CEC_OP_UI_CMD_HELP] = KEY_HELP,
    [CEC_OP_UI_CMD_CHANNEL_UP] = KEY_CHANNELUP,
    [CEC_OP_UI_CMD_CHANNEL_DOWN] = KEY_CHANNELDOWN,
    [CEC_OP_UI_CMD_PLAY] = KEY_PLAY,
    [CEC_OP_UI_CMD_PAUSE] = KEY_PAUSE,
    [CEC_OP_UI_CMD_PAUSE_PLAY_FUNCTION] = KEY_PLAYPAUSE,
    [CEC_OP_UI_CMD_STOP] = KEY_STOP,
    [CEC_OP_UI_CMD_RECORD] = KEY_RECORD,
    [CEC_OP_UI_CMD_REWIND] = KEY_REWIND,
    [CEC_OP_UI_CMD_FAST_FORWARD] = KEY_FASTFORWARD,
    [CEC_OP_UI_CMD_SKIP_FORWARD] = KEY_NEXTSONG,
    [CEC_OP_UI_CMD_SKIP_BACKWARD] = KEY_PREVIOUSSONG,
    [CEC_OP_UI_CMD_F1_BLUE] = KEY_BLUE,
    [CEC_OP_UI_CMD_F2_RED] = KEY_RED,
    [CEC_OP_UI_CMD_F3_GREEN] = KEY_GREEN,
    [CEC_OP_UI_CMD_F4_YELLOW] = KEY_YELLOW,
};

int remote_read(struct remote *remote, const struct cec_msg *message, usec now) {
    if (cec_msg_opcode(message) == CEC_MSG_USER_CONTROL_RELEASED)
        remote->held_until = 0;
    if (cec_msg_opcode(message) != CEC_MSG_USER_CONTROL_PRESSED || message->len < 3)
        return 0;
    uint8_t key = message->msg[2];
    bool is_repeat = key == remote->held && now < remote->held_until;
    *remote = (struct remote){.held = key, .held_until = now + REPEAT_TIME};
    return is_repeat || key >= G_N_ELEMENTS(codes) ? 0 : codes[key];
}
