/* gdk-pixbuf reads some pictures in an SVG, such as XPM, by way of a temporary file. A confined
 * worker can make none, so it exports this in place of GLib's function. */
#include <errno.h>
#include <glib.h>
#include <sys/mman.h>

gint g_file_open_tmp(const gchar *tmpl, gchar **name_used, GError **error) {
    int fd = memfd_create("swelter-temporary", MFD_CLOEXEC);
    if (fd < 0)
        g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, g_strerror(errno));
    else if (name_used)
        *name_used = g_strdup_printf("/proc/self/fd/%d", fd);
    return fd;
}
