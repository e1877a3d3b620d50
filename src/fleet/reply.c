#include "fleet/reply.h"

#include "base/problem.h"
#include "command/json_text.h"

static bool publish(struct agent *agent, const char *id, bool ok, json_t *fields, GError **error) {
    g_autofree char *kind = g_strconcat("reply/", id, NULL);
    json_t *reply = json_pack("{s:i, s:b}", "format", FLEET_FORMAT, "ok", ok);
    json_object_update_missing(reply, fields);
    return agent_publish(agent, kind, reply, false, error);
}

void reply_to_order(struct agent *agent, const char *id, json_t *fields) {
    g_autoptr(GError) error = NULL;
    if (publish(agent, id, true, fields, &error) || error_kind_of(error) == ERROR_PASSING)
        return;
    g_autofree char *why = g_strconcat("the reply was not sent: ", error->message, NULL);
    refuse_order(agent, id, why);
}

void refuse_order(struct agent *agent, const char *id, const char *why) {
    json_auto_t *fields = json_pack("{s:o}", "error", json_text(why));
    publish(agent, id, false, fields, NULL);
}
