#include "web/access.h"

#include "web/accounts.h"
#include "web/secrets.h"

/* A name gets its tries back faster than one address can use them up. */
#define ADDRESS_TRIES 10
#define ADDRESS_INTERVAL (30 * USEC_PER_SEC)
#define NAME_TRIES 30
#define NAME_INTERVAL (15 * USEC_PER_SEC)
/* They wait for each other, and each holds a connection meanwhile. */
#define MAX_GUESSES_AT_ONCE 12

struct access *access_create(const char *state, GError **error) {
    struct account_file *file = account_file_open(state, error);
    if (!file)
        return NULL;
    struct access *access = g_new0(struct access, 1);
    access->file = file;
    access->by_address = throttle_create(ADDRESS_TRIES, ADDRESS_INTERVAL);
    access->by_name = throttle_create(NAME_TRIES, NAME_INTERVAL);
    return access;
}

void access_destroy(struct access *access) {
    account_file_close(access->file);
    throttle_destroy(access->by_address);
    throttle_destroy(access->by_name);
    g_free(access);
}

int64_t access_now(void) {
    return clock_wall() / USEC_PER_SEC;
}

static bool has_owner(json_t *accounts) {
    return !accounts || json_array_size(accounts_people(accounts)) > 0;
}

bool access_has_owner(struct access *access) {
    bool has = has_owner(account_file_lock(access->file));
    account_file_unlock(access->file);
    return has;
}

bool access_is_pairing(struct access *access, json_t *accounts) {
    return pairing_update(&access->pairing, has_owner(accounts),
                          account_file_generation(access->file), clock_monotonic());
}

char *access_pin(struct access *access) {
    json_t *accounts = account_file_lock(access->file);
    char *pin = access_is_pairing(access, accounts) ? g_strdup(access->pairing.pin) : NULL;
    account_file_unlock(access->file);
    return pin;
}

static void identify(struct access *access, struct web_exchange *exchange) {
    const char *header = exchange_header(exchange, "Authorization");
    bool is_token = header && g_ascii_strncasecmp(header, "Bearer ", strlen("Bearer ")) == 0;
    g_autofree char *cookie = exchange_session_cookie(exchange);
    const char *secret = is_token ? header + strlen("Bearer ") : cookie;
    if (!secret)
        return;
    json_t *accounts = account_file_lock(access->file);
    if (accounts && accounts_identify(accounts, is_token ? KEY_TOKEN : KEY_SESSION, secret,
                                      access_now(), &exchange->identity))
        account_file_save(access->file);
    account_file_unlock(access->file);
}

bool access_admit(struct access *access, struct web_exchange *exchange, enum role role,
                  bool changes) {
    identify(access, exchange);
    const struct identity *identity = &exchange->identity;
    if (role == ROLE_ANYONE)
        return true;
    if (identity->role == ROLE_ANYONE)
        return access_has_owner(access)
                   ? exchange_fail(exchange, 401, "not_logged_in", "Log in first.")
                   : exchange_fail(exchange, 401, "not_paired",
                                   "This screen has no owner yet. Scan the code that it shows.");
    if (changes && identity->csrf &&
        !secret_equal(identity->csrf, exchange_header(exchange, "X-CSRF-Token")))
        return exchange_fail(exchange, 403, "bad_csrf", "Load the page again, and try once more.");
    if (identity->role < role)
        return exchange_fail(exchange, 403, "owner_only", "Only an owner may do that.");
    return true;
}

bool access_begin_guess(struct access *access, struct web_exchange *exchange, const char *name) {
    usec now = clock_monotonic();
    usec wait = access->guesses++ >= MAX_GUESSES_AT_ONCE
                    ? USEC_PER_SEC
                    : throttle_take(access->by_address, exchange->address, now);
    if (wait == 0 && name) {
        wait = throttle_take(access->by_name, name, now);
        if (wait > 0)
            throttle_give_back(access->by_address, exchange->address);
    }
    if (wait == 0)
        return true;
    access->guesses--;
    g_autofree char *seconds = g_strdup_printf("%d", (int)((wait - 1) / USEC_PER_SEC) + 1);
    exchange_add_header(exchange, "Retry-After", seconds);
    return exchange_fail(exchange, 429, "too_many_tries", "Too many tries. Wait for %s seconds.",
                         seconds);
}

void access_end_guess(struct access *access, struct web_exchange *exchange, const char *name,
                      bool was_right) {
    access->guesses--;
    if (was_right)
        throttle_give_back(access->by_address, exchange->address);
    if (was_right && name)
        throttle_give_back(access->by_name, name);
}

/* The key may have ended since the request was admitted, as by a reset while its body came. */
static bool is_still_admitted(json_t *accounts, const struct identity *identity) {
    json_t *keys = accounts_keys(accounts, identity->csrf ? KEY_SESSION : KEY_TOKEN, access_now());
    json_t *person = accounts_find_person(accounts, identity->name);
    for (size_t i = 0; i < json_array_size(keys); i++)
        if (g_str_equal(account_text(json_array_get(keys, i), "id"), identity->id))
            return role_named(account_text(person, "role")) >= identity->role;
    return false;
}

bool access_change(struct access *access, struct web_exchange *exchange, unsigned status,
                   access_edit *edit, const void *data) {
    json_auto_t *accounts = json_deep_copy(account_file_lock(access->file));
    json_auto_t *body = NULL;
    if (is_still_admitted(accounts, &exchange->identity))
        body = edit(exchange, accounts, data);
    else
        exchange_fail(exchange, 401, "not_logged_in", "Log in first.");
    g_autoptr(GError) error = NULL;
    bool is_done = body && account_file_replace(access->file, json_incref(accounts), &error);
    account_file_unlock(access->file);
    if (error)
        exchange_fail(exchange, 507, "not_saved", "Nothing was changed: %s.", error->message);
    else if (is_done && status == 204)
        exchange_reply_empty(exchange);
    else if (is_done)
        exchange_reply_json(exchange, status, json_incref(body));
    return is_done;
}
