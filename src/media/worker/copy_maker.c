/* A copy's name comes from only a sample of the original, so that a load is quick. Its label has
 * checksums of all of both files, which the check compares when there is time.
 *
 *   making     encode -> sum_original -> send_label -> send_head
 *   checking   sum_copy -> sum_original, if that has another date -> compare_original
 */
#include "media/worker/copy_maker.h"

#include "media/worker/canvas.h"
#include "media/worker/clip_cost.h"
#include "media/worker/copy_encoder.h"
#include "media/worker/copy_source.h"
#include "media/worker/module.h"
#include "media/worker/request_files.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STEP_TIME USEC_PER_SEC
/* Frames a second. A phone's 30 are only roughly that. */
#define USUAL_RATE 30
#define MAX_RATE 31
#define MIN_SMOOTH_RATE 23.5
/* One copy tries to leave the rest of the room to others. */
#define SHARE_OF_ROOM 3
/* For each pixel of a frame: at 1080p, 12 and 2 Mbit/s. */
#define MAX_BITS_PER_SECOND 6.0
#define MIN_BITS_PER_SECOND 1.0
#define LOWEST_BIT_RATE 2e5
#define HIGHEST_BIT_RATE 1e8

/* Does a little of the work, and may set `phase` to the next. */
typedef bool phase_function(struct job *job, GError **error);

struct file_sum {
    int fd;
    int64_t at, end;
    GChecksum *checksum;
};

static phase_function *phase;
static struct copy_label label;
static struct file_sum original, copy;
static uint8_t head[COPY_HEAD_SIZE];

/* Only while a copy is made. */
static struct picture_request request;
static struct source *source;
static const struct copy_encoder *encoder;
static struct image frame;
static double frame_rate, next_turn; /* a turn is the time of one frame at that rate */
static GByteArray *unsent;
static int64_t sent_size;

static int64_t changed_at(const struct stat *status) {
    return (int64_t)(((uint64_t)status->st_mtim.tv_sec * 1000000000) +
                     (uint64_t)status->st_mtim.tv_nsec);
}

static bool original_has_labelled_date(void) {
    struct stat status;
    return fstat(original.fd, &status) == 0 && changed_at(&status) == label.changed_at;
}

static bool sum_more(struct file_sum *sum) {
    uint8_t bytes[65536];
    ssize_t size = pread(sum->fd, bytes, (size_t)MIN((int64_t)sizeof bytes, sum->end - sum->at),
                         (off_t)sum->at);
    if (size <= 0)
        return false;
    g_checksum_update(sum->checksum, bytes, size);
    sum->at += size;
    return true;
}

static void get_digest(const struct file_sum *sum, uint8_t digest[COPY_CHECKSUM_SIZE]) {
    g_checksum_get_digest(sum->checksum, digest, &(gsize){COPY_CHECKSUM_SIZE});
}

static bool has_digest(const struct file_sum *sum, const uint8_t expected[COPY_CHECKSUM_SIZE]) {
    uint8_t digest[COPY_CHECKSUM_SIZE];
    get_digest(sum, digest);
    return memcmp(digest, expected, sizeof digest) == 0;
}

static bool conclude(struct job *job, enum copy_step step) {
    job->answer.copy_step = step;
    phase = NULL;
    return true;
}

static bool attach(struct job *job, const void *bytes, size_t size, GError **error) {
    if (!attachments_add_bytes(&job->sent, bytes, size))
        return refuse_as(error, ERROR_PASSING, "cannot hand over the copy: %s", g_strerror(errno));
    return true;
}

static bool take_bytes(int64_t offset, const uint8_t *bytes, size_t size) {
    int64_t end = offset + (int64_t)size;
    if (offset < COPY_HEAD_SIZE)
        memcpy(head + offset, bytes, (size_t)(MIN(end, COPY_HEAD_SIZE) - offset));
    if (offset < sent_size)
        return end <= COPY_HEAD_SIZE;
    if (end - sent_size > unsent->len)
        g_byte_array_set_size(unsent, (guint)(end - sent_size));
    memcpy(unsent->data + (offset - sent_size), bytes, size);
    return true;
}

