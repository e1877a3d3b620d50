#include "web/people_routes.h"

#include "web/access.h"
#include "web/account_fields.h"
#include "web/accounts.h"

#define MAX_PEOPLE 100
#define MAX_TOKENS 100

/* What a request asks for. Zero is not asked for. */
struct wish {
    const char *name, *hash;
    enum role role;
};

/* Only the `fields` of each record, so that no hash gets out. */
static json_t *pick(json_t *records, const char *const *fields) {
    json_t *list = json_array();
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *item = json_object();
        for (const char *const *field = fields; *field; field++)
            json_object_set_new(item, *field,
                                json_copy(json_object_get(json_array_get(records, i), *field)));
        json_array_append_new(list, item);
    }
    return list;
}

static json_t *describe_people(json_t *accounts) {
    return json_pack("{s:o}", "people",
                     pick(accounts_people(accounts), (const char *[]){"name", "role", NULL}));
}

static json_t *describe_tokens(json_t *accounts) {
    return json_pack("{s:o}", "tokens",
                     pick(accounts_keys(accounts, KEY_TOKEN, access_now()),
                          (const char *[]){"id", "name", "role", "created", "used", NULL}));
}

/* The person whose sessions the client may see, or NULL for everybody's. */
static const char *session_scope(const struct web_exchange *exchange) {
    return exchange->identity.role == ROLE_OWNER ? NULL : exchange->identity.name;
}

static json_t *describe_sessions(const struct web_exchange *exchange, json_t *accounts) {
    json_t *list = json_array();
    const struct identity *identity = &exchange->identity;
    /* A token for staff is nobody's login. */
    json_t *sessions = identity->csrf || identity->role == ROLE_OWNER
                           ? accounts_keys(accounts, KEY_SESSION, access_now())
                           : NULL;
    json_auto_t *all =
        pick(sessions, (const char *[]){"id", "person", "created", "used", "agent", NULL});
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_t *item = json_array_get(all, i);
        const char *scope = session_scope(exchange);
        if (scope && !g_str_equal(scope, account_text(item, "person")))
            continue;
        json_object_set(item, "name", json_object_get(item, "person"));
        json_object_del(item, "person");
        json_object_set_new(item, "current",
                            json_boolean(g_str_equal(account_text(item, "id"), identity->id)));
        json_array_append(list, item);
    }
    return json_pack("{s:o}", "sessions", list);
}

static void list_people(struct web_exchange *exchange) {
    struct access *access = exchange->part;
    exchange_reply_json(exchange, 200, describe_people(account_file_lock(access->file)));
    account_file_unlock(access->file);
}

static void list_tokens(struct web_exchange *exchange) {
    struct access *access = exchange->part;
    exchange_reply_json(exchange, 200, describe_tokens(account_file_lock(access->file)));
    account_file_unlock(access->file);
}

static void list_sessions(struct web_exchange *exchange) {
    struct access *access = exchange->part;
    exchange_reply_json(exchange, 200,
                        describe_sessions(exchange, account_file_lock(access->file)));
    account_file_unlock(access->file);
}

static json_t *deny(struct web_exchange *exchange, unsigned status, const char *code,
                    const char *sentence) {
    exchange_fail(exchange, status, code, "%s", sentence);
    return NULL;
}

static json_t *add_person(struct web_exchange *exchange, json_t *accounts, const void *data) {
    const struct wish *wish = data;
    if (accounts_find_person(accounts, wish->name))
        return deny(exchange, 409, "name_taken", "Somebody has that name already.");
    if (json_array_size(accounts_people(accounts)) >= MAX_PEOPLE)
        return deny(exchange, 422, "too_many", "There are too many people. Remove one first.");
    accounts_add_person(accounts, wish->name, wish->role, wish->hash);
    return describe_people(accounts);
}

static void post_person(struct web_exchange *exchange) {
    enum role role = ROLE_ANYONE;
    g_autofree char *name = account_field_name(exchange);
    if (!name || !account_field_role(exchange, &role))
        return;
    g_autofree char *hash = account_field_password_hash(exchange, "password");
    if (hash)
        access_change(exchange->part, exchange, 201, add_person, &(struct wish){name, hash, role});
}

