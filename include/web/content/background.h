/* Heavy work, which takes turns and runs at a low priority so that the screen drops no frames. */
#pragma once

#include "web/content/folder.h"

enum lane {
    LANE_PICTURES, /* two at a time */
    LANE_OFFICE,   /* one */
};

/* A new and empty folder, which is removed after the work. */
struct work_folder {
    const char *path;
    int fd;
};

typedef bool background_work(void *data, const struct work_folder *work_folder, GError **error);

/* Blocks until it is done. The processes that `work` starts have its priority. */
bool background_run(const struct web_site *site, enum lane lane, background_work *work, void *data,
                    GError **error);
/* Removes the folders of work that was cut short. Only before any has begun. */
void background_sweep(const struct web_site *site);

#define PROGRAM_TIMED_OUT (-1)
#define PROGRAM_FAILED (-2)

/* Runs a program in `work_folder`, and returns its exit status. `environment` and `said`, for its
 * errors, may be NULL. */
int background_run_program(const char *const *argv, const char *const *environment,
                           const struct work_folder *work_folder, int seconds, char **said);
