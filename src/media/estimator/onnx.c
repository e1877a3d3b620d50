#include "media/estimator/onnx.h"

#include "base/problem.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

/* The runtime gives a table of functions, to which later versions only add. */
#define API_VERSION 17
/* Debian puts the minor version in the library's name. */
#define NEWEST_MINOR_VERSION 60

#define SLOT(member, index, name) {offsetof(struct onnx, member), index}

static const struct {
    size_t offset, index;
} slots[] = {
    SLOT(message_of, 2, GetErrorMessage),
    SLOT(create_environment, 3, CreateEnv),
    SLOT(disable_telemetry, 6, DisableTelemetryEvents),
    SLOT(create_session, 8, CreateSessionFromArray),
    SLOT(run, 9, Run),
    SLOT(create_options, 10, CreateSessionOptions),
    SLOT(disable_memory_plan, 17, DisableMemPattern),
    SLOT(disable_arena, 19, DisableCpuMemArena),
    SLOT(set_threads, 24, SetIntraOpNumThreads),
    SLOT(input_type, 33, SessionGetInputTypeInfo),
    SLOT(input_name, 36, SessionGetInputName),
    SLOT(output_name, 37, SessionGetOutputName),
    SLOT(wrap_tensor, 49, CreateTensorWithDataAsOrtValue),
    SLOT(tensor_data, 51, GetTensorMutableData),
    SLOT(shape_of_type, 55, CastTypeInfoToTensorInfo),
    SLOT(element_type, 60, GetTensorElementType),
    SLOT(count_axes, 61, GetDimensionsCount),
    SLOT(read_axes, 62, GetDimensions),
    SLOT(shape_of_tensor, 65, GetTensorTypeAndShape),
    SLOT(describe_memory, 69, CreateCpuMemoryInfo),
    SLOT(default_allocator, 78, GetAllocatorWithDefaultOptions),
    SLOT(release_status, 93, ReleaseStatus),
    SLOT(release_tensor, 96, ReleaseValue),
    SLOT(release_shape, 99, ReleaseTensorTypeAndShapeInfo),
    SLOT(set_option, 130, AddSessionConfigEntry),
};

struct api_base {
    void *const *(*get_table)(uint32_t version);
    const char *(*get_version)(void);
};

/* The one that the environment names, or that came with this program, or the system's. */
static void *open_library(GError **error) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : "/");
    g_autofree char *own = g_build_filename(folder, "libonnxruntime.so", NULL);
    const char *path = g_getenv(ONNX_VARIABLE);
    if (!path || !*path)
        path = access(own, F_OK) == 0 ? own : NULL;
    void *library = dlopen(path ? path : "libonnxruntime.so.1", RTLD_LAZY);
    for (int minor = NEWEST_MINOR_VERSION; !path && !library && minor >= API_VERSION; minor--) {
        g_autofree char *name = g_strdup_printf("libonnxruntime.so.1.%d", minor);
        library = dlopen(name, RTLD_LAZY);
    }
    if (!library)
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING,
                    "ONNX Runtime is not installed%s%s%s; install the swelter-depth package, or in "
                    "the source run scripts/depth and build again",
                    path ? " (" : "", path ? dlerror() : "", path ? ")" : "");
    return library;
}

const struct onnx *onnx_load(GError **error) {
    static struct onnx onnx;
    void *library = open_library(error);
    if (!library)
        return NULL;
    const struct api_base *(*get_base)(void) = dlsym(library, "OrtGetApiBase");
    void *const *table = get_base ? get_base()->get_table(API_VERSION) : NULL;
    if (!table) {
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING, "install ONNX Runtime 1.%d or later",
                    API_VERSION);
        return NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(slots); i++)
        memcpy((char *)&onnx + slots[i].offset, (const void *)&table[slots[i].index],
               sizeof *table);
    return &onnx;
}

bool onnx_check(const struct onnx *onnx, onnx_result status, GError **error) {
    if (!status)
        return true;
    g_set_error(error, SWELTER_ERROR, ERROR_LASTING, "%.300s", onnx->message_of(status));
    onnx->release_status(status);
    return false;
}
