/* A CEC adapter with nothing on its bus, for what vivid lacks: it says which connector it is on.
 *
 *   connector   counted from 1 on the first card; with none, the adapter cannot tell
 *   busy        another program is its exclusive initiator
 *   input       it is an HDMI input */
#include "output/standin_card.h"

#include <errno.h>
#include <linux/cec.h>

static struct cec_log_addrs *addresses_of(const char *device) {
    static struct cec_log_addrs all[10];
    return &all[g_ascii_digit_value(device[strlen("cec")])];
}

static int set_addresses(const char *device, const struct cec_log_addrs *wanted) {
    struct cec_log_addrs *addresses = addresses_of(device);
    if (quirk(device, "busy") || (wanted->num_log_addrs && addresses->num_log_addrs)) {
        errno = EBUSY;
        return -1;
    }
    if (addresses->num_log_addrs)
        standin_note("%s released\n", device);
    *addresses = *wanted;
    addresses->log_addr[0] = CEC_LOG_ADDR_PLAYBACK_1;
    addresses->log_addr_mask = wanted->num_log_addrs ? 1 << CEC_LOG_ADDR_PLAYBACK_1 : 0;
    return 0;
}

int standin_answer_cec(const char *device, unsigned long request, void *argument) {
    int connector = quirk(device, "connector");
    if (request == CEC_ADAP_S_LOG_ADDRS)
        return set_addresses(device, argument);
    if (request == CEC_ADAP_G_LOG_ADDRS)
        *(struct cec_log_addrs *)argument = *addresses_of(device);
    else if (request == CEC_ADAP_G_CAPS)
        ((struct cec_caps *)argument)->capabilities = connector ? CEC_CAP_CONNECTOR_INFO : 0;
    else if (request == CEC_ADAP_G_PHYS_ADDR)
        *(uint16_t *)argument = quirk(device, "input") ? 0 : 0x1000;
    else if (request == CEC_ADAP_G_CONNECTOR_INFO && connector)
        *(struct cec_connector_info *)argument = (struct cec_connector_info){
            .type = CEC_CONNECTOR_TYPE_DRM, .drm.connector_id = CONNECTOR + connector - 1};
    else if (request == CEC_TRANSMIT && cec_msg_opcode(argument) == CEC_MSG_IMAGE_VIEW_ON)
        standin_note("%s on\n", device);
    else if (request == CEC_TRANSMIT && cec_msg_opcode(argument) == CEC_MSG_STANDBY)
        standin_note("%s standby\n", device);
    return 0;
}
