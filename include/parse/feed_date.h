#pragma once

/* RFC 822's or ISO 8601's date to "2026-12-26 07:00" in local time, or NULL. One with no zone is
 * local already. */
char *feed_date_to_local(const char *text);
