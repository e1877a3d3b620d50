#include "cli/film.h"

#include "base/problem.h"
#include "media/encode.h"
#include "output/y4m.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* The text before the number, its width, and the text after it. */
#define NUMBERED_NAME "^(.*)%(0\\d)?d(.*)$"

struct film {
    enum film_kind kind;
    const char *path;
    double fps;
    int frames;
    int fd;
    struct worker *worker;
    struct y4m *y4m;
};

enum film_kind film_kind_of(const char *path) {
    g_autofree char *name = g_ascii_strdown(path, -1);
    if (g_str_equal(name, "-") || g_str_has_suffix(name, ".y4m"))
        return FILM_Y4M;
    if (g_str_has_suffix(name, ".gif"))
        return FILM_GIF;
    if (!g_str_has_suffix(name, ".png"))
        return FILM_UNKNOWN;
    return g_regex_match_simple(NUMBERED_NAME, path, G_REGEX_RAW, 0) ? FILM_NUMBERED_PNG : FILM_PNG;
}

struct film *film_create(const char *path, double fps) {
    struct film *film = g_new(struct film, 1);
    *film = (struct film){film_kind_of(path), path, fps, .fd = -1, .worker = worker_create()};
    return film;
}

static bool cannot_write(const char *path, GError **error) {
    return refuse(error, "cannot write %s: %s", path, g_strerror(errno));
}

static int create_file(const char *path) {
    if (g_str_equal(path, "-"))
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
}

static char *frame_path(const struct film *film) {
    if (film->kind == FILM_PNG)
        return g_strdup(film->path);
    g_auto(GStrv) parts = g_regex_split_simple(NUMBERED_NAME, film->path, G_REGEX_RAW, 0);
    int width = (int)g_ascii_strtoll(parts[2], NULL, 10);
    return g_strdup_printf("%s%0*d%s", parts[1], width, film->frames, parts[3]);
}

static bool add_png(struct film *film, const struct image *image, GError **error) {
    g_autofree char *path = frame_path(film);
    g_autoptr(GBytes) png = encode_png(film->worker, image, 0, error);
    return png && g_file_set_contents_full(path, g_bytes_get_data(png, NULL),
                                           (gssize)g_bytes_get_size(png), G_FILE_SET_CONTENTS_NONE,
                                           0666, error);
}

static bool begin_stream(struct film *film, const struct image *image, GError **error) {
    film->fd = create_file(film->path);
    if (film->fd < 0)
        return cannot_write(film->path, error);
    if (film->kind == FILM_GIF)
        return encode_gif_begin(film->worker, film->fd, image->width, image->height, film->fps,
                                error);
    film->y4m = y4m_create(film->fd, -1, image->width, image->height, film->fps);
    return true;
}

static bool add_to_stream(struct film *film, const struct image *image, GError **error) {
    if (film->frames == 0 && !begin_stream(film, image, error))
        return false;
    if (film->kind == FILM_GIF)
        return encode_gif_add(film->worker, image, error);
    struct frame frame = image_frame(image);
    y4m_convert(film->y4m, &frame);
    return y4m_write(film->y4m) || cannot_write(film->path, error);
}

bool film_add(struct film *film, const struct image *image, GError **error) {
    bool stream = film->kind == FILM_GIF || film->kind == FILM_Y4M;
    bool added = stream ? add_to_stream(film, image, error) : add_png(film, image, error);
    film->frames++;
    return added;
}

bool film_end(struct film *film, GError **error) {
    return film->kind != FILM_GIF || encode_gif_end(film->worker, error);
}

void film_destroy(struct film *film) {
    if (!film)
        return;
    y4m_destroy(film->y4m);
    worker_destroy(film->worker);
    if (film->fd >= 0)
        close(film->fd);
    g_free(film);
}
