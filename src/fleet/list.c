#include "fleet/list.h"

#include "base/text.h"
#include "ctl/print.h"
#include "fleet/release/follow.h"
#include "fleet/roster.h"

#include <stdio.h>

enum column { NAME, STATE, RELEASE, SLIDE, GROUPS, COLUMN_COUNT };

/* One long name must not push every row off the terminal. */
#define MAX_COLUMN_WIDTH 40

static json_t *problems_of(const struct box *box) {
    return json_object_get(box->status, "problems");
}

static void print_json(const GPtrArray *boxes) {
    (void)fputs("[", stdout);
    for (guint i = 0; i < boxes->len; i++) {
        const struct box *box = boxes->pdata[i];
        json_auto_t *row = json_pack("{s:s, s:b}", "name", box->name, "online", box->is_online);
        json_auto_t *absent = json_pack("{s:n, s:n}", "slide", "release");
        json_object_update_missing(row, box->status);
        json_object_update_missing(row, absent);
        json_object_del(row, "format");
        g_autofree char *text = json_dumps(row, JSON_REAL_PRECISION(15));
        printf("%s\n  %s", i ? "," : "", text);
    }
    puts(boxes->len ? "\n]" : "]");
}

static char *cell_of(const char *text) {
    return text_printable(text && *text ? text : "-");
}

static char **make_row(const struct box *box) {
    g_autoptr(GString) groups = g_string_new(NULL);
    json_t *names = json_object_get(box->status, "groups");
    for (size_t i = 0; i < json_array_size(names); i++)
        g_string_append_printf(groups, "%s@%s", i ? " " : "",
                               json_string_value(json_array_get(names, i)));
    bool has_alert = json_is_object(json_object_get(box->status, "alert"));
    bool is_off = displays_are_off(json_object_get(box->status, "displays"));
    char **row = g_new0(char *, COLUMN_COUNT + 1);
    row[NAME] = cell_of(box->name);
    row[STATE] = cell_of(box->is_online ? "online" : "offline");
    row[RELEASE] = cell_of(message_text(box->status, "release"));
    row[SLIDE] = cell_of(is_off      ? "(display off)"
                         : has_alert ? "(alert)"
                                     : message_text(box->status, "slide"));
    row[GROUPS] = cell_of(groups->str);
    return row;
}

static int width_of(const char *text) {
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar letter = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(letter) ? 0 : 1 + g_unichar_iswide(letter);
    }
    return width;
}

static void print_alert(const json_t *alert) {
    const char *text = message_text(alert, "text"), *slide = message_text(alert, "slide");
    if (!text && !slide)
        return;
    g_autofree char *line = text_printable(text ? text : slide);
    printf("  alert: %s%s (priority %" JSON_INTEGER_FORMAT ")\n", text ? "" : "the slide ", line,
           json_integer_value(json_object_get(alert, "priority")));
}

static void print_notes(const struct box *box) {
    print_alert(json_object_get(box->status, "alert"));
    g_autofree char *update = follow_describe(box->status);
    if (update)
        printf("  update: %s\n", update);
    json_t *problems = problems_of(box);
    for (size_t i = 0; i < json_array_size(problems); i++) {
        g_autofree char *line = text_printable(json_string_value(json_array_get(problems, i)));
        printf("  problem: %s\n", line);
    }
}

static void print_table(const GPtrArray *boxes) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_ptr_array_add(rows, g_strsplit("NAME STATE RELEASE SLIDE GROUPS", " ", -1));
    for (guint i = 0; i < boxes->len; i++)
        g_ptr_array_add(rows, make_row(boxes->pdata[i]));
    int widths[COLUMN_COUNT] = {0};
    for (guint i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        for (int k = 0; k < COLUMN_COUNT; k++)
            widths[k] = CLAMP(width_of(row[k]), widths[k], MAX_COLUMN_WIDTH);
    }
    for (guint i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        for (int k = 0; k < GROUPS; k++)
            printf("%s%*s", row[k], MAX(widths[k] - width_of(row[k]), 0) + 2, "");
        puts(row[GROUPS]);
        if (i > 0)
            print_notes(boxes->pdata[i - 1]);
    }
}

/* Returns the exit status for --check. */
static int print_boxes(const GPtrArray *boxes, bool as_json) {
    unsigned online = 0, troubled = 0;
    for (guint i = 0; i < boxes->len; i++) {
        const struct box *box = boxes->pdata[i];
        online += box->is_online;
        troubled += json_array_size(problems_of(box)) > 0;
    }
    if (as_json) {
        print_json(boxes);
    } else if (boxes->len > 0) {
        print_table(boxes);
        printf("%u online, %u offline, %u with problems\n", online, boxes->len - online, troubled);
    }
    if (troubled > 0)
        return EXIT_REFUSED;
    return online < boxes->len ? EXIT_SILENT : EXIT_SUCCESS;
}

int run_list(const char *config_path, char **words, GError **error) {
    gboolean as_json = FALSE, check = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print all of each status, as JSON", NULL},
        {"check", 0, 0, G_OPTION_ARG_NONE, &check,
         "Exit with 1 if a box has a problem, or 3 if one is offline", NULL},
        {0},
    };
    struct target target;
    g_auto(GStrv) rest = subcommand_parse(words, "[TARGET]", entries, 0, 1, error);
    if (!rest || !target_parse(&target, rest[0] ? rest[0] : "@all", error))
        return EXIT_USAGE;
    g_autoptr(FleetConfig) config = subcommand_config(config_path);
    if (!config)
        return EXIT_USAGE;
    g_autoptr(OperatorLink) link = operator_connect(config, error);
    g_autoptr(Roster) roster = link ? roster_load(link, &target, error) : NULL;
    if (!roster)
        return EXIT_NO_BROKER;
    g_autoptr(GPtrArray) boxes = roster_boxes(roster, error);
    if (!boxes && target.kind != TARGET_ALL)
        return EXIT_REFUSED;
    if (!boxes)
        boxes = g_ptr_array_new();
    int health = print_boxes(boxes, as_json);
    return check ? health : EXIT_SUCCESS;
}
