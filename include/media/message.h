/* What passes between the daemon and a worker: one packet (see media/wire.h), with its texts and
 * pixels in sealed memfds. */
#pragma once

#include "media/confinement.h"
#include "media/request.h"

#define WORKER_SOCKET 3
#define MESSAGE_MAX_FILES 10

/* How a worker exits when it cannot answer, through no fault of the file's content. */
enum { WORKER_EXIT_UNREADABLE = 70, WORKER_EXIT_NO_MESSAGE };

enum request_kind {
    REQUEST_PICTURE,
    REQUEST_SPRITE,
    REQUEST_CARD,
    REQUEST_PAGES,
    REQUEST_CLIP,
    REQUEST_PNG,
    REQUEST_GIF_BEGIN,
    REQUEST_GIF_ADD,
    REQUEST_GIF_END,
    REQUEST_MAP_BEGIN,
    REQUEST_MAP_END,
    REQUEST_DATA,
    REQUEST_FACTS,
    REQUEST_COPY_BEGIN,
    REQUEST_COPY_STEP,
    /* These two are for swelter-depth. */
    REQUEST_MODEL,
    REQUEST_ESTIMATE,
};

/* The variables follow, as names and values in turn; or the files of REQUEST_FACTS. */
enum request_text {
    TEXT_MAIN, /* of a table, its logo */
    /* An overlay's font, a table's backdrop, a picture's caption file, a card's body, a source's
     * encoding, or a model's id. */
    TEXT_MORE,
    TEXT_SLIDE, /* or a source's name */
    TEXT_CACHE,
    TEXT_EXPANDED, /* an overlay's text, with its values put in; or a card's QR code */
    TEXT_MAPS,
    TEXT_VARIABLES = TEXT_MAPS + MAP_KIND_COUNT,
};

struct worker_request {
    enum request_kind kind;
    bool wants_warnings;
    bool is_idle;                   /* see enum worker_pace */
    struct picture_request picture; /* its context serves every kind */
    struct map_spec maps[MAP_KIND_COUNT];
    struct overlay_spec overlay;
    enum card_style style;
    struct image image; /* the layout of the pixels that come with it, or of a clip's slots */
    double fps;
    struct data_options data;
    uint64_t copy_room;
};

/* The warnings follow. */
enum answer_text {
    TEXT_ERROR,
    TEXT_LIVE,
    TEXT_NAME,
    TEXT_PHOTO,
    TEXT_WARNINGS = TEXT_PHOTO + PHOTO_FIELD_COUNT,
};

/* The answer to REQUEST_FACTS is a file with one of these for each path. */
#define FACTS_MAX_FILES 64
struct facts_answer {
    int64_t taken, clip_length;
    int64_t is_passing; /* it could not be read, but may be soon */
};

struct answer {
    int error_kind; /* with a TEXT_ERROR */
    struct confinement confinement;
    bool out_of_reach; /* it is confined to other files, so the request needs another process */
    struct picture picture;
    struct sprite sprite;
    enum motion motion;
    usec length;
    int pages;
    bool lacks_depth;
    enum map_step map_step;
    enum copy_use copy_use;
    enum copy_step copy_step;
    double copy_share;
    struct image passed_on; /* the layout of its one file, which is for the next process */
};

/* The order of an answer's files, of which only those with a width are sent. */
#define ANSWER_IMAGES(answer)                                                                      \
    {&(answer)->picture.colour,                                                                    \
     &(answer)->picture.depth,                                                                     \
     &(answer)->picture.haze,                                                                      \
     &(answer)->picture.backdrop,                                                                  \
     &(answer)->picture.layers.cells,                                                              \
     &(answer)->picture.layers.origins,                                                            \
     &(answer)->picture.layers.colour,                                                             \
     &(answer)->picture.layers.depth,                                                              \
     &(answer)->picture.layers.occlusion,                                                          \
     &(answer)->sprite.image}

/* After REQUEST_CLIP, the daemon sends one of these for each slot that it is done with. */
#define CLIP_SLOTS 4
struct frame_order {
    usec time; /* frames that end before this are not worth drawing */
    int slot;
    bool jump;  /* go to `time`, even backward */
    bool hurry; /* an earlier frame will do, if the right one would take long */
};

struct frame_report {
    usec start, end;
    char failure[200]; /* empty while all is well */
    int error_kind;
    char notice[240]; /* why it has just gone over to software, or empty */
};

struct attachments {
    GPtrArray *texts; /* some may be NULL */
    int files[MESSAGE_MAX_FILES];
    int file_count;
};

void attachments_init(struct attachments *attachments);
/* Closes the files. */
void attachments_finish(struct attachments *attachments);
#define scoped_attachments __attribute__((cleanup(attachments_finish))) struct attachments

/* Copies `text`. */
void attachments_set_text(struct attachments *attachments, size_t index, const char *text);
char *attachments_text(const struct attachments *attachments, size_t index);
/* These, and the two below, leave errno set when they fail. */
bool attachments_add_file(struct attachments *attachments, int fd); /* a duplicate */
bool attachments_add_bytes(struct attachments *attachments, const void *bytes, size_t size);
bool attachments_add_image(struct attachments *attachments, const struct image *image);
/* Fills in an image of which only the size and padding are known. The file is checked. */
bool attachments_map_image(const struct attachments *attachments, int index, struct image *image);
GBytes *attachments_map_bytes(const struct attachments *attachments, int index);

/* The kind that the other side claims, which may be any number. */
enum error_kind message_error_kind(int claimed);

bool message_send(int socket, const void *body, size_t size, const struct attachments *attachments);
/* `size` is the room in `body`, and becomes the number of bytes that came, even on failure. errno
 * is ECONNRESET if the other side has gone, and EBADMSG if it sent nonsense. */
bool message_receive(int socket, void *body, size_t *size, struct attachments *attachments);
