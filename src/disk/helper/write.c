#include "disk/helper/write.h"

#include "base/failure.h"
#include "disk/helper/mounts.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool enter(const char *path, GError **error) {
    if (!mounts_enter(path))
        return refuse_as(error, ERROR_PASSING, NOT_ANSWERING);
    return true;
}

/* An absent file leaves `content` NULL. */
static bool read_file(const char *path, GVariant **content, GError **error) {
    char *text = NULL;
    size_t length = 0;
    g_autoptr(GError) unread = NULL;
    if (g_file_get_contents(path, &text, &length, &unread)) {
        *content = g_variant_ref_sink(
            g_variant_new_from_data(G_VARIANT_TYPE_BYTESTRING, text, length, TRUE, g_free, text));
        return true;
    }
    if (unread->code == G_FILE_ERROR_NOENT || unread->code == G_FILE_ERROR_NOTDIR)
        return true;
    return refuse_as(error, ERROR_PASSING, "%s", unread->message);
}

/* A power cut during a write leaves GLib's temporary file behind. */
static void remove_leftovers(const char *folder, const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("^%s\\.[0-9A-Z]{6}$", escaped);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *other = NULL; listing && (other = g_dir_read_name(listing));) {
        g_autofree char *leftover = g_build_filename(folder, other, NULL);
        if (g_regex_match_simple(pattern, other, G_REGEX_RAW, 0))
            unlink(leftover);
    }
}

static bool write_file(const char *folder, const char *path, GVariant *content, GError **error) {
    if (g_mkdir_with_parents(folder, 0750) < 0)
        return refuse_as(error, ERROR_PASSING, "cannot make the folder %s: %s", folder,
                         g_strerror(errno));
    g_autoptr(GError) unwritten = NULL;
    if (!g_file_set_contents_full(
            path, g_variant_get_data(content), (gssize)g_variant_get_size(content),
            G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0640, &unwritten))
        return refuse_as(error, ERROR_PASSING, "%s", unwritten->message);
    return true;
}

static bool is_same(GVariant *a, GVariant *b) {
    return a && b ? g_variant_equal(a, b) : a == b;
}

GVariant *exchange_file(GVariant *arguments, GError **error) {
    g_autofree char *path = NULL;
    g_autoptr(GVariant) expected = NULL;
    g_autoptr(GVariant) wanted = NULL;
    g_autoptr(GVariant) found = NULL;
    g_variant_get(arguments, DISK_EXCHANGE_ARGUMENTS, &path, &expected, &wanted);
    g_autofree char *folder = g_path_get_dirname(path);
    if (!enter(path, error) || !read_file(path, &found, error))
        return NULL;
    if (!expected)
        remove_leftovers(folder, path);
    if (!wanted || !is_same(found, expected) || is_same(found, wanted))
        return g_variant_new_maybe(G_VARIANT_TYPE_BYTESTRING, found);
    return write_file(folder, path, wanted, error) ? g_variant_new_maybe(NULL, wanted) : NULL;
}

GVariant *rename_file(GVariant *arguments, GError **error) {
    g_autofree char *from = NULL;
    g_autofree char *to = NULL;
    g_variant_get(arguments, DISK_RENAME_ARGUMENTS, &from, &to);
    if (!enter(from, error))
        return NULL;
    if (rename(from, to) == 0)
        return g_variant_new("()");
    g_set_error(error, SWELTER_ERROR, ERROR_PASSING, "cannot rename %s: %s", from,
                g_strerror(errno));
    return NULL;
}
