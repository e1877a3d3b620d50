/* What depends on hours or days passing. */
#include "unit.h"
#include "web/account_file.h"
#include "web/accounts.h"
#include "web/pairing.h"
#include "web/peers.h"
#include "web/throttle.h"

#include <sodium.h>
#include <sys/socket.h>
#include <unistd.h>

#define DAY INT64_C(86400)

static void pairing_is_open_for_a_while_after_each_reset(void **state) {
    struct pairing pairing = {0};
    assert_true(pairing_update(&pairing, false, 1, 5));
    assert_true(pairing_update(&pairing, false, 1, PAIRING_TIME + 4));
    assert_false(pairing_update(&pairing, false, 1, PAIRING_TIME + 5));
    assert_true(pairing_update(&pairing, false, 2, PAIRING_TIME + 6));
    assert_false(pairing_update(&pairing, true, 2, PAIRING_TIME + 7));
    assert_false(pairing_update(&pairing, true, 3, PAIRING_TIME + 8));
}

static void tries_come_back_however_often_they_are_refused(void **state) {
    struct throttle *throttle = throttle_create(3, 10);
    for (int i = 0; i < 3; i++)
        assert_int_equal(throttle_take(throttle, "a", 100), 0);
    for (usec now = 100; now < 110; now++)
        assert_int_equal(throttle_take(throttle, "a", now), 110 - now);
    assert_int_equal(throttle_take(throttle, "b", 109), 0);
    assert_int_equal(throttle_take(throttle, "a", 110), 0);
    assert_int_equal(throttle_take(throttle, "a", 110), 10);
    throttle_give_back(throttle, "a");
    assert_int_equal(throttle_take(throttle, "a", 110), 0);
    throttle_destroy(throttle);
}

static bool admits(json_t *accounts, enum key_kind kind, const char *secret, int64_t now) {
    struct identity identity = {0};
    accounts_identify(accounts, kind, secret, now, &identity);
    g_free(identity.name);
    g_free(identity.id);
    g_free(identity.csrf);
    return identity.role != ROLE_ANYONE;
}

static char *add_key(json_t *accounts, enum key_kind kind, int64_t now) {
    json_auto_t *key = json_pack("{s:s}", "role", "staff");
    return accounts_add_key(accounts, kind, accounts_find_person(accounts, "A"), key, now);
}

static void keys_expire(void **state) {
    json_auto_t *accounts = account_file_new_document();
    accounts_add_person(accounts, "a", ROLE_OWNER, "");
    g_autofree char *idle = add_key(accounts, KEY_SESSION, 0);
    g_autofree char *busy = add_key(accounts, KEY_SESSION, 0);
    g_autofree char *token = add_key(accounts, KEY_TOKEN, 0);
    assert_false(admits(accounts, KEY_TOKEN, busy, 0));
    assert_true(admits(accounts, KEY_SESSION, busy, 29 * DAY));
    assert_false(admits(accounts, KEY_SESSION, idle, 30 * DAY));
    assert_true(admits(accounts, KEY_SESSION, busy, 58 * DAY));
    assert_true(admits(accounts, KEY_SESSION, busy, 87 * DAY));
    assert_false(admits(accounts, KEY_SESSION, busy, 90 * DAY));
    assert_true(admits(accounts, KEY_TOKEN, token, 364 * DAY));
    assert_true(admits(accounts, KEY_TOKEN, token, 728 * DAY));
    assert_false(admits(accounts, KEY_TOKEN, token, 1093 * DAY));
}

static void the_least_used_session_makes_way(void **state) {
    json_auto_t *accounts = account_file_new_document();
    accounts_add_person(accounts, "a", ROLE_OWNER, "");
    g_autofree char *busy = add_key(accounts, KEY_SESSION, 0);
    g_autofree char *idle = add_key(accounts, KEY_SESSION, 1);
    assert_true(admits(accounts, KEY_SESSION, busy, DAY));
    for (int i = 0; i < 19; i++)
        g_free(add_key(accounts, KEY_SESSION, DAY));
    assert_true(admits(accounts, KEY_SESSION, busy, DAY));
    assert_false(admits(accounts, KEY_SESSION, idle, DAY));
}

static bool was_ended(int client) {
    return recv(client, &(char){0}, 1, MSG_DONTWAIT) == 0;
}

static void the_crowding_and_the_late_are_ended(void **state) {
    struct peers *peers = peers_create();
    struct peer *added[PEERS_CROWD + 1];
    int sockets[PEERS_CROWD + 1][2];
    for (int i = 0; i <= PEERS_CROWD; i++) {
        assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets[i]), 0);
        added[i] =
            peers_add(peers, sockets[i][0], i == 0 ? "one" : "many", i == 1 ? USEC_NEVER : i);
    }
    for (int i = 0; i <= PEERS_CROWD; i++)
        assert_int_equal(was_ended(sockets[i][1]), i == 2);
    peers_end_late(peers, 10);
    for (int i = 0; i <= PEERS_CROWD; i++) {
        assert_int_equal(was_ended(sockets[i][1]), i != 1 && i <= 10);
        peers_remove(peers, added[i]);
        close(sockets[i][0]);
        close(sockets[i][1]);
    }
    peers_destroy(peers);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairing_is_open_for_a_while_after_each_reset),
        cmocka_unit_test(tries_come_back_however_often_they_are_refused),
        cmocka_unit_test(keys_expire),
        cmocka_unit_test(the_least_used_session_makes_way),
        cmocka_unit_test(the_crowding_and_the_late_are_ended),
    };
    return sodium_init() < 0 ? 1 : cmocka_run_group_tests(tests, NULL, NULL);
}
