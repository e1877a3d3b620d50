#include "fleet/plays/report.h"

#include "base/log.h"
#include "base/problem.h"
#include "base/text.h"
#include "fleet/files.h"
#include "fleet/operator.h"
#include "fleet/plays/collect.h"
#include "fleet/plays/tally.h"
#include "fleet/rclone.h"
#include "fleet/topics.h"

#include <csv.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

struct report {
    char *from, *until;
    GPtrArray *rows; /* each a vector of enum column */
    bool is_whole;
};

enum column { LABEL, BOX, DAY, PLAYS, COLUMN_COUNT };

static bool check_days(const struct report *report, GError **error) {
    if (!report->from || !report->until)
        return refuse(error, "report needs --from and --until, with days such as 2027-03-01");
    const char *wrong = tally_is_day(report->from) ? report->until : report->from;
    if (!tally_is_day(wrong))
        return refuse(error, "\"%s\" is no day; write the year, month and day, as in 2027-03-01",
                      wrong);
    if (strcmp(report->from, report->until) > 0)
        return refuse(error, "--from %s is after --until %s", report->from, report->until);
    return true;
}

/* Only the months that are asked for, or all if that is many years. */
static char *month_filter(const struct report *report) {
    GString *months = g_string_new("--include=/" PLAYS_FOLDER "/*/{");
    long first = strtol(report->from, NULL, 10) * 12 + strtol(report->from + 5, NULL, 10) - 1;
    long last = strtol(report->until, NULL, 10) * 12 + strtol(report->until + 5, NULL, 10) - 1;
    for (long month = first; month <= last && last - first < 120; month++)
        g_string_append_printf(months, "%04ld-%02ld,", month / 12, (month % 12) + 1);
    if (last - first >= 120)
        g_string_append(months, "*,");
    g_string_append(g_string_truncate(months, months->len - 1), "}.*.json");
    return g_string_free(months, FALSE);
}

static bool download(const struct report *report, const char *store, const char *folder,
                     GError **error) {
    g_autofree char *filter = month_filter(report);
    g_autoptr(GError) failure = NULL;
    /* From its top, so that a store that is not there is an error, and one with no plays is not. */
    const char *options[] = {"copy", filter, "--max-size=64M", "--transfers=16", NULL};
    if (rclone_run(&(struct rclone_call){.options = options, .from = store, .to = folder},
                   &failure))
        return true;
    return refuse(error, "cannot read the plays in the store: %s", failure->message);
}

static void add_rows(const struct report *report, const char *box, json_t *days) {
    const char *day = NULL, *label = NULL;
    json_t *labels = NULL, *plays = NULL;
    json_object_foreach(days, day, labels) {
        json_object_foreach(labels, label, plays) {
            char **row = g_new0(char *, COLUMN_COUNT + 1);
            row[LABEL] = text_printable(label);
            row[BOX] = g_strdup(box);
            row[DAY] = g_strdup(day);
            row[PLAYS] = g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(plays));
            g_ptr_array_add(report->rows, row);
        }
    }
}

static void add_box(struct report *report, const char *top, const char *box) {
    g_autofree char *path = g_build_filename(top, box, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    json_auto_t *days = json_object();
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        g_autoptr(GError) error = NULL;
        json_auto_t *tally = tally_load(file, &error);
        if (!tally) {
            log_error(PLAYS_FOLDER "/%s/%s in the store is left out, since %s", box, name,
                      error->message);
            report->is_whole = false;
            continue;
        }
        /* Under another name it is a copy, as a synchronising program makes in a conflict. */
        g_autofree char *own = g_strdup_printf("%.*s.%s.json", MONTH_LENGTH, name, order_id(tally));
        if (g_str_equal(name, own))
            tally_add(days, json_object_get(tally, "days"), report->from, report->until);
    }
    add_rows(report, box, days);
}

static bool read_store(struct report *report, const char *store, GError **error) {
    g_autofree char *top = g_dir_make_tmp("swelter-plays-XXXXXX", error);
    if (!top)
        return false;
    bool is_read = download(report, store, top, error);
    g_autofree char *plays = g_build_filename(top, PLAYS_FOLDER, NULL);
    g_autoptr(GDir) folder = is_read ? g_dir_open(plays, 0, NULL) : NULL;
    for (const char *box = NULL; folder && (box = g_dir_read_name(folder));) {
        if (fleet_name_check(box, NULL))
            add_box(report, plays, box);
    }
    files_remove(top);
    return is_read;
}

static int compare_rows(const void *a, const void *b) {
    char **first = *(char **const *)a, **second = *(char **const *)b;
    int order = 0;
    for (int column = 0; order == 0 && column < PLAYS; column++)
        order = strcmp(first[column], second[column]);
    return order;
}

/* A spreadsheet would run a cell that starts like a formula, but not after an apostrophe. */
static void print_label(const char *label) {
    g_autofree char *plain = g_utf8_normalize(label, -1, G_NORMALIZE_NFKC);
    const char *start = text_strip(plain);
    g_autofree char *cell = g_strconcat(*start && strchr("=+-@", *start) ? "'" : "", label, NULL);
    csv_fwrite(stdout, cell, strlen(cell));
}

static bool print_rows(GPtrArray *rows, bool has_bom, GError **error) {
    g_ptr_array_sort(rows, compare_rows);
    printf("%slabel,box,day,plays\n", has_bom ? "\ufeff" : "");
    for (guint i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        print_label(row[LABEL]);
        printf(",%s,%s,%s\n", row[BOX], row[DAY], row[PLAYS]);
    }
    if (fflush(stdout) != 0 || ferror(stdout))
        return refuse(error, "cannot write the report: %s", g_strerror(errno));
    return true;
}

int run_report(const char *config_path, char **words, GError **error) {
    g_autofree char *from = NULL, *until = NULL;
    gboolean only_stored = FALSE, has_bom = FALSE;
    const GOptionEntry entries[] = {
        {"from", 0, 0, G_OPTION_ARG_STRING, (void *)&from, "The first day", "DATE"},
        {"until", 0, 0, G_OPTION_ARG_STRING, (void *)&until, "The last day", "DATE"},
        {"stored", 0, 0, G_OPTION_ARG_NONE, &only_stored, "Do not ask the boxes first", NULL},
        {"bom", 0, 0, G_OPTION_ARG_NONE, &has_bom, "Mark it as UTF-8, as Excel needs", NULL},
        {0},
    };
    g_auto(GStrv) rest = subcommand_parse(words, "--from DATE --until DATE", entries, 0, 0, error);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    struct report report = {.from = from, .until = until, .rows = rows, .is_whole = true};
    if (!rest || !check_days(&report, error))
        return EXIT_USAGE;
    g_autoptr(FleetConfig) config = subcommand_config(config_path);
    if (config && !config->store)
        log_error("%s needs a store, since that is where plays are kept", config_path);
    if (!config || !config->store)
        return EXIT_USAGE;
    if (!only_stored)
        plays_collect(config);
    if (!read_store(&report, config->store, error) || !print_rows(rows, has_bom, error))
        return EXIT_REFUSED;
    if (rows->len == 0)
        log_warning("the store has no plays from %s until %s", from, until);
    return report.is_whole ? EXIT_SUCCESS : EXIT_REFUSED;
}
