#include "media/worker/qr.h"

#include "media/worker/canvas.h"
#include "media/worker/source.h"

#include <math.h>
#include <qrencode.h>
#include <string.h>

#define DEFAULT_SIZE 216
#define QUIET_MODULES 4

struct qr {
    QRcode *code;
    uint32_t dark, light;
};

static int module_size(int side, const QRcode *code) {
    return side / (code->width + (2 * QUIET_MODULES));
}

/* Modules are whole pixels, since a camera reads soft edges badly. */
static bool draw(const struct artwork *artwork, struct rect crop, struct image *out,
                 GError **error) {
    const struct qr *qr = artwork->data;
    int count = qr->code->width;
    int size = module_size(artwork->width, qr->code);
    int inset = (artwork->width - (size * count)) / 2;
    g_autoptr(cairo_t) cairo = canvas_cairo(out, crop.x, crop.y);
    canvas_set_colour(cairo, qr->light);
    cairo_paint(cairo);
    for (int y = 0; y < count; y++) {
        for (int x = 0; x < count; x++) {
            if (qr->code->data[(y * count) + x] & 1)
                cairo_rectangle(cairo, inset + (x * size), inset + (y * size), size, size);
        }
    }
    canvas_set_colour(cairo, qr->dark);
    cairo_fill(cairo);
    return true;
}

static void destroy(void *data) {
    struct qr *qr = data;
    QRcode_free(qr->code);
    g_free(qr);
}

bool qr_make(struct artwork *artwork, const char *text, const struct overlay_spec *overlay,
             const struct load_context *context, struct room room, GError **error) {
    QRcode *code = QRcode_encodeString8bit(text, 0, QR_ECLEVEL_M);
    if (!code)
        return refuse(error, "%zu bytes do not fit in a QR code, which takes 2331", strlen(text));
    double given = room.width > 0 && room.height > 0 ? MIN(room.width, room.height)
                                                     : MAX(room.width, room.height);
    int side = (int)lround(given > 0 ? given : DEFAULT_SIZE * view_scale(&context->view));
    if (module_size(side, code) < 2)
        source_warn(context, "this QR code is too small for its text to be scanned");
    side = MAX(side, code->width + (2 * QUIET_MODULES));
    struct qr *qr = g_new(struct qr, 1);
    *qr = (struct qr){code, overlay->color.set ? overlay->color.argb : 0xff000000,
                      overlay->background.set ? overlay->background.argb : 0xffffffff};
    *artwork = (struct artwork){.width = side,
                                .height = side,
                                .gap = side / 2,
                                .draw = draw,
                                .data = qr,
                                .destroy = destroy};
    return true;
}
