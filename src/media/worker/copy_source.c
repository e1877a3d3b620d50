#include "media/worker/copy_source.h"

#include "media/worker/read_faults.h"
#include "media/worker/request_files.h"
#include "media/worker/source_open.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define MAX_SIDE (1 << 24)

struct copy_source {
    struct source source;
    struct source *video;
    struct copy_label label;
};

static struct rect whole_of(struct scaling scaling) {
    return (struct rect){0, 0, scaling.width, scaling.height};
}

const struct copy_label *copy_source_label(const struct source *source) {
    return &((const struct copy_source *)source)->label;
}

bool copy_source_can_draw(const struct source *source, struct scaling scaling) {
    struct scaling stored = copy_source_label(source)->scaling;
    return rect_equal(stored.crop, whole_of(stored)) ||
           (rect_equal(whole_of(stored), whole_of(scaling)) &&
            rect_equal(stored.crop, scaling.crop));
}

static bool draw(struct source *source, struct scaling scaling, struct image *out, GError **error) {
    struct copy_source *copy = (struct copy_source *)source;
    struct scaling stored = copy->label.scaling;
    if (!copy_source_can_draw(source, scaling))
        return refuse(error, "its lighter copy is of another size");
    scaling.crop.x -= stored.crop.x;
    scaling.crop.y -= stored.crop.y;
    scaling.width = (int)lround(copy->video->width * scaling.width / stored.width);
    scaling.height = (int)lround(copy->video->height * scaling.height / stored.height);
    return copy->video->kind->draw(copy->video, scaling, out, error);
}

/* The last frame ends when the original does, however the two lengths were rounded. */
static void follow(struct copy_source *copy) {
    struct source *video = copy->video;
    if (!copy->source.notice)
        copy->source.notice = g_steal_pointer(&video->notice);
    copy->source.start = video->start;
    copy->source.end = video->end < video->length ? video->end : copy->source.length;
}

static bool go_to(struct source *source, usec time, bool hurry, GError **error) {
    struct copy_source *copy = (struct copy_source *)source;
    struct source *video = copy->video;
    bool has_frame = video->kind->go_to(video, MIN(time, video->length - 1), hurry, error);
    follow(copy);
    return has_frame;
}

static void finish(struct source *source) {
    source_destroy(((struct copy_source *)source)->video);
}

static bool is_side(double length) {
    return length >= 1 && length < MAX_SIDE;
}

static bool read_label(const char *path, struct copy_label *label) {
    int fd = request_files_borrow(path);
    off_t size = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);
    return size > (off_t)(COPY_HEAD_SIZE + sizeof *label) && lseek(fd, 0, SEEK_SET) == 0 &&
           pread(fd, label, sizeof *label, size - (off_t)sizeof *label) == sizeof *label &&
           memcmp(label->magic, COPY_MAGIC, sizeof COPY_MAGIC) == 0 && label->length > 0 &&
           is_side(label->width) && is_side(label->height) && is_side(label->scaling.width) &&
           is_side(label->scaling.height);
}

static bool matches_label(const struct source *video, const struct copy_label *label) {
    double spare[] = {video->width - label->scaling.crop.width,
                      video->height - label->scaling.crop.height};
    return video->motion == MOTION_VIDEO && video->rotation == 0 &&
           (spare[0] == 0 || spare[0] == 1) && (spare[1] == 0 || spare[1] == 1);
}

struct source *copy_source_open(const struct picture_request *request) {
    static const struct source_kind kind = {.draw = draw, .go_to = go_to, .finish = finish};
    const char *path = request_files_cached();
    struct copy_label label;
    if (!path || !read_label(path, &label))
        return NULL;
    g_autoptr(Source) video = source_open(
        &(struct source_request){
            .path = path, .uses_hardware = request->uses_hardware, .context = &request->context},
        NULL);
    if (!video || !matches_label(video, &label)) {
        /* A fault of the cache's disk is not the original's. */
        read_faults_clear();
        return NULL;
    }
    struct copy_source *copy = g_new(struct copy_source, 1);
    *copy = (struct copy_source){.source = {.kind = &kind,
                                            .width = label.width,
                                            .height = label.height,
                                            .opaque = true,
                                            .motion = MOTION_VIDEO,
                                            .length = label.length},
                                 .video = g_steal_pointer(&video),
                                 .label = label};
    follow(copy);
    return &copy->source;
}
