#include "base/file_format.h"

#include "base/tiff.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEAD_SIZE 2048
/* Holds the list of a zip file's members. */
#define TAIL_SIZE 65536
#define MAX_PNG_CHUNKS 1000

#define AS_PDF "; save it as a PDF, and each page plays as a slide"
#define AS_PICTURE "; export it as a PNG or a JPEG"
#define AS_DRAWING "; export it as a PDF or a PNG"
#define NOT_MEDIA "not a JPEG, PNG or other picture, nor a PDF or a video"

static const struct {
    const char *extension, *refusal;
} formats[FORMAT_COUNT] = {
    [FORMAT_JPEG] = {.extension = ".jpg"},
    [FORMAT_PNG] = {.extension = ".png"},
    [FORMAT_GIF] = {.extension = ".gif"},
    [FORMAT_WEBP] = {.extension = ".webp"},
    [FORMAT_TIFF] = {.extension = ".tif"},
    [FORMAT_HEIC] = {.extension = ".heic"},
    [FORMAT_AVIF] = {.extension = ".avif"},
    [FORMAT_JXL] = {.extension = ".jxl"},
    [FORMAT_JPEG_2000] = {.extension = ".jp2"},
    [FORMAT_BMP] = {.extension = ".bmp"},
    [FORMAT_PNM] = {.extension = ".pnm"},
    [FORMAT_PDF] = {.extension = ".pdf"},
    [FORMAT_SVG] = {.extension = ".svg"},
    [FORMAT_SVGZ] = {.extension = ".svgz"},
    [FORMAT_ANIMATED_PNG] = {.extension = ".png"},
    [FORMAT_ANIMATED_AVIF] = {.extension = ".avif"},
    [FORMAT_MP4] = {.extension = ".mp4"},
    [FORMAT_QUICKTIME] = {.extension = ".mov"},
    [FORMAT_MATROSKA] = {.extension = ".mkv"},
    [FORMAT_MPEG_TS] = {.extension = ".ts"},
    [FORMAT_MPEG] = {.extension = ".mpg"},
    [FORMAT_AVI] = {.extension = ".avi"},
    [FORMAT_ASF] = {.extension = ".wmv"},
    [FORMAT_FLV] = {.extension = ".flv"},
    [FORMAT_OGG] = {.extension = ".ogv"},
    [FORMAT_MXF] = {.extension = ".mxf"},
    [FORMAT_DV] = {.extension = ".dv"},
    [FORMAT_H264] = {.extension = ".h264"},
    [FORMAT_HEVC] = {.extension = ".hevc"},
    [FORMAT_Y4M] = {.extension = ".y4m"},
    [FORMAT_UNKNOWN] = {.refusal = NOT_MEDIA "; save it as one of those"},
    [FORMAT_EMPTY] = {.refusal = "the file is empty; copy or download it again"},
    [FORMAT_UNWRITTEN] = {.refusal = "incomplete: it starts with only zeros; copy it again"},
    [FORMAT_TEXT] = {.refusal = NOT_MEDIA ", but plain text; save it as one of those"},
    [FORMAT_HTML] = {.refusal = "a web page (HTML); download the picture itself, or print the "
                                "page to a PDF"},
    [FORMAT_CAMERA_RAW] = {.refusal = "a camera RAW file; export it as a JPEG"},
    [FORMAT_POWERPOINT] = {.refusal = "a PowerPoint presentation" AS_PDF},
    [FORMAT_WORD] = {.refusal = "a Word document" AS_PDF},
    [FORMAT_EXCEL] = {.refusal = "an Excel spreadsheet; save it as a PDF, or as CSV for a table"},
    [FORMAT_OLD_OFFICE] = {.refusal = "a PowerPoint, Word or other Office file, of the old kind "
                                      "or with a password" AS_PDF},
    [FORMAT_OPEN_DOCUMENT] = {.refusal = "a LibreOffice (OpenDocument) file" AS_PDF},
    [FORMAT_KEYNOTE] = {.refusal = "a Keynote presentation" AS_PDF},
    [FORMAT_IWORK] = {.refusal = "a Pages, Numbers or Keynote file" AS_PDF},
    [FORMAT_RTF] = {.refusal = "a rich text (RTF) document" AS_PDF},
    [FORMAT_ZIP] = {.refusal = "a zip archive; unpack it, and use the files in it"},
    [FORMAT_ARCHIVE] = {.refusal = "an archive; unpack it, and use the files in it"},
    [FORMAT_PHOTOSHOP] = {.refusal = "a Photoshop document" AS_PICTURE},
    [FORMAT_GIMP] = {.refusal = "a GIMP document" AS_PICTURE},
    [FORMAT_INDESIGN] = {.refusal = "an InDesign document" AS_DRAWING},
    [FORMAT_AFFINITY] = {.refusal = "an Affinity document" AS_DRAWING},
    [FORMAT_COREL] = {.refusal = "a CorelDRAW document" AS_DRAWING},
    [FORMAT_POSTSCRIPT] = {.refusal = "a PostScript or EPS file" AS_DRAWING},
    [FORMAT_METAFILE] = {.refusal = "a Windows metafile (WMF or EMF)" AS_DRAWING},
    [FORMAT_ICON] = {.refusal = "an icon file" AS_PICTURE},
    [FORMAT_TARGA] = {.refusal = "a Targa (TGA) picture" AS_PICTURE},
    [FORMAT_LINEAR_LIGHT] = {.refusal = "an OpenEXR or Radiance picture" AS_PICTURE},
    [FORMAT_AUDIO] = {.refusal = "an audio file, and no sound is played; use a picture or a video"},
    [FORMAT_FLASH] = {.refusal = "a Flash animation; export it as an MP4 video"},
    [FORMAT_REAL_MEDIA] = {.refusal = "a RealMedia file; convert it to an MP4 video"},
    [FORMAT_PLAYLIST] = {.refusal = "a playlist of other files or streams; use the video files "
                                    "themselves"},
    [FORMAT_SHORTCUT] = {.refusal = "a shortcut to another file; copy that file itself"},
    [FORMAT_APPLE_DOUBLE] = {.refusal = "a Mac's notes about another file; use the file that has "
                                        "no \"._\" before its name"},
};

