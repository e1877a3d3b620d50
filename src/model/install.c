#include "model/install.h"

#include "base/log.h"
#include "build_config.h"
#include "media/depth_map.h"
#include "media/model_files.h"
#include "model/download.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define HUB "https://huggingface.co"
#define DEFAULT_PATH                                                                               \
    "/onnx-community/depth-anything-v2-small/resolve/4472b7362082ad9968fee890ca0f1e5aca36b93d/"    \
    "onnx/model.onnx"
#define DEFAULT_SIZE 99060839
#define DEFAULT_SHA256 "afb6a5c28f3b6bf1618c6e43f02073ef9dfdc70e937502d51603e57b0a1df10c"
/* The most that one ONNX file can hold. */
#define MAX_SIZE ((gint64)G_MAXINT32)

struct origin {
    char *url, *name;
    const char *sha256; /* NULL: any */
    gint64 max_size;
    bool is_file;
};

static void origin_finish(struct origin *origin) {
    g_free(origin->url);
    g_free(origin->name);
}

/* Without its suffix, and with nothing in it that a shell or a terminal would mind. */
static char *name_of(const char *path) {
    g_autofree char *plain =
        g_strndup(path, g_uri_peek_scheme(path) ? strcspn(path, "?#") : strlen(path));
    g_autofree char *name = model_name(plain);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-", '_');
    const char *rest = name + strspn(name, ".-");
    return g_strndup(*rest ? rest : "model", 100);
}

static bool find_origin(const char *source, const char *sha256, struct origin *origin,
                        GError **error) {
    const char *mirror = g_getenv("HF_ENDPOINT");
    *origin = (struct origin){.name = name_of(source), .sha256 = sha256, .max_size = MAX_SIZE};
    if (g_str_equal(source, DEFAULT_MODEL)) {
        origin->url = g_build_path("/", mirror && *mirror ? mirror : HUB, DEFAULT_PATH, NULL);
        origin->sha256 = DEFAULT_SHA256;
        origin->max_size = DEFAULT_SIZE;
        if (sha256 && g_ascii_strcasecmp(sha256, DEFAULT_SHA256) != 0)
            return refuse(error, "the checksum of " DEFAULT_MODEL " is " DEFAULT_SHA256);
        return true;
    }
    if (g_str_has_prefix(source, "http://") || g_str_has_prefix(source, "https://")) {
        origin->url = g_strdup(source);
        if (!sha256)
            return refuse(error, "a model from a URL needs its checksum; add --sha256");
        return true;
    }
    if (!g_file_test(source, G_FILE_TEST_IS_REGULAR))
        return refuse(error,
                      "\"%s\" is not a file, and the only model known by name is " DEFAULT_MODEL,
                      source);
    g_autofree char *path = g_canonicalize_filename(source, NULL);
    origin->is_file = true;
    origin->url = g_filename_to_uri(path, NULL, error);
    return origin->url != NULL;
}

/* Without a runtime it cannot be tried, which need not stop it from being installed. */
static bool try_model(const char *path, const char *source, GError **error) {
    g_autoptr(GError) failure = NULL;
    struct worker *estimator = estimator_create(PACE_NORMAL);
    g_autofree char *id = estimator_find_model(estimator, path, &failure);
    bool works = !id || estimator_test(estimator, &failure);
    worker_destroy(estimator);
    if (!id)
        log_warning("the model was not tried: %s", failure->message);
    if (works)
        return true;
    g_autoptr(GString) message = g_string_new(failure->message);
    g_string_replace(message, path, source, 0);
    return refuse(error, "%s", message->str);
}

static bool is_installed(const char *path, const char *sha256) {
    g_autoptr(GMappedFile) file = sha256 ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
    g_autofree char *found = bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes) : NULL;
    return found && g_ascii_strcasecmp(found, sha256) == 0;
}

static bool fetch(struct origin *origin, const char *source, int fd, const char *partial,
                  GError **error) {
    g_autofree char *found = NULL;
    if (!download(origin->url, fd, origin->max_size, &found, error)) {
        g_prefix_error(error, "cannot %s %s: ", origin->is_file ? "copy" : "fetch",
                       origin->is_file ? source : origin->url);
        return false;
    }
    if (origin->sha256 && g_ascii_strcasecmp(found, origin->sha256) != 0)
        return refuse(error, "%s has the wrong checksum (SHA-256 %s), and was not installed",
                      source, found);
    if (g_str_equal(found, DEFAULT_SHA256)) {
        g_free(origin->name);
        origin->name = g_strdup(DEFAULT_MODEL);
    }
    if (fchmod(fd, 0644) < 0 || fsync(fd) < 0)
        return refuse(error, "cannot save the model: %s", g_strerror(errno));
    return try_model(partial, source, error);
}

static char *path_in(const char *folder, const struct origin *origin) {
    return g_strconcat(folder, "/", origin->name, MODEL_SUFFIX, NULL);
}

/* One name for the partial file, so that interrupted installs do not add up. */
static bool install_into(const char *folder, struct origin *origin, const char *source,
                         GError **error) {
    g_autofree char *partial = g_build_filename(folder, ".partial", NULL);
    int fd = g_mkdir_with_parents(folder, 0755) == 0
                 ? open(partial, O_WRONLY | O_CREAT | O_CLOEXEC, 0644)
                 : -1;
    if (fd < 0)
        return refuse(error, "cannot write to %s: %s", folder, g_strerror(errno));
    if (flock(fd, LOCK_EX | LOCK_NB) < 0 || ftruncate(fd, 0) < 0) {
        close(fd);
        return refuse(error, "another install is running");
    }
    bool done = fetch(origin, source, fd, partial, error);
    g_autofree char *path = path_in(folder, origin);
    if (done && rename(partial, path) < 0)
        done = refuse(error, "cannot write %s: %s", path, g_strerror(errno));
    if (done)
        printf("Installed %s as %s\n", origin->name, path);
    else
        unlink(partial);
    close(fd);
    return done;
}

bool model_install(const char *source, const char *sha256, GError **error) {
    __attribute__((cleanup(origin_finish))) struct origin origin = {0};
    if (!find_origin(source, sha256, &origin, error))
        return false;
    /* The service, which is another user, has to read it. */
    umask(022);
    g_autofree char *folder = model_folder();
    g_autofree char *path = path_in(folder, &origin);
    if (model_has_system_folder() && getpwnam("swelter") && !g_str_equal(folder, SWELTER_MODEL_DIR))
        log_warning("this is for your own use; the service needs `sudo swelter model install`");
    if (!is_installed(path, origin.sha256))
        return install_into(folder, &origin, source, error);
    /* The newest is the one that is used. */
    utimensat(AT_FDCWD, path, NULL, 0);
    printf("%s is installed already\n", origin.name);
    return true;
}
