#pragma once

#include <stdbool.h>
#include <string.h>

enum role { ROLE_ANYONE, ROLE_STAFF, ROLE_OWNER };

static inline const char *role_name(enum role role) {
    return role == ROLE_OWNER ? "owner" : role == ROLE_STAFF ? "staff" : "anyone";
}

/* ROLE_ANYONE for NULL, and for any word that is not a person's role. */
static inline enum role role_named(const char *name) {
    if (name && strcmp(name, "owner") == 0)
        return ROLE_OWNER;
    return name && strcmp(name, "staff") == 0 ? ROLE_STAFF : ROLE_ANYONE;
}

/* Who is asking. All zero is a stranger. */
struct identity {
    enum role role;
    char *name; /* of the person, or of the one who made the token */
    char *id;   /* of the session or the token */
    char *csrf; /* NULL for a token */
};