struct signature {
    enum file_format format;
    size_t offset;
    const char *bytes;
    size_t size;
};

#define SIGNATURE(format, offset, bytes) {FORMAT_##format, offset, bytes, sizeof(bytes) - 1}

/* The first that matches counts. */
static const struct signature signatures[] = {
    SIGNATURE(JPEG, 0, "\xff\xd8\xff"),
    SIGNATURE(PNG, 0, "\x89PNG"),
    SIGNATURE(GIF, 0, "GIF8"),
    SIGNATURE(WEBP, 8, "WEBPVP8"),
    SIGNATURE(CAMERA_RAW, 0, "II*\0\x10\0\0\0CR"),
    SIGNATURE(CAMERA_RAW, 0, "IIRO\x08"),
    SIGNATURE(CAMERA_RAW, 0, "IIRS\x08"),
    SIGNATURE(CAMERA_RAW, 0, "MMOR\0"),
    SIGNATURE(CAMERA_RAW, 0, "IIU\0"),
    SIGNATURE(CAMERA_RAW, 0, "FUJIFILMCCD-RAW"),
    SIGNATURE(CAMERA_RAW, 0, "FOVb"),
    SIGNATURE(CAMERA_RAW, 0, "\0MRM"),
    SIGNATURE(CAMERA_RAW, 6, "HEAPCCDR"),
    SIGNATURE(CAMERA_RAW, 4, "ftypcrx "),
    SIGNATURE(TIFF, 0, "II*\0"),
    SIGNATURE(TIFF, 0, "MM\0*"),
    SIGNATURE(TIFF, 0, "II+\0"),
    SIGNATURE(TIFF, 0, "MM\0+"),
    SIGNATURE(JXL, 0, "\xff\x0a"),
    SIGNATURE(JXL, 0, "\0\0\0\x0cJXL "),
    SIGNATURE(JPEG_2000, 0, "\0\0\0\x0cjP  "),
    SIGNATURE(JPEG_2000, 0, "\xff\x4f\xff\x51"),
    SIGNATURE(SVGZ, 0, "\x1f\x8b"),
    SIGNATURE(SVG, 0, "\xff\xfe<"),
    SIGNATURE(SVG, 0, "\xfe\xff\0<"),
    SIGNATURE(TEXT, 0, "\xff\xfe"),
    SIGNATURE(TEXT, 0, "\xfe\xff"),
    SIGNATURE(AUDIO, 4, "ftypM4A "),
    SIGNATURE(AUDIO, 4, "ftypM4B "),
    SIGNATURE(QUICKTIME, 4, "ftypqt"),
    SIGNATURE(MP4, 4, "ftyp"),
    SIGNATURE(MATROSKA, 0, "\x1a\x45\xdf\xa3"),
    SIGNATURE(MPEG, 0, "\0\0\1\xba"),
    SIGNATURE(MPEG, 0, "\0\0\1\xb3"),
    SIGNATURE(AVI, 8, "AVI LIST"),
    SIGNATURE(ASF, 0, "\x30\x26\xb2\x75\x8e\x66\xcf\x11"),
    SIGNATURE(FLV, 0, "FLV\1"),
    SIGNATURE(OGG, 0, "OggS\0"),
    SIGNATURE(MXF, 0, "\x06\x0e\x2b\x34\x02\x05\x01\x01"),
    SIGNATURE(DV, 0, "\x1f\x07\0"),
    SIGNATURE(H264, 0, "\0\0\0\1\x67"),
    SIGNATURE(H264, 0, "\0\0\0\1\x27"),
    SIGNATURE(H264, 0, "\0\0\0\1\x09"),
    SIGNATURE(HEVC, 0, "\0\0\0\1\x40\1"),
    SIGNATURE(HEVC, 0, "\0\0\0\1\x46\1"),
    SIGNATURE(Y4M, 0, "YUV4MPEG2 "),
    SIGNATURE(OPEN_DOCUMENT, 30, "mimetypeapplication/vnd.oasis"),
    SIGNATURE(ZIP, 0, "PK\3\4"),
    SIGNATURE(ZIP, 0, "PK\5\6"),
    SIGNATURE(ARCHIVE, 0, "Rar!\x1a"),
    SIGNATURE(ARCHIVE, 0, "7z\xbc\xaf"),
    SIGNATURE(ARCHIVE, 0, "\3757zXZ"),
    SIGNATURE(ARCHIVE, 257, "ustar"),
    SIGNATURE(OLD_OFFICE, 0, "\xd0\xcf\x11\xe0"),
    SIGNATURE(RTF, 0, "{\\rtf"),
    SIGNATURE(PHOTOSHOP, 0, "8BPS\0"),
    SIGNATURE(GIMP, 0, "gimp xcf"),
    SIGNATURE(INDESIGN, 0, "\x06\x06\xed\xf5"),
    SIGNATURE(AFFINITY, 0, "\0\xffKA"),
    SIGNATURE(POSTSCRIPT, 0, "%!PS"),
    SIGNATURE(POSTSCRIPT, 0, "\xc5\xd0\xd3\xc6"),
    SIGNATURE(METAFILE, 0, "\xd7\xcd\xc6\x9a"),
    SIGNATURE(METAFILE, 40, " EMF\0"),
    SIGNATURE(LINEAR_LIGHT, 0, "\x76\x2f\x31\1"),
    SIGNATURE(LINEAR_LIGHT, 0, "#?RADIANCE"),
    SIGNATURE(AUDIO, 0, "fLaC"),
    SIGNATURE(AUDIO, 0, "MThd\0"),
    SIGNATURE(AUDIO, 0, "#!AMR"),
    SIGNATURE(AUDIO, 0, "caff\0"),
    SIGNATURE(REAL_MEDIA, 0, ".RMF\0"),
    SIGNATURE(PLAYLIST, 0, "#EXTM3U"),
    SIGNATURE(PLAYLIST, 0, "ffconcat version"),
    SIGNATURE(PLAYLIST, 0, "[playlist]"),
    SIGNATURE(SHORTCUT, 0, "L\0\0\0\1\x14\2\0"),
    SIGNATURE(SHORTCUT, 0, "book\0\0\0\0mark"),
    SIGNATURE(SHORTCUT, 0, "[InternetShortcut]"),
    SIGNATURE(APPLE_DOUBLE, 0, "\0\5\x16\7"),
};

