/* Names, targets and where their messages go.
 *
 *   swelter/box/NAME/KIND         all that a box writes
 *   swelter/to/box/NAME/KIND      all that an operator writes
 *   swelter/to/group/GROUP/KIND
 *   swelter/to/all/KIND
 *
 * The caller frees every string that is returned. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define MAX_NAME_BYTES 64

enum target_kind { TARGET_BOX, TARGET_GROUP, TARGET_ALL };

struct target {
    enum target_kind kind;
    const char *name; /* borrowed; NULL for all */
};

/* Of a box or a group. A valid name is safe as one level of a topic and as a file's name. */
bool fleet_name_check(const char *name, GError **error);

/* "NAME", "@GROUP" or "@all". */
bool target_parse(struct target *target, const char *text, GError **error);
char *target_format(const struct target *target);

/* `kind` may have several levels, or wildcards, and `name` may be "+". */
char *topic_to(const struct target *target, const char *kind);
char *topic_from(const char *name, const char *kind);
/* The box that wrote to `topic`; NULL if it is no box's topic or the name is not valid. */
char *topic_sender(const char *topic);
