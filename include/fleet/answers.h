/* What the boxes of a target say to one order, collected and then shown. */
#pragma once

#include "command/verbs.h"
#include "fleet/roster.h"

struct answers;

struct answers_options {
    const GPtrArray *boxes; /* of struct box; must outlive the answers */
    enum verb verb;
    bool as_json;
    /* Where screenshots go: a folder, or the file for a single box. */
    const char *picture_folder, *picture_file;
};

struct answers *answers_create(const struct answers_options *options);
void answers_destroy(struct answers *answers);
typedef struct answers Answers;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Answers, answers_destroy)

/* Takes a message from a reply's topic. In these two, `data` is the answers. */
void answers_take(void *data, const struct message *message);
/* Whether no box that is online still has something to say. */
bool answers_are_complete(void *data);
/* Returns the exit status. */
int answers_print(const struct answers *answers);
