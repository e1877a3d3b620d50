#include "fleet/message.h"

#include "base/problem.h"

#include <string.h>

/* Far from any overflow. */
#define MAX_STAMP (INT64_C(1) << 53)

static bool check_format(const json_t *body, GError **error) {
    json_int_t format = json_integer_value(json_object_get(body, "format"));
    if (format > FLEET_FORMAT)
        return refuse_as(
            error, ERROR_UPGRADED,
            "it is of format %" JSON_INTEGER_FORMAT "; upgrade swelter-fleet to read it", format);
    if (format != FLEET_FORMAT)
        return refuse(error, "it is no JSON object with \"format\": %d", FLEET_FORMAT);
    return true;
}

json_t *message_parse(const struct message *message, GError **error) {
    json_auto_t *body = json_loadb(message->payload, message->size, JSON_REJECT_DUPLICATES, NULL);
    return check_format(body, error) ? json_incref(body) : NULL;
}

json_t *message_create(void) {
    return json_pack("{s:i}", "format", FLEET_FORMAT);
}

json_t *order_create(void) {
    g_autofree char *id = g_uuid_string_random();
    return json_pack("{s:i, s:s, s:I}", "format", FLEET_FORMAT, "id", id, "sent",
                     (json_int_t)(clock_wall() / USEC_PER_MSEC));
}

/* It becomes a level of the reply's topic. */
const char *order_id(const json_t *order) {
    const char *id = message_text(order, "id");
    size_t length = id ? strspn(id, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_") : 0;
    return length > 0 && length <= MAX_ID_BYTES && !id[length] ? id : NULL;
}

json_int_t order_sent(const json_t *order) {
    return CLAMP(json_integer_value(json_object_get(order, "sent")), 0, MAX_STAMP);
}

json_int_t order_sequence(const json_t *order) {
    const json_t *given = json_object_get(order, "sequence");
    return given ? CLAMP(json_integer_value(given), 0, MAX_STAMP) : order_sent(order);
}

const char *message_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}
