#include "fleet/forget.h"

#include "base/problem.h"
#include "fleet/roster.h"

#include <stdio.h>

static void note_topic(void *topics, const struct message *message) {
    if (message->is_retained)
        g_ptr_array_add(topics, g_strdup(message->topic));
}

/* NULL if the broker fails. */
static GPtrArray *find_retained(struct operator_link *link, const struct target *target,
                                GError **error) {
    g_autoptr(GPtrArray) topics = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *to = topic_to(target, "#");
    g_autofree char *from = target->kind == TARGET_BOX ? topic_from(target->name, "#") : NULL;
    bool is_read =
        operator_subscribe(link, (const char *[]){to, from, NULL}, note_topic, topics, error);
    operator_forget(link, topics);
    return is_read ? g_steal_pointer(&topics) : NULL;
}

static bool check_gone(const struct target *target, const struct box *box, GError **error) {
    if (target->kind != TARGET_BOX)
        return refuse(error, "%s is still in that group; only an empty one can be forgotten",
                      box->name);
    if (box->is_online)
        return refuse(error, "%s is online; stop its agent or remove its login first", box->name);
    return true;
}

int run_forget(const char *config_path, char **words, GError **error) {
    struct target target;
    g_auto(GStrv) rest = subcommand_parse(words, "TARGET", NULL, 1, 1, error);
    g_autoptr(FleetConfig) config =
        rest && target_parse(&target, rest[0], error) ? subcommand_config(config_path) : NULL;
    if (!config)
        return EXIT_USAGE;
    g_autoptr(OperatorLink) link = operator_connect(config, error);
    g_autoptr(Roster) roster = link ? roster_load(link, &target, error) : NULL;
    g_autoptr(GPtrArray) topics = roster ? find_retained(link, &target, error) : NULL;
    if (!topics)
        return EXIT_NO_BROKER;
    /* Orders can be kept for a target that has no box. */
    g_autoptr(GPtrArray) boxes = roster_boxes(roster, topics->len ? NULL : error);
    if (boxes ? !check_gone(&target, boxes->pdata[0], error) : topics->len == 0)
        return EXIT_REFUSED;
    for (guint i = 0; i < topics->len; i++) {
        struct publication removal = {.topic = topics->pdata[i], .retain = true};
        if (!operator_publish(link, removal, NULL, error))
            return EXIT_NO_BROKER;
    }
    printf("%s is forgotten\n", rest[0]);
    return EXIT_SUCCESS;
}
