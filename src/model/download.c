#include "model/download.h"

#include "base/clock.h"
#include "base/problem.h"
#include "base/progress.h"
#include "build_config.h"

#include <curl/curl.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define CONNECT_SECONDS 15L
/* A transfer that is slower than a kilobyte a second for this long has stalled. */
#define STALL_SECONDS 30L
#define MAX_REDIRECTS 10L
#define PROGRESS_INTERVAL (100 * USEC_PER_MSEC)

struct transfer {
    int fd, write_failure;
    gint64 size, max_size;
    GChecksum *checksum;
    usec shown_at;
    int quarters; /* that have been told of, where there is no terminal */
};

static size_t on_bytes(char *bytes, size_t unit, size_t count, void *data) {
    struct transfer *transfer = data;
    transfer->size += (gint64)count;
    if (transfer->size > transfer->max_size)
        return 0;
    g_checksum_update(transfer->checksum, (const guchar *)bytes, (gssize)count);
    for (size_t done = 0; done < count;) {
        ssize_t written = write(transfer->fd, bytes + done, count - done);
        if (written < 0) {
            transfer->write_failure = errno;
            return 0;
        }
        done += (size_t)written;
    }
    return count;
}

static int on_progress(void *data, curl_off_t total, curl_off_t done, curl_off_t up,
                       curl_off_t sent) {
    struct transfer *transfer = data;
    double megabytes = (double)transfer->size / 1e6;
    if (transfer->size == 0)
        return 0;
    if (!isatty(STDERR_FILENO) && total > 0 && 4 * done / total > transfer->quarters) {
        transfer->quarters = (int)(4 * done / total);
        (void)fprintf(stderr, "%d%% of %.1f MB\n", 25 * transfer->quarters, (double)total / 1e6);
    }
    if (clock_monotonic() - transfer->shown_at < PROGRESS_INTERVAL)
        return 0;
    transfer->shown_at = clock_monotonic();
    progress_show(total > 0 ? (double)done / (double)total : -1, "%.1f MB", megabytes);
    return 0;
}

static void configure(CURL *curl, const char *url, struct transfer *transfer) {
    const char *authorities = g_getenv("SSL_CERT_FILE");
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "swelter/" SWELTER_VERSION);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https,file");
    curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, MAX_REDIRECTS);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
    /* Or it would wait for a name look-up that hangs, whatever the timeout. */
    curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1000L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, STALL_SECONDS);
    curl_easy_setopt(curl, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)transfer->max_size);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (authorities && *authorities)
        curl_easy_setopt(curl, CURLOPT_CAINFO, authorities);
}

bool download(const char *url, int fd, gint64 max_size, char **sha256, GError **error) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    struct transfer transfer = {.fd = fd, .max_size = max_size, .checksum = checksum};
    char detail[CURL_ERROR_SIZE] = "";
    long status = 0;
    CURL *curl = curl_easy_init();
    if (!curl)
        return refuse(error, "cannot start libcurl");
    configure(curl, url, &transfer);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
    CURLcode result = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    progress_clear();
    if (transfer.write_failure)
        return refuse(error, "it cannot be saved: %s", g_strerror(transfer.write_failure));
    if (transfer.size > max_size || result == CURLE_FILESIZE_EXCEEDED)
        return refuse(error, "it is larger than %.0f MB", (double)max_size / 1e6);
    if (result == CURLE_HTTP_RETURNED_ERROR)
        return refuse(error, "the server refused it (HTTP %ld)", status);
    if (result != CURLE_OK)
        return refuse(error, "%s", *detail ? detail : curl_easy_strerror(result));
    *sha256 = g_strdup(g_checksum_get_string(checksum));
    return true;
}
