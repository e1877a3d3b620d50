/* The insides of a schedule: any one of its windows is enough. */
#pragma once

#include <stddef.h>

#define MINUTES_PER_DAY 1440
#define EVERY_DAY 0x7fU

/* Minutes since midnight, or days since 1970. */
struct range {
    int first, last;
};

struct ranges {
    struct range *items;
    size_t count;
};

struct window {
    unsigned days;       /* bit 0 is Monday */
    struct ranges hours; /* `last` is left out; one that is not after `first` is on the next day */
    int from, until;
    struct ranges except;
    char *if_variable, *unless_variable;
};

struct when {
    struct window *windows;
    size_t count;
};
