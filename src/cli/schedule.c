/* Goes through a day minute by minute, and prints each stretch in which the same things play. */
#include "cli/schedule.h"

#include "base/text.h"
#include "build_config.h"
#include "cli/options.h"
#include "cli/show_scope.h"
#include "media/load.h"
#include "player/cue.h"
#include "show/show_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MINUTE (60 * USEC_PER_SEC)
/* Of one folder. */
#define MAX_NAMES 6
#define MAX_LABEL 40

struct day {
    GDateTime *start, *end;
    struct scope_request request;
    struct worker *worker;
    GPtrArray *problems;
};

static void add_line(GString *text, const char *indent, const char *line) {
    g_autofree char *printable = text_printable(line);
    g_string_append_printf(text, "%s%s\n", indent, printable);
}

static void add_notes(GString *line, const struct slide_spec *spec, struct rotation rotation) {
    static const char *const orders[] = {"", ", oldest first", ", newest first", ", shuffled"};
    g_autoptr(GString) notes = g_string_new(NULL);
    if (rotation.take > 0)
        g_string_append_printf(notes, ", %d at a time", rotation.take);
    g_string_append(notes, orders[rotation.order]);
    if (rotation.every > 1)
        g_string_append_printf(notes, ", once in %d rounds", rotation.every);
    if (spec->label)
        g_string_append_printf(notes, ", label %s", spec->label);
    if (notes->len > 0)
        g_string_append_printf(line, "  (%s)", notes->str + strlen(", "));
}

static bool plays(const struct entry *entry, const struct moment *moment) {
    return !entry->spec->hidden && moment_has_slide(moment, entry->spec);
}

/* Those of a folder's playlist are named one by one, since each may have its own schedule. */
static void describe_group(GString *text, const char *indent, const struct playlist *playlist,
                           const struct group *group, const struct moment *moment) {
    const struct entry *entries = playlist->entries + group->first, *first = NULL;
    g_autoptr(GString) line = g_string_new(NULL);
    size_t named = 0;
    for (size_t i = 0; i < MIN(group->count, group->listed_count + MAX_NAMES); i++) {
        if (!plays(&entries[i], moment))
            continue;
        g_string_append_printf(line, "%s%s", first ? ", " : "", entries[i].name);
        first = first ? first : &entries[i];
        named += i >= group->listed_count;
    }
    if (!first)
        return;
    if (named > 0 && group->count > group->listed_count + named)
        g_string_append_printf(line, " and %zu more", group->count - group->listed_count - named);
    add_notes(line, first->spec, group->rotation);
    add_line(text, indent, line->str);
}

static void describe_playlist(GString *text, const char *indent, const struct playlist *playlist,
                              const struct moment *moment) {
    size_t start = text->len;
    g_autofree char *as_fallback = g_strconcat(indent, "fallback: ", NULL);
    bool has_slides = false;
    for (guint i = 0; i < playlist->groups->len; i++) {
        const struct group *group = &g_array_index(playlist->groups, struct group, i);
        bool is_fallback = group->first >= playlist->slide_count;
        if (!is_fallback || !has_slides)
            describe_group(text, is_fallback ? as_fallback : indent, playlist, group, moment);
        has_slides |= !is_fallback && text->len > start;
    }
}

/* Two tables of one file differ in their titles or their rows. */
static char *name_of_overlay(const struct overlay_spec *overlay) {
    const struct table_spec *table = overlay->table;
    if (overlay_has_file(overlay))
        return g_filename_display_basename(overlay->source);
    const char *more = table ? table->style.texts[TABLE_TITLE] : NULL;
    if (table && !more && table->where.count > 0)
        more = table->where.items->values[0];
    return g_strjoin(", ", overlay->source, more, NULL);
}

/* Only those that come and go: the others are there all day. */
static void describe_overlays(GString *text, const char *indent, const char *owner,
                              const struct overlay_list *overlays, const struct moment *moment) {
    for (size_t i = 0; i < overlays->count; i++) {
        const struct overlay_spec *overlay = &overlays->items[i];
        if (!overlay->when || !moment_is_in(moment, overlay->when))
            continue;
        g_autofree char *name = name_of_overlay(overlay);
        bool is_long = g_utf8_strlen(name, -1) > MAX_LABEL;
        g_autofree char *cut = is_long ? g_utf8_substring(name, 0, MAX_LABEL) : g_strdup(name);
        g_autofree char *line = g_strdup_printf("overlay%s%s: %s%s", owner ? " on " : "",
                                                owner ? owner : "", cut, is_long ? "…" : "");
        add_line(text, indent, line);
    }
}

