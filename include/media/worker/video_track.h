/* The frame of a track for any time. */
#pragma once

#include "media/worker/video_frames.h"

struct video_track {
    struct video_frames frames;
    struct video_length length;
    AVFrame *current, *next;
    bool has_next;
    usec start, end; /* of `current` */
    char *notice;    /* why hardware was asked for and is not used; the caller may take it */
};

/* The first frame becomes current. Finish the track even if this fails. */
bool video_track_open(struct video_track *track, int fd, enum video_track_kind kind,
                      GError **error);
void video_track_finish(struct video_track *track);
/* Goes on in hardware for as long as that works, and otherwise sets `notice`. */
void video_track_use_hardware(struct video_track *track);
/* As a source's go_to. */
bool video_track_go_to(struct video_track *track, usec time, bool hurry, GError **error);
