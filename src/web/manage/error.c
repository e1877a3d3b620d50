#include "web/manage/error.h"

#define ROW(CONSTANT, code) code,

static const char *const codes[] = {MANAGE_ERRORS(ROW)};

void manage_reply(struct web_exchange *exchange, json_t *body, const GError *error) {
    if (body)
        exchange_reply_json(exchange, 200, body);
    else if (error->domain == MANAGE_ERROR)
        exchange_fail(exchange, 422, codes[error->code], "%s", error->message);
    else
        content_fail(exchange, error);
}
