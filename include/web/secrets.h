/* Passwords, and the random secrets of sessions and tokens. The caller frees each text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* In hexadecimal. */
char *secret_random(size_t bytes);
/* What is kept of a random secret. Each `purpose` gives another. */
char *secret_digest(const char *purpose, const char *secret);
/* In a time that does not tell where they differ. NULL equals nothing. */
bool secret_equal(const char *first, const char *second);

/* Argon2id, one at a time since each takes 32 MB. NULL if there is not that much. */
char *secret_hash_password(const char *password);
/* With no hash it is false, and takes as long. */
bool secret_is_password(const char *hash, const char *password);
