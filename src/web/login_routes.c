#include "web/login_routes.h"

#include "base/log.h"
#include "base/text.h"
#include "web/access.h"
#include "web/account_fields.h"
#include "web/accounts.h"
#include "web/secrets.h"

#define MAX_AGENT 200
/* No person has a slash in their name. */
#define PIN_KEY "/pin"

static json_t *describe_session(bool is_paired, const char *name, enum role role,
                                const char *csrf) {
    json_t *user = name ? json_pack("{s:s, s:s}", "name", name, "role", role_name(role)) : NULL;
    return json_pack("{s:b, s:o?, s:s?}", "paired", is_paired, "user", user, "csrf", csrf);
}

static void get_session(struct web_exchange *exchange) {
    const struct identity *identity = &exchange->identity;
    exchange_reply_json(exchange, 200,
                        describe_session(access_has_owner(exchange->part), identity->name,
                                         identity->role, identity->csrf));
}

/* Returns its secret. */
static char *add_session(struct web_exchange *exchange, json_t *accounts, json_t *person) {
    const char *header = exchange_header(exchange, "User-Agent");
    g_autofree char *cut = g_strndup(header ? header : "", MAX_AGENT);
    g_autofree char *agent = text_printable(cut);
    json_auto_t *session = json_pack("{s:s}", "agent", agent);
    if (exchange->identity.csrf)
        accounts_end_key(accounts, KEY_SESSION, exchange->identity.id, NULL);
    person_note_address(person, exchange->address);
    return accounts_add_key(accounts, KEY_SESSION, person, session, access_now());
}

static void welcome(struct web_exchange *exchange, json_t *person, const char *secret) {
    g_autofree char *csrf = secret_digest("csrf", secret);
    exchange_set_session_cookie(exchange, secret, SESSION_LIFETIME);
    exchange_reply_json(exchange, 200,
                        describe_session(true, account_text(person, "name"),
                                         role_named(account_text(person, "role")), csrf));
}

static bool check_pin(struct web_exchange *exchange, json_t *accounts, const char *pin) {
    struct access *access = exchange->part;
    if (!accounts || json_array_size(accounts_people(accounts)) > 0)
        return exchange_fail(exchange, 409, "already_paired", "This screen has an owner. Log in.");
    if (!access_is_pairing(access, accounts))
        return exchange_fail(exchange, 403, "pairing_closed",
                             "The PIN has run out. Switch the box off and on for a new one.");
    if (!access_begin_guess(access, exchange, PIN_KEY))
        return false;
    bool is_right = pairing_try(&access->pairing, pin);
    access_end_guess(access, exchange, PIN_KEY, is_right);
    if (!is_right)
        return exchange_fail(exchange, 403, "wrong_pin",
                             "That is not the PIN that the screen shows.");
    return true;
}

static void make_owner(struct web_exchange *exchange, const char *name) {
    struct access *access = exchange->part;
    g_autofree char *hash = account_field_password_hash(exchange, "password");
    if (!hash)
        return;
    json_t *accounts = account_file_new_document();
    json_t *person = accounts_add_person(accounts, name, ROLE_OWNER, hash);
    g_autofree char *secret = add_session(exchange, accounts, person);
    g_autoptr(GError) error = NULL;
    if (!account_file_replace(access->file, accounts, &error)) {
        exchange_fail(exchange, 507, "not_saved", "Nothing was changed: %s.", error->message);
        return;
    }
    log_info("paired with %s at %s", name, exchange->address);
    welcome(exchange, person, secret);
}

static void pair(struct web_exchange *exchange) {
    struct access *access = exchange->part;
    const char *pin = NULL;
    g_autofree char *name = account_field_name(exchange);
    if (!name || !exchange_get_text(exchange, "pin", true, &pin) ||
        !account_field_password(exchange, "password"))
        return;
    if (check_pin(exchange, account_file_lock(access->file), pin))
        make_owner(exchange, name);
    account_file_unlock(access->file);
}

