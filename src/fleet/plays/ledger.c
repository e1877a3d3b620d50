/* The folder has MONTH.BOX.json, and beside it MONTH.BOX.json.sent with a checksum of what the
 * store has. The box's name keeps a cloned memory card from reporting another box's plays. */
#include "fleet/plays/ledger.h"

#include "base/log.h"
#include "base/problem.h"
#include "fleet/files.h"
#include "fleet/message.h"
#include "fleet/rclone.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Older ones are removed once they are in the store. */
#define MONTHS_KEPT 14

static bool write_file(const char *path, const char *text, GError **error) {
    return files_replace(path, text, strlen(text), error);
}

/* NULL with no error if there is none, or only one that had to be put aside. */
static json_t *load_own(const char *path, GError **error) {
    if (access(path, F_OK) < 0 && errno == ENOENT)
        return NULL;
    g_autoptr(GError) failure = NULL;
    json_t *tally = tally_load(path, &failure);
    g_autofree char *aside = g_strconcat(path, ".unread", NULL);
    if (!tally && error_kind_of(failure) == ERROR_LASTING && rename(path, aside) == 0)
        log_warning("%s is kept as %s, since %s", path, aside, failure->message);
    else if (!tally)
        g_propagate_error(error, g_steal_pointer(&failure));
    return tally;
}

static bool save_day(const struct ledger *ledger, json_t *days, const char *day, GError **error) {
    g_autofree char *path =
        g_strdup_printf("%s/%.*s.%s.json", ledger->folder, MONTH_LENGTH, day, ledger->box);
    g_autoptr(GError) failure = NULL;
    json_auto_t *tally = load_own(path, &failure);
    if (failure)
        return refuse_as(error, ERROR_PASSING, "%s", failure->message);
    if (!tally)
        tally = tally_create();
    tally_add(json_object_get(tally, "days"), days, day, day);
    g_autofree char *text = json_dumps(tally, JSON_COMPACT);
    return write_file(path, text, error);
}

bool ledger_save(const struct ledger *ledger, json_t *days, GError **error) {
    if (json_object_size(days) > 0 && g_mkdir_with_parents(ledger->folder, 0755) < 0)
        return refuse(error, "cannot make %s: %s", ledger->folder, g_strerror(errno));
    while (json_object_size(days) > 0) {
        g_autofree char *day = g_strdup(json_object_iter_key(json_object_iter(days)));
        if (!save_day(ledger, days, day, error))
            return false;
        json_object_del(days, day);
    }
    return true;
}

static bool send_month(const struct ledger *ledger, const char *file, bool is_old,
                       const int *cancel, GError **error) {
    g_autofree char *path = g_build_filename(ledger->folder, file, NULL);
    json_auto_t *tally = load_own(path, error);
    if (!tally)
        return !*error;
    g_autofree char *text = json_dumps(tally, JSON_COMPACT);
    g_autofree char *all = g_strconcat(ledger->store, text, NULL);
    g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
    g_autofree char *receipt = g_strconcat(path, ".sent", NULL), *sent = NULL;
    if (g_file_get_contents(receipt, &sent, NULL, NULL) && g_str_equal(sent, checksum)) {
        if (is_old && unlink(path) == 0)
            unlink(receipt);
        return true;
    }
    g_autofree char *name = g_strdup_printf(PLAYS_FOLDER "/%s/%.*s.%s.json", ledger->box,
                                            MONTH_LENGTH, file, order_id(tally));
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    return rclone_write(ledger->store, name, bytes, cancel, error) &&
           write_file(receipt, checksum, error);
}

static int compare_newest_first(const void *a, const void *b) {
    return strcmp(*(char *const *)b, *(char *const *)a);
}

bool ledger_send(const struct ledger *ledger, const int *cancel, GError **error) {
    g_autofree char *pattern = g_strconcat("???????.", ledger->box, ".json", NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) folder = g_dir_open(ledger->folder, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));) {
        if (g_pattern_match_simple(pattern, name))
            g_ptr_array_add(files, g_strdup(name));
    }
    g_ptr_array_sort(files, compare_newest_first);
    for (guint i = 0; i < files->len; i++) {
        if (!send_month(ledger, files->pdata[i], i >= MONTHS_KEPT, cancel, error))
            return false;
    }
    return true;
}
