/* swelter-disk: lists, reads and writes files for the daemon, which so never hangs on them. */
#include "base/process.h"
#include "disk/helper/cache.h"
#include "disk/helper/list.h"
#include "disk/helper/mounts.h"
#include "disk/helper/write.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static const struct {
    const char *name;
    GVariant *(*run)(GVariant *arguments, GError **error);
} operations[] = {
    {DISK_LIST, list_and_watch},
    {DISK_EXCHANGE, exchange_file},
    {DISK_RENAME, rename_file},
    {DISK_CACHE, cache_file},
};

static GVariant *carry_out(GVariant *request, GError **error) {
    unsigned version = 0;
    const char *name = NULL;
    g_autoptr(GVariant) arguments = NULL;
    g_autoptr(GVariant) hung = NULL;
    g_variant_get(request, "(u&sv@at)", &version, &name, &arguments, &hung);
    size_t count = 0;
    const uint64_t *storages = g_variant_get_fixed_array(hung, &count, sizeof(uint64_t));
    mounts_begin(storages, count);
    for (size_t i = 0; version == DISK_WIRE_VERSION && i < G_N_ELEMENTS(operations); i++) {
        if (g_str_equal(name, operations[i].name))
            return operations[i].run(arguments, error);
    }
    g_set_error(error, SWELTER_ERROR, ERROR_UPGRADED, "Swelter has been upgraded; restart it");
    return NULL;
}

static bool serve_one(void) {
    GByteArray *bytes = g_byte_array_new();
    int kind = DISK_PACKET_PART;
    while (kind == DISK_PACKET_PART)
        kind = disk_wire_receive(PROCESS_SOCKET, bytes, 0);
    g_autoptr(GVariant) request = disk_wire_parse(bytes, DISK_REQUEST_TYPE);
    if (kind != DISK_PACKET_LAST)
        return false;
    g_autoptr(GError) error = NULL;
    GVariant *result = carry_out(request, &error);
    g_autoptr(GVariant) reply =
        g_variant_ref_sink(g_variant_new("(mvi^ayt)", result, error_kind_of(error),
                                         error ? error->message : "", mounts_blocked_by()));
    for (size_t sent = 0; sent < g_variant_get_size(reply);) {
        if (!disk_wire_send(PROCESS_SOCKET, reply, &sent, 0))
            return false;
    }
    return true;
}

int main(void) {
    struct stat status;
    if (fstat(PROCESS_SOCKET, &status) < 0 || !S_ISSOCK(status.st_mode)) {
        (void)fputs("swelter-disk is started by swelter, not by hand\n", stderr);
        return 2;
    }
    (void)setlocale(LC_ALL, "");
    while (serve_one())
        continue;
    return EXIT_SUCCESS;
}