static void sum_unsent(void) {
    guint skipped = (guint)CLAMP(COPY_HEAD_SIZE - sent_size, 0, (int64_t)unsent->len);
    g_checksum_update(copy.checksum, unsent->data + skipped, (gssize)(unsent->len - skipped));
}

static bool send_unsent(struct job *job, GError **error) {
    if (!attach(job, unsent->data, unsent->len, error))
        return false;
    sent_size += unsent->len;
    g_byte_array_set_size(unsent, 0);
    return true;
}

static bool send_head(struct job *job, GError **error) {
    return attach(job, head, sizeof head, error) && conclude(job, COPY_WRITTEN);
}

static bool send_label(struct job *job, GError **error) {
    if (!original_has_labelled_date())
        return refuse_as(error, ERROR_PASSING, "it changed while it was being read");
    get_digest(&original, label.original_checksum);
    g_byte_array_append(unsent, (uint8_t *)&label, offsetof(struct copy_label, checksum));
    sum_unsent();
    g_checksum_update(copy.checksum, head, sizeof head);
    get_digest(&copy, label.checksum);
    g_byte_array_append(unsent, label.checksum, sizeof label.checksum);
    phase = send_head;
    return send_unsent(job, error);
}

static bool compare_original(struct job *job, GError **error) {
    return conclude(job, has_digest(&original, label.original_checksum) ? COPY_GOOD : COPY_BAD);
}

static bool sum_original(struct job *job, GError **error) {
    if (!sum_more(&original))
        return refuse_as(error, ERROR_PASSING, "it could not be read to its end");
    if (original.at == original.end)
        phase = encoder ? send_label : compare_original;
    return true;
}

static bool sum_copy(struct job *job, GError **error) {
    if (copy.at < copy.end)
        return sum_more(&copy) || conclude(job, COPY_BAD);
    bool has_head = pread(copy.fd, head, sizeof head, 0) == sizeof head;
    g_checksum_update(copy.checksum, head, sizeof head);
    if (!has_head || !has_digest(&copy, label.checksum))
        return conclude(job, COPY_BAD);
    phase = sum_original;
    return !original_has_labelled_date() || conclude(job, COPY_GOOD);
}

/* Every second or third frame moves more evenly than a few more at uneven gaps. */
static double choose_frame_rate(double rate) {
    if (rate <= MAX_RATE)
        return rate >= 1 ? rate : USUAL_RATE;
    double even = rate / ceil(rate / MAX_RATE);
    return even >= MIN_SMOOTH_RATE ? even : USUAL_RATE;
}

/* Half a frame is added, so that one that comes a little early is not taken for the one before. */
static bool takes_frame(void) {
    double rate = source->video.rate;
    if (rate <= MAX_RATE)
        return true;
    double turn = floor((usec_to_seconds(source->start) + (0.5 / rate)) * frame_rate);
    if (turn < next_turn)
        return false;
    next_turn = turn + 1;
    return true;
}

static bool encode(struct job *job, GError **error) {
    if (takes_frame()) {
        if (!source_draw(source, label.scaling, 0, &frame, error))
            return false;
        image_extend_edges(&frame);
        if (!encoder->add(&frame, source->start, error))
            return false;
    }
    if (source->end < source->length)
        return source->kind->go_to(source, source->end, false, error);
    g_clear_pointer(&source, source_destroy);
    phase = sum_original;
    return encoder->end(error);
}

/* A long clip gives up some quality in order to fit. One that might still not fit is refused now,
 * before it has pushed anything out of the cache. */
