#pragma once

/* `swelter render`. Returns the exit status. */
int render_main(char **argv);