static void describe_slide_overlays(GString *text, const char *indent,
                                    const struct playlist *playlist, const struct moment *moment) {
    for (size_t i = 0; i < playlist->slide_count; i++) {
        const struct entry *entry = &playlist->entries[i];
        if ((i == 0 || entry->spec != entry[-1].spec) && plays(entry, moment))
            describe_overlays(text, indent, entry->name, &entry->spec->overlays, moment);
    }
}

/* Whether the zone is the screen's own, or one of a slide that plays. */
static bool is_on_screen(const struct zone_spec *zone, const struct screen_spec *screen,
                         const struct playlist *main, const struct moment *moment) {
    if (zone->index < screen->zones->count && zone == &screen->zones->items[zone->index])
        return true;
    for (size_t i = 0; i < main->count; i++) {
        const struct zone_list *zones = main->entries[i].spec->zones;
        if (zones && zone->index < zones->count && zone == &zones->items[zone->index] &&
            plays(&main->entries[i], moment))
            return true;
    }
    return false;
}

static char *describe(const struct show_files *files, const struct screen_spec *screen,
                      const struct moment *moment) {
    if (!moment_is_in(moment, screen->when))
        return g_strdup("  the display is off\n");
    GString *text = g_string_new(NULL);
    const struct playlist *main = show_files_playlist(files, screen->slides);
    describe_playlist(text, "  ", main, moment);
    describe_slide_overlays(text, "  ", main, moment);
    g_autoptr(GPtrArray) zones = show_files_list_zones(files, screen);
    for (guint i = 0; i < zones->len; i++) {
        const struct playlist *playlist = zones->pdata[i];
        const struct zone_spec *zone = playlist->zone;
        g_autoptr(GString) own = g_string_new(NULL);
        if (!moment_is_in(moment, zone->when) || !is_on_screen(zone, screen, main, moment))
            continue;
        describe_playlist(own, "    ", playlist, moment);
        if (own->len == 0)
            continue;
        if (zone->slides.count > 0 && zone->slides.items->is_backdrop)
            g_string_truncate(own, 0);
        describe_slide_overlays(own, "    ", playlist, moment);
        describe_overlays(own, "    ", NULL, &zone->overlays, moment);
        add_line(text, "  zone ", zone->name);
        g_string_append(text, own->str);
    }
    if (text->len == 0)
        g_string_append(text, "  nothing is scheduled, so a card says so\n");
    describe_overlays(text, "  ", NULL, screen->overlays, moment);
    return g_string_free(text, FALSE);
}

static void print_stretch(usec from, usec until, usec end, const char *text) {
    struct local_time first = local_time_at(from), last = local_time_at(until);
    int last_minute = until == end ? 24 * 60 : last.minute;
    printf("%02d:%02d-%02d:%02d\n%s", first.minute / 60, first.minute % 60, last_minute / 60,
           last_minute % 60, text);
}

/* When a calendar among the sources next has to be read again. */
static usec valid_until(const struct show *show, const struct scope *scope) {
    usec until = USEC_NEVER;
    for (size_t i = 0; i < show->sources.count; i++) {
        const struct dataset *dataset = scope_dataset(scope, show->sources.items[i].name);
        until = MIN(until, dataset ? dataset_valid_until(dataset) : USEC_NEVER);
    }
    return until;
}

static void print_screen(struct day *day, const struct show_files *files,
                         const struct screen_spec *screen) {
    g_autofree char *date = g_date_time_format(day->start, "%a %F");
    g_autofree char *name = text_printable(screen->output ? screen->output : "The show");
    printf("%s on %s:\n", name, date);
    usec from = g_date_time_to_unix(day->start) * USEC_PER_SEC, read_until = from;
    usec end = g_date_time_to_unix(day->end) * USEC_PER_SEC;
    g_autoptr(Scope) scope = NULL;
    g_autofree char *text = NULL;
    for (usec wall = from; wall < end; wall += MINUTE) {
        if (wall >= read_until) {
            scope_unref(scope);
            day->request.clock = wall;
            scope = show_scope_read(&day->request, day->worker, day->problems);
            read_until = valid_until(files->show, scope);
        }
        struct moment moment = {
            .now = 0, .wall = wall, .local = local_time_at(wall), .scope = scope};
        moment.local.known = true;
        g_autofree char *before = text;
        text = describe(files, screen, &moment);
        if (before && !g_str_equal(before, text)) {
            print_stretch(from, wall, end, before);
            from = wall;
        }
    }
    print_stretch(from, end, end, text ? text : "");
}

