#include "web/accounts.h"

#include "base/text.h"
#include "web/secrets.h"

#include <glib.h>

#define SESSION_IDLE_LIMIT (30 * 86400)
#define TOKEN_IDLE_LIMIT (365 * 86400)
/* Uses are noted no more often, to spare the box's card. */
#define USE_INTERVAL 3600
#define MAX_SESSIONS_EACH 20
#define MAX_ADDRESSES_EACH 8

const char *account_text(json_t *record, const char *field) {
    return json_string_value(json_object_get(record, field));
}

static int64_t time_of(json_t *key, const char *field) {
    return json_integer_value(json_object_get(key, field));
}

static json_t *list_of(json_t *accounts, enum key_kind kind) {
    return json_object_get(accounts, kind == KEY_SESSION ? "sessions" : "tokens");
}

static bool is_of(json_t *key, const char *person) {
    return g_str_equal(account_text(key, "person"), person);
}

json_t *accounts_people(json_t *accounts) {
    return json_object_get(accounts, "people");
}

json_t *accounts_find_person(json_t *accounts, const char *name) {
    g_autofree char *wanted = text_fold_case(name);
    json_t *people = accounts_people(accounts);
    for (size_t i = 0; i < json_array_size(people); i++) {
        g_autofree char *known = text_fold_case(account_text(json_array_get(people, i), "name"));
        if (g_str_equal(known, wanted))
            return json_array_get(people, i);
    }
    return NULL;
}

json_t *accounts_add_person(json_t *accounts, const char *name, enum role role, const char *hash) {
    json_t *person = json_pack("{s:s, s:s, s:s, s:[]}", "name", name, "role", role_name(role),
                               "password", hash, "addresses");
    json_array_append_new(accounts_people(accounts), person);
    return person;
}

static void end_keys(json_t *keys, json_t *person, const char *kept) {
    for (size_t i = json_array_size(keys); i-- > 0;) {
        json_t *key = json_array_get(keys, i);
        if (is_of(key, account_text(person, "name")) &&
            g_strcmp0(account_text(key, "id"), kept) != 0)
            json_array_remove(keys, i);
    }
}

void accounts_set_password(json_t *accounts, json_t *person, const char *hash, const char *kept) {
    json_object_set_new(person, "password", json_string(hash));
    end_keys(list_of(accounts, KEY_SESSION), person, kept);
    end_keys(list_of(accounts, KEY_TOKEN), person, NULL);
}

static bool has_other_owner(json_t *accounts, json_t *person) {
    json_t *people = accounts_people(accounts);
    for (size_t i = 0; i < json_array_size(people); i++) {
        json_t *other = json_array_get(people, i);
        if (other != person && role_named(account_text(other, "role")) == ROLE_OWNER)
            return true;
    }
    return false;
}

bool accounts_set_role(json_t *accounts, json_t *person, enum role role) {
    if (role != ROLE_OWNER && !has_other_owner(accounts, person))
        return false;
    json_object_set_new(person, "role", json_string(role_name(role)));
    if (role != ROLE_OWNER)
        end_keys(list_of(accounts, KEY_TOKEN), person, NULL);
    return true;
}

bool accounts_remove_person(json_t *accounts, json_t *person) {
    if (!accounts_set_role(accounts, person, ROLE_STAFF))
        return false;
    end_keys(list_of(accounts, KEY_SESSION), person, NULL);
    json_t *people = accounts_people(accounts);
    for (size_t i = json_array_size(people); i-- > 0;)
        if (json_array_get(people, i) == person)
            json_array_remove(people, i);
    return true;
}

bool person_has_used_address(json_t *person, const char *address) {
    json_t *addresses = json_object_get(person, "addresses");
    for (size_t i = 0; i < json_array_size(addresses); i++)
        if (g_strcmp0(json_string_value(json_array_get(addresses, i)), address) == 0)
            return true;
    return false;
}

void person_note_address(json_t *person, const char *address) {
    json_t *addresses = json_object_get(person, "addresses");
    if (!person_has_used_address(person, address))
        json_array_append_new(addresses, json_string(address));
    if (json_array_size(addresses) > MAX_ADDRESSES_EACH)
        json_array_remove(addresses, 0);
}

static bool has_expired(json_t *key, enum key_kind kind, int64_t now) {
    if (kind == KEY_TOKEN)
        return time_of(key, "used") <= now - TOKEN_IDLE_LIMIT;
    return time_of(key, "used") <= now - SESSION_IDLE_LIMIT ||
           time_of(key, "created") <= now - SESSION_LIFETIME;
}

json_t *accounts_keys(json_t *accounts, enum key_kind kind, int64_t now) {
    json_t *keys = list_of(accounts, kind);
    for (size_t i = json_array_size(keys); i-- > 0;)
        if (has_expired(json_array_get(keys, i), kind, now))
            json_array_remove(keys, i);
    return keys;
}

static void make_way(json_t *sessions, const char *person) {
    size_t count = 0, least_used = 0;
    for (size_t i = 0; i < json_array_size(sessions); i++) {
        json_t *session = json_array_get(sessions, i);
        if (is_of(session, person) &&
            (count++ == 0 ||
             time_of(session, "used") < time_of(json_array_get(sessions, least_used), "used")))
            least_used = i;
    }
    if (count >= MAX_SESSIONS_EACH)
        json_array_remove(sessions, least_used);
}

char *accounts_add_key(json_t *accounts, enum key_kind kind, json_t *person, json_t *key,
                       int64_t now) {
    json_t *keys = accounts_keys(accounts, kind, now);
    if (kind == KEY_SESSION)
        make_way(keys, account_text(person, "name"));
    char *secret = secret_random(32);
    g_autofree char *id = secret_random(8);
    g_autofree char *hash = secret_digest("key", secret);
    json_object_update_new(key, json_pack("{s:s, s:s, s:s, s:I, s:I}", "id", id, "hash", hash,
                                          "person", account_text(person, "name"), "created",
                                          (json_int_t)now, "used", (json_int_t)now));
    json_array_append(keys, key);
    return secret;
}

bool accounts_end_key(json_t *accounts, enum key_kind kind, const char *id, const char *person) {
    json_t *keys = list_of(accounts, kind);
    for (size_t i = 0; i < json_array_size(keys); i++) {
        json_t *key = json_array_get(keys, i);
        if (g_str_equal(account_text(key, "id"), id) && (!person || is_of(key, person)))
            return json_array_remove(keys, i) == 0;
    }
    return false;
}

bool accounts_identify(json_t *accounts, enum key_kind kind, const char *secret, int64_t now,
                       struct identity *identity) {
    g_autofree char *hash = secret_digest("key", secret);
    json_t *keys = accounts_keys(accounts, kind, now);
    json_t *key = NULL;
    for (size_t i = 0; i < json_array_size(keys); i++)
        if (secret_equal(account_text(json_array_get(keys, i), "hash"), hash))
            key = json_array_get(keys, i);
    json_t *person = key ? accounts_find_person(accounts, account_text(key, "person")) : NULL;
    if (!person)
        return false;
    identity->role = role_named(account_text(kind == KEY_TOKEN ? key : person, "role"));
    identity->name = g_strdup(account_text(person, "name"));
    identity->id = g_strdup(account_text(key, "id"));
    identity->csrf = kind == KEY_SESSION ? secret_digest("csrf", secret) : NULL;
    if (time_of(key, "used") > now - USE_INTERVAL)
        return false;
    json_object_set_new(key, "used", json_integer(now));
    return true;
}
