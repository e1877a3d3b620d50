#include "output/y4m.h"

#include <errno.h>
#include <glib.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define FRAME_MARK "FRAME\n"

struct y4m {
    int fd, interrupt;
    char *header; /* until it is written */
    uint8_t *frame;
    size_t size;
    int red, green, blue; /* their shares of luma, in 65536ths */
};

struct y4m *y4m_create(int fd, int interrupt, int width, int height, double fps) {
    struct y4m *y4m = g_new(struct y4m, 1);
    bool whole = fps == floor(fps);
    size_t chroma = (size_t)((width + 1) / 2) * (size_t)((height + 1) / 2);
    /* The format cannot name its matrix, and players guess BT.709 for HD and BT.601 below. */
    bool hd = width >= 1280 || height > 576;
    *y4m = (struct y4m){
        .fd = fd,
        .interrupt = interrupt,
        .header =
            g_strdup_printf("YUV4MPEG2 W%d H%d F%ld:%d Ip A1:1 C420jpeg XCOLORRANGE=LIMITED\n",
                            width, height, lround(whole ? fps : fps * 1000), whole ? 1 : 1000),
        .size = strlen(FRAME_MARK) + ((size_t)width * (size_t)height) + (2 * chroma),
        .red = hd ? 13933 : 19595,
        .green = hd ? 46871 : 38470,
        .blue = hd ? 4732 : 7471,
    };
    y4m->frame = g_malloc0(y4m->size);
    memcpy(y4m->frame, FRAME_MARK, sizeof FRAME_MARK);
    return y4m;
}

void y4m_destroy(struct y4m *y4m) {
    if (!y4m)
        return;
    g_free(y4m->header);
    g_free(y4m->frame);
    g_free(y4m);
}

static void convert_luma(const struct y4m *y4m, const struct frame *frame, uint8_t *out) {
    int red = y4m->red * 219 / 255, green = y4m->green * 219 / 255, blue = y4m->blue * 219 / 255;
    for (int y = 0, width = frame->width; y < frame->height; y++) {
        const uint8_t *bgr = frame->pixels + (y * frame->stride);
        for (int x = 0; x < width; x++, bgr += 4)
            *out++ =
                (uint8_t)(((red * bgr[2]) + (green * bgr[1]) + (blue * bgr[0]) + 0x108000) >> 16);
    }
}

void y4m_convert(struct y4m *y4m, const struct frame *frame) {
    uint8_t *luma = y4m->frame + strlen(FRAME_MARK);
    convert_luma(y4m, frame, luma);
    uint8_t *u = luma + ((size_t)frame->width * (size_t)frame->height);
    uint8_t *v = u + ((y4m->frame + y4m->size - u) / 2);
    int u_gain = (int)(112.0 / 255 * 65536 * 65536 / (65536 - y4m->blue));
    int v_gain = (int)(112.0 / 255 * 65536 * 65536 / (65536 - y4m->red));
    for (int y = 0; y < frame->height; y += 2) {
        const uint8_t *top = frame->pixels + (y * frame->stride);
        const uint8_t *bottom = y + 1 < frame->height ? top + frame->stride : top;
        for (int x = 0; x < frame->width; x += 2) {
            int left = 4 * x, right = 4 * MIN(x + 1, frame->width - 1);
            int sums[3];
            for (int c = 0; c < 3; c++)
                sums[c] = top[left + c] + top[right + c] + bottom[left + c] + bottom[right + c];
            int sum =
                ((y4m->red * sums[2]) + (y4m->green * sums[1]) + (y4m->blue * sums[0]) + 0x8000) >>
                16;
            *u++ = (uint8_t)((((sums[0] - sum) * u_gain) + (257 << 17)) >> 18);
            *v++ = (uint8_t)((((sums[2] - sum) * v_gain) + (257 << 17)) >> 18);
        }
    }
}

static bool write_all(const struct y4m *y4m, const uint8_t *bytes, size_t size) {
    while (size > 0) {
        ssize_t written = write(y4m->fd, bytes, size);
        struct pollfd waits[] = {{y4m->fd, POLLOUT, 0}, {y4m->interrupt, POLLIN, 0}};
        if (written < 0 && (errno != EAGAIN || poll(waits, 2, -1) < 0 || waits[1].revents))
            return false;
        bytes += MAX(0, written);
        size -= (size_t)MAX(0, written);
    }
    return true;
}

bool y4m_write(struct y4m *y4m) {
    g_autofree char *header = g_steal_pointer(&y4m->header);
    return (!header || write_all(y4m, (uint8_t *)header, strlen(header))) &&
           write_all(y4m, y4m->frame, y4m->size);
}