/* Text could start like these, and so could a clip of an old kind. */
static const struct signature weak_signatures[] = {
    SIGNATURE(QUICKTIME, 4, "moov"), SIGNATURE(QUICKTIME, 4, "mdat"),
    SIGNATURE(QUICKTIME, 4, "wide"), SIGNATURE(QUICKTIME, 4, "free"),
    SIGNATURE(QUICKTIME, 4, "skip"), SIGNATURE(QUICKTIME, 4, "pnot"),
    SIGNATURE(BMP, 0, "BM"),         SIGNATURE(COREL, 8, "CDR"),
    SIGNATURE(AUDIO, 0, "ID3"),      SIGNATURE(AUDIO, 8, "WAVE"),
    SIGNATURE(AUDIO, 8, "AIF"),      SIGNATURE(FLASH, 0, "FWS"),
    SIGNATURE(FLASH, 0, "CWS"),      SIGNATURE(ICON, 0, "\0\0\1\0"),
    SIGNATURE(ICON, 0, "icns"),
};

/* A part of a file, with zeros after it. */
struct sample {
    const char *bytes;
    size_t size;
};

const char *file_format_extension(enum file_format format) {
    return formats[format].extension;
}

const char *file_format_refusal(enum file_format format) {
    return formats[format].refusal;
}

