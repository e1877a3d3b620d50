#include "show/input_reader.h"

#include "command/command.h"
#include "show/values.h"

#include <libevdev/libevdev.h>

static const struct {
    int code;
    const char *command;
} default_keys[] = {
    {KEY_RIGHT, "next"},      {KEY_PAGEDOWN, "next"}, {KEY_LEFT, "previous"},
    {KEY_PAGEUP, "previous"}, {KEY_SPACE, "toggle"},
};

static const char *const key_aliases[][2] = {
    {"escape", "esc"},    {"return", "enter"}, {"pgup", "pageup"},
    {"pgdn", "pagedown"}, {"del", "delete"},
};

void input_spec_init(struct input_spec *input) {
    *input = (struct input_spec){
        .enabled = true,
        .idle = 60 * USEC_PER_SEC,
        .keys = g_hash_table_new(NULL, NULL),
        .touch =
            {[GESTURE_SWIPE_LEFT] = (char *)"next", [GESTURE_SWIPE_RIGHT] = (char *)"previous"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(default_keys); i++)
        g_hash_table_insert(input->keys, GINT_TO_POINTER(default_keys[i].code),
                            (void *)default_keys[i].command);
}

void read_binding(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    const char *line = reader_scalar(reader, node, key->name);
    struct command command = {0};
    g_autoptr(GError) error = NULL;
    if (line && !command_parse_line(&command, line, &error))
        reader_error(reader, node, "%s", error->message);
    command_finish(&command);
    *(char **)field = reader_keep(reader, g_strdup(line));
}

static int key_code(const char *typed) {
    g_autofree char *word = word_normalise(typed);
    g_autoptr(GString) name = g_string_new(word);
    g_string_replace(name, "_", "", 0);
    for (size_t i = 0; i < G_N_ELEMENTS(key_aliases); i++) {
        if (g_str_equal(name->str, key_aliases[i][0]))
            g_string_assign(name, key_aliases[i][1]);
    }
    g_string_ascii_up(g_string_prepend(name, "KEY_"));
    int code = libevdev_event_code_from_name(EV_KEY, name->str);
    /* A few of the kernel's names have underscores of their own. */
    g_string_printf(name, "KEY_%s", word);
    return code >= 0 ? code : libevdev_event_code_from_name(EV_KEY, g_string_ascii_up(name)->str);
}

static void read_key(struct reader *reader, yaml_node_t *name, yaml_node_t *value, void *keys) {
    const char *typed = (const char *)name->data.scalar.value;
    char *line = NULL;
    int code = key_code(typed);
    if (code < 0)
        reader_error(reader, name,
                     "no key is named \"%s\"; `swelterctl watch` names each as it is pressed",
                     typed);
    read_binding(reader, value, &(struct key){.name = typed}, &line);
    g_hash_table_insert(keys, GINT_TO_POINTER(code), line);
}

static void read_key_bindings(struct reader *reader, yaml_node_t *node, const struct key *key,
                              void *field) {
    GHashTable *keys = *(GHashTable **)field;
    g_hash_table_remove_all(keys);
    reader_each_pair(reader, node, key->name, true, read_key, keys);
}

static const struct key touch_keys[] = {
    {"tap", read_binding, GESTURE_TAP * sizeof(char *), 0, 0, NULL},
    {"swipe_left", read_binding, GESTURE_SWIPE_LEFT * sizeof(char *), 0, 0, NULL},
    {"swipe_right", read_binding, GESTURE_SWIPE_RIGHT * sizeof(char *), 0, 0, NULL},
    {"swipe_up", read_binding, GESTURE_SWIPE_UP * sizeof(char *), 0, 0, NULL},
    {"swipe_down", read_binding, GESTURE_SWIPE_DOWN * sizeof(char *), 0, 0, NULL},
    {0},
};

static void read_touch(struct reader *reader, yaml_node_t *node, const struct key *key,
                       void *field) {
    for (int gesture = 0; gesture < GESTURE_COUNT; gesture++)
        ((char **)field)[gesture] = NULL;
    read_keys(reader, node, key, field);
}

static const struct key input_keys[] = {
    {"idle", read_duration, offsetof(struct input_spec, idle), 0, 86400, NULL},
    {"keys", read_key_bindings, offsetof(struct input_spec, keys), 0, 0, NULL},
    {"touch", read_touch, offsetof(struct input_spec, touch), 0, 0, touch_keys},
    {0},
};

void read_input(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    struct input_spec *input = field;
    input->place = node_place(node);
    if (node->type == YAML_MAPPING_NODE)
        reader_mapping(reader, node, key->name, input_keys, input);
    else
        read_bool(reader, node, key, &input->enabled);
}
