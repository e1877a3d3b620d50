/* One /dev/cec device, used without ever waiting for its bus. */
#pragma once

#include <glib.h>
#include <linux/cec.h>
#include <stdbool.h>
#include <systemd/sd-event.h>

struct adapter_state {
    bool is_gone;
    bool knows_connectors;               /* if not, `connector` will never say which it is on */
    bool needs_address;                  /* its driver cannot learn the physical address */
    struct cec_connector_info connector; /* the one that it is on */
    uint16_t physical;                   /* 0 on an HDMI input; invalid with no television */
    uint8_t logical;                     /* ours, or CEC_LOG_ADDR_INVALID */
};

/* Both are called from the event loop, and must not close the adapter. */
struct adapter_listener {
    void (*changed)(void *data);
    /* A message for us or for all, or the outcome of one that we sent. */
    void (*received)(void *data, const struct cec_msg *message);
};

struct adapter;

struct adapter *adapter_open(sd_event *loop, const char *path,
                             const struct adapter_listener *listener, void *data, GError **error);
void adapter_close(struct adapter *adapter);

const struct adapter_state *adapter_state(const struct adapter *adapter);
/* Makes it a playback device, unless it is ours already. The logical address comes later. */
bool adapter_claim(struct adapter *adapter, GError **error);
/* Leaves the bus, if it was claimed. */
void adapter_release(struct adapter *adapter);
/* Whether the kernel has queued it. */
bool adapter_send(struct adapter *adapter, struct cec_msg *message);