static const char *find(struct sample sample, const char *text) {
    return memmem(sample.bytes, sample.size, text, strlen(text));
}

const char *pdf_find_header(const char *bytes, size_t size) {
    return find((struct sample){bytes, MIN(size, PDF_MAX_PREAMBLE + strlen("%PDF-"))}, "%PDF-");
}

static uint32_t big_endian(const void *bytes) {
    uint32_t number = 0;
    memcpy(&number, bytes, sizeof number);
    return GUINT32_FROM_BE(number);
}

/* Where its data starts, or 0. */
static off_t find_chunk(int fd, const char *name, size_t least_size) {
    char header[8];
    off_t at = 8;
    for (int i = 0; i < MAX_PNG_CHUNKS && pread(fd, header, 8, at) == 8; i++) {
        if (memcmp(header + 4, "IDAT", 4) == 0)
            break;
        if (memcmp(header + 4, name, 4) == 0)
            return big_endian(header) >= least_size ? at + 8 : 0;
        at += (off_t)big_endian(header) + 12;
    }
    return 0;
}

bool png_read_chunk(int fd, const char *name, void *data, size_t size) {
    off_t at = find_chunk(fd, name, size);
    return at > 0 && pread(fd, data, size, at) == (ssize_t)size;
}

int png_orientation(int fd) {
    off_t at = find_chunk(fd, "eXIf", 8);
    return at > 0 ? tiff_orientation(fd, at) : 0;
}

static enum file_format match(struct sample head, const struct signature *list, size_t count) {
    for (const struct signature *at = list; at < list + count; at++) {
        if (at->offset + at->size <= head.size &&
            memcmp(head.bytes + at->offset, at->bytes, at->size) == 0)
            return at->format;
    }
    return FORMAT_UNKNOWN;
}

static enum file_format tell_png(int fd) {
    char frames[4];
    bool moves = png_read_chunk(fd, "acTL", frames, sizeof frames) && big_endian(frames) > 1;
    return moves ? FORMAT_ANIMATED_PNG : FORMAT_PNG;
}

static enum file_format tell_by_brands(struct sample head) {
    struct sample brands = {head.bytes, MIN(head.size, big_endian(head.bytes))};
    if (find(brands, "avis"))
        return FORMAT_ANIMATED_AVIF;
    if (find(brands, "avif"))
        return FORMAT_AVIF;
    if (find(brands, "mif1") || find(brands, "ftyphei"))
        return FORMAT_HEIC;
    return FORMAT_MP4;
}

static struct sample read_tail(int fd, char *buffer) {
    struct stat status;
    ssize_t size = fstat(fd, &status) < 0
                       ? 0
                       : pread(fd, buffer, TAIL_SIZE, MAX(0, status.st_size - TAIL_SIZE));
    return (struct sample){buffer, (size_t)MAX(size, 0)};
}

static enum file_format tell_zip(int fd) {
    static const struct {
        const char *member;
        enum file_format format;
    } signs[] = {
        {"ppt/presentation.xml", FORMAT_POWERPOINT},
        {"ppt/slide", FORMAT_POWERPOINT},
        {"word/document.xml", FORMAT_WORD},
        {"xl/workbook.", FORMAT_EXCEL},
        {"Index/Slide", FORMAT_KEYNOTE},
        {"index.apxl", FORMAT_KEYNOTE},
        {"Index/Document.iwa", FORMAT_IWORK},
    };
    char buffer[TAIL_SIZE];
    struct sample tail = read_tail(fd, buffer);
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        if (find(tail, signs[i].member))
            return signs[i].format;
    }
    return FORMAT_ZIP;
}

static bool is_targa(int fd) {
    char buffer[TAIL_SIZE];
    return find(read_tail(fd, buffer), "TRUEVISION-XFILE.");
}

