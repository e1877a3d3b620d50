#include "web/content/error.h"

#include <errno.h>

#define ROW(CONSTANT, code, status) {code, status},

static const struct {
    const char *code;
    unsigned status;
} kinds[] = {CONTENT_ERRORS(ROW)};

bool content_refuse_errno(GError **error, const char *name) {
    int number = errno;
    g_autofree char *shown = g_utf8_make_valid(name, -1);
    switch (number) {
    case ENOENT:
        return content_refuse(error, CONTENT_NOT_FOUND, "%s is not there.", shown);
    case ELOOP:
        return content_refuse(error, CONTENT_READ_ONLY,
                              "%s is a symbolic link, which is never followed.", shown);
    case EACCES:
    case EPERM:
    case EROFS:
        return content_refuse(error, CONTENT_READ_ONLY, "%s cannot be used: %s.", shown,
                              g_strerror(number));
    case ENOSPC:
    case EDQUOT:
        return content_refuse(error, CONTENT_NO_SPACE, "There is no room left for %s.", shown);
    case EFBIG:
        return content_refuse(error, CONTENT_TOO_LARGE, "%s is too large for this disk.", shown);
    default:
        return content_refuse(error, CONTENT_STORAGE, "%s cannot be used: %s.", shown,
                              g_strerror(number));
    }
}

void content_fail(struct web_exchange *exchange, const GError *error) {
    int kind = error->domain == CONTENT_ERROR ? error->code : CONTENT_STORAGE;
    exchange_fail(exchange, kinds[kind].status, kinds[kind].code, "%s", error->message);
}
