#include "media/worker/jpeg_structure.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

/* These need the ones above, and in this order. */
#include <jpeglib.h>

#include <jerror.h>

/* The pixels may well end in a few. */
#define MAX_REAL_ZEROS 8

enum marker {
    MARKER_FIRST_FRAME = 0xc0,
    MARKER_LOSSLESS = 0xc3,
    MARKER_HUFFMAN_TABLES = 0xc4,
    MARKER_ARITHMETIC_TABLES = 0xcc,
    MARKER_LAST_FRAME = 0xcf,
    MARKER_FIRST_RESTART = 0xd0,
    MARKER_END = 0xd9,
    MARKER_SCAN = 0xda,
    MARKER_HEIGHT = 0xdc,
};

static bool starts_frame(uint8_t marker) {
    return marker >= MARKER_FIRST_FRAME && marker <= MARKER_LAST_FRAME &&
           marker != MARKER_HUFFMAN_TABLES && marker != MARKER_ARITHMETIC_TABLES;
}

static bool has_length(uint8_t marker) {
    return marker >= MARKER_FIRST_FRAME && marker != 0xff &&
           (marker < MARKER_FIRST_RESTART || marker > MARKER_END);
}

/* A copy over a network share first makes the whole file, of zeros, which decode without a fault.
 */
static size_t written_size(const uint8_t *file, size_t size) {
    size_t end = size;
    while (end > 2 && file[end - 1] == 0)
        end--;
    return size - end > MAX_REAL_ZEROS ? end : size;
}

struct jpeg_structure jpeg_read_structure(const uint8_t *file, size_t size) {
    size = written_size(file, size);
    struct jpeg_structure found = {.size = size};
    bool ends_well = size > 2 && file[size - 2] == 0xff && file[size - 1] == MARKER_END;
    for (size_t at = 2; at + 1 < size && !found.has_end;) {
        const uint8_t *next = memchr(file + at, 0xff, size - at - 1);
        if (!next)
            break;
        at = (size_t)(next - file);
        uint8_t marker = next[1];
        if (starts_frame(marker) && at + 7 <= size) {
            found.frame_at = at;
            found.is_unusual = next[4] != 8 || marker == MARKER_LOSSLESS;
            found.height_at = next[5] == 0 && next[6] == 0 ? at + 5 : 0;
        }
        if (marker == MARKER_HEIGHT && found.height_at && at + 6 <= size)
            found.late_height_at = at + 4;
        /* So an ordinary file's pixels are not searched. */
        found.has_end =
            marker == MARKER_END || (marker == MARKER_SCAN && ends_well && !found.height_at);
        at += has_length(marker) && at + 4 <= size ? 2 + (size_t)(next[2] << 8 | next[3]) : 1;
    }
    return found;
}

struct trial {
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    struct jpeg_decompress_struct decoder;
};

static void give_up(j_common_ptr decoder) {
    longjmp(((struct trial *)(void *)decoder->err)->escape, 1);
}

/* At the file's end libjpeg makes up the marker, and warns again only if it still needs data. */
static void hear_message(j_common_ptr decoder, int level) {
    if (decoder->err->msg_code == JWRN_HIT_MARKER || decoder->err->msg_code == JWRN_MUST_RESYNC)
        give_up(decoder);
}

/* It may have been cut between two scans. */
static bool has_every_scan(const struct jpeg_decompress_struct *decoder) {
    for (int i = 0; i < decoder->num_components; i++) {
        if (!decoder->comp_info[i].quant_table)
            return false;
        for (int k = 0; decoder->progressive_mode && k < DCTSIZE2; k++) {
            if (decoder->coef_bits[i][k] != 0)
                return false;
        }
    }
    return true;
}

static bool decode_small(struct trial *trial, const uint8_t *file, size_t size) {
    struct jpeg_decompress_struct *decoder = &trial->decoder;
    if (setjmp(trial->escape))
        return false;
    jpeg_create_decompress(decoder);
    jpeg_mem_src(decoder, file, size);
    jpeg_read_header(decoder, TRUE);
    decoder->scale_denom = DCTSIZE;
    jpeg_start_decompress(decoder);
    JSAMPARRAY row =
        decoder->mem->alloc_sarray((j_common_ptr)decoder, JPOOL_IMAGE,
                                   decoder->output_width * (unsigned)decoder->output_components, 1);
    while (decoder->output_scanline < decoder->output_height)
        jpeg_read_scanlines(decoder, row, 1);
    /* Arithmetic coding may leave out its last bytes, so there is no telling. */
    return !decoder->arith_code && has_every_scan(decoder);
}

bool jpeg_has_every_pixel(const uint8_t *file, size_t size) {
    struct trial trial = {0};
    trial.decoder.err = jpeg_std_error(&trial.errors);
    trial.errors.error_exit = give_up;
    trial.errors.emit_message = hear_message;
    bool is_whole = decode_small(&trial, file, size);
    jpeg_destroy_decompress(&trial.decoder);
    return is_whole;
}

/* A photograph's second view, preview or gain map starts differently, or is the only one. */
bool jpeg_is_stream(GBytes *file) {
    uint8_t joint[22] = {0xff, MARKER_END};
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    memcpy(joint + 2, bytes, MIN(size, sizeof joint - 2));
    const uint8_t *first = memmem(bytes, size, joint, sizeof joint);
    return first && memmem(first + 1, size - (size_t)(first + 1 - bytes), joint, sizeof joint);
}

/* They have version 101 of Adobe's marker instead of 100. */
bool jpeg_stores_plain_ink(GBytes *file) {
    static const char marker[] = "\xff\xee\0\016Adobe\0\x65\0\0\0\0\0";
    return memmem(g_bytes_get_data(file, NULL), g_bytes_get_size(file), marker, sizeof marker - 1);
}
