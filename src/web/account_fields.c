#include "web/account_fields.h"

#include "base/text.h"
#include "web/secrets.h"
#include "web/url.h"

#define MAX_NAME 64
#define MIN_PASSWORD 8
#define MAX_PASSWORD 256

char *account_field_name(struct web_exchange *exchange) {
    const char *given = NULL;
    if (!exchange_get_text(exchange, "name", true, &given))
        return NULL;
    g_autofree char *copy = g_strdup(given);
    const char *name = text_strip(copy);
    /* A name is also a segment of a path. */
    if (g_utf8_strlen(name, -1) <= MAX_NAME && url_is_segment(name))
        return g_strdup(name);
    exchange_fail(exchange, 422, "bad_name", "A name has 1 to %d characters, and no slash.",
                  MAX_NAME);
    return NULL;
}

bool account_field_role(struct web_exchange *exchange, enum role *role) {
    *role = role_named(json_string_value(json_object_get(exchange_json(exchange), "role")));
    if (*role == ROLE_ANYONE)
        return exchange_fail(exchange, 400, "bad_request", "\"role\" must be staff or owner.");
    return true;
}

const char *account_field_password(struct web_exchange *exchange, const char *field) {
    const char *password = NULL;
    if (!exchange_get_text(exchange, field, true, &password))
        return NULL;
    long length = g_utf8_strlen(password, -1);
    if (length >= MIN_PASSWORD && length <= MAX_PASSWORD)
        return password;
    exchange_fail(exchange, 422, "bad_password", "A password has %d to %d characters.",
                  MIN_PASSWORD, MAX_PASSWORD);
    return NULL;
}

char *account_field_password_hash(struct web_exchange *exchange, const char *field) {
    const char *password = account_field_password(exchange, field);
    char *hash = password ? secret_hash_password(password) : NULL;
    if (password && !hash)
        exchange_fail(exchange, 507, "not_saved", "The box has too little memory left.");
    return hash;
}
