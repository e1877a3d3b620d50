#include "fleet/config.h"

#include "fleet/topics.h"
#include "show/document.h"
#include "show/listing.h"
#include "show/parts.h"
#include "show/values.h"

#include <string.h>

#define MAX_GROUPS 32
#define PLAIN_PORT 1883
#define TLS_PORT 8883

static void read_broker(struct reader *reader, yaml_node_t *node, const struct key *key,
                        void *field) {
    const char *text = reader_scalar(reader, node, key->name);
    if (!text)
        return;
    g_autoptr(GUri) uri = g_uri_parse(text, G_URI_FLAGS_NONE, NULL);
    const char *host = uri ? g_uri_get_host(uri) : NULL;
    bool tls = uri && g_str_equal(g_uri_get_scheme(uri), "mqtts");
    if (strchr(text, '@')) {
        reader_error(reader, node, "give the user and the password as user and password_file");
    } else if (!host || !*host || (!tls && !g_str_equal(g_uri_get_scheme(uri), "mqtt")) ||
               strlen(g_uri_get_path(uri)) > 1 || g_uri_get_port(uri) == 0) {
        reader_error(reader, node,
                     "broker takes an address such as mqtts://example.org:8883, not \"%s\"", text);
    } else {
        int usual = tls ? TLS_PORT : PLAIN_PORT;
        *(struct broker_address *)field = (struct broker_address){
            .url = reader_keep(reader, g_strdup(text)),
            .host = reader_keep(reader, g_strdup(host)),
            .port = g_uri_get_port(uri) > 0 ? g_uri_get_port(uri) : usual,
            .tls = tls,
        };
    }
}

static void read_name(struct reader *reader, yaml_node_t *node, const struct key *key,
                      void *field) {
    const char *text = reader_scalar(reader, node, key->name);
    g_autoptr(GError) error = NULL;
    if (text && !fleet_name_check(text, &error))
        reader_error(reader, node, "%s", error->message);
    else if (text)
        *(const char **)field = reader_keep(reader, g_strdup(text));
}

static void read_groups(struct reader *reader, yaml_node_t *node, const struct key *key,
                        void *field) {
    const char **groups = *(const char ***)field;
    if (node_count(node) > MAX_GROUPS) {
        reader_error(reader, node, "a box can be in at most %d groups", MAX_GROUPS);
        return;
    }
    for (size_t i = 0, count = 0; i < node_count(node); i++) {
        const char *name = NULL;
        read_name(reader, node_item(node, i), key, (void *)&name);
        if (name && g_ascii_strcasecmp(name, "all") != 0 && !g_strv_contains(groups, name))
            groups[count++] = name;
    }
}

static void read_file(struct reader *reader, yaml_node_t *node, const struct key *key,
                      void *field) {
    const char *text = NULL;
    read_text(reader, node, key, (void *)&text);
    g_autofree char *folder = g_canonicalize_filename(node_file(node)->folder, NULL);
    if (text && text[0] == '~')
        reader_error(reader, node, "%s cannot start with ~; write the whole path", key->name);
    else if (text)
        *(const char **)field = reader_keep(reader, g_canonicalize_filename(text, folder));
}

/* To rclone, a colon before the first slash makes it a remote. */
static void read_store(struct reader *reader, yaml_node_t *node, const struct key *key,
                       void *field) {
    read_text(reader, node, key, field);
    const char *text = *(const char **)field;
    if (text && text[strcspn(text, ":/")] != ':')
        read_file(reader, node, key, field);
}

static void refuse_password(struct reader *reader, yaml_node_t *node, const struct key *key,
                            void *field) {
    reader_error(reader, node, "put the password in a file, and name that as password_file");
}

#define AT(field) offsetof(struct fleet_config, field)

static const struct key keys[] = {
    {"broker", read_broker, AT(broker), 0, 0, NULL},
    {"ca", read_file, AT(ca), 1, 4096, NULL},
    {"user", read_text, AT(user), 1, 256, NULL},
    {"password_file", read_file, AT(password_file), 1, 4096, NULL},
    {"password", refuse_password, 0, 0, 0, NULL},
    {"cert", read_file, AT(cert), 1, 4096, NULL},
    {"key", read_file, AT(key), 1, 4096, NULL},
    {"name", read_name, AT(name), 0, 0, NULL},
    {"groups", read_groups, AT(groups), 0, 0, NULL},
    {"store", read_store, AT(store), 1, 4096, NULL},
    {"home_assistant", read_bool, AT(home_assistant), 0, 0, NULL},
    {0},
};

static const char *find_conflict(const struct fleet_config *config) {
    if (!config->broker.url)
        return "broker is missing; add a line such as \"broker: mqtts://example.org\"";
    if (!config->broker.tls && (config->ca || config->cert))
        return "ca and cert are for TLS, so the broker's address must start with mqtts://";
    if (!config->cert != !config->key)
        return "cert and key go together; give both";
    return NULL;
}

struct fleet_config *fleet_config_parse(const char *path, const char *text, size_t length,
                                        GPtrArray *problems) {
    struct fleet_config *config = g_new(struct fleet_config, 1);
    *config = (struct fleet_config){.name = g_get_host_name(),
                                    .home_assistant = true,
                                    .arena = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(document_close);
    g_autoptr(GHashTable) layers = g_hash_table_new_full(NULL, NULL, g_free, NULL);
    struct reader reader = {.path = path,
                            .files = files,
                            .layers = layers,
                            .problems = problems,
                            .arena = config->arena};
    config->groups = reader_allocate(&reader, MAX_GROUPS + 1, sizeof(char *));
    yaml_node_t *root = document_open(&reader, path, text, length);
    if (root)
        reader_mapping(&reader, root, "the fleet's config", keys, config);
    const char *conflict = reader.failed ? NULL : find_conflict(config);
    if (conflict)
        reader_report(&reader, SEVERITY_ERROR, (struct place){0}, "%s", conflict);
    if (config->password_file && !config->user)
        config->user = config->name;
    if (reader.failed)
        g_clear_pointer(&config, fleet_config_destroy);
    return config;
}

struct fleet_config *fleet_config_load(const char *path, GPtrArray *problems) {
    g_autoptr(Listing) listing = listing_source_direct(NULL, path, LIST_TEXT);
    if (!listing->text) {
        problems_extend(problems, listing->problems);
        if (!problems_first_error(problems))
            problems_add(problems, SEVERITY_ERROR, path, (struct place){0},
                         "there is no such file; `man swelter-fleet` says what to write in it");
        return NULL;
    }
    size_t length = 0;
    const char *text = g_bytes_get_data(listing->text, &length);
    return fleet_config_parse(path, text ? text : "", length, problems);
}

void fleet_config_destroy(struct fleet_config *config) {
    g_ptr_array_unref(config->arena);
    g_free(config);
}
