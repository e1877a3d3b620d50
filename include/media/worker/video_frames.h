/* A track's frames in order: decoded, timed from 0, and deinterlaced. */
#pragma once

#include "media/worker/video_decoder.h"

struct video_frames {
    struct video_file file;
    struct video_decoder decoder;
    bool has_origin;
    usec origin; /* the first frame's time in the file */
    usec period; /* between frames that have no time of their own */
    usec latest; /* the time of the frame last decoded, or USEC_NEVER after a seek */
    bool was_interlaced;
    bool marks_frames; /* the decoder has marked one as interlaced, so the container is not asked */
    const struct deinterlace_calls *calls;
    struct deinterlacer *deinterlacer;
    int shape[3];   /* the size and format that it takes */
    bool is_ending; /* it has had its last frame */
    AVFrame *held;  /* decoded, and not passed on yet, if it has a buffer */
    GError *failure;
};

/* In software. Finish it even if this fails. */
bool video_frames_open(struct video_frames *frames, int fd, enum video_track_kind kind,
                       GError **error);
void video_frames_finish(struct video_frames *frames);
/* Its `pts` is in microseconds. False at the end, or with `failure` or the decoder's set. */
bool video_frames_read(struct video_frames *frames, AVFrame *frame);
/* To about `time`, or exactly to the start for 0. */
void video_frames_seek(struct video_frames *frames, usec time);
