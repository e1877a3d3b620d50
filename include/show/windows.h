/* The insides of a schedule: any one of its windows is enough. */
#pragma once

#include "show/condition.h"

#define MINUTES_PER_DAY 1440
#define EVERY_DAY 0x7fU

/* Minutes since midnight, days since 1970, or days of the year as month * 100 + day. */
struct range {
    int first, last;
};

struct ranges {
    struct range *items;
    size_t count;
};

/* A date, which stands for its whole day unless it has a time. */
struct limit {
    int day;
    int minute; /* -1: none */
};

struct window {
    unsigned days;       /* bit 0 is Monday */
    struct ranges hours; /* `last` is left out; one that is not after `first` is on the next day */
    struct limit from, until;
    struct ranges except, yearly;
    struct condition_list is;
    char *if_variable, *unless_variable;
};

struct when {
    struct window *windows;
    size_t count;
    const struct when *also; /* must hold too: that of the folder whose playlist has this one */
};
