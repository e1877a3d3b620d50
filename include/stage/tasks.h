/* Blocking work, each job on a thread of its own, reported back on the thread that started it. */
#pragma once

#include <stdbool.h>

struct tasks;

typedef void task_step(void *data);

/* NULL, with errno set, on failure. */
struct tasks *tasks_create(void);
/* Waits for every task first. */
void tasks_destroy(struct tasks *tasks);

#define NO_THREAD "cannot start a thread"

/* `work` runs on the new thread; `done` runs later, inside tasks_dispatch. If there is no thread to
 * be had, only `done` runs. */
void tasks_start(struct tasks *tasks, task_step *work, task_step *done, void *data);

/* Readable when tasks_dispatch has something to do. */
int tasks_fd(const struct tasks *tasks);
void tasks_dispatch(struct tasks *tasks);
/* Blocks until no task is left. Returns whether there was any. */
bool tasks_drain(struct tasks *tasks);
