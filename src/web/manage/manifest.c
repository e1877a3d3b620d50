#include "web/manage/manifest.h"

#include "base/placeholder.h"
#include "web/manage/error.h"

#include <string.h>
#include <time.h>

#define PRODUCT "swelter"
#define FORMAT 1

static const char *kind_of(const struct holding *holding) {
    return holding->menu ? "menu" : holding->is_side ? "side" : "folder";
}

static json_t *describe_holdings(const struct holdings *holdings) {
    json_t *described = json_array();
    for (guint i = 0; i < holdings->items->len; i++) {
        const struct holding *holding = holdings_at(holdings, i);
        g_autofree char *path = g_utf8_make_valid(holding->path, -1);
        g_autofree char *name = g_path_get_basename(path);
        g_autofree char *entry =
            g_strdup_printf("%s/%u-%s", holding->menu ? "menus" : "playlists", i + 1, name);
        json_array_append_new(described, json_pack("{s:s, s:s, s:s}", "entry", entry, "path", path,
                                                   "kind", kind_of(holding)));
    }
    return described;
}

static json_t *describe_variables(const struct live_show *live) {
    json_t *described = json_array(), *value = NULL;
    const char *name = NULL;
    json_object_foreach(json_object_get(live->status, "variables"), name, value) {
        const json_t *left = json_object_get(json_object_get(live->status, "ends"), name);
        const char *configured = g_hash_table_lookup(live->show->variables, name);
        json_int_t ends = time(NULL) + (json_int_t)json_number_value(left);
        if (left || g_strcmp0(configured, json_string_value(value)) != 0)
            json_array_append_new(described,
                                  json_pack("{s:s, s:O, s:o*}", "name", name, "value", value,
                                            "ends", left ? json_integer(ends) : NULL));
    }
    return described;
}

json_t *manifest_make(const struct settings *settings, const struct holdings *holdings,
                      GError **error) {
    if (!json_object_get(settings->live->status, "variables")) {
        (void)content_refuse(error, CONTENT_NO_SHOW,
                             "The screen is not running, and a backup has its variables too.");
        return NULL;
    }
    return json_pack("{s:s, s:i, s:I, s:o, s:O, s:o}", "product", PRODUCT, "format", FORMAT,
                     "created", (json_int_t)time(NULL), "holdings", describe_holdings(holdings),
                     "settings", settings->values, "variables", describe_variables(settings->live));
}

static bool has_valid_parts(json_t *manifest) {
    json_t *holdings = json_object_get(manifest, "holdings"), *item = NULL;
    json_t *variables = json_object_get(manifest, "variables");
    bool valid = json_is_array(holdings) && json_is_array(variables) &&
                 json_array_size(variables) <= (size_t)2 * VARIABLES_MAX_COUNT &&
                 json_is_object(json_object_get(manifest, "settings"));
    size_t i = 0;
    const char *name = NULL, *text = NULL;
    json_int_t ends = 0;
    json_array_foreach(holdings, i, item) {
        valid = valid && json_unpack(item, "{s:s, s:s, s:s}", "entry", &name, "path", &text, "kind",
                                     &text) == 0;
    }
    json_array_foreach(variables, i, item) {
        valid = valid &&
                json_unpack(item, "{s:s, s:s, s?I}", "name", &name, "value", &text, "ends",
                            &ends) == 0 &&
                variable_check_name(name, NULL) && strlen(text) <= VARIABLE_MAX_VALUE;
    }
    return valid;
}

json_t *manifest_parse(GBytes *text, GError **error) {
    json_auto_t *manifest =
        json_loadb(g_bytes_get_data(text, NULL), g_bytes_get_size(text), 0, NULL);
    const char *product = "";
    json_int_t format = 0;
    json_unpack(manifest, "{s:s, s:I}", "product", &product, "format", &format);
    if (g_str_equal(product, PRODUCT) && format > FORMAT)
        (void)manage_refuse(error, MANAGE_NEWER_FORMAT,
                            "This backup was made by a later version of Swelter. Update the box.");
    else if (!g_str_equal(product, PRODUCT) || format != FORMAT || !has_valid_parts(manifest))
        (void)manage_refuse(error, MANAGE_BAD_BACKUP,
                            "This is not a backup of Swelter's, or its " MANIFEST_NAME
                            " is damaged.");
    else
        return g_steal_pointer(&manifest);
    return NULL;
}

