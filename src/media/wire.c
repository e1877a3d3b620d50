#include "media/wire.h"

#include <assert.h>
#include <errno.h>
#include <string.h>

#define MAX_PACKET 2048

static_assert(sizeof WIRE_VERSION <= WIRE_VERSION_SIZE, "the version is too long");
static_assert(WIRE_VERSION_SIZE + sizeof(struct worker_request) <= MAX_PACKET,
              "a request is too large");
static_assert(WIRE_VERSION_SIZE + sizeof(struct answer) <= MAX_PACKET, "an answer is too large");

/* One list of fields serves both directions, so that they cannot disagree. */
struct packet {
    uint8_t bytes[MAX_PACKET];
    size_t size;
    bool reading;
};

static void transfer(struct packet *packet, void *field, size_t size) {
    uint8_t *place = packet->bytes + packet->size;
    memcpy(packet->reading ? field : place, packet->reading ? place : field, size);
    packet->size += size;
}

/* Only for a number, or numbers of one type together. */
#define TRANSFER(packet, field) transfer(packet, &(field), sizeof(field))

static void transfer_flag(struct packet *packet, bool *flag) {
    uint8_t byte = *flag;
    TRANSFER(packet, byte);
    *flag = byte != 0;
}

static void transfer_layout(struct packet *packet, struct image *image) {
    TRANSFER(packet, image->width);
    TRANSFER(packet, image->height);
    TRANSFER(packet, image->pixel_size);
    TRANSFER(packet, image->pad);
}

static void transfer_overlay(struct packet *packet, struct overlay_spec *overlay) {
    struct placement *placement = &overlay->placement;
    struct length *lengths[] = {&placement->x,      &placement->y,      &placement->width,
                                &placement->height, &placement->margin, &overlay->size,
                                &overlay->radius};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        TRANSFER(packet, lengths[i]->unit);
        TRANSFER(packet, lengths[i]->value);
    }
    TRANSFER(packet, overlay->kind);
    TRANSFER(packet, placement->anchor_x);
    TRANSFER(packet, placement->anchor_y);
    TRANSFER(packet, overlay->fit);
    TRANSFER(packet, overlay->scroll);
    TRANSFER(packet, overlay->align);
    transfer_flag(packet, &overlay->color.set);
    TRANSFER(packet, overlay->color.argb);
    transfer_flag(packet, &overlay->background.set);
    TRANSFER(packet, overlay->background.argb);
}

static void transfer_effects(struct packet *packet, struct picture_request *picture) {
    struct parallax *parallax = &picture->parallax;
    transfer_flag(packet, &picture->crop.is_auto);
    TRANSFER(packet, picture->crop.right);
    TRANSFER(packet, picture->crop.down);
    TRANSFER(packet, picture->haze_areas.count);
    TRANSFER(packet, picture->haze_areas.items);
    TRANSFER(packet, picture->haze_margin);
    TRANSFER(packet, parallax->strength);
    TRANSFER(packet, parallax->focus);
    transfer_flag(packet, &parallax->auto_strength);
    transfer_flag(packet, &parallax->auto_focus);
    transfer_flag(packet, &parallax->layers);
    transfer_flag(packet, &parallax->overscan);
    TRANSFER(packet, parallax->path);
    TRANSFER(packet, picture->parallax_oversample);
    transfer_flag(packet, &picture->has_overlay_behind);
}

static void transfer_request(struct packet *packet, struct worker_request *request) {
    struct picture_request *picture = &request->picture;
    TRANSFER(packet, request->kind);
    transfer_flag(packet, &request->wants_warnings);
    transfer_flag(packet, &request->is_idle);
    TRANSFER(packet, picture->context.view);
    TRANSFER(packet, picture->context.region);
    TRANSFER(packet, picture->context.pad);
    TRANSFER(packet, picture->context.values.wall_time);
    TRANSFER(packet, picture->page);
    TRANSFER(packet, picture->fit);
    TRANSFER(packet, picture->background);
    transfer_flag(packet, &picture->blur_background);
    TRANSFER(packet, picture->oversample);
    transfer_flag(packet, &picture->colour_only);
    transfer_flag(packet, &picture->uses_hardware);
    TRANSFER(packet, picture->copy);
    TRANSFER(packet, request->copy_room);
    transfer_effects(packet, picture);
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++) {
        TRANSFER(packet, request->maps[kind].channel);
        transfer_flag(packet, &request->maps[kind].invert);
        transfer_flag(packet, &request->maps[kind].is_auto);
    }
    transfer_overlay(packet, &request->overlay);
    TRANSFER(packet, request->style);
    transfer_layout(packet, &request->image);
    TRANSFER(packet, request->fps);
    TRANSFER(packet, request->data.format);
    TRANSFER(packet, request->data.now);
    TRANSFER(packet, request->data.days);
    transfer_flag(packet, &request->data.is_parsed);
}

