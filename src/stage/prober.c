#include "stage/prober.h"

#define PROBE_SIDE 16

struct finding {
    GError *error;
    struct picture_info info;
    int *page_counts; /* for each overlay */
};

struct prober {
    struct worker *worker;
    GHashTable *findings; /* by entry */
};

static void finding_destroy(void *data) {
    g_autofree struct finding *finding = data;
    g_clear_error(&finding->error);
    picture_info_finish(&finding->info);
    g_free(finding->page_counts);
}

struct prober *prober_create(void) {
    struct prober *prober = g_new(struct prober, 1);
    *prober = (struct prober){.worker = worker_create(),
                              .findings = g_hash_table_new_full(NULL, NULL, NULL, finding_destroy)};
    return prober;
}

void prober_destroy(struct prober *prober) {
    worker_destroy(prober->worker);
    g_hash_table_unref(prober->findings);
    g_free(prober);
}

static struct finding *open_file(struct prober *prober, const struct entry *entry,
                                 const struct placeholder_values *values) {
    static const struct map_spec no_maps[MAP_KIND_COUNT];
    struct view view = view_for_panel(PROBE_SIDE, PROBE_SIDE, 0, NULL);
    struct picture_request request = {
        .context = {.view = view, .region = view.tile, .values = *values},
        .path = entry->path,
        .page = entry->page,
        .oversample = 1,
        .maps = no_maps,
    };
    struct finding *finding = g_new0(struct finding, 1);
    struct picture picture = {0};
    if (entry->path)
        load_picture(prober->worker, &request, &picture, &finding->info, &finding->error);
    picture_finish(&picture);
    return finding;
}

/* With no region, a table is laid out but not drawn. */
static void count_pages(struct prober *prober, const struct load_key *key,
                        const struct placeholder_values *values, struct finding *finding) {
    struct load_context context = {.view = key->view, .values = *values};
    finding->page_counts = g_new0(int, key->overlays->count + 1);
    for (size_t i = 0; i < key->overlays->count; i++) {
        struct sprite sprite = {0};
        if (key->overlays->items[i].table)
            load_table(prober->worker, &context, &key->overlays->items[i], 0, &sprite,
                       &finding->page_counts[i], NULL);
        sprite_finish(&sprite);
    }
}

struct loaded_slide *prober_probe(struct prober *prober, const struct load_key *key,
                                  const struct placeholder_values *values) {
    struct finding *finding = g_hash_table_lookup(prober->findings, key->entry);
    if (!finding) {
        finding = open_file(prober, key->entry, values);
        count_pages(prober, key, values, finding);
        g_hash_table_insert(prober->findings, (void *)key->entry, finding);
    }
    struct loaded_slide *loaded = loaded_slide_placeholder(key, finding->page_counts);
    loaded->error = finding->error ? g_error_copy(finding->error) : NULL;
    loaded->motion = finding->info.motion;
    loaded->clip_length = finding->info.length;
    return loaded;
}