/* Each packet starts with this byte. A recording may start in the middle of one. */
static bool is_transport_stream(struct sample head) {
    static const size_t packet_sizes[] = {188, 192, 204};
    for (size_t i = 0; i < G_N_ELEMENTS(packet_sizes); i++) {
        size_t step = packet_sizes[i];
        for (size_t first = 0; first < step && first + (2 * step) < head.size; first++) {
            size_t at = first;
            while (at < head.size && head.bytes[at] == 0x47)
                at += step;
            if (at >= head.size)
                return true;
        }
    }
    return false;
}

bool file_format_is_text(const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        /* UTF-16 has control characters, and is known by its mark. */
        if ((unsigned char)bytes[i] < ' ' && !g_ascii_isspace(bytes[i]))
            return match((struct sample){bytes, size}, signatures, G_N_ELEMENTS(signatures)) ==
                   FORMAT_TEXT;
    }
    return true;
}

/* Any other markup goes to the SVG reader, which says what is wrong with it. */
static enum file_format tell_markup(struct sample head) {
    const char *start = head.bytes + strspn(head.bytes, "\xef\xbb\xbf \t\r\n");
    if (start[0] != '<' || start[1] == '<')
        return FORMAT_UNKNOWN;
    g_autofree char *lower = g_ascii_strdown(start, -1);
    char *drawing = strstr(lower, "<svg");
    if (drawing)
        *drawing = '\0';
    bool is_page = strstr(lower, "<html") || strstr(lower, "<head") || strstr(lower, "<body") ||
                   (!drawing && strstr(lower, "<!doctype html"));
    return is_page ? FORMAT_HTML : FORMAT_SVG;
}

/* A config may well mention the header, but then it has no objects. */
static bool is_pdf(struct sample head) {
    const char *header = pdf_find_header(head.bytes, head.size);
    return header && (header == head.bytes || !file_format_is_text(head.bytes, head.size) ||
                      find(head, " 0 obj"));
}

static enum file_format tell_without_signature(int fd, struct sample head) {
    const unsigned char *bytes = (const unsigned char *)head.bytes;
    if (is_pdf(head))
        return FORMAT_PDF;
    if (bytes[0] == 'P' && bytes[1] >= '1' && bytes[1] <= '6' && g_ascii_isspace(bytes[2]))
        return FORMAT_PNM;
    enum file_format format = tell_markup(head);
    if (format != FORMAT_UNKNOWN)
        return format;
    if (file_format_is_text(head.bytes, head.size))
        return FORMAT_TEXT;
    format = match(head, weak_signatures, G_N_ELEMENTS(weak_signatures));
    if (format != FORMAT_UNKNOWN)
        return format;
    if (is_transport_stream(head))
        return FORMAT_MPEG_TS;
    /* A frame of MP3 or AAC. */
    if (bytes[0] == 0xff && bytes[1] >= 0xe0 && bytes[1] < 0xfe)
        return FORMAT_AUDIO;
    if (is_targa(fd))
        return FORMAT_TARGA;
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, head.size - 1) == 0 ? FORMAT_UNWRITTEN
                                                                         : FORMAT_UNKNOWN;
}

static enum file_format tell(int fd, struct sample head) {
    enum file_format format = match(head, signatures, G_N_ELEMENTS(signatures));
    switch (format) {
    case FORMAT_PNG:
        return tell_png(fd);
    case FORMAT_TIFF:
        return tiff_is_camera_raw(fd) ? FORMAT_CAMERA_RAW : format;
    case FORMAT_MP4:
        return tell_by_brands(head);
    case FORMAT_OGG:
        return find(head, "\x80theora") || find(head, "OVP80") ? format : FORMAT_AUDIO;
    case FORMAT_ZIP:
        return tell_zip(fd);
    case FORMAT_UNKNOWN:
        return tell_without_signature(fd, head);
    default:
        return format;
    }
}

bool file_format_detect(int fd, enum file_format *format) {
    char bytes[HEAD_SIZE + 1] = "";
    ssize_t size = pread(fd, bytes, HEAD_SIZE, 0);
    if (size < 0)
        return false;
    *format = size == 0 ? FORMAT_EMPTY : tell(fd, (struct sample){bytes, (size_t)size});
    return true;
}

enum file_type file_type_of(enum file_format format) {
    if (format == FORMAT_SVG || format == FORMAT_SVGZ)
        return FILE_SVG;
    return file_format_is_clip(format) ? FILE_VIDEO : FILE_RASTER;
}

bool file_type_detect(int fd, enum file_type *type) {
    enum file_format format = FORMAT_UNKNOWN;
    if (!file_format_detect(fd, &format))
        return false;
    *type = file_type_of(format);
    return true;
}