static const char *text_at(const json_t *item, const char *key) {
    return json_string_value(json_object_get(item, key));
}

enum likeness { SAME_PATH, SAME_NAME, SAME_KIND, LIKENESS_COUNT };

static bool is_alike(const json_t *item, const char *kind, const char *path,
                     enum likeness likeness) {
    g_autofree char *valid = g_utf8_make_valid(path, -1);
    g_autofree char *name = g_path_get_basename(valid);
    g_autofree char *own_name = g_path_get_basename(text_at(item, "path"));
    return g_str_equal(text_at(item, "kind"), kind) &&
           (likeness == SAME_PATH   ? g_str_equal(text_at(item, "path"), valid)
            : likeness == SAME_NAME ? g_str_equal(own_name, name)
                                    : !g_str_equal(kind, "menu"));
}

/* Only where neither side has another that is as alike. */
static const struct holding *find_match(json_t *items, size_t index, const GPtrArray *map,
                                        const struct holdings *holdings, enum likeness likeness) {
    const json_t *item = json_array_get(items, index);
    const struct holding *found = NULL;
    int rivals = 0;
    for (guint i = 0; i < holdings->items->len; i++) {
        const struct holding *holding = holdings_at(holdings, i);
        if (is_alike(item, kind_of(holding), holding->path, likeness) &&
            !g_ptr_array_find((GPtrArray *)map, holding, NULL)) {
            found = holding;
            rivals++;
        }
    }
    for (guint i = 0; found && i < map->len; i++)
        rivals += i != index && !map->pdata[i] &&
                  is_alike(json_array_get(items, i), kind_of(found), found->path, likeness);
    return rivals == 1 ? found : NULL;
}

GPtrArray *manifest_map(json_t *manifest, const struct holdings *holdings, GError **error) {
    json_t *items = json_object_get(manifest, "holdings");
    g_autoptr(GPtrArray) map = g_ptr_array_new();
    /* With more than the show has, one of these is sure to be left over. */
    g_ptr_array_set_size(map, (int)MIN(json_array_size(items), holdings->items->len + 1));
    for (enum likeness likeness = SAME_PATH; likeness < LIKENESS_COUNT; likeness++) {
        for (guint i = 0; i < map->len; i++) {
            if (!map->pdata[i])
                map->pdata[i] = (void *)find_match(items, i, map, holdings, likeness);
        }
    }
    guint missing = 0;
    if (!g_ptr_array_find(map, NULL, &missing))
        return g_steal_pointer(&map);
    (void)manage_refuse(error, MANAGE_OTHER_SHOW,
                        "The backup holds %s, and this screen's config has no such folder or menu "
                        "that the page can write.",
                        text_at(json_array_get(items, missing), "path"));
    return NULL;
}

static bool tell(struct daemon_client *daemon, json_t *request, GError **error) {
    json_auto_t *reply = daemon_client_ask(daemon, request, error);
    return reply != NULL;
}

/* One by one, so that those that stay are never off the screen. */
static bool unset_others(const json_t *wanted, struct daemon_client *daemon, GError **error) {
    json_auto_t *status = daemon_client_ask(daemon, json_pack("{s:s}", "command", "status"), error);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(status, "variables"), name, value) {
        if (!json_object_get(wanted, name) &&
            !tell(daemon, json_pack("{s:s, s:s}", "command", "unset", "name", name), error))
            return false;
    }
    return status != NULL;
}

bool manifest_set_variables(json_t *manifest, struct daemon_client *daemon, GError **error) {
    json_auto_t *wanted = json_object();
    json_t *item = NULL;
    size_t i = 0;
    json_int_t now = time(NULL);
    json_array_foreach(json_object_get(manifest, "variables"), i, item) {
        const json_t *ends = json_object_get(item, "ends");
        if (!ends || json_integer_value(ends) > now)
            json_object_set(wanted, text_at(item, "name"), item);
    }
    bool is_done = unset_others(wanted, daemon, error);
    const char *name = NULL;
    json_object_foreach(wanted, name, item) {
        const json_t *ends = json_object_get(item, "ends");
        is_done =
            is_done && tell(daemon,
                            json_pack("{s:s, s:{s:s}, s:o*}", "command", "set", "variables", name,
                                      text_at(item, "value"), "seconds",
                                      ends ? json_integer(json_integer_value(ends) - now) : NULL),
                            error);
    }
    if (!is_done)
        g_prefix_error(error, "The files are restored, but not all the variables: ");
    return is_done;
}
