/* A monocular depth model with the interface of Depth Anything: normalised RGB in, inverse depth
 * out. Its names, its size and its axes are read from it. It lasts as long as the process. */
#pragma once

#include "base/image.h"
#include "media/estimator/onnx.h"

#define MODEL_MAX_AXES 6

struct model {
    const struct onnx *onnx;
    void *environment, *options, *session, *memory, *input_type;
    char *input, *output;
    int64_t axes[MODEL_MAX_AXES]; /* of the input; below 1 where any size will do */
    size_t axis_count;
};

bool model_open(struct model *model, const struct onnx *onnx, GMappedFile *file, int threads,
                GError **error);
/* Makes `estimate`, whose pixels are floats. */
bool model_run(const struct model *model, const struct image *picture, struct image *estimate,
               GError **error);
