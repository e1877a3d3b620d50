#include "web/invitation.h"

#include "base/log.h"
#include "base/problem.h"
#include "web/listener.h"

#define RENEW_INTERVAL (3 * USEC_PER_SEC)
#define RETRY_INTERVAL (USEC_PER_SEC / 2)
#define CARD_SECONDS 10.0
#define TITLE "Run this screen from your phone\n"

static bool show_card(struct invitation *invitation, const char *text, const char *code,
                      double seconds) {
    g_autoptr(GError) error = NULL;
    json_auto_t *reply = daemon_client_ask(invitation->daemon,
                                           json_pack("{s:s, s:s, s:s*, s:f}", "command", "notice",
                                                     "text", text, "qr", code, "seconds", seconds),
                                           &error);
    if (!reply && invitation->pin)
        log_warning("cannot show the PIN: %s", error->message);
    return reply != NULL;
}

void invitation_update(struct invitation *invitation, const char *pin) {
    bool has_changed = g_strcmp0(pin, invitation->pin) != 0;
    if (!has_changed && (!pin || clock_monotonic() < invitation->renew_at))
        return;
    g_free(invitation->pin);
    invitation->pin = g_strdup(pin);
    if (!pin) {
        show_card(invitation, TITLE, NULL, 0.001);
        return;
    }
    bool is_offline = false;
    g_autofree char *url = listener_url(invitation->listener, invitation->has_tls, &is_offline);
    g_autofree char *link = g_strdup_printf("%s/#pin=%s", url, pin);
    if (has_changed && invitation->prints_pin)
        log_info("to become the owner, open %s (the PIN is %s)", link, pin);
    g_autofree char *text =
        is_offline ? g_strdup(TITLE "First connect this box to the network that your phone is on.")
                   : g_strdup_printf(TITLE "Scan the code, or open\n%s\nand enter the PIN %.3s %s",
                                     url, pin, pin + 3);
    bool is_shown = show_card(invitation, text, is_offline ? NULL : link, CARD_SECONDS);
    invitation->renew_at = clock_monotonic() + (is_shown ? RENEW_INTERVAL : RETRY_INTERVAL);
}