static void print_show(struct day *day, struct show *show, const char *output) {
    struct file_source source = load_file_source(day->worker);
    for (size_t i = 0; i <= show->output_count; i++) {
        const struct screen_spec *screen = i == 0 ? &show->display : &show->outputs[i - 1];
        bool is_empty = screen->slides->count == 0 && screen->zones->count == 0;
        if (output ? screen != show_screen(show, output) : i == 0 && is_empty && show->output_count)
            continue;
        struct show_files *files = show_files_create(show);
        show_files_add_screen(files, screen, &source);
        for (guint k = 0; k < files->playlists->len; k++)
            problems_extend(day->problems,
                            ((struct playlist *)files->playlists->pdata[k])->problems);
        print_screen(day, files, screen);
        show_files_unref(files);
    }
}

static bool read_date(const char *text, struct day *day) {
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *noon = g_strconcat(text ? text : "", "T12:00:00", NULL);
    g_autoptr(GDateTime) given =
        !text || g_ascii_strcasecmp(text, "today") == 0 ? g_date_time_ref(now)
        : g_ascii_strcasecmp(text, "tomorrow") == 0     ? g_date_time_add_days(now, 1)
                                                        : g_date_time_new_from_iso8601(noon, zone);
    g_autoptr(GDateTime) next = given ? g_date_time_add_days(given, 1) : NULL;
    if (!next || g_date_time_get_year(given) < 1971)
        return options_refuse(
            "--date takes today, tomorrow or a date such as 2027-01-02, not \"%s\"", text);
    GDateTime **midnights[] = {&day->start, &day->end}, *days[] = {given, next};
    for (size_t i = 0; i < G_N_ELEMENTS(days); i++)
        *midnights[i] =
            g_date_time_new(zone, g_date_time_get_year(days[i]), g_date_time_get_month(days[i]),
                            g_date_time_get_day_of_month(days[i]), 0, 0, 0);
    return true;
}

static int print_day(struct day *day, const char *path, const char *output) {
    g_autoptr(GPtrArray) problems = problems_create();
    g_autoptr(GHashTable) printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct show *show = show_load(path, problems);
    day->request.show = show;
    day->problems = problems;
    day->worker = worker_create();
    if (show)
        print_show(day, show, output);
    worker_destroy(day->worker);
    show_unref(show);
    (void)fflush(stdout);
    problems_print(problems, printed);
    return problems_first_error(problems) ? EXIT_FAILURE : EXIT_SUCCESS;
}

int schedule_main(char **argv) {
    g_autofree char *date = NULL;
    g_autofree char *output = NULL;
    g_autofree char *cache = NULL;
    g_auto(GStrv) assignments = NULL;
    const GOptionEntry entries[] = {
        {"date", 0, 0, G_OPTION_ARG_STRING, &date, "Which day (today)", "YYYY-MM-DD"},
        {"output", 0, 0, G_OPTION_ARG_STRING, &output, "Only this output's part", "NAME"},
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &assignments, "Set a variable", "NAME=VALUE"},
        {"cache", 0, 0, G_OPTION_ARG_FILENAME, &cache, "Where fetched sources are", "DIR"},
        {0},
    };
    struct usage usage = {.command = "schedule",
                          .arguments = "[SHOW]",
                          .summary = "Print what plays when, through one day.",
                          .entries = entries,
                          .draws = false,
                          .max_arguments = 1};
    struct common_options common = {0};
    g_autoptr(GHashTable) variables = variables_create();
    /* A source that is fresh now is taken to be kept so. */
    struct day day = {.request = {.variables = variables, .stale_clock = clock_wall()}};
    int status = EXIT_USAGE;
    if (options_parse(&usage, argv, &common) && options_variables(assignments, variables) &&
        read_date(date, &day)) {
        day.request.cache = cache;
        status = print_day(&day, common.show ? common.show : SWELTER_DEFAULT_SHOW, output);
        g_date_time_unref(day.start);
        g_date_time_unref(day.end);
    }
    options_finish(&common);
    return status;
}