static void transfer_answer(struct packet *packet, struct answer *answer) {
    struct picture *picture = &answer->picture;
    struct sprite *sprite = &answer->sprite;
    struct image *images[] = ANSWER_IMAGES(answer);
    TRANSFER(packet, answer->error_kind);
    transfer_flag(packet, &answer->confinement.landlock);
    transfer_flag(packet, &answer->confinement.seccomp);
    transfer_flag(packet, &answer->out_of_reach);
    for (size_t i = 0; i < G_N_ELEMENTS(images); i++)
        transfer_layout(packet, images[i]);
    TRANSFER(packet, picture->area);
    TRANSFER(packet, picture->loaded_rect);
    TRANSFER(packet, picture->source_rect);
    transfer_flag(packet, &picture->occludes);
    TRANSFER(packet, picture->layers.count);
    TRANSFER(packet, picture->layers.depths);
    TRANSFER(packet, picture->framing);
    TRANSFER(packet, picture->hazy);
    TRANSFER(packet, picture->background);
    TRANSFER(packet, picture->backdrop_area);
    TRANSFER(packet, sprite->area);
    TRANSFER(packet, sprite->box);
    TRANSFER(packet, sprite->period);
    transfer_flag(packet, &sprite->reversed);
    TRANSFER(packet, sprite->band);
    TRANSFER(packet, answer->motion);
    TRANSFER(packet, answer->length);
    TRANSFER(packet, answer->pages);
    transfer_flag(packet, &answer->lacks_depth);
    TRANSFER(packet, answer->map_step);
    TRANSFER(packet, answer->copy_use);
    TRANSFER(packet, answer->copy_step);
    TRANSFER(packet, answer->copy_share);
    transfer_layout(packet, &answer->passed_on);
}

bool wire_send_request(int socket, const struct worker_request *request,
                       const struct attachments *sent) {
    struct packet packet = {.bytes = WIRE_VERSION, .size = WIRE_VERSION_SIZE};
    struct worker_request copy = *request;
    transfer_request(&packet, &copy);
    return message_send(socket, packet.bytes, packet.size, sent);
}

bool wire_send_answer(int socket, const struct answer *answer, const struct attachments *sent) {
    struct packet packet = {.bytes = WIRE_VERSION, .size = WIRE_VERSION_SIZE};
    struct answer copy = *answer;
    transfer_answer(&packet, &copy);
    return message_send(socket, packet.bytes, packet.size, sent);
}

/* Nothing else about a message of another version can be judged. */
static bool receive(int socket, struct packet *packet, size_t *size, struct attachments *received) {
    *packet = (struct packet){.size = WIRE_VERSION_SIZE, .reading = true};
    *size = sizeof packet->bytes;
    bool whole = message_receive(socket, packet->bytes, size, received);
    if (*size == 0 || memcmp(packet->bytes, WIRE_VERSION, sizeof WIRE_VERSION) == 0)
        return whole;
    errno = EPROTONOSUPPORT;
    return false;
}

bool wire_receive_request(int socket, struct worker_request *request, struct attachments *received,
                          char version[WIRE_VERSION_SIZE]) {
    struct packet packet;
    size_t size = 0;
    bool whole = receive(socket, &packet, &size, received);
    memcpy(version, packet.bytes, WIRE_VERSION_SIZE);
    if (!whole)
        return false;
    transfer_request(&packet, request);
    errno = EBADMSG;
    return size == packet.size;
}

bool wire_receive_answer(int socket, struct answer *answer, struct attachments *received) {
    struct packet packet;
    size_t size = 0;
    if (!receive(socket, &packet, &size, received))
        return false;
    transfer_answer(&packet, answer);
    errno = EBADMSG;
    return size == packet.size;
}

/* The first release sent raw structs. It takes no answer of another size than this one's, and then
 * shows the error's text. */
#define FIRST_VERSION "1.0.0"

struct first_image {
    void *pixels;
    int sizes[4];
    ptrdiff_t stride;
    uint64_t serial;
    void *mapping;
    size_t size;
};

struct first_answer {
    int area[4], loaded_rect[4];
    struct first_image colour;
    int source_rect[4];
    bool occludes;
    struct first_image depth, haze;
    int hazy[4], background;
    struct first_image backdrop;
    int backdrop_area[4];
    struct first_image sprite;
    int sprite_fields[11];
    struct {
        int motion;
        int64_t length;
        int pages;
    } rest;
};

bool wire_send_upgraded(int socket, const char version[WIRE_VERSION_SIZE]) {
    static const struct first_answer blank;
    scoped_attachments sent;
    attachments_init(&sent);
    attachments_set_text(&sent, TEXT_ERROR, WIRE_UPGRADED);
    if (memcmp(version, FIRST_VERSION, sizeof FIRST_VERSION) == 0)
        return message_send(socket, &blank, sizeof blank, &sent);
    return wire_send_answer(socket, &(struct answer){.error_kind = ERROR_UPGRADED}, &sent);
}
