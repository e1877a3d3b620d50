#pragma once

/* `swelter schedule`. Returns the exit status. */
int schedule_main(char **argv);
