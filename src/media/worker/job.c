#include "media/worker/job.h"

#include "media/wire.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

bool job_has_socket(const char *program) {
    struct stat status;
    if (fstat(WORKER_SOCKET, &status) == 0 && S_ISSOCK(status.st_mode))
        return true;
    (void)fprintf(stderr, "%s " SWELTER_VERSION " is started by swelter, not by hand\n", program);
    return false;
}

bool job_serve(bool (*answer)(struct job *job)) {
    struct job job = {0};
    char version[WIRE_VERSION_SIZE];
    attachments_init(&job.received);
    attachments_init(&job.sent);
    bool alive = wire_receive_request(WORKER_SOCKET, &job.request, &job.received, version)
                     ? answer(&job)
                     : errno == EPROTONOSUPPORT && wire_send_upgraded(WORKER_SOCKET, version);
    picture_finish(&job.answer.picture);
    sprite_finish(&job.answer.sprite);
    attachments_finish(&job.received);
    attachments_finish(&job.sent);
    return alive;
}
