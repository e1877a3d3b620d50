#include "media/estimator/model.h"

#include "base/problem.h"

#include <math.h>
#include <pixman.h>
#include <string.h>
#include <sys/sysinfo.h>

#define PATCH 14
/* A panorama is made smaller, so that it needs no more memory than a picture of this shape. */
#define WIDEST_SHAPE (16.0 / 9)
#define MAX_SIDE 4096

static bool read_shape(const struct onnx *onnx, const void *shape, int64_t *axes, size_t *count,
                       GError **error) {
    int type = 0;
    if (shape && (!onnx_check(onnx, onnx->element_type(shape, &type), error) ||
                  !onnx_check(onnx, onnx->count_axes(shape, count), error)))
        return false;
    if (type != ONNX_FLOAT || *count > MODEL_MAX_AXES)
        return refuse(error, "its input and output must be pictures of 32-bit floats");
    return onnx_check(onnx, onnx->read_axes(shape, axes, *count), error);
}

static bool read_interface(struct model *model, GError **error) {
    const struct onnx *onnx = model->onnx;
    void *allocator = NULL;
    const void *shape = NULL;
    if (!onnx_check(onnx, onnx->default_allocator(&allocator), error) ||
        !onnx_check(onnx, onnx->input_name(model->session, 0, allocator, &model->input), error) ||
        !onnx_check(onnx, onnx->output_name(model->session, 0, allocator, &model->output), error) ||
        !onnx_check(onnx, onnx->input_type(model->session, 0, &model->input_type), error) ||
        !onnx_check(onnx, onnx->shape_of_type(model->input_type, &shape), error) ||
        !read_shape(onnx, shape, model->axes, &model->axis_count, error))
        return false;
    const int64_t *last = model->axes + model->axis_count;
    if (model->axis_count < 3 || (last[-3] > 0 && last[-3] != 3) ||
        MAX(last[-2], last[-1]) > MAX_SIDE)
        return refuse(error, "its input must be one picture, as 3 planes of rows and columns");
    return true;
}

bool model_open(struct model *model, const struct onnx *onnx, GMappedFile *file, int threads,
                GError **error) {
    *model = (struct model){.onnx = onnx};
    /* Threads that spin while they wait would take time from the show. Memory plans and the
     * arena would grow with each new shape of picture. */
    return onnx_check(onnx,
                      onnx->create_environment(ONNX_LOG_FATAL, "swelter", &model->environment),
                      error) &&
           onnx_check(onnx, onnx->disable_telemetry(model->environment), error) &&
           onnx_check(onnx, onnx->create_options(&model->options), error) &&
           onnx_check(onnx, onnx->disable_memory_plan(model->options), error) &&
           onnx_check(onnx, onnx->disable_arena(model->options), error) &&
           onnx_check(onnx, onnx->set_threads(model->options, threads), error) &&
           onnx_check(onnx,
                      onnx->set_option(model->options, "session.intra_op.allow_spinning", "0"),
                      error) &&
           onnx_check(onnx, onnx->describe_memory(0, 0, &model->memory), error) &&
           onnx_check(onnx,
                      onnx->create_session(model->environment, g_mapped_file_get_contents(file),
                                           g_mapped_file_get_length(file), model->options,
                                           &model->session),
                      error) &&
           read_interface(model, error);
}

/* The model's authors use 518, which takes up to 650 MB. */
static int shorter_side(void) {
    struct sysinfo system = {0};
    sysinfo(&system);
    double gigabytes = (double)system.totalram * system.mem_unit / (1 << 30);
    return gigabytes > 1.4 ? 518 : gigabytes > 0.7 ? 392 : 294;
}

static void choose_size(const struct model *model, const struct image *picture, int64_t *axes) {
    const double sides[] = {picture->height, picture->width};
    double shorter = MIN(sides[0], sides[1]), shape = MAX(sides[0], sides[1]) / shorter;
    double scale = shorter_side() / shorter * MIN(1, sqrt(WIDEST_SHAPE / shape));
    for (size_t i = 0; i < model->axis_count; i++) {
        size_t from_end = model->axis_count - i;
        if (model->axes[i] > 0 && from_end <= 2)
            axes[i] = model->axes[i];
        else if (from_end <= 2)
            axes[i] =
                PATCH * CLAMP(lround(sides[2 - from_end] * scale / PATCH), 1, MAX_SIDE / PATCH);
        else
            axes[i] = from_end == 3 ? 3 : 1;
    }
}

