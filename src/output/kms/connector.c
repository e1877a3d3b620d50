#include "output/kms/connector.h"

#include "output/kms/modes.h"

char *connector_name(const drmModeConnector *connector) {
    const char *type = drmModeGetConnectorTypeName(connector->connector_type);
    return g_strdup_printf("%s-%u", type ? type : "Unknown", connector->connector_type_id);
}

int connector_rotation(int fd, const drmModeConnector *connector) {
    /* Normal, upside down, left side up and right side up. */
    static const int turns[] = {0, 180, 270, 90};
    uint64_t orientation = 0;
    property_find(fd, connector->connector_id, DRM_MODE_OBJECT_CONNECTOR, "panel orientation",
                  &orientation);
    return orientation < G_N_ELEMENTS(turns) ? turns[orientation] : 0;
}

/* Many composite outputs cannot sense a display, and some of those always say "connected". */
bool connector_is_certain(const drmModeConnector *connector) {
    return connector->connection != DRM_MODE_UNKNOWNCONNECTION &&
           connector->connector_type != DRM_MODE_CONNECTOR_Composite &&
           connector->connector_type != DRM_MODE_CONNECTOR_SVIDEO &&
           connector->connector_type != DRM_MODE_CONNECTOR_TV;
}

void connector_describe(int fd, const drmModeConnector *connector, FILE *stream) {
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
