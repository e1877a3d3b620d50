/* Any text, as a path, a Host, an Origin, a PIN and the file of accounts. */
#include "fuzz/fuzz.h"
#include "web/account_file.h"
#include "web/accounts.h"
#include "web/pairing.h"
#include "web/url.h"

static void try_path(const char *text) {
    g_auto(GStrv) segments = url_split_path(text);
    if (!segments)
        return;
    g_autofree char *joined = g_strjoinv("/", segments);
    g_autofree char *path = g_strconcat("/top/", joined, NULL);
    g_autofree char *canonical = g_canonicalize_filename(path, NULL);
    g_assert(g_utf8_validate(path, -1, NULL));
    g_assert(!*segments || g_str_equal(path, canonical));
    if (url_matches("/api/people/{name}", segments))
        g_assert(url_parameter("/api/people/{name}", segments, "name") == segments[2]);
}

static void try_accounts(const char *text) {
    json_auto_t *accounts = json_loads(text, 0, NULL);
    if (!account_file_is_valid(accounts))
        return;
    json_t *person = accounts_find_person(accounts, "a");
    if (!person)
        return;
    json_auto_t *session = json_pack("{s:s}", "agent", "");
    g_free(accounts_add_key(accounts, KEY_SESSION, person, session, 2));
    person_note_address(person, "::2");
    accounts_end_key(accounts, KEY_TOKEN, "1", NULL);
    accounts_remove_person(accounts, person);
    g_assert(account_file_is_valid(accounts) && json_array_size(accounts_people(accounts)) > 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    try_path(text);
    try_accounts(text);
    if (url_host_is_ours(text, (char *[]){NULL}))
        g_assert(strspn(text, "0123456789abcdefABCDEF.:[]") == strlen(text));
    if (url_origin_is_ours(text, "box", true))
        g_assert(g_ascii_strcasecmp(text, "https://box") == 0);
    if (pairing_try(&(struct pairing){.pin = "123456"}, text))
        g_assert(strchr(text, '1') < strchr(text, '6'));
    return 0;
}
