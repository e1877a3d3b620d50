/* A child process that answers on a socket. Whatever may hang runs in one, since a thread that is
 * stuck on dead storage cannot be ended, and keeps its whole process from exiting.
 *
 * One thread at a time may use a process. The functions that take a label are safe from any. */
#pragma once

#include "base/clock.h"

#include <glib.h>
#include <stdbool.h>

/* The child's end of a SOCK_SEQPACKET pair, and one more file if it was given any. */
#define PROCESS_SOCKET 3
#define PROCESS_EXTRA_FILE 4

struct process;

/* What a process works on, by which stuck ones are counted. 0 is nothing in particular. */
struct process_label {
    uint64_t storage, subject;
    uint64_t group; /* the part of the storage, and of the show, that the subject is in */
};

struct process_end {
    bool known;       /* false if it had not ended yet */
    int signal;       /* that ended it, or 0 */
    int status;       /* that it exited with, or 0 */
    size_t peak_size; /* resident, in bytes; 0 if it never outgrew its parent */
};

/* `name` is a program of Swelter's own, and `folder` is where it is built, under src. The installed
 * one is started, unless $SWELTER_BUILD names a build folder. `extra_file` may be -1. Every error
 * is a passing one. */
struct process *process_start(const char *folder, const char *name, int extra_file, GError **error);
/* Its path, which the caller frees. */
char *process_program_path(const char *folder, const char *name);
bool process_is_installed(const char *folder, const char *name);
/* Kills it, logs what it printed, and never waits. NULL is allowed. */
void process_destroy(struct process *process);

int process_socket(const struct process *process);
void process_set_label(struct process *process, struct process_label label);
/* Whether it owes an answer. Only then can it count as stalled. */
void process_expect(struct process *process, bool expecting);

/* How it ended, waiting for that at most `timeout`. */
struct process_end process_wait(struct process *process, usec timeout);

/* The processor time that all its threads have used. */
usec process_cpu_time(const struct process *process);

/* How long it has owed an answer without using the processor or waiting for it, as when its
 * storage hangs. This is sampled, so it counts from the first call that saw no progress. */
usec process_stalled_for(struct process *process);
/* The longest of those times among the live processes with this subject. */
usec process_subject_stalled_for(uint64_t subject);
/* The processes with `key` in their label that are stalled, or were killed and have not died. */
unsigned process_count_stuck(uint64_t key);

/* Collects the killed processes that have died since. Call it on SIGCHLD. */
void process_reap(void);

/* How long anything that is loaded may take. */
usec process_time_limit(void);

/* Waits at most `timeout` for any child to end, and leaves it to be collected. */
void process_await_pid(GPid pid, usec timeout);
/* For g_spawn: the child takes all signals, and is killed when its parent ends. `parent` is
 * GINT_TO_POINTER(getpid()). */
void process_prepare_child(void *parent);
/* When memory runs out, the kernel ends the calling process before any other. */
void process_prefer_oom_kill(void);
