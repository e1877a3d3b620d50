#include "cli/check.h"

#include "base/duration.h"
#include "base/text.h"
#include "cli/inspect.h"
#include "cli/show_scope.h"
#include "player/timeline.h"

#include <stdio.h>
#include <stdlib.h>

static void print_entry(const struct player *player, const struct entry *entry,
                        bool is_on_first_pass, const struct moment *moment, usec *start) {
    const char *why = player_why_skipped(player, entry, moment);
    usec length = play_order_length(&player->play_order, entry);
    g_autofree char *start_text =
        why || !is_on_first_pass ? g_strdup("-") : duration_format(*start);
    g_autofree char *length_text = duration_format(length);
    const char *note = why ? why : is_on_first_pass ? NULL : "in a later round";
    g_autofree char *label =
        note ? g_strdup_printf("%s  (%s%s)", entry->name, why ? "skipped: " : "", note)
             : g_strdup(entry->name);
    g_autofree char *printable = text_printable(label);
    printf("  %9s  %9s  %s\n", start_text, length_text, printable);
    *start += note ? 0 : length;
}

static usec print_loop(struct player *player, enum loop loop, const struct moment *moment) {
    const struct playlist *playlist = player->play_order.playlist;
    size_t first = loop == LOOP_SLIDES ? 0 : playlist->slide_count;
    size_t end = loop == LOOP_SLIDES ? playlist->slide_count : playlist->count;
    g_autoptr(GHashTable) first_pass = g_hash_table_new(NULL, NULL);
    play_order_update(&player->play_order, moment);
    const GPtrArray *order = play_order_entries(&player->play_order, loop, 0);
    for (guint i = 0; i < order->len; i++)
        g_hash_table_add(first_pass, order->pdata[i]);
    usec length = 0;
    printf("  %9s  %9s  %s\n", "start", "length", "slide");
    for (size_t i = first; i < end; i++)
        print_entry(player, &playlist->entries[i],
                    g_hash_table_contains(first_pass, &playlist->entries[i]), moment, &length);
    return length;
}

static void print_heading(const struct screen_spec *screen, const struct moment *moment) {
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_local(moment->wall / USEC_PER_SEC);
    g_autofree char *when = g_date_time_format(date, "%a %F %T");
    g_autofree char *name = text_printable(screen->output ? screen->output : "The show");
    printf("%s at %s%s:\n", name, when,
           moment_is_in(moment, screen->when) ? "" : ", when the display is off");
}

/* The first slide that has the zone, or NULL if it is the screen's. */
static const char *owner_of(const struct zone_spec *zone, const struct playlist *main) {
    for (size_t i = 0; i < main->count; i++) {
        const struct zone_list *zones = main->entries[i].spec->zones;
        for (size_t k = 0; zones && k < zones->count; k++) {
            if (&zones->items[k] == zone)
                return main->entries[i].name;
        }
    }
    return NULL;
}

static void print_zone_heading(const struct zone_spec *zone, const struct playlist *main,
                               const struct view *screen, const struct moment *moment) {
    struct rect rect = zone_spec_rect(zone, screen);
    const char *owner = owner_of(zone, main);
    g_autofree char *raw = g_strconcat(zone->name, owner ? " of " : NULL, owner, NULL);
    g_autofree char *name = text_printable(raw);
    printf("Zone %s, %dx%d at %d,%d of %dx%d%s:\n", name, rect.width, rect.height, rect.x, rect.y,
           screen->width, screen->height,
           moment_is_in(moment, zone->when) ? "" : ", not scheduled now");
}

static void print_playlist(struct player *player, bool is_on_slide, const struct moment *moment) {
    const struct playlist *playlist = player->play_order.playlist;
    usec length = print_loop(player, LOOP_SLIDES, moment);
    if (length == 0 && playlist->count > playlist->slide_count) {
        puts("No slide can play, so the fallback does:");
        length = print_loop(player, LOOP_FALLBACK, moment);
    }
    g_autofree char *total = duration_format(length);
    if (length > 0)
        printf("%s loop lasts %s%s.\n", playlist->rotates ? "The first" : "One", total,
               playlist->shuffle ? ", in shuffled order" : "");
    else
        puts(playlist->zone ? "Nothing can play in it." : "Nothing can play, so a card says so.");
    const struct entry *on =
        playlist->show->sync && !is_on_slide
            ? timeline_look(&player->play_order, LOOP_SLIDES, moment, moment->now).now.entry
            : NULL;
    if (on) {
        g_autofree char *slide = text_printable(on->name);
        printf("Synchronised screens show %s at that moment.\n", slide);
    }
}

