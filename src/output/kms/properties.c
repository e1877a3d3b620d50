#include "output/kms/properties.h"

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