static uint32_t *scale_picture(const struct image *picture, int width, int height) {
    uint32_t *pixels = g_new0(uint32_t, (size_t)width *height);
    pixman_image_t *from =
        pixman_image_create_bits(PIXMAN_x8r8g8b8, picture->width, picture->height,
                                 (void *)picture->pixels, (int)picture->stride);
    pixman_image_t *to =
        pixman_image_create_bits(PIXMAN_x8r8g8b8, width, height, pixels, 4 * width);
    pixman_fixed_t across = pixman_double_to_fixed((double)picture->width / width);
    pixman_fixed_t down = pixman_double_to_fixed((double)picture->height / height);
    pixman_transform_t transform;
    pixman_transform_init_scale(&transform, across, down);
    int count = 0;
    g_autofree pixman_fixed_t *filter = pixman_filter_create_separable_convolution(
        &count, across, down, PIXMAN_KERNEL_LINEAR, PIXMAN_KERNEL_LINEAR, PIXMAN_KERNEL_BOX,
        PIXMAN_KERNEL_BOX, 4, 4);
    pixman_image_set_transform(from, &transform);
    pixman_image_set_filter(from, PIXMAN_FILTER_SEPARABLE_CONVOLUTION, filter, count);
    pixman_image_set_repeat(from, PIXMAN_REPEAT_PAD);
    pixman_image_composite32(PIXMAN_OP_SRC, from, NULL, to, 0, 0, 0, 0, 0, 0, width, height);
    pixman_image_unref(from);
    pixman_image_unref(to);
    return pixels;
}

static float *make_input(const struct image *picture, int width, int height) {
    static const float means[] = {0.485F, 0.456F, 0.406F}, deviations[] = {0.229F, 0.224F, 0.225F};
    size_t count = (size_t)width * height;
    g_autofree uint32_t *pixels = scale_picture(picture, width, height);
    float *planes = g_new(float, 3 * count);
    for (int c = 0; c < 3; c++) {
        for (size_t i = 0; i < count; i++)
            planes[(c * count) + i] =
                (((float)(pixels[i] >> (16 - (8 * c)) & 0xff) / 255) - means[c]) / deviations[c];
    }
    return planes;
}

static bool read_output(const struct onnx *onnx, void *tensor, struct image *estimate,
                        GError **error) {
    int64_t axes[MODEL_MAX_AXES] = {0};
    size_t count = 0, kept = 0;
    void *shape = NULL, *data = NULL;
    bool read = onnx_check(onnx, onnx->shape_of_tensor(tensor, &shape), error) &&
                read_shape(onnx, shape, axes, &count, error) &&
                onnx_check(onnx, onnx->tensor_data(tensor, &data), error);
    onnx->release_shape(shape);
    if (!read)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (axes[i] != 1)
            axes[kept++] = axes[i];
    }
    if (kept != 2 || MIN(axes[0], axes[1]) < 1 || MAX(axes[0], axes[1]) > MAX_SIDE)
        return refuse(error, "its output is not one depth map");
    *estimate = image_layout((int)axes[1], (int)axes[0], sizeof(float), 0);
    if (!image_allocate(estimate))
        return refuse(error, "out of memory");
    size_t row = (size_t)estimate->width * sizeof(float);
    for (int y = 0; y < estimate->height; y++)
        memcpy(image_at(estimate, 0, y), (const char *)data + (y * row), row);
    return true;
}

bool model_run(const struct model *model, const struct image *picture, struct image *estimate,
               GError **error) {
    const struct onnx *onnx = model->onnx;
    int64_t axes[MODEL_MAX_AXES] = {0};
    choose_size(model, picture, axes);
    int width = (int)axes[model->axis_count - 1], height = (int)axes[model->axis_count - 2];
    g_autofree float *planes = make_input(picture, width, height);
    const char *input_name = model->input, *output_name = model->output;
    void *input = NULL, *output = NULL;
    bool done =
        onnx_check(onnx,
                   onnx->wrap_tensor(model->memory, planes, 3 * sizeof(float) * width * height,
                                     axes, model->axis_count, ONNX_FLOAT, &input),
                   error) &&
        onnx_check(onnx,
                   onnx->run(model->session, NULL, &input_name, (const void *const *)&input, 1,
                             &output_name, 1, &output),
                   error) &&
        read_output(onnx, output, estimate, error);
    onnx->release_tensor(input);
    onnx->release_tensor(output);
    return done;
}