static void check_playlist(struct inspection *inspection, struct playlist *playlist,
                           bool is_on_slide, const struct moment *moment) {
    const struct zone_spec *zone = playlist->zone;
    const struct screen_spec *screen = inspection->screen;
    problems_extend(inspection->problems, playlist->problems);
    struct player player;
    player_init(&player, playlist, 0);
    inspect_slides(inspection, &player, moment);
    inspect_overlays(inspection, NULL, zone ? &zone->overlays : screen->overlays);
    if (zone || screen->slides->count > 0 || screen->zones->count == 0)
        print_playlist(&player, is_on_slide, moment);
    player_finish(&player);
}

static bool has_content(const struct screen_spec *screen) {
    return screen->slides->count > 0 || screen->zones->count > 0;
}

static void check_screen(struct inspection *inspection, struct show *show,
                         const struct screen_spec *screen, const struct moment *moment) {
    struct screen_spec upright = {.wall = screen->wall};
    bool sideways = screen->rotate % 180 != 0;
    struct view view = screen_view(&upright, sideways ? 1080 : 1920, sideways ? 1920 : 1080, 0);
    struct file_source source = load_file_source(inspection->worker);
    source.companions = inspection->companions;
    struct show_files *files = show_files_create(show);
    show_files_add_screen(files, screen, &source);
    inspection->files = files;
    inspection->screen = screen;
    inspection->view = view;
    struct playlist *main = show_files_playlist(files, screen->slides);
    print_heading(screen, moment);
    check_playlist(inspection, main, false, moment);
    if (has_content(screen))
        inspect_input(inspection);
    inspect_layout(inspection);

    g_autoptr(GPtrArray) zones = show_files_list_zones(files, screen);
    for (guint i = 0; i < zones->len; i++) {
        struct playlist *playlist = zones->pdata[i];
        print_zone_heading(playlist->zone, main, &view, moment);
        inspection->view = view;
        inspect_zone(inspection, playlist->zone);
        inspection->view =
            zone_spec_view(playlist->zone, &view, zone_spec_rect(playlist->zone, &view));
        check_playlist(inspection, playlist, owner_of(playlist->zone, main) != NULL, moment);
    }
    show_files_unref(files);
}

static void print_companions(GPtrArray *paths) {
    if (paths->len > 0)
        puts("Left out, as the RAW file or the Live Photo clip of a photograph (to play a clip, "
             "rename it):");
    file_names_sort(paths);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *path = text_printable(paths->pdata[i]);
        if (i == 0 || !g_str_equal(paths->pdata[i], paths->pdata[i - 1]))
            printf("  %s\n", path);
    }
}

static void check_show(const struct check_options *options, struct show *show,
                       GPtrArray *problems) {
    usec wall = options->clock ? *options->clock : clock_wall();
    struct inspection inspection;
    inspection_init(&inspection, options->show_path, show, problems);
    inspection.every_file = options->every_file;
    struct scope_request request = {.show = show,
                                    .variables = NULL,
                                    .cache = options->cache,
                                    .clock = wall,
                                    .stale_clock = wall};
    g_autoptr(Scope) scope = show_scope_read(&request, inspection.worker, problems);
    struct moment moment = {.now = 0, .wall = wall, .local = local_time_at(wall), .scope = scope};
    moment.local.known |= options->clock != NULL;
    inspection.moment = &moment;
    if (has_content(&show->display) || show->output_count == 0)
        check_screen(&inspection, show, &show->display, &moment);
    for (size_t i = 0; i < show->output_count; i++)
        check_screen(&inspection, show, &show->outputs[i], &moment);
    inspect_schedules(&inspection);
    for (guint i = 0; i < inspection.remarks->len; i++) {
        g_autofree char *line = text_printable(inspection.remarks->pdata[i]);
        puts(line);
    }
    print_companions(inspection.companions);
    inspection_finish(&inspection);
}

int check_main(const struct check_options *options) {
    g_autoptr(GPtrArray) problems = problems_create();
    g_autoptr(GHashTable) printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct show *show = show_load(options->show_path, problems);
    if (show)
        check_show(options, show, problems);
    show_unref(show);
    (void)fflush(stdout);
    problems_print(problems, printed);
    bool fails = options->strict ? problems->len > 0 : problems_first_error(problems) != NULL;
    return fails ? EXIT_FAILURE : EXIT_SUCCESS;
}
