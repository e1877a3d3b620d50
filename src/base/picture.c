#include "base/picture.h"

void picture_finish(struct picture *picture) {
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
