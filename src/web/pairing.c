#include "web/pairing.h"

#include "web/secrets.h"

#include <glib.h>
#include <sodium.h>

static void choose_pin(struct pairing *pairing) {
    g_snprintf(pairing->pin, sizeof pairing->pin, "%06u", randombytes_uniform(1000000));
    pairing->wrong = 0;
}

bool pairing_update(struct pairing *pairing, bool has_owner, unsigned generation, usec now) {
    if (has_owner) {
        pairing->ends_at = 0;
    } else if (generation != pairing->generation) {
        pairing->ends_at = now + PAIRING_TIME;
        choose_pin(pairing);
    }
    pairing->generation = generation;
    return now < pairing->ends_at;
}

bool pairing_try(struct pairing *pairing, const char *typed) {
    g_autoptr(GString) digits = g_string_new(NULL);
    for (; *typed; typed++)
        if (!g_ascii_isspace(*typed) && *typed != '-')
            g_string_append_c(digits, *typed);
    if (secret_equal(digits->str, pairing->pin))
        return true;
    if (++pairing->wrong == PAIRING_TRIES)
        choose_pin(pairing);
    return false;
}
