#include "media/worker/file_type.h"

#include <glib.h>
#include <string.h>
#include <unistd.h>

#define HEAD_SIZE 256

static bool is_one_of(const char *four, const char *words) {
    for (; *words; words += 4) {
        if (memcmp(four, words, 4) == 0)
            return true;
    }
    return false;
}

static bool is_video(const char *head) {
    if (memcmp(head + 4, "ftyp", 4) == 0)
        return !is_one_of(head + 8, "heicheixheimheishevchevxmif1msf1avifavis");
    return is_one_of(head, "\x1a\x45\xdf\xa3") || is_one_of(head + 4, "moovmdatwidefreeskip");
}

/* Compressed, in UTF-16, or a tag after any byte-order mark and spaces. */
static bool is_svg(const char *head) {
    return g_str_has_prefix(head, "\x1f\x8b") || g_str_has_prefix(head, "\xff\xfe<") ||
           memcmp(head, "\xfe\xff\0<", 4) == 0 || head[strspn(head, "\xef\xbb\xbf \t\r\n")] == '<';
}

bool file_type_detect(int fd, enum file_type *type) {
    char head[HEAD_SIZE + 1] = "";
    if (pread(fd, head, HEAD_SIZE, 0) < 0)
        return false;
    *type = is_svg(head) ? FILE_SVG : is_video(head) ? FILE_VIDEO : FILE_RASTER;
    return true;
}
