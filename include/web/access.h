/* Who may come in: the accounts, the PIN and the limits on guesses, as the routes share them. */
#pragma once

#include "web/account_file.h"
#include "web/exchange.h"
#include "web/exchange_state.h"
#include "web/pairing.h"
#include "web/throttle.h"

#include <stdatomic.h>

struct access {
    struct account_file *file;
    struct pairing pairing;
    struct throttle *by_address, *by_name;
    atomic_int guesses; /* that are being checked */
};

struct access *access_create(const char *state, GError **error);
void access_destroy(struct access *access);

int64_t access_now(void);
/* A damaged file counts as having one. */
bool access_has_owner(struct access *access);
/* While pairing is open, else NULL. The caller frees it. */
char *access_pin(struct access *access);
/* Whether pairing is open. It needs the lock, and `accounts` is what that gave. */
bool access_is_pairing(struct access *access, json_t *accounts);

/* Fills the exchange's identity from its token or cookie. Replies and returns false unless that has
 * `role`, and the CSRF token too if a session `changes` something. */
bool access_admit(struct access *access, struct web_exchange *exchange, enum role role,
                  bool changes);

/* Takes a try from the client's address, and from `name` unless that is NULL; or replies 429. Each
 * that begins must end. */
bool access_begin_guess(struct access *access, struct web_exchange *exchange, const char *name);
void access_end_guess(struct access *access, struct web_exchange *exchange, const char *name,
                      bool was_right);

/* Calls `edit` under the lock with a copy of the accounts. It either replies with an error and
 * returns NULL, or returns the body of a reply that is sent with `status` once the copy is stored.
 */
typedef json_t *access_edit(struct web_exchange *exchange, json_t *accounts, const void *data);
bool access_change(struct access *access, struct web_exchange *exchange, unsigned status,
                   access_edit *edit, const void *data);
