/* One round of carrying out a box's orders. The agent runs it as a child process, so that it can be
 * killed for a newer order, and takes its memory with it.
 *
 * Standard input is a JSON object: the `store`, the `targets` that mean this box,
 * and the `messages` of orders. Each line of standard output is a JSON object, with the `release`
 * that plays and the `update` that goes into the box's status. */
#pragma once

/* swelter-fleet runs it when given this, the folder of installed.h and the daemon's socket. */
#define UPDATE_COMMAND "update-box"

/* An update's `state`. The last four end a round. */
#define UPDATE_FETCHING "fetching"
#define UPDATE_CHECKING "checking"
#define UPDATE_DONE "done"
#define UPDATE_WAITING "waiting"
#define UPDATE_RETRYING "retrying"
#define UPDATE_REFUSED "refused"

int update_main(const char *folder, const char *socket);
