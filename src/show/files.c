#include "show/files.h"

#include <string.h>

#define PHOTOS "jpg jpeg heic heif hif"
#define CLIPS                                                                                      \
    "mp4 m4v mov qt 3gp 3g2 mkv webm ts mts m2ts m2t mpg mpeg m2v vob mod tod "                    \
    "avi divx y4m wmv asf flv f4v ogv mxf dv h264 hevc"
#define PICTURES "jpe jfif png apng webp gif tif tiff avif avifs jxl jp2 j2k bmp pnm ppm pgm pbm"
#define MEDIA PHOTOS " " PICTURES " svg svgz " CLIPS

static const char *extension_of(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : path + strlen(path);
}

bool file_is_named(const char *path, const char *extensions) {
    const char *dot = extension_of(path);
    for (const char *at = extensions; *dot && *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        if (strlen(dot + 1) == length && g_ascii_strncasecmp(dot + 1, at, length) == 0)
            return true;
        at += length;
    }
    return false;
}

bool file_is_named_like_media(const char *path) {
    return file_is_named(path, MEDIA);
}

bool file_is_named_like_clip(const char *path) {
    return file_is_named(path, CLIPS);
}

bool file_is_named_like_photo(const char *path) {
    return file_is_named(path, PHOTOS);
}

bool file_may_have_date(const char *path) {
    return file_is_named(path, PHOTOS " jpe jfif png webp tif tiff avif jxl");
}

char *file_stem(const char *path) {
    return g_strndup(path, (size_t)(extension_of(path) - path));
}

unsigned file_map_kinds(const char *path) {
    static const char *const names[MAP_KIND_COUNT] = {"depth", "haze", "occlusion"};
    g_autofree char *stem = file_stem(path);
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++) {
        if (file_is_named(stem, names[kind]))
            return 1U << kind;
    }
    return file_is_named(stem, "maps") ? (1U << MAP_KIND_COUNT) - 1 : 0;
}

/* Not the locale's collation, since synchronised boxes must agree on the order. */
static int compare_naturally(const void *first, const void *second) {
    const char *a = *(char *const *)first;
    const char *b = *(char *const *)second;
    while (*a && *b) {
        int difference = g_ascii_tolower(*a) - g_ascii_tolower(*b);
        size_t length = 1;
        if (g_ascii_isdigit(*a) && g_ascii_isdigit(*b)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            length = strspn(a, "0123456789");
            difference = (int)length - (int)strspn(b, "0123456789");
            difference = difference ? difference : memcmp(a, b, length);
        } else if (difference && (*a == '.' || *b == '.')) {
            difference = *a == '.' ? -1 : 1; /* menu.png before menu 2.png */
        } else if (difference) {
            difference = (unsigned char)g_ascii_tolower(*a) - (unsigned char)g_ascii_tolower(*b);
        }
        if (difference)
            return difference;
        a += length;
        b += length;
    }
    return *a || *b ? !*b - !*a : strcmp(*(char *const *)first, *(char *const *)second);
}

void file_names_sort(GPtrArray *names) {
    g_ptr_array_sort(names, compare_naturally);
}
