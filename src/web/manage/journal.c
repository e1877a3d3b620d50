#include "web/manage/journal.h"

#include "web/content/folder.h"

#include <stdio.h>
#include <string.h>

#define FORMAT 1

/* A change of name needs no room on the disk. */
static const char *const names[] = {
    [JOURNAL_FILES] = "restore-files.json", [JOURNAL_VARIABLES] = "restore-variables.json"};

bool journal_write(const char *state, json_t *journal, GError **error) {
    json_object_set_new(journal, "format", json_integer(FORMAT));
    char *text = json_dumps(journal, JSON_COMPACT);
    g_autoptr(GBytes) bytes = g_bytes_new_with_free_func(text, strlen(text), free, text);
    g_auto(Descriptor) folder = folder_open(state, false, error);
    return folder >= 0 && folder_write(folder, names[JOURNAL_FILES], bytes, NULL, error);
}

bool journal_advance(const char *state, GError **error) {
    g_auto(Descriptor) folder = folder_open(state, false, error);
    if (folder < 0)
        return false;
    if (renameat(folder, names[JOURNAL_FILES], folder, names[JOURNAL_VARIABLES]) < 0 ||
        fsync(folder) < 0)
        return content_refuse_errno(error, names[JOURNAL_FILES]);
    return true;
}

void journal_remove(const char *state) {
    g_auto(Descriptor) folder = folder_open(state, false, NULL);
    for (size_t i = 0; folder >= 0 && i < G_N_ELEMENTS(names); i++) {
        if (unlinkat(folder, names[i], 0) == 0)
            fsync(folder);
    }
}

json_t *journal_read(const char *state, enum journal_stage stage, GError **error) {
    g_autofree char *path = g_build_filename(state, names[stage], NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return NULL;
    json_auto_t *journal = json_load_file(path, 0, NULL);
    if (json_integer_value(json_object_get(journal, "format")) == FORMAT)
        return g_steal_pointer(&journal);
    (void)content_refuse(error, CONTENT_STORAGE, "%s is damaged, or from a later version", path);
    return NULL;
}
