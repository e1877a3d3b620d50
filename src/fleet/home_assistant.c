#include "fleet/home_assistant.h"

#include "base/log.h"
#include "base/problem.h"
#include "base/text.h"
#include "fleet/home_assistant_entities.h"
#include "fleet/state_file.h"
#include "fleet/topics.h"

#define BIRTH_TOPIC DISCOVERY_PREFIX "/status"
/* It says whether the entities are `announced`, and whether Home Assistant was `heard`. */
#define RECORD_FILE "home-assistant.json"

#define PICTURE_WIDTH 480
#define PICTURE_GAP_MS 60000
/* After a command: time for a transition to end. */
#define PICTURE_DELAY_MS 2000
/* Boxes answer a birth message at random within this time. */
#define BIRTH_SPREAD_MS 3000

struct home {
    struct agent *agent;
    const struct fleet_config *config;
    bool is_announced;
    /* Pictures cost traffic, so a fleet with no Home Assistant sends none. */
    bool was_heard, is_away;
    guint announce_timer, picture_timer;
    usec picture_at;
    bool is_taking_picture;
    char *picture_hash; /* of the one that the broker has */
};

static void read_record(struct home *home) {
    json_auto_t *record = state_file_load(home->agent, RECORD_FILE);
    home->is_announced = json_is_true(json_object_get(record, "announced"));
    home->was_heard = json_is_true(json_object_get(record, "heard"));
}

static void write_record(struct home *home, bool is_announced) {
    json_auto_t *record = json_pack("{s:i, s:b, s:b}", "format", FLEET_FORMAT, "announced",
                                    is_announced, "heard", is_announced && home->was_heard);
    if (state_file_save(home->agent, RECORD_FILE, record))
        home->is_announced = is_announced;
}

/* With no bytes, it removes what the broker has. */
static bool retain(const struct home *home, const char *topic, const void *bytes, size_t size) {
    struct publication publication = {
        .topic = topic, .payload = bytes, .size = size, .retain = true};
    return broker_publish(agent_broker(home->agent), &publication, NULL) > 0;
}

static void on_picture(void *data, json_t *reply, const GError *error) {
    struct home *home = data;
    home->is_taking_picture = false;
    const char *encoded = message_text(reply, "png");
    if (!encoded)
        return;
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, encoded, -1);
    if (g_strcmp0(hash, home->picture_hash) == 0)
        return;
    gsize size = 0;
    g_autofree guchar *png = g_base64_decode(encoded, &size);
    g_autofree char *topic = topic_from(home->config->name, HOME_PICTURE_KIND);
    g_free(home->picture_hash);
    home->picture_hash = retain(home, topic, png, size) ? g_steal_pointer(&hash) : NULL;
}

static gboolean take_picture(void *data);

static void take_picture_within(struct home *home, guint milliseconds) {
    usec at = clock_monotonic() + (milliseconds * USEC_PER_MSEC);
    if (!home->was_heard || (home->picture_timer && home->picture_at <= at))
        return;
    g_clear_handle_id(&home->picture_timer, g_source_remove);
    home->picture_at = at;
    home->picture_timer = g_timeout_add(milliseconds, take_picture, home);
}

static gboolean take_picture(void *data) {
    struct home *home = data;
    home->picture_timer = 0;
    if (home->is_away || !agent_is_synced(home->agent))
        return G_SOURCE_REMOVE;
    take_picture_within(home, home->is_taking_picture ? PICTURE_DELAY_MS : PICTURE_GAP_MS);
    if (home->is_taking_picture)
        return G_SOURCE_REMOVE;
    home->is_taking_picture = true;
    agent_call(home->agent,
               json_pack("{s:s, s:i}", "command", "screenshot", "width", PICTURE_WIDTH), on_picture,
               home);
    return G_SOURCE_REMOVE;
}

static void publish_entities(const struct home *home) {
    json_auto_t *entities = home_assistant_entities(home->config->name);
    for (void *at = json_object_iter(entities); at; at = json_object_iter_next(entities, at)) {
        struct publication publication = {.topic = json_object_iter_key(at), .retain = true};
        broker_publish_json(agent_broker(home->agent), publication,
                            home->config->home_assistant ? json_object_iter_value(at) : NULL, NULL);
    }
}

