/* The part of ONNX Runtime's C API that is used here. Debian 12 has no headers for it, and the
 * library is loaded at run time so that its absence is only a message. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define ONNX_FLOAT 1
#define ONNX_LOG_FATAL 4

/* NULL is success. */
typedef struct onnx_status *onnx_result;

/* Each `void *` is an object of the runtime's. */
struct onnx {
    const char *(*message_of)(onnx_result status);
    void (*release_status)(onnx_result status);
    onnx_result (*create_environment)(int log_level, const char *name, void **environment);
    onnx_result (*disable_telemetry)(const void *environment);
    onnx_result (*create_options)(void **options);
    onnx_result (*disable_memory_plan)(void *options);
    onnx_result (*disable_arena)(void *options);
    onnx_result (*set_threads)(void *options, int count);
    onnx_result (*set_option)(void *options, const char *key, const char *value);
    onnx_result (*create_session)(const void *environment, const void *model, size_t size,
                                  const void *options, void **session);
    onnx_result (*default_allocator)(void **allocator);
    onnx_result (*input_name)(const void *session, size_t index, void *allocator, char **name);
    onnx_result (*output_name)(const void *session, size_t index, void *allocator, char **name);
    onnx_result (*input_type)(const void *session, size_t index, void **type);
    onnx_result (*shape_of_type)(const void *type, const void **shape);
    onnx_result (*shape_of_tensor)(const void *tensor, void **shape);
    onnx_result (*element_type)(const void *shape, int *type);
    onnx_result (*count_axes)(const void *shape, size_t *count);
    onnx_result (*read_axes)(const void *shape, int64_t *sizes, size_t count);
    void (*release_shape)(void *shape);
    onnx_result (*describe_memory)(int allocator_type, int memory_type, void **memory);
    onnx_result (*wrap_tensor)(const void *memory, void *data, size_t size, const int64_t *axes,
                               size_t axis_count, int element_type, void **tensor);
    onnx_result (*tensor_data)(void *tensor, void **data);
    void (*release_tensor)(void *tensor);
    onnx_result (*run)(void *session, const void *options, const char *const *input_names,
                       const void *const *inputs, size_t input_count,
                       const char *const *output_names, size_t output_count, void **outputs);
};

#define ONNX_VARIABLE "SWELTER_ONNXRUNTIME"

/* NULL if it is not installed. */
const struct onnx *onnx_load(GError **error);
bool onnx_check(const struct onnx *onnx, onnx_result status, GError **error);
