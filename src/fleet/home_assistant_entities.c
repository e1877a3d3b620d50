/* The states are read by templates from the status that a box sends anyway, so they cost no
 * messages. The templates are constants: users' text only ever passes through them as a value. */
#include "fleet/home_assistant_entities.h"

#include "build_config.h"
#include "fleet/message.h"
#include "fleet/topics.h"

#define COMMAND(fields) "{\"format\":" G_STRINGIFY(FLEET_FORMAT) fields "}"
/* Home Assistant refuses a longer state. */
#define CUT_TO_FIT "[:255]"
#define MAX_SETTINGS 5

struct entity {
    const char *component, *id, *name;
    const char *command;    /* the last level of its topic */
    const char *state;      /* a template of the status, in which None means unknown */
    const char *attributes; /* likewise */
    const char *image_kind;
    const char *settings[MAX_SETTINGS][2];
};

static const struct entity entities[] = {
    {
        .component = "switch",
        .id = "power",
        .name = "Power",
        .command = "power",
        .state = "{{ (value_json.displays | selectattr('power') | list | count > 0)"
                 " if value_json.displays else None }}",
        .settings = {{"payload_on", COMMAND(",\"state\":\"on\"")},
                     {"payload_off", COMMAND(",\"state\":\"off\"")},
                     {"state_on", "True"},
                     {"state_off", "False"},
                     {"icon", "mdi:television"}},
    },
    {
        .component = "button",
        .id = "schedule",
        .name = "Follow schedule",
        .command = "power",
        .settings = {{"payload_press", COMMAND(",\"state\":\"auto\"")},
                     {"icon", "mdi:calendar-clock"}},
    },
    {
        .component = "button",
        .id = "next",
        .name = "Next slide",
        .command = "next",
        .settings = {{"payload_press", COMMAND("")}, {"icon", "mdi:skip-next"}},
    },
    {
        .component = "sensor",
        .id = "slide",
        .name = "Slide",
        .state = "{{ value_json.slide" CUT_TO_FIT " if value_json.slide else None }}",
        .settings = {{"icon", "mdi:image"}},
    },
    {
        .component = "binary_sensor",
        .id = "problems",
        .name = "Problems",
        .state = "{{ 'ON' if value_json.problems else 'OFF' }}",
        .attributes = "{{ {'problems': value_json.problems} | tojson }}",
        .settings = {{"device_class", "problem"}},
    },
    {
        .component = "text",
        .id = "alert",
        .name = "Alert",
        .command = "alert",
        .state = "{{ (value_json.alert.text or value_json.alert.slide)" CUT_TO_FIT
                 " if value_json.alert else '' }}",
        .settings = {{"command_template", COMMAND(",\"text\":{{ value | tojson }} ")},
                     {"icon", "mdi:alert"}},
    },
    {
        .component = "image",
        .id = "picture",
        .name = "Picture",
        .image_kind = HOME_PICTURE_KIND,
        .settings = {{"content_type", "image/png"}},
    },
    {
        .component = "button",
        .id = "take_picture",
        .name = "Take picture",
        .command = "picture",
        .settings = {{"payload_press", COMMAND("")}, {"icon", "mdi:camera"}},
    },
};

bool home_assistant_takes_name(const char *name) {
    return name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-")] == '\0';
}

static void set_text(json_t *config, const char *key, const char *text) {
    json_object_set_new(config, key, json_string(text));
}

static void set_box_topic(json_t *config, const char *key, const char *name, const char *kind) {
    g_autofree char *topic = topic_from(name, kind);
    set_text(config, key, topic);
}

static json_t *describe(const struct entity *entity, const char *name) {
    /* No name has a colon, so no two boxes share an id. */
    json_t *config = json_pack(
        "{s:s, s:o, s:{s:[o], s:s, s:s, s:s}, s:{s:s, s:s}}", "name", entity->name, "unique_id",
        json_sprintf("swelter:%s:%s", name, entity->id), "device", "identifiers",
        json_sprintf("swelter:%s", name), "name", name, "model", "Swelter", "sw_version",
        SWELTER_VERSION, "origin", "name", "swelter-fleet", "sw_version", SWELTER_VERSION);
    set_box_topic(config, "availability_topic", name, "presence");
    set_text(config, "availability_template", "{{ 'online' if value_json.online else 'offline' }}");
    if (entity->command) {
        g_autofree char *kind = g_strconcat(HOME_KIND "/", entity->command, NULL);
        g_autofree char *topic = topic_to(&(struct target){.kind = TARGET_BOX, .name = name}, kind);
        set_text(config, "command_topic", topic);
    }
    if (entity->state) {
        set_box_topic(config, "state_topic", name, "status");
        set_text(config, "value_template", entity->state);
    }
    if (entity->attributes) {
        set_box_topic(config, "json_attributes_topic", name, "status");
        set_text(config, "json_attributes_template", entity->attributes);
    }
    if (entity->image_kind)
        set_box_topic(config, "image_topic", name, entity->image_kind);
    for (size_t i = 0; i < MAX_SETTINGS && entity->settings[i][0]; i++)
        set_text(config, entity->settings[i][0], entity->settings[i][1]);
    return config;
}

json_t *home_assistant_entities(const char *name) {
    json_t *configs = json_object();
    for (const struct entity *entity = entities; entity < entities + G_N_ELEMENTS(entities);
         entity++) {
        g_autofree char *topic = g_strdup_printf(DISCOVERY_PREFIX "/%s/%s/%s/config",
                                                 entity->component, name, entity->id);
        json_object_set_new(configs, topic, describe(entity, name));
    }
    return configs;
}
