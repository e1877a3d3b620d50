#include "show/playlist_reader.h"

#include "show/document.h"
#include "show/parts.h"
#include "show/values.h"

#define FORMAT 1

static void read_format(struct reader *reader, yaml_node_t *node, const struct key *key,
                        void *field) {
    int format = FORMAT;
    read_integer(reader, node, key, &format);
    if (format != FORMAT)
        reader_error(reader, node, "this playlist is of format %d, and this version reads only %d",
                     format, FORMAT);
}

/* What the files of a folder inherit from its entry in the config. */
static struct slide_spec defaults_of(const struct slide_spec *folder) {
    struct slide_spec defaults = *folder;
    defaults.name = defaults.path = NULL;
    defaults.source = SOURCE_FILE;
    defaults.is_listed = true;
    defaults.table = NULL; /* it is among the overlays already */
    defaults.rotation = (struct rotation){.every = 1};
    return defaults;
}

static bool read_text_of_playlist(struct reader *outer, struct slide_spec *folder, const char *path,
                                  GBytes *text, const struct key *keys) {
    struct slide_spec defaults = defaults_of(folder);
    struct reader reader = *outer;
    reader.failed = false;
    reader.in_playlist = true;
    reader.defaults = &defaults;
    reader.folder_when = folder->when;
    size_t size = 0, source_count = reader.sources->count;
    const char *bytes = g_bytes_get_data(text, &size);
    struct folder_playlist *playlist = reader_allocate(&reader, 1, sizeof *playlist);
    yaml_node_t *root = document_open(&reader, path, bytes ? bytes : "", size);
    if (root)
        reader_mapping(&reader, root, "a playlist", keys, &playlist->listed);
    if (!reader.failed && !parts_use(reader.parts, path, text))
        reader_report(&reader, SEVERITY_ERROR, (struct place){.file = g_intern_string(path)},
                      PARTS_TOO_LARGE);
    if (reader.failed) {
        reader.sources->count = source_count;
        return false;
    }
    playlist->rest = *reader.defaults;
    playlist->rest.path = folder->path;
    folder->playlist = playlist;
    return true;
}

void read_folder_playlist(struct reader *reader, struct slide_spec *folder, key_reader *defaults,
                          key_reader *slides) {
    const struct key keys[] = {
        {"format", read_format, 0, 1, 1000000, NULL},
        {"defaults", defaults, 0, 0, 0, NULL},
        {"slides", slides, 0, 0, 0, NULL},
        {0},
    };
    const struct show_parts *parts = reader->parts;
    g_autofree char *path = g_build_filename(folder->path, PLAYLIST_NAME, NULL);
    g_autoptr(Listing) listing = parts->list
                                     ? parts->list(parts->data, folder->path,
                                                   slide_listing_mode(folder) | LIST_ONLY_PLAYLIST)
                                     : NULL;
    bool is_known = listing && (listing->text || !listing->incomplete);
    if (is_known &&
        (!listing->text || read_text_of_playlist(reader, folder, path, listing->text, keys)))
        return;
    g_autoptr(GBytes) earlier = parts_earlier_text(parts, path);
    g_autoptr(GPtrArray) ignored = problems_create();
    struct reader quiet = *reader;
    quiet.problems = ignored;
    if (earlier)
        read_text_of_playlist(&quiet, folder, path, earlier, keys);
}
