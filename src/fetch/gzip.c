#include "fetch/gzip.h"

#include "base/problem.h"

#include <gio/gio.h>

GByteArray *gzip_unpack(const GByteArray *packed, size_t limit, GError **error) {
    g_autoptr(GZlibDecompressor) zlib = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP);
    g_autoptr(GByteArray) plain = g_byte_array_new();
    GConverterResult result = G_CONVERTER_CONVERTED;
    size_t done = 0;
    while (packed->len > 0 && result == G_CONVERTER_CONVERTED && plain->len <= limit) {
        guint8 piece[1 << 16];
        size_t taken = 0;
        size_t made = 0;
        result =
            g_converter_convert(G_CONVERTER(zlib), packed->data + done, packed->len - done, piece,
                                sizeof piece, G_CONVERTER_INPUT_AT_END, &taken, &made, NULL);
        done += taken;
        g_byte_array_append(plain, piece, (guint)made);
    }
    if (plain->len > limit || (result == G_CONVERTER_FINISHED && done == packed->len))
        return g_steal_pointer(&plain);
    g_set_error(error, SWELTER_ERROR, ERROR_LASTING, "the reply's gzip data is cut off or damaged");
    return NULL;
}
