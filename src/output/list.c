#include "output/devices.h"
#include "output/kms.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

char **devices_matching(const char *pattern, const char *only) {
    glob_t found = {0};
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    if (only && access(only, F_OK) == 0)
        g_strv_builder_add(paths, only);
    else if (!only && glob(pattern, 0, NULL, &found) == 0)
        g_strv_builder_addv(paths, (const char **)found.gl_pathv);
    globfree(&found);
    return g_strv_builder_end(paths);
}

static void describe_connector(int fd, const drmModeConnector *connector, FILE *stream) {
    g_autofree char *name = connector_name(connector);
    g_autoptr(GArray) no_refusals = g_array_new(FALSE, FALSE, sizeof(struct refusal));
    struct mode larger;
    const drmModeModeInfo *chosen = modes_choose(connector, (struct mode){0}, no_refusals, &larger);
    (void)fprintf(stream, "  %s: %s", name,
                  connector->connection == DRM_MODE_DISCONNECTED ? "disconnected" : "connected");
    int rotation = connector_rotation(fd, connector);
    if (rotation)
        (void)fprintf(stream, ", its panel turned by %d degrees", rotation);
    (void)fputc('\n', stream);
    for (const drmModeModeInfo *info = connector->modes;
         info < connector->modes + connector->count_modes; info++) {
        struct mode mode = mode_from_drm(info);
        (void)fprintf(stream, "    %dx%d@%.4g%s%s%s\n", mode.width, mode.height, mode.refresh,
                      info->flags & DRM_MODE_FLAG_INTERLACE ? " interlaced" : "",
                      info->type & DRM_MODE_TYPE_PREFERRED ? " preferred" : "",
                      info == chosen ? " (default)" : "");
    }
}

static bool describe_card(const char *path, FILE *stream) {
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0) {
        (void)fprintf(stream, "%s: %s\n", path, g_strerror(errno));
        return false;
    }
    drmVersion *driver = drmGetVersion(fd);
    g_autoptr(drmModeRes) resources = drmIsKMS(fd) ? drmModeGetResources(fd) : NULL;
    (void)fprintf(stream, "%s (%s)%s\n", path, driver ? driver->name : "unknown driver",
                  resources ? "" : ": drives no display");
    drmFreeVersion(driver);
    for (int i = 0; resources && i < resources->count_connectors; i++) {
        g_autoptr(drmModeConnector) connector = drmModeGetConnector(fd, resources->connectors[i]);
        if (connector)
            describe_connector(fd, connector, stream);
    }
    close(fd);
    return resources != NULL;
}

bool backend_list_displays(FILE *stream) {
    g_auto(GStrv) cards = devices_matching(CARD_PATTERN, NULL);
    g_auto(GStrv) framebuffers = devices_matching(FRAMEBUFFER_PATTERN, NULL);
    bool any = false;
    for (char **path = cards; *path; path++)
        any = describe_card(*path, stream) || any;
    for (char **path = framebuffers; *path; path++)
        any = fbdev_describe(*path, stream) || any;
    if (!*cards && !*framebuffers)
        (void)fputs("There is no display device: no " CARD_PATTERN " and no /dev/fb*.\n", stream);
    return any;
}
