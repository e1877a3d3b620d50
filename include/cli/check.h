#pragma once

#include "base/clock.h"

#include <stdbool.h>

struct check_options {
    const char *show_path;
    const usec *clock; /* the wall-clock time of --clock, or NULL */
    const char *cache; /* NULL: the default */
    bool strict;       /* a warning fails it too */
    bool every_file;   /* a picture or a clip in a folder that cannot play is an error */
};

/* `swelter check`. Returns the exit status. */
int check_main(const struct check_options *options);
