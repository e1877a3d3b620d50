#include "fleet/forget.h"

#include "base/problem.h"
#include "fleet/roster.h"

#include <stdio.h>

static void note_topic(void *topics, const struct message *message) {
    if (message->is_retained)
        g_ptr_array_add(topics, g_strdup(message->topic));
}

static bool remove_retained(struct operator_link *link, const struct target *target,
                            GError **error) {
    g_autoptr(GPtrArray) topics = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *from = topic_from(target->name, "#");
    g_autofree char *to = topic_to(target, "#");
    bool is_good =
        operator_subscribe(link, (const char *[]){from, to, NULL}, note_topic, topics, error);
    operator_forget(link, topics);
    for (guint i = 0; is_good && i < topics->len; i++)
        is_good = operator_publish(
            link, (struct publication){.topic = topics->pdata[i], .retain = true}, NULL, error);
    return is_good;
}

int run_forget(const char *config_path, char **words, GError **error) {
    g_auto(GStrv) rest = subcommand_parse(words, "NAME", NULL, 1, 1, error);
    g_autoptr(FleetConfig) config =
        rest && fleet_name_check(rest[0], error) ? subcommand_config(config_path) : NULL;
    if (!config)
        return EXIT_USAGE;
    const struct target target = {TARGET_BOX, rest[0]};
    g_autoptr(OperatorLink) link = operator_connect(config, error);
    g_autoptr(Roster) roster = link ? roster_load(link, &target, error) : NULL;
    if (!roster)
        return EXIT_NO_BROKER;
    g_autoptr(GPtrArray) boxes = roster_boxes(roster, error);
    if (!boxes)
        return EXIT_REFUSED;
    if (((const struct box *)boxes->pdata[0])->is_online) {
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING,
                    "%s is online; stop its agent or remove its login first", target.name);
        return EXIT_REFUSED;
    }
    if (!remove_retained(link, &target, error))
        return EXIT_NO_BROKER;
    printf("%s is forgotten\n", target.name);
    return EXIT_SUCCESS;
}
