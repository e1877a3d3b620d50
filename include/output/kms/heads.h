/* A card's heads, one for each display that it drives. Their frames get to the screen by a modeset
 * at first and after a fault, and else by flips, which heads share where they can. */
#pragma once

#include "output/display.h"
#include "output/kms/commit.h"
#include "output/kms/committer.h"

struct heads;
struct head;

struct heads_options {
    const struct output_context *context;
    int fd;
    bool atomic;
    struct committer *committer;
    /* The card is lost, or a head has been refused. */
    void (*changed)(void *data);
    void *data;
};

struct head_setup {
    const drmModeConnector *connector;
    const drmModeModeInfo *mode;
    struct mode larger_mode;
    uint32_t crtc;
    int crtc_index;
    const drmModeCrtc *saved; /* as it was found, or NULL; it must outlast the head */
};

struct heads *heads_create(const struct heads_options *options);
/* None may be left, and the committer must be idle. NULL is allowed. */
void heads_destroy(struct heads *heads);

/* Whether the card has gone, or another program has it. */
bool heads_have_lost_card(const struct heads *heads);
size_t heads_count(const struct heads *heads);
struct head *heads_at(const struct heads *heads, size_t index);
/* By its connector or its CRTC, whose ids never coincide. NULL if there is none. */
struct head *heads_find(const struct heads *heads, uint32_t object);

/* The committer must be idle and paused. */
bool heads_add(struct heads *heads, const struct head_setup *setup, GError **error);
/* The output goes at once, and the rest when the card allows. With `restore`, what was on the
 * connector before comes back; otherwise it goes off. */
void head_remove(struct head *head, bool restore);

const struct pipeline *head_pipeline(const struct head *head);
struct output *head_output(struct head *head);
/* Whether its mode has never worked, and is given up. */
bool head_is_refused(const struct head *head);
/* Turns the CRTC off and on, with a whole new frame. */
void head_restart(struct head *head);