static bool choose_bit_rate(struct copy_format *format, uint64_t room, GError **error) {
    double pixels = (double)frame.width * frame.height;
    /* The encoder may be a second ahead of its rate, and the index takes a little. */
    double seconds = 1.05 * (usec_to_seconds(source->length) + 1);
    double fitting = 8 * (double)room / SHARE_OF_ROOM / seconds;
    double rate = CLAMP(fitting, MIN_BITS_PER_SECOND * pixels, MAX_BITS_PER_SECOND * pixels);
    format->max_bit_rate = (int64_t)CLAMP(rate, LOWEST_BIT_RATE, HIGHEST_BIT_RATE);
    double size = (double)format->max_bit_rate * seconds / 8;
    if (size > (double)room)
        return refuse(error,
                      "the cache is too full for it; raise $SWELTER_CACHE_MB by %.0f or more",
                      ceil((size - (double)room) / 1e6));
    return true;
}

static bool begin_making(struct worker_painter *painter, uint64_t room, GError **error) {
    struct stat status;
    if (painter->source->motion != MOTION_VIDEO || fstat(original.fd, &status) < 0 ||
        rect_is_empty(painter->composition.fitting.loaded_rect))
        return refuse_as(error, ERROR_PASSING, "it changed while it was being read");
    label = (struct copy_label){.box_size = GUINT32_TO_BE((uint32_t)sizeof label),
                                .box_type = {'f', 'r', 'e', 'e'},
                                .magic = COPY_MAGIC,
                                .width = painter->source->width,
                                .height = painter->source->height,
                                .length = painter->source->length,
                                .changed_at = changed_at(&status),
                                .scaling = clip_cost_copy_scaling(painter)};
    source = g_steal_pointer(&painter->source);
    unsent = g_byte_array_new();
    encoder = module_load("video", "copy_encoder_h264", error);
    struct rect crop = label.scaling.crop;
    if (!encoder || !canvas_create(&frame, crop.width, crop.height, 4, 1, error))
        return false;
    frame_rate = choose_frame_rate(source->video.rate);
    struct copy_format format = {.width = crop.width + (crop.width % 2),
                                 .height = crop.height + (crop.height % 2),
                                 .rate = frame_rate,
                                 .length = source->length,
                                 .write = take_bytes};
    phase = encode;
    return choose_bit_rate(&format, room, error) && encoder->begin(&format, error);
}

static struct file_sum begin_sum(const char *path) {
    int fd = path ? request_files_borrow(path) : -1;
    struct stat status = {0};
    if (fd >= 0 && fstat(fd, &status) == 0)
        fd = dup(fd);
    return (struct file_sum){
        .fd = fd, .end = status.st_size, .checksum = g_checksum_new(COPY_CHECKSUM)};
}

bool copy_begin(struct job *job, GError **error) {
    request = job->request.picture;
    attachments_set_text(&job->sent, TEXT_NAME, request_files_cache_name());
    original = begin_sum(request.path);
    copy = begin_sum(request_files_cached());
    __attribute__((cleanup(worker_painter_finish))) struct worker_painter painter;
    if (!worker_painter_init(&painter, &request, error))
        return false;
    if (!painter.is_copy)
        return begin_making(&painter, job->request.copy_room, error);
    label = *copy_source_label(painter.source);
    copy.at = COPY_HEAD_SIZE;
    copy.end -= COPY_CHECKSUM_SIZE;
    phase = sum_copy;
    return true;
}

bool copy_step(struct job *job, GError **error) {
    usec until = clock_monotonic() + STEP_TIME;
    if (!phase)
        return refuse_as(error, ERROR_PASSING, "the decoder was ended");
    do {
        if (!phase(job, error))
            return false;
    } while (phase && job->sent.file_count == 0 && clock_monotonic() < until);
    if (encoder)
        job->answer.copy_share = source ? (double)source->start / (double)source->length : 1;
    if (!encoder || unsent->len == 0)
        return true;
    sum_unsent();
    return send_unsent(job, error);
}
