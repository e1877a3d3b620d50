#include "cli/recording.h"

#include "base/file.h"
#include "base/problem.h"
#include "media/encode.h"
#include "output/y4m.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* The text before the number, its width, and the text after it. */
#define NUMBERED_NAME "^(.*)%(0\\d)?d(.*)$"

struct recording {
    enum recording_kind kind;
    const char *path;
    double fps;
    int frames;
    int fd;
    struct worker *worker;
    struct y4m *y4m;
};

enum recording_kind recording_kind_of(const char *path) {
    g_autofree char *name = g_ascii_strdown(path, -1);
    if (g_str_equal(name, "-") || g_str_has_suffix(name, ".y4m"))
        return RECORDING_Y4M;
    if (g_str_has_suffix(name, ".gif"))
        return RECORDING_GIF;
    if (!g_str_has_suffix(name, ".png"))
        return RECORDING_UNKNOWN;
    return g_regex_match_simple(NUMBERED_NAME, path, G_REGEX_RAW, 0) ? RECORDING_NUMBERED_PNG
                                                                     : RECORDING_PNG;
}

struct recording *recording_create(const char *path, double fps) {
    struct recording *recording = g_new(struct recording, 1);
    *recording =
        (struct recording){recording_kind_of(path), path, fps, .fd = -1, .worker = worker_create()};
    return recording;
}

static bool cannot_write(const char *path, GError **error) {
    return refuse(error, "cannot write %s: %s", path, g_strerror(errno));
}

static int create_file(const char *path) {
    if (g_str_equal(path, "-"))
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
}

static char *frame_path(const struct recording *recording) {
    if (recording->kind == RECORDING_PNG)
        return g_strdup(recording->path);
    g_auto(GStrv) parts = g_regex_split_simple(NUMBERED_NAME, recording->path, G_REGEX_RAW, 0);
    int width = (int)g_ascii_strtoll(parts[2], NULL, 10);
    return g_strdup_printf("%s%0*d%s", parts[1], width, recording->frames, parts[3]);
}

static bool add_png(struct recording *recording, const struct image *image, GError **error) {
    g_autofree char *path = frame_path(recording);
    g_autoptr(GBytes) png = encode_png(recording->worker, image, 0, 0, error);
    if (!png)
        return false;
    return file_write(path, g_bytes_get_data(png, NULL), g_bytes_get_size(png), error);
}

static bool begin_stream(struct recording *recording, const struct image *image, GError **error) {
    recording->fd = create_file(recording->path);
    if (recording->fd < 0)
        return cannot_write(recording->path, error);
    if (recording->kind == RECORDING_GIF)
        return encode_gif_begin(recording->worker, recording->fd, image->width, image->height,
                                recording->fps, error);
    recording->y4m = y4m_create(recording->fd, -1, image->width, image->height, recording->fps);
    return true;
}

static bool add_to_stream(struct recording *recording, const struct image *image, GError **error) {
    if (recording->frames == 0 && !begin_stream(recording, image, error))
        return false;
    if (recording->kind == RECORDING_GIF)
        return encode_gif_add(recording->worker, image, error);
    struct frame frame = image_frame(image);
    y4m_convert(recording->y4m, &frame);
    return y4m_write(recording->y4m) || cannot_write(recording->path, error);
}

bool recording_add(struct recording *recording, const struct image *image, GError **error) {
    bool stream = recording->kind == RECORDING_GIF || recording->kind == RECORDING_Y4M;
    bool added = stream ? add_to_stream(recording, image, error) : add_png(recording, image, error);
    recording->frames++;
    return added;
}

bool recording_end(struct recording *recording, GError **error) {
    return recording->kind != RECORDING_GIF || encode_gif_end(recording->worker, error);
}

void recording_destroy(struct recording *recording) {
    if (!recording)
        return;
    y4m_destroy(recording->y4m);
    worker_destroy(recording->worker);
    if (recording->fd >= 0)
        close(recording->fd);
    g_free(recording);
}
