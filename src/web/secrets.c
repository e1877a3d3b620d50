#include "web/secrets.h"

#include <glib.h>
#include <pthread.h>
#include <sodium.h>
#include <string.h>

#define PASSES 3
#define MEMORY (32 << 20)

static pthread_mutex_t hashing = PTHREAD_MUTEX_INITIALIZER;

static char *hexadecimal(const unsigned char *bytes, size_t size) {
    char *text = g_malloc(2 * size + 1);
    sodium_bin2hex(text, 2 * size + 1, bytes, size);
    return text;
}

char *secret_random(size_t bytes) {
    g_autofree unsigned char *random = g_malloc(bytes);
    randombytes_buf(random, bytes);
    return hexadecimal(random, bytes);
}

char *secret_digest(const char *purpose, const char *secret) {
    g_autofree char *text = g_strconcat(purpose, ":", secret, NULL);
    unsigned char digest[crypto_generichash_BYTES];
    crypto_generichash(digest, sizeof digest, (const unsigned char *)text, strlen(text), NULL, 0);
    return hexadecimal(digest, sizeof digest);
}

bool secret_equal(const char *first, const char *second) {
    return first && second && strlen(first) == strlen(second) &&
           sodium_memcmp(first, second, strlen(first)) == 0;
}

/* Keyboards differ in how they code an accent. */
static char *normalise(const char *password) {
    return g_utf8_normalize(password, -1, G_NORMALIZE_NFC);
}

char *secret_hash_password(const char *password) {
    g_autofree char *normal = normalise(password);
    char hash[crypto_pwhash_argon2id_STRBYTES];
    pthread_mutex_lock(&hashing);
    int failure = crypto_pwhash_argon2id_str(hash, normal, strlen(normal), PASSES, MEMORY);
    pthread_mutex_unlock(&hashing);
    return failure ? NULL : g_strdup(hash);
}

bool secret_is_password(const char *hash, const char *password) {
    if (!hash) {
        g_free(secret_hash_password(password));
        return false;
    }
    g_autofree char *normal = normalise(password);
    pthread_mutex_lock(&hashing);
    int failure = crypto_pwhash_argon2id_str_verify(hash, normal, strlen(normal));
    pthread_mutex_unlock(&hashing);
    return !failure;
}
