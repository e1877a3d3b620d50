#include "web/content/preview.h"

#include "base/placeholder.h"
#include "base/process.h"
#include "show/fetch_record.h"
#include "web/content/background.h"
#include "web/content/spec_writer.h"

#include <math.h>
#include <string.h>

#define MOVING_SIDE 480
#define MOVING_SECONDS 3
#define MOVING_FPS "10"
/* How `swelter render` begins its warning that a photograph plays flat. */
#define DEPTH_WARNING "warning: maps: auto:"
#define LIMIT_SECONDS 60
#define MAX_IMAGE_BYTES ((size_t)16 << 20)

static bool check_file(const struct slides *slides, const char *path, GError **error) {
    g_autofree char *relative = slides_relative(slides, path), *base = g_path_get_basename(path);
    if (!relative || slides_original(slides, relative))
        return true;
    g_auto(Descriptor) parent = folder_open_parent(slides->fd, relative, error);
    g_auto(Descriptor) file = parent < 0 ? -1 : folder_open_file(parent, base, error);
    return file >= 0;
}

bool preview_check_files(const struct slides *slides, const struct slide *slide, GError **error) {
    g_autoptr(GPtrArray) paths = slides_files(slides, slide);
    bool are_plain = true;
    for (guint i = 0; are_plain && i < paths->len; i++)
        are_plain = check_file(slides, paths->pdata[i], error);
    return are_plain;
}

/* An unsaved change has not made its copies yet. */
static char *name_file(void *slides, const char *path) {
    g_autofree char *relative = slides_relative(slides, path);
    const char *original = relative ? slides_original(slides, relative) : NULL;
    return g_canonicalize_filename(original ? original : path, NULL);
}

/* The source of a table's file is named after that, whatever it is called. */
static bool can_be_declared(const struct source_spec *source) {
    return variable_check_name(source->name, NULL) &&
           g_ascii_strcasecmp(source->name, "photo") != 0;
}

static char *name_source(void *slides, const struct table_spec *table) {
    const struct source_spec *source = slides_source(slides, table);
    return g_strdup(can_be_declared(source) ? table->source : source->path);
}

/* A URL's content is where swelter-fetch has left it for the daemon. */
static struct tree *write_sources(const struct slides *slides, const struct slide *slide) {
    static const char *const formats[] = {"auto", "csv", "json", "feed", "calendar"};
    const char *cache = json_string_value(json_object_get(slides->live->status, "cache"));
    const struct overlay_list *overlays = &slide->entry->spec->overlays;
    struct tree *all = tree_create(TREE_MAP, false);
    for (size_t i = 0; i < overlays->count; i++) {
        const struct source_spec *source = slides_source(slides, overlays->items[i].table);
        if (!source || !can_be_declared(source))
            continue;
        g_autofree char *path = source_file_path(cache ? cache : "/", source);
        struct tree *keys = tree_create(TREE_MAP, true);
        tree_set(keys, "file", tree_text(path));
        tree_set(keys, "format", tree_word(formats[source->format]));
        tree_set(keys, "encoding", source->encoding ? tree_text(source->encoding) : NULL);
        tree_set(keys, "days", tree_number(source->days, ""));
        tree_set(all, source->name, keys);
    }
    return all;
}

static struct tree *write_variables(const struct slides *slides) {
    struct tree *all = tree_create(TREE_MAP, false);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(slides->live->status, "variables"), name, value) {
        if (json_is_string(value))
            tree_add_pair(all, name, tree_text(json_string_value(value)));
    }
    return all;
}

