#include "media/worker/decoder_devices.h"

#include <glob.h>
#include <unistd.h>

/* libdrm and libudev find out from sysfs what a node is. */
static const char *const driver_paths[] = {"/sys/bus",     "/sys/class", "/sys/dev",
                                           "/sys/devices", "/etc/drirc", "/etc/libva.conf"};

GPtrArray *decoder_devices_list(GPtrArray *paths) {
    GPtrArray *devices = g_ptr_array_new_with_free_func(g_free);
    glob_t found = {0};
    glob("/dev/{dri/renderD*,video[0-9]*,media[0-9]*,dma_heap/*}", GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (access(found.gl_pathv[i], R_OK | W_OK) == 0)
            g_ptr_array_add(devices, g_strdup(found.gl_pathv[i]));
    }
    globfree(&found);
    for (size_t i = 0; devices->len > 0 && i < G_N_ELEMENTS(driver_paths); i++)
        g_ptr_array_add(paths, g_strdup(driver_paths[i]));
    return devices;
}
