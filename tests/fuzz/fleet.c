/* Any bytes as a message on each of an agent's topics, as a box's reply, and as the config. The
 * broker is a stand-in, which checks that the agent writes only under its own name. */
#include "base/problem.h"
#include "fleet/alert_part.h"
#include "fleet/answers.h"
#include "fleet/command_part.h"
#include "fuzz/fuzz.h"

#include <string.h>

#define NOWHERE "/nonexistent"

struct broker {
    struct {
        message_handler *handler;
        void *data;
    } subscribers[2];
    size_t count;
};

struct broker *broker_create(const struct broker_options *options) {
    return g_new0(struct broker, 1);
}

void broker_destroy(struct broker *broker) {
    g_free(broker);
}

bool broker_is_connected(const struct broker *broker) {
    return true;
}

bool broker_is_sending(const struct broker *broker) {
    return false;
}

void broker_subscribe_all(struct broker *broker, const char *const *filters,
                          message_handler *handler, void *data) {
    g_assert(broker->count < G_N_ELEMENTS(broker->subscribers));
    broker->subscribers[broker->count].handler = handler;
    broker->subscribers[broker->count++].data = data;
}

int broker_publish(struct broker *broker, const struct publication *publication, GError **error) {
    g_assert(g_str_has_prefix(publication->topic, "swelter/box/one/"));
    g_assert(!strpbrk(publication->topic, "+#"));
    return 1;
}

int broker_publish_json(struct broker *broker, struct publication publication, const json_t *body,
                        GError **error) {
    g_assert(json_is_object(body));
    return broker_publish(broker, &publication, error);
}

static void give_to_agent(struct message message) {
    const struct fleet_config config = {.name = "one", .groups = (const char *[]){NULL}};
    const struct agent_part *const parts[] = {&command_part, &alert_part, NULL};
    struct agent *agent = agent_create(&(struct agent_options){
        .config = &config, .socket = NOWHERE, .state = NOWHERE, .parts = parts});
    const struct broker *broker = agent_broker(agent);
    for (int round = 0; round < 3; round++) {
        message.is_retained = round > 0;
        message.time_left = (message.size + round) % 2 ? USEC_NEVER : USEC_PER_SEC;
        for (size_t i = 0; i < broker->count; i++)
            broker->subscribers[i].handler(broker->subscribers[i].data, &message);
    }
    agent_destroy(agent);
}

static void give_to_operator(const struct message *message) {
    char name[] = "one";
    g_autoptr(GPtrArray) boxes = g_ptr_array_new();
    struct box box = {.name = name, .is_online = true};
    g_ptr_array_add(boxes, &box);
    g_autoptr(Answers) answers = answers_create(&(struct answers_options){
        .boxes = boxes, .verb = VERB_SCREENSHOT, .picture_folder = NOWHERE});
    answers_take(answers, message);
    g_assert(answers_are_complete(answers));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct message message = {
        .topic = "swelter/box/one/reply/1", .payload = (const char *)data, .size = size};
    give_to_agent(message);
    give_to_operator(&message);
    g_autoptr(GPtrArray) problems = problems_create();
    struct fleet_config *config = fleet_config_parse("fleet.yaml", message.payload, size, problems);
    g_assert((config == NULL) == (problems_first_error(problems) != NULL));
    if (config)
        fleet_config_destroy(config);
    return 0;
}