static GBytes *write_show(const struct slides *slides, const struct slide *slide, GError **error) {
    struct view view = slides->folder->view;
    double scale = view.screen_side ? (double)view.screen_side / MIN(view.width, view.height) : 1;
    struct spec_writer writer = {.name_file = name_file,
                                 .data = (void *)slides,
                                 .pixel_scale = scale,
                                 .name_source = name_source};
    struct tree *look = write_look(&writer, slide->entry), *list = tree_create(TREE_LIST, false);
    double seconds = MAX(MOVING_SECONDS + 1, usec_to_seconds(slide->entry->spec->duration));
    tree_set(look, "duration", tree_number(seconds, "s"));
    tree_set(look, "name", tree_text(slide->id));
    tree_add(list, look);
    g_autoptr(Tree) show = tree_create(TREE_MAP, false);
    tree_set(show, "sources", write_sources(slides, slide));
    tree_set(show, "variables", write_variables(slides));
    tree_set(show, "slides", list);
    return tree_write(show, error);
}

struct drawing {
    const struct web_site *site;
    struct view view;
    int side;
    bool moves, lacks_depth;
    GBytes *show, *image;
};

static bool draw(void *data, const struct work_folder *work_folder, GError **error) {
    struct drawing *drawing = data;
    if (!folder_write(work_folder->fd, "show.yaml", drawing->show, NULL, error))
        return false;
    double scale = (double)drawing->side / MAX(drawing->view.width, drawing->view.height);
    g_autofree char *size = g_strdup_printf("%ldx%ld", MAX(16, lround(drawing->view.width * scale)),
                                            MAX(16, lround(drawing->view.height * scale)));
    g_autofree char *state = g_canonicalize_filename(drawing->site->state, NULL);
    g_autofree char *cache = g_build_filename(state, "cache", NULL);
    g_autofree char *built = process_program_path("cli", "swelter");
    const char *out = drawing->moves ? "slide.gif" : "slide.png";
    const char *const argv[] = {process_is_installed("cli", "swelter") ? built : "swelter",
                                "render",
                                "show.yaml",
                                "-o",
                                out,
                                "--size",
                                size,
                                "--cache",
                                cache,
                                drawing->moves ? "--length" : NULL,
                                G_STRINGIFY(MOVING_SECONDS),
                                "--fps",
                                MOVING_FPS,
                                NULL};
    g_autofree char *said = NULL;
    /* The GIF's palettes would otherwise be worked out on every core. */
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "OMP_NUM_THREADS", "1", TRUE);
    int status = background_run_program(argv, (const char *const *)environment, work_folder,
                                        LIMIT_SECONDS, &said);
    const char *last_line = strrchr(said, '\n') ? strrchr(said, '\n') + 1 : said;
    drawing->lacks_depth = strstr(said, DEPTH_WARNING) != NULL;
    if (status != 0)
        return content_refuse(error, CONTENT_CANNOT_DRAW, "The slide cannot be drawn: %s.",
                              status == PROGRAM_TIMED_OUT ? "it takes too long" : last_line);
    drawing->image = folder_read(work_folder->fd, out, MAX_IMAGE_BYTES, error);
    return drawing->image != NULL;
}

static GBytes *render(struct drawing *drawing, const struct slides *slides,
                      const struct slide *slide, GError **error) {
    if (!preview_check_files(slides, slide, error))
        return NULL;
    g_autoptr(GBytes) show = write_show(slides, slide, error);
    drawing->show = show;
    drawing->view = slides->folder->view;
    if (show)
        background_run(drawing->site, LANE_PICTURES, draw, drawing, error);
    return drawing->image;
}

GBytes *preview_still(const struct web_site *site, const struct slides *slides,
                      const struct slide *slide, int side, GError **error) {
    return render(&(struct drawing){.site = site, .side = side}, slides, slide, error);
}

GBytes *preview_moving(const struct web_site *site, const struct slides *slides,
                       const struct slide *slide, const char **note, GError **error) {
    struct drawing drawing = {.site = site, .side = MOVING_SIDE, .moves = true};
    GBytes *gif = render(&drawing, slides, slide, error);
    *note = drawing.lacks_depth ? "no_depth_model" : NULL;
    return gif;
}
