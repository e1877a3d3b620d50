#include "output/kms.h"

uint32_t property_find(int fd, uint32_t object, uint32_t type, const char *name, uint64_t *value) {
    drmModeObjectProperties *all = drmModeObjectGetProperties(fd, object, type);
    uint32_t id = 0;
    for (uint32_t i = 0; all && !id && i < all->count_props; i++) {
        drmModePropertyRes *property = drmModeGetProperty(fd, all->props[i]);
        id = property && g_str_equal(property->name, name) ? property->prop_id : 0;
        if (id && value)
            *value = all->prop_values[i];
        drmModeFreeProperty(property);
    }
    drmModeFreeObjectProperties(all);
    return id;
}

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
