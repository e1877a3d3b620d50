/* The people in the document of account_file.h, and their keys: sessions and tokens. There is no
 * I/O, lock or clock here. Times are Unix seconds. */
#pragma once

#include "web/role.h"

#include <jansson.h>
#include <stdint.h>

#define SESSION_LIFETIME (90 * 86400)

enum key_kind { KEY_SESSION, KEY_TOKEN };

/* A field of a person or a key. */
const char *account_text(json_t *record, const char *field);

json_t *accounts_people(json_t *accounts);
/* Whatever the case. NULL if there is none. */
json_t *accounts_find_person(json_t *accounts, const char *name);
json_t *accounts_add_person(json_t *accounts, const char *name, enum role role, const char *hash);
/* Ends the person's keys, but for the one with the id `kept`, which may be NULL. */
void accounts_set_password(json_t *accounts, json_t *person, const char *hash, const char *kept);
/* Both are false, and change nothing, if no owner would be left. */
bool accounts_set_role(json_t *accounts, json_t *person, enum role role);
bool accounts_remove_person(json_t *accounts, json_t *person);

void person_note_address(json_t *person, const char *address);
bool person_has_used_address(json_t *person, const char *address);

/* Those that have not expired. The others are removed. */
json_t *accounts_keys(json_t *accounts, enum key_kind kind, int64_t now);
/* Adds `key`, which has the fields of its kind alone, and returns its secret, which the caller
 * frees. A person's least used session makes way for a new one. */
char *accounts_add_key(json_t *accounts, enum key_kind kind, json_t *person, json_t *key,
                       int64_t now);
/* With `person`, only if it is theirs. */
bool accounts_end_key(json_t *accounts, enum key_kind kind, const char *id, const char *person);
/* Fills `identity` if the secret is a live key's. Returns whether the document needs saving. */
bool accounts_identify(json_t *accounts, enum key_kind kind, const char *secret, int64_t now,
                       struct identity *identity);
