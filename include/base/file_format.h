/* The formats that a file may turn out to have, told by its content and never by its name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Programs that read PDF allow this much before its header. */
#define PDF_MAX_PREAMBLE 1024

enum file_format {
    FORMAT_UNKNOWN,
    FORMAT_JPEG,
    FORMAT_PNG,
    FORMAT_GIF,
    FORMAT_WEBP,
    FORMAT_TIFF,
    FORMAT_HEIC,
    FORMAT_AVIF,
    FORMAT_JXL,
    FORMAT_JPEG_2000,
    FORMAT_BMP,
    FORMAT_PNM,
    FORMAT_PDF,
    FORMAT_SVG,
    FORMAT_SVGZ,
    /* Clips. */
    FORMAT_ANIMATED_PNG,
    FORMAT_ANIMATED_AVIF,
    FORMAT_MP4,
    FORMAT_QUICKTIME,
    FORMAT_MATROSKA,
    FORMAT_MPEG_TS,
    FORMAT_MPEG,
    FORMAT_AVI,
    FORMAT_ASF,
    FORMAT_FLV,
    FORMAT_OGG,
    FORMAT_MXF,
    FORMAT_DV,
    FORMAT_H264,
    FORMAT_HEVC,
    FORMAT_Y4M,
    /* Known only so that a message can say what they are. */
    FORMAT_EMPTY,
    FORMAT_UNWRITTEN,
    FORMAT_TEXT,
    FORMAT_HTML,
    FORMAT_CAMERA_RAW,
    FORMAT_POWERPOINT,
    FORMAT_WORD,
    FORMAT_EXCEL,
    FORMAT_OLD_OFFICE,
    FORMAT_OPEN_DOCUMENT,
    FORMAT_KEYNOTE,
    FORMAT_IWORK,
    FORMAT_RTF,
    FORMAT_ZIP,
    FORMAT_ARCHIVE,
    FORMAT_PHOTOSHOP,
    FORMAT_GIMP,
    FORMAT_INDESIGN,
    FORMAT_AFFINITY,
    FORMAT_COREL,
    FORMAT_POSTSCRIPT,
    FORMAT_METAFILE,
    FORMAT_ICON,
    FORMAT_TARGA,
    FORMAT_LINEAR_LIGHT,
    FORMAT_AUDIO,
    FORMAT_FLASH,
    FORMAT_REAL_MEDIA,
    FORMAT_PLAYLIST,
    FORMAT_SHORTCUT,
    FORMAT_APPLE_DOUBLE,
    FORMAT_COUNT
};

/* Of a regular file. Leaves errno set when it cannot be read. */
bool file_format_detect(int fd, enum file_format *format);

/* In any encoding. */
bool file_format_is_text(const char *bytes, size_t size);

static inline bool file_format_is_clip(enum file_format format) {
    return format >= FORMAT_ANIMATED_PNG && format < FORMAT_EMPTY;
}

/* Its usual one, with the dot. NULL if it cannot play. */
const char *file_format_extension(enum file_format format);
/* What it is and what to do about it. NULL if it can play. */
const char *file_format_refusal(enum file_format format);

/* Which of the worker's readers a file is for. What cannot play counts as a raster picture. */
enum file_type { FILE_RASTER, FILE_SVG, FILE_VIDEO };

enum file_type file_type_of(enum file_format format);
/* Leaves errno set when it fails. */
bool file_type_detect(int fd, enum file_type *type);

/* Where a PDF starts in these bytes, or NULL. */
const char *pdf_find_header(const char *bytes, size_t size);
/* As EXIF numbers them, or 0 if it does not say. */
int png_orientation(int fd);
/* The data of a PNG's chunk, if it comes before the pixels and has at least `size` bytes. */
bool png_read_chunk(int fd, const char *name, void *data, size_t size);
