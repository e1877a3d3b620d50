#include "stage/slide_zones.h"

struct named_set {
    char *id;
    struct zone_set *set;
    bool is_current; /* if not, the config has lost it, and it ends with its slide */
};

struct slide_zones {
    struct stage_context *context;
    struct show_files *files;
    struct zone_set_setup setup;
    char *storage_problem;
    GPtrArray *sets;
};

static void named_set_destroy(void *data) {
    g_autofree struct named_set *named = data;
    zone_set_destroy(named->set);
    g_free(named->id);
}

struct slide_zones *slide_zones_create(struct stage_context *context) {
    struct slide_zones *zones = g_new(struct slide_zones, 1);
    *zones = (struct slide_zones){.context = context,
                                  .sets = g_ptr_array_new_with_free_func(named_set_destroy)};
    return zones;
}

void slide_zones_destroy(struct slide_zones *zones) {
    g_ptr_array_unref(zones->sets);
    show_files_unref(zones->files);
    g_free(zones->storage_problem);
    g_free(zones);
}

static struct named_set *find(const struct slide_zones *zones, const char *id) {
    for (guint i = 0; i < zones->sets->len; i++) {
        struct named_set *named = zones->sets->pdata[i];
        if (g_str_equal(named->id, id))
            return named;
    }
    return NULL;
}

/* A slide may be of an earlier config, or as an alert, of another screen. */
struct zone_set *slide_zones_of(struct slide_zones *zones, const struct entry *entry) {
    const struct zone_list *list = entry ? entry->spec->zones : NULL;
    if (!list)
        return NULL;
    struct named_set *named = find(zones, list->id);
    if ((named && named->is_current) || !show_files_playlist(zones->files, &list->items[0].slides))
        return named ? named->set : NULL;
    if (!named) {
        named = g_new(struct named_set, 1);
        *named =
            (struct named_set){.id = g_strdup(list->id), .set = zone_set_create(zones->context)};
        g_ptr_array_add(zones->sets, named);
    }
    struct zone_set_setup setup = zones->setup;
    setup.zones = list;
    setup.has_cards = !entry->path;
    zone_set_configure(named->set, &setup);
    named->is_current = true;
    return named->set;
}

void slide_zones_configure(struct slide_zones *zones, struct show_files *files,
                           const struct playlist *playlist, const struct zone_set_setup *setup) {
    bool view_changed = !view_equal(&zones->setup.view, &setup->view);
    show_files_ref(files);
    show_files_unref(zones->files);
    g_free(zones->storage_problem);
    zones->setup = *setup;
    zones->setup.files = zones->files = files;
    zones->setup.storage_problem = zones->storage_problem = g_strdup(setup->storage_problem);
    for (guint i = 0; i < zones->sets->len; i++)
        ((struct named_set *)zones->sets->pdata[i])->is_current = false;
    for (size_t i = 0; i < playlist->count; i++) {
        if (i == 0 || playlist->entries[i].spec->zones != playlist->entries[i - 1].spec->zones)
            slide_zones_of(zones, &playlist->entries[i]);
    }
    for (guint i = zones->sets->len; view_changed && i > 0; i--) {
        if (!((struct named_set *)zones->sets->pdata[i - 1])->is_current)
            g_ptr_array_remove_index(zones->sets, i - 1);
    }
}

void slide_zones_follow(struct slide_zones *zones, const struct slide_zones *leader) {
    for (guint i = 0; i < zones->sets->len; i++) {
        const struct named_set *named = zones->sets->pdata[i];
        const struct named_set *twin = find(leader, named->id);
        if (twin)
            zone_set_follow(named->set, twin->set);
    }
}

void slide_zones_update(struct slide_zones *zones, const struct slide_turn *turns, size_t count,
                        usec since) {
    g_autoptr(GPtrArray) updated = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        struct zone_set *set = slide_zones_of(zones, turns[i].entry);
        if (!set || g_ptr_array_find(updated, set, NULL))
            continue;
        zone_set_update(set, turns[i].turn);
        g_ptr_array_add(updated, set);
    }
    for (guint i = zones->sets->len; i > 0; i--) {
        const struct named_set *named = zones->sets->pdata[i - 1];
        if (g_ptr_array_find(updated, named->set, NULL))
            continue;
        if (named->is_current)
            zone_set_update(named->set, (struct zone_turn){ZONE_RESTING, since, USEC_NEVER});
        else
            g_ptr_array_remove_index(zones->sets, i - 1);
    }
}

void slide_zones_list(const struct slide_zones *zones, GPtrArray *list) {
    for (guint i = 0; i < zones->sets->len; i++)
        zone_set_list(((const struct named_set *)zones->sets->pdata[i])->set, list);
}
