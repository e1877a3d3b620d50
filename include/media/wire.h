/* Requests and answers as they travel: the sender's version, then the plain fields with no pointers
 * and no padding. A daemon may outlive an upgrade of its worker, so the version stays first. */
#pragma once

#include "build_config.h"
#include "media/message.h"

/* Raise the last number with any change to what the two sides say to each other. */
#define WIRE_VERSION SWELTER_VERSION "/6"
#define WIRE_VERSION_SIZE 32
#define WIRE_UPGRADED "Swelter has been upgraded; restart it"

/* These leave errno set when they fail: as message_send and message_receive do, or to
 * EPROTONOSUPPORT for a message of another version. Pointers are left as they were. */
bool wire_send_request(int socket, const struct worker_request *request,
                       const struct attachments *sent);
bool wire_receive_request(int socket, struct worker_request *request, struct attachments *received,
                          char version[WIRE_VERSION_SIZE]);
bool wire_send_answer(int socket, const struct answer *answer, const struct attachments *sent);
bool wire_receive_answer(int socket, struct answer *answer, struct attachments *received);

/* Answers a request of another `version`, in a form that its sender can read. */
bool wire_send_upgraded(int socket, const char version[WIRE_VERSION_SIZE]);
