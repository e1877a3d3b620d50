#include "base/picture.h"

void depth_layers_finish(struct depth_layers *layers) {
    image_finish(&layers->cells);
    image_finish(&layers->origins);
    image_finish(&layers->colour);
    image_finish(&layers->depth);
    image_finish(&layers->occlusion);
    layers->count = 0;
}

void picture_finish(struct picture *picture) {
    depth_layers_finish(&picture->layers);
    image_finish(&picture->colour);
    image_finish(&picture->depth);
    image_finish(&picture->haze);
    image_finish(&picture->backdrop);
    *picture = (struct picture){0};
}

void sprite_finish(struct sprite *sprite) {
    image_finish(&sprite->image);
    *sprite = (struct sprite){0};
}