/* With no wish, the person is removed. */
static json_t *change_person(struct web_exchange *exchange, json_t *accounts, const void *data) {
    const struct wish *wish = data;
    json_t *person = accounts_find_person(accounts, exchange_parameter(exchange, "name"));
    if (!person)
        return deny(exchange, 404, "not_found", "Nobody has that name.");
    if (wish ? wish->role && !accounts_set_role(accounts, person, wish->role)
             : !accounts_remove_person(accounts, person))
        return deny(exchange, 409, "last_owner", "Make somebody else an owner first.");
    if (wish && wish->hash)
        accounts_set_password(accounts, person, wish->hash, exchange->identity.id);
    return describe_people(accounts);
}

static bool is_given(struct web_exchange *exchange, const char *field) {
    json_t *value = json_object_get(exchange->json, field);
    return value && !json_is_null(value);
}

static void put_person(struct web_exchange *exchange) {
    enum role role = ROLE_ANYONE;
    if (is_given(exchange, "role") && !account_field_role(exchange, &role))
        return;
    g_autofree char *hash =
        is_given(exchange, "password") ? account_field_password_hash(exchange, "password") : NULL;
    if (!exchange_has_replied(exchange))
        access_change(exchange->part, exchange, 200, change_person,
                      &(struct wish){.hash = hash, .role = role});
}

static void delete_person(struct web_exchange *exchange) {
    access_change(exchange->part, exchange, 200, change_person, NULL);
}

static json_t *add_token(struct web_exchange *exchange, json_t *accounts, const void *data) {
    const struct wish *wish = data;
    if (json_array_size(accounts_keys(accounts, KEY_TOKEN, access_now())) >= MAX_TOKENS)
        return deny(exchange, 422, "too_many", "There are too many tokens. Remove one first.");
    json_auto_t *token = json_pack("{s:s, s:s}", "name", wish->name, "role", role_name(wish->role));
    json_t *maker = accounts_find_person(accounts, exchange->identity.name);
    g_autofree char *secret = accounts_add_key(accounts, KEY_TOKEN, maker, token, access_now());
    return json_pack("{s:s, s:s}", "id", account_text(token, "id"), "token", secret);
}

static void post_token(struct web_exchange *exchange) {
    enum role role = ROLE_ANYONE;
    g_autofree char *name = account_field_name(exchange);
    if (name && account_field_role(exchange, &role))
        access_change(exchange->part, exchange, 201, add_token,
                      &(struct wish){.name = name, .role = role});
}

static json_t *end_token(struct web_exchange *exchange, json_t *accounts, const void *data) {
    if (!accounts_end_key(accounts, KEY_TOKEN, exchange_parameter(exchange, "id"), NULL))
        return deny(exchange, 404, "not_found", "There is no such token.");
    return describe_tokens(accounts);
}

static void delete_token(struct web_exchange *exchange) {
    access_change(exchange->part, exchange, 200, end_token, NULL);
}

static json_t *end_session(struct web_exchange *exchange, json_t *accounts, const void *data) {
    const char *scope = session_scope(exchange);
    if ((scope && !exchange->identity.csrf) ||
        !accounts_end_key(accounts, KEY_SESSION, exchange_parameter(exchange, "id"), scope))
        return deny(exchange, 404, "not_found", "There is no such session.");
    return describe_sessions(exchange, accounts);
}

static void delete_session(struct web_exchange *exchange) {
    access_change(exchange->part, exchange, 200, end_session, NULL);
}

const struct web_route people_routes[] = {
    {"GET", "/api/sessions", ROLE_STAFF, .handle = list_sessions},
    {"DELETE", "/api/sessions/{id}", ROLE_STAFF, .handle = delete_session},
    {"GET", "/api/people", ROLE_OWNER, .handle = list_people},
    {"POST", "/api/people", ROLE_OWNER, .handle = post_person},
    {"PUT", "/api/people/{name}", ROLE_OWNER, .handle = put_person},
    {"DELETE", "/api/people/{name}", ROLE_OWNER, .handle = delete_person},
    {"GET", "/api/tokens", ROLE_OWNER, .handle = list_tokens},
    {"POST", "/api/tokens", ROLE_OWNER, .handle = post_token},
    {"DELETE", "/api/tokens/{id}", ROLE_OWNER, .handle = delete_token},
    {0},
};
