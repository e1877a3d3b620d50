#pragma once

#include "base/clock.h"

/* `swelter check`. `clock` is the wall-clock time of --clock, or NULL. Returns the exit status. */
int check_main(const char *show_path, const usec *clock);