/* Returns the hash that the password matched, and replies only if it could not be tried. */
static char *check_password(struct web_exchange *exchange, const char *name, const char *password) {
    struct access *access = exchange->part;
    json_t *accounts = account_file_lock(access->file);
    json_t *person = accounts_find_person(accounts, name);
    g_autofree char *hash = g_strdup(account_text(person, "password"));
    /* Strangers who use up a name's tries do not shut its person out of their usual places. */
    g_autofree char *key =
        person_has_used_address(person, exchange->address) ? NULL : text_fold_case(name);
    bool is_damaged = !accounts;
    account_file_unlock(access->file);
    if (is_damaged)
        exchange_fail(
            exchange, 503, "accounts_damaged",
            "The list of people cannot be read. Run `sudo swelter-web reset` on the box.");
    if (is_damaged || !access_begin_guess(access, exchange, key))
        return NULL;
    bool is_right = secret_is_password(hash, password);
    access_end_guess(access, exchange, key, is_right);
    if (!is_right)
        log_warning("a wrong name or password came from %s", exchange->address);
    return is_right ? g_steal_pointer(&hash) : NULL;
}

static void log_in(struct web_exchange *exchange) {
    struct access *access = exchange->part;
    const char *password = NULL;
    g_autofree char *name = account_field_name(exchange);
    if (!name || !exchange_get_text(exchange, "password", true, &password))
        return;
    g_autofree char *hash = check_password(exchange, name, password);
    json_t *accounts = account_file_lock(access->file);
    json_t *person = accounts_find_person(accounts, name);
    /* The password may have changed while it was checked. */
    if (secret_equal(hash, account_text(person, "password"))) {
        g_autofree char *secret = add_session(exchange, accounts, person);
        account_file_save(access->file);
        welcome(exchange, person, secret);
    } else {
        exchange_fail(exchange, 401, "wrong_login", "The name or the password is wrong.");
    }
    account_file_unlock(access->file);
}

static bool is_session(struct web_exchange *exchange) {
    if (!exchange->identity.csrf)
        return exchange_fail(exchange, 403, "not_for_tokens", "A token cannot do that. Log in.");
    return true;
}

static void log_out(struct web_exchange *exchange) {
    struct access *access = exchange->part;
    if (!is_session(exchange))
        return;
    if (accounts_end_key(account_file_lock(access->file), KEY_SESSION, exchange->identity.id, NULL))
        account_file_save(access->file);
    account_file_unlock(access->file);
    exchange_set_session_cookie(exchange, "", 0);
    exchange_reply_empty(exchange);
}

static json_t *set_own_password(struct web_exchange *exchange, json_t *accounts, const void *hash) {
    accounts_set_password(accounts, accounts_find_person(accounts, exchange->identity.name), hash,
                          exchange->identity.id);
    return json_null();
}

static void change_password(struct web_exchange *exchange) {
    const char *old = NULL;
    if (!is_session(exchange) || !exchange_get_text(exchange, "old", true, &old) ||
        !account_field_password(exchange, "new"))
        return;
    g_autofree char *old_hash = check_password(exchange, exchange->identity.name, old);
    if (!old_hash) {
        exchange_fail(exchange, 403, "wrong_password", "The old password is wrong.");
        return;
    }
    g_autofree char *hash = account_field_password_hash(exchange, "new");
    if (hash)
        access_change(exchange->part, exchange, 204, set_own_password, hash);
}

const struct web_route login_routes[] = {
    {"GET", "/api/session", ROLE_ANYONE, .handle = get_session},
    {"POST", "/api/pair", ROLE_ANYONE, .handle = pair, .json_limit = 4096},
    {"POST", "/api/session", ROLE_ANYONE, .handle = log_in, .json_limit = 4096},
    {"DELETE", "/api/session", ROLE_STAFF, .handle = log_out},
    {"PUT", "/api/password", ROLE_STAFF, .handle = change_password, .json_limit = 8192},
    {0},
};
