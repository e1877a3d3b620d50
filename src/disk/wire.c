#include "disk/wire.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

bool disk_wire_send(int socket, GVariant *message, size_t *sent, int flags) {
    size_t left = g_variant_get_size(message) - *sent;
    uint8_t kind = left > DISK_PACKET_SIZE ? DISK_PACKET_PART : DISK_PACKET_LAST;
    struct iovec parts[] = {
        {&kind, 1}, {(char *)g_variant_get_data(message) + *sent, MIN(left, DISK_PACKET_SIZE)}};
    struct msghdr packet = {.msg_iov = parts, .msg_iovlen = 2};
    if (TEMP_FAILURE_RETRY(sendmsg(socket, &packet, flags | MSG_NOSIGNAL)) < 0)
        return false;
    *sent += parts[1].iov_len;
    return true;
}

int disk_wire_receive(int socket, GByteArray *bytes, int flags) {
    uint8_t packet[1 + DISK_PACKET_SIZE];
    ssize_t size = TEMP_FAILURE_RETRY(recv(socket, packet, sizeof packet, flags));
    if (size == 0)
        errno = EPIPE;
    if (size <= 0)
        return -1;
    g_byte_array_append(bytes, packet + 1, (guint)size - 1);
    return packet[0];
}

GVariant *disk_wire_parse(GByteArray *bytes, const char *type) {
    g_autoptr(GBytes) data = g_byte_array_free_to_bytes(bytes);
    return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(type), data, FALSE));
}
