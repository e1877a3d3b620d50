/* A video or an animated picture, decoded by a worker of its own into a ring of shared frames. */
#pragma once

#include "media/load.h"

struct clip;

/* Blocks until the first frame is ready. `first` is what load_picture gave for the same request;
 * its `colour` is freed, since the clip's frames stand in for it. The clip repeats without end.
 * `owner` gives its label, and is watched for worker_cancel. */
struct clip *clip_open(struct worker *owner, const struct picture_request *request,
                       struct picture *first, GError **error);
/* Does not block. */
void clip_destroy(struct clip *clip);

/* The frame for `time` since the clip began, or the newest before it if the decoder is behind. It
 * stands in for the picture's `colour`, and is borrowed until the next call. Never blocks. The
 * decoder follows `time`, dropping frames or seeking; a small step back keeps the frame.
 * `next_change` is the clip time at which to ask again, or USEC_NEVER. */
const struct image *clip_frame(struct clip *clip, usec time, usec *next_change);

/* Blocks until clip_frame would give exactly the right frame for `time`, the clip has failed, or
 * `owner`, which may be NULL, is cancelled. */
void clip_wait(struct clip *clip, const struct worker *owner, usec time);

/* NULL while all is well. Else why the clip stopped early, once its last good frame has been shown;
 * it holds that frame. */
const char *clip_failure(struct clip *clip);
/* Only of a clip that has failed. */
enum error_kind clip_failure_kind(struct clip *clip);
/* The end of the last frame that has arrived. */
usec clip_decoded_until(const struct clip *clip);
