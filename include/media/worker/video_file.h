/* The packets of one video track of a file, whatever its container. */
#pragma once

#include "base/clock.h"

#include <glib.h>
#include <libavformat/avformat.h>
#include <stdbool.h>

enum video_track_kind {
    TRACK_PICTURE,
    TRACK_ALPHA, /* of an animated AVIF */
};

struct video_file {
    int fd;
    enum video_track_kind kind;
    const struct container *container;
    AVFormatContext *format;
    AVStream *stream;
    AVPacket *packet;
    bool can_seek;      /* to any time; all can go back to the start */
    int starts_awaited; /* packets that begin one of the container's own */
    bool awaits_key;
    bool is_encrypted;
    usec latest;  /* the time of the track's latest packet */
    usec read_to; /* the end of the latest packet of any stream */
    /* For recordings that were joined, whose clock jumps. In the stream's time base. */
    int64_t expected, shift;
};

/* `fd` stays the caller's. Finish the file even if this fails. */
bool video_file_open(struct video_file *file, int fd, enum video_track_kind kind, GError **error);
void video_file_finish(struct video_file *file);

/* An animated PNG or AVIF. */
bool video_file_is_animation(const struct video_file *file);
bool video_file_has_alpha_track(const struct video_file *file);
/* False where the fourth channel is padding more often than not. */
bool video_file_may_be_transparent(const struct video_file *file);
bool video_file_has_timestamps(const struct video_file *file);
/* The container's own mark. Unknown where only each frame can tell. */
enum AVFieldOrder video_file_field_order(const struct video_file *file);
/* Shorter than its header says. Its length is that of what is left. */
bool video_file_is_cut_avi(const struct video_file *file);
/* Frames a second, or 0 if the file does not say. */
double video_file_rate(const struct video_file *file);
/* NULL if the track has none of that type. `size` may be NULL. */
const void *video_file_side_data(const struct video_file *file, enum AVPacketSideDataType type,
                                 size_t *size);

/* Times are the file's own, which need not start at 0. */
usec video_file_time(const struct video_file *file, int64_t timestamp);

/* Into `packet`. False at the end. */
bool video_file_read(struct video_file *file);
/* To a key frame that is at or before `time`, as far as the container can tell. */
void video_file_seek(struct video_file *file, usec time);
/* `start` is the time of the first frame. */
void video_file_rewind(struct video_file *file, usec start);
bool video_file_has_key_between(const struct video_file *file, usec from, usec to);

struct video_length {
    usec time;
    bool is_promised; /* by the header, so that a file that ends sooner has lost its end */
};

/* From the first frame, which is at `start`. `period` stands in for a frame's unknown duration. */
struct video_length video_file_measure(struct video_file *file, usec start, usec period);
/* Whether what has been read reaches `end`, or nearly. */
bool video_file_has_reached(const struct video_file *file, usec end);
/* The same for the whole file. It leaves `file` where it is. */
bool video_file_lasts_until(const struct video_file *file, usec end);
