/* The file is {"format": 1, "days": {DATE: {"plays": N, "slides": {LABEL: {NAME: N}}}}}, where ""
 * stands for no label. */
#include "web/manage/play_log.h"

#include "base/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT 1

struct play_log {
    char *path;
    GMutex lock;
    json_t *unsaved; /* like the file's days */
};

struct play_log *play_log_create(const char *path) {
    struct play_log *log = g_new(struct play_log, 1);
    *log = (struct play_log){.path = g_strdup(path), .unsaved = json_object()};
    g_mutex_init(&log->lock);
    return log;
}

void play_log_destroy(struct play_log *log) {
    g_mutex_clear(&log->lock);
    json_decref(log->unsaved);
    g_free(log->path);
    g_free(log);
}

static json_t *child(json_t *object, const char *key) {
    if (!json_is_object(json_object_get(object, key)))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

static json_int_t count_at(const json_t *object, const char *key) {
    return CLAMP(json_integer_value(json_object_get(object, key)), 0, (json_int_t)G_MAXINT32);
}

static void add(json_t *object, const char *key, json_int_t plays) {
    json_object_set_new(object, key, json_integer(count_at(object, key) + plays));
}

static size_t count_slides(json_t *slides) {
    size_t count = 0;
    const char *label = NULL;
    json_t *names = NULL;
    json_object_foreach(slides, label, names) count += json_object_size(names);
    return count;
}

/* `room` is how many more slides it may have. */
static void add_slide(json_t *slides, const char *label, const char *name, json_int_t plays,
                      size_t *room) {
    bool is_new = !json_object_get(json_object_get(slides, label), name);
    if (is_new && *room == 0)
        return;
    *room -= is_new;
    add(child(slides, label), name, plays);
}

static size_t room_in(json_t *slides, size_t most) {
    size_t count = count_slides(slides);
    return most - MIN(most, count);
}

static void add_day(json_t *sum, const json_t *day, size_t most) {
    json_t *slides = child(sum, "slides"), *names = NULL, *plays = NULL;
    size_t room = room_in(slides, most);
    const char *label = NULL, *name = NULL;
    add(sum, "plays", count_at(day, "plays"));
    json_object_foreach(json_object_get(day, "slides"), label, names) {
        json_object_foreach(names, name, plays)
            add_slide(slides, label, name, count_at(names, name), &room);
    }
}

static int compare_newest_first(const void *a, const void *b) {
    return strcmp(*(char *const *)b, *(char *const *)a);
}

static void trim(json_t *days) {
    g_autoptr(GPtrArray) dates = g_ptr_array_new_with_free_func(g_free);
    const char *date = NULL;
    json_t *day = NULL;
    json_object_foreach(days, date, day) g_ptr_array_add(dates, g_strdup(date));
    g_ptr_array_sort(dates, compare_newest_first);
    size_t slides = 0;
    for (guint i = 0; i < dates->len; i++) {
        day = json_object_get(days, dates->pdata[i]);
        slides += count_slides(json_object_get(day, "slides"));
        if (i >= PLAY_LOG_MAX_DAYS)
            json_object_del(days, dates->pdata[i]);
        else if (slides > PLAY_LOG_MAX_SLIDES)
            json_object_del(day, "slides");
    }
}

void play_log_count(struct play_log *log, const char *date, const char *slide, const char *label) {
    g_mutex_lock(&log->lock);
    bool is_new_day = !json_object_get(log->unsaved, date);
    json_t *day = child(log->unsaved, date), *slides = child(day, "slides");
    size_t room = room_in(slides, PLAY_LOG_MAX_SLIDES_A_DAY);
    add(day, "plays", 1);
    add_slide(slides, label ? label : "", slide, 1, &room);
    if (is_new_day)
        trim(log->unsaved);
    g_mutex_unlock(&log->lock);
}

/* The saved days and the unsaved together. `is_foreign` is set if the file is there but of no use.
 */
static json_t *read_days(const struct play_log *log, bool *is_foreign) {
    json_auto_t *file = json_load_file(log->path, 0, NULL);
    json_t *days = json_object_get(file, "days"), *day = NULL;
    bool is_ours = count_at(file, "format") == FORMAT && json_is_object(days);
    *is_foreign = !is_ours && g_file_test(log->path, G_FILE_TEST_EXISTS);
    days = is_ours ? json_incref(days) : json_object();
    const char *date = NULL;
    json_object_foreach(log->unsaved, date, day)
        add_day(child(days, date), day, PLAY_LOG_MAX_SLIDES_A_DAY);
    return days;
}

static void write_days(struct play_log *log) {
    bool is_foreign = false;
    json_auto_t *file =
        json_pack("{s:i, s:o}", "format", FORMAT, "days", read_days(log, &is_foreign));
    g_autofree char *aside = g_strconcat(log->path, ".unread", NULL);
    if (is_foreign && rename(log->path, aside) == 0)
        log_warning("%s is damaged or of a later version, and is kept as %s", log->path, aside);
    trim(json_object_get(file, "days"));
    g_autoptr(GError) error = NULL;
    char *text = json_dumps(file, JSON_COMPACT);
    if (g_file_set_contents_full(log->path, text, -1,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600,
                                 &error))
        json_object_clear(log->unsaved);
    else
        log_warning("the plays cannot be saved: %s", error->message);
    free(text);
}

void play_log_save(struct play_log *log) {
    g_mutex_lock(&log->lock);
    if (json_object_size(log->unsaved) > 0)
        write_days(log);
    g_mutex_unlock(&log->lock);
}

static int compare_most_first(const void *a, const void *b) {
    const json_t *first = *(json_t *const *)a, *second = *(json_t *const *)b;
    json_int_t difference = count_at(second, "plays") - count_at(first, "plays");
    return difference ? (int)difference
                      : strcmp(json_string_value(json_object_get(first, "name")),
                               json_string_value(json_object_get(second, "name")));
}

static json_t *list_slides(json_t *slides) {
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    const char *label = NULL, *name = NULL;
    json_t *names = NULL, *plays = NULL, *list = json_array();
    json_object_foreach(slides, label, names) {
        json_object_foreach(names, name, plays)
            g_ptr_array_add(sorted, json_pack("{s:s, s:s?, s:O}", "name", name, "label",
                                              *label ? label : NULL, "plays", plays));
    }
    g_ptr_array_sort(sorted, compare_most_first);
    for (guint i = 0; i < sorted->len; i++)
        json_array_append_new(list, sorted->pdata[i]);
    return list;
}

json_t *play_log_report(struct play_log *log, GDateTime *last, int days) {
    bool is_foreign = false;
    g_mutex_lock(&log->lock);
    json_auto_t *all = read_days(log, &is_foreign);
    g_mutex_unlock(&log->lock);
    json_auto_t *sum = json_object();
    json_t *totals = json_array();
    for (int back = days - 1; back >= 0; back--) {
        g_autoptr(GDateTime) then = g_date_time_add_days(last, -back);
        g_autofree char *date = g_date_time_format(then, "%F");
        const json_t *day = json_object_get(all, date);
        add_day(sum, day, G_MAXSIZE);
        json_array_append_new(
            totals, json_pack("{s:s, s:I}", "date", date, "plays", count_at(day, "plays")));
    }
    return json_pack("{s:o, s:o}", "days", totals, "slides",
                     list_slides(json_object_get(sum, "slides")));
}
