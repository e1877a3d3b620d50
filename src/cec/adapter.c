#include "cec/adapter.h"

#include "base/problem.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* What the television lists as the name of our input. */
#define OSD_NAME "Swelter"

struct adapter {
    int fd;
    sd_event_source *source;
    const struct adapter_listener *listener;
    void *data;
    struct adapter_state state;
    bool is_claimed;
};

/* Without CEC_LOG_ADDRS_FL_ALLOW_RC_PASSTHRU. With it the kernel would also make a keyboard of the
 * remote, whose keys would then come twice, and whose power key would have logind stop the box. */
static const struct cec_log_addrs playback_device = {
    .cec_version = CEC_OP_CEC_VERSION_1_4,
    .num_log_addrs = 1,
    .vendor_id = CEC_VENDOR_ID_NONE,
    .flags = CEC_LOG_ADDRS_FL_ALLOW_UNREG_FALLBACK,
    .osd_name = OSD_NAME,
    .primary_device_type = {CEC_OP_PRIM_DEVTYPE_PLAYBACK},
    .log_addr_type = {CEC_LOG_ADDR_TYPE_PLAYBACK},
    .all_device_types = {CEC_OP_ALL_DEVTYPE_PLAYBACK},
};

static bool is_ours(const struct cec_log_addrs *addresses) {
    return addresses->num_log_addrs == 1 && addresses->flags == playback_device.flags &&
           strncmp(addresses->osd_name, OSD_NAME, sizeof addresses->osd_name) == 0;
}

/* Events can be dropped, so each one is only a reason to ask. */
static void read_state(struct adapter *adapter) {
    struct adapter_state *state = &adapter->state;
    struct cec_log_addrs addresses = {0};
    if (ioctl(adapter->fd, CEC_ADAP_G_PHYS_ADDR, &state->physical) < 0)
        state->physical = CEC_PHYS_ADDR_INVALID;
    if (ioctl(adapter->fd, CEC_ADAP_G_CONNECTOR_INFO, &state->connector) < 0)
        state->connector.type = CEC_CONNECTOR_TYPE_NO_CONNECTOR;
    bool has_address = ioctl(adapter->fd, CEC_ADAP_G_LOG_ADDRS, &addresses) == 0 &&
                       is_ours(&addresses) && addresses.log_addr_mask != 0;
    state->logical = has_address ? addresses.log_addr[0] : CEC_LOG_ADDR_INVALID;
}

static int on_ready(sd_event_source *source, int fd, uint32_t events, void *data) {
    struct adapter *adapter = data;
    struct cec_event event = {0};
    struct cec_msg message = {0};
    if (events & (EPOLLERR | EPOLLHUP)) {
        adapter->state.is_gone = true;
        sd_event_source_set_enabled(source, SD_EVENT_OFF);
        adapter->listener->changed(adapter->data);
    } else if (events & EPOLLPRI && ioctl(fd, CEC_DQEVENT, &event) == 0) {
        read_state(adapter);
        adapter->listener->changed(adapter->data);
    } else if (ioctl(fd, CEC_RECEIVE, &message) == 0) {
        adapter->listener->received(adapter->data, &message);
    }
    return 0;
}

static bool fail(GError **error, const char *action) {
    int failure = errno;
    const char *advice = "";
    if (failure == EACCES)
        advice = "; this user needs to be in the group video";
    else if (failure == EPERM)
        advice = "; the unit needs DeviceAllow=char-cec";
    else if (failure == EBUSY)
        advice = "; another program may be using it";
    return refuse_as(error, ERROR_PASSING, "cannot %s the CEC adapter: %s%s", action,
                     g_strerror(failure), advice);
}

static bool start(struct adapter *adapter, sd_event *loop, GError **error) {
    struct cec_caps caps = {0};
    if (adapter->fd < 0 || ioctl(adapter->fd, CEC_ADAP_G_CAPS, &caps) < 0)
        return fail(error, "open");
    adapter->state.knows_connectors = caps.capabilities & CEC_CAP_CONNECTOR_INFO;
    adapter->state.needs_address = caps.capabilities & CEC_CAP_PHYS_ADDR;
    read_state(adapter);
    errno = -sd_event_add_io(loop, &adapter->source, adapter->fd, EPOLLIN | EPOLLPRI, on_ready,
                             adapter);
    return adapter->source ? true : fail(error, "watch");
}

struct adapter *adapter_open(sd_event *loop, const char *path,
                             const struct adapter_listener *listener, void *data, GError **error) {
    struct adapter *adapter = g_new(struct adapter, 1);
    *adapter = (struct adapter){
        .fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC), .listener = listener, .data = data};
    if (!start(adapter, loop, error))
        g_clear_pointer(&adapter, adapter_close);
    return adapter;
}

void adapter_close(struct adapter *adapter) {
    if (!adapter)
        return;
    adapter_release(adapter);
    sd_event_source_disable_unref(adapter->source);
    if (adapter->fd >= 0)
        close(adapter->fd);
    g_free(adapter);
}

const struct adapter_state *adapter_state(const struct adapter *adapter) {
    return &adapter->state;
}

static bool set_mode(const struct adapter *adapter, uint32_t mode) {
    return ioctl(adapter->fd, CEC_S_MODE, &mode) == 0;
}

static bool set_addresses(const struct adapter *adapter, struct cec_log_addrs addresses) {
    return ioctl(adapter->fd, CEC_ADAP_S_LOG_ADDRS, &addresses) == 0;
}

bool adapter_claim(struct adapter *adapter, GError **error) {
    struct cec_log_addrs found = {0};
    /* Not exclusive, so that an installer can still try things with cec-ctl. */
    if (!set_mode(adapter, CEC_MODE_INITIATOR | CEC_MODE_FOLLOWER) ||
        ioctl(adapter->fd, CEC_ADAP_G_LOG_ADDRS, &found) < 0)
        return fail(error, "use");
    /* The kernel keeps them through unplugging, and claims an address again by itself. */
    if (!is_ours(&found) && (!set_addresses(adapter, (struct cec_log_addrs){0}) ||
                             !set_addresses(adapter, playback_device)))
        return fail(error, "set up");
    adapter->is_claimed = true;
    read_state(adapter);
    return true;
}

void adapter_release(struct adapter *adapter) {
    if (!adapter->is_claimed)
        return;
    adapter->is_claimed = false;
    set_addresses(adapter, (struct cec_log_addrs){0});
    set_mode(adapter, CEC_MODE_INITIATOR);
}

bool adapter_send(struct adapter *adapter, struct cec_msg *message) {
    return ioctl(adapter->fd, CEC_TRANSMIT, message) == 0;
}