static gboolean announce(void *data) {
    struct home *home = data;
    home->announce_timer = 0;
    if (!home->is_announced)
        write_record(home, true);
    publish_entities(home);
    /* The broker may have lost the last one. */
    g_clear_pointer(&home->picture_hash, g_free);
    take_picture_within(home, PICTURE_DELAY_MS);
    return G_SOURCE_REMOVE;
}

static void withdraw(struct home *home) {
    g_autofree char *topic = topic_from(home->config->name, HOME_PICTURE_KIND);
    publish_entities(home);
    if (retain(home, topic, "", 0))
        write_record(home, false);
}

static void note_presence(struct home *home) {
    home->is_away = false;
    if (home->was_heard)
        return;
    home->was_heard = true;
    write_record(home, true);
}

static bool says(const struct message *message, const char *word) {
    return message->size == strlen(word) && memcmp(message->payload, word, message->size) == 0;
}

static void on_birth(void *data, const struct message *message) {
    struct home *home = data;
    if (says(message, "offline"))
        home->is_away = true;
    if (!says(message, "online"))
        return;
    note_presence(home);
    if (!message->is_retained && !home->announce_timer)
        home->announce_timer =
            g_timeout_add(g_random_int_range(0, BIRTH_SPREAD_MS), announce, home);
}

/* Only these fields reach the daemon. With no priority, an urgent alert can be neither replaced nor
 * ended from here. NULL if it is no command. */
static json_t *request_for(const char *command, const json_t *body) {
    const char *state = message_text(body, "state"), *given = message_text(body, "text");
    if (g_str_equal(command, "next"))
        return json_pack("{s:s}", "command", "next");
    if (g_str_equal(command, "power") && state)
        return json_pack("{s:s, s:s}", "command", "power", "state", state);
    if (!g_str_equal(command, "alert") || !given)
        return NULL;
    g_autofree char *copy = g_strdup(given);
    const char *text = text_strip(copy);
    return *text ? json_pack("{s:s, s:s}", "command", "alert", "text", text)
                 : json_pack("{s:s}", "command", "dismiss");
}

static void on_done(void *data, json_t *reply, const GError *error) {
    if (error)
        log_warning("a command from Home Assistant failed: %s", error->message);
    take_picture_within(data, PICTURE_DELAY_MS);
}

static void on_command(void *data, const struct message *message) {
    struct home *home = data;
    /* One that the broker kept would run again on every connection. */
    if (message->is_retained || message->size == 0)
        return;
    const char *command = strrchr(message->topic, '/') + 1;
    g_autoptr(GError) error = NULL;
    json_auto_t *body = message_parse(message, &error);
    json_t *request = body ? request_for(command, body) : NULL;
    if (!request && (!body || !g_str_equal(command, "picture"))) {
        log_warning("ignored a message on %s: %s", message->topic,
                    error ? error->message : "it is no command; see swelter-fleet(1)");
        return;
    }
    note_presence(home);
    if (request)
        agent_call(home->agent, request, on_done, home);
    else
        take_picture_within(home, 0);
}

static void on_synced(void *data) {
    struct home *home = data;
    /* Its birth message may have come while we were not connected. */
    home->is_away = false;
    g_clear_handle_id(&home->announce_timer, g_source_remove);
    if (home->config->home_assistant)
        announce(home);
    else if (home->is_announced)
        withdraw(home);
}

static void *create(struct agent *agent) {
    const struct agent_options *options = agent_options(agent);
    const char *name = options->config->name;
    if (!home_assistant_takes_name(name)) {
        if (options->config->home_assistant)
            log_info("Home Assistant will not find %s: it takes only A-Z, a-z, 0-9, - and _", name);
        return NULL;
    }
    struct home *home = g_new(struct home, 1);
    *home = (struct home){.agent = agent, .config = options->config};
    read_record(home);
    if (home->config->home_assistant) {
        g_autofree char *commands =
            topic_to(&(struct target){.kind = TARGET_BOX, .name = name}, HOME_KIND "/+");
        broker_subscribe(agent_broker(agent), commands, on_command, home);
        broker_subscribe(agent_broker(agent), BIRTH_TOPIC, on_birth, home);
    }
    return home;
}

static void destroy(void *data) {
    struct home *home = data;
    g_clear_handle_id(&home->announce_timer, g_source_remove);
    g_clear_handle_id(&home->picture_timer, g_source_remove);
    g_free(home->picture_hash);
    g_free(home);
}

const struct agent_part home_assistant_part = {
    .create = create,
    .destroy = destroy,
    .synced = on_synced,
};
