/* A group's files, each with all its pages, are laid end to end in rounds. Each turn of the group
 * takes the next few of them. */
#include "player/rotation.h"

#include "base/random.h"
#include "player/shuffle.h"

#include <string.h>

struct bookmark {
    int64_t turn, in_turn, round, in_round;
    char name[];
};

struct files {
    GPtrArray *firsts;  /* the first entry of each, in the playlist's order */
    guint listed_count; /* which are never shuffled */
    int64_t per_turn;
};

static struct files files_of(const struct rotation_context *context, const struct group *group) {
    struct files files = {.firsts = g_ptr_array_sized_new((guint)group->count)};
    for (size_t i = group->first; i < group->first + group->count; i++) {
        struct entry *entry = &context->playlist->entries[i];
        if (entry->page > 0 || entry->spec->hidden || (context->is_out && context->is_out[i]))
            continue;
        g_ptr_array_add(files.firsts, entry);
        files.listed_count += i < group->first + group->listed_count;
    }
    int64_t count = files.firsts->len;
    files.per_turn = group->rotation.take > 0 ? MIN(group->rotation.take, count) : count;
    return files;
}

static void files_finish(struct files *files) {
    g_ptr_array_unref(files->firsts);
}
#define scoped_files __attribute__((cleanup(files_finish))) struct files

/* The caller frees it. */
static GPtrArray *order_of_round(const struct rotation_context *context, const struct group *group,
                                 const struct files *files, int64_t round) {
    if (group->rotation.order != ORDER_SHUFFLE)
        return g_ptr_array_ref(files->firsts);
    GPtrArray *order = g_ptr_array_copy(files->firsts, NULL, NULL);
    shuffle_entries((const struct entry **)order->pdata + files->listed_count,
                    order->len - files->listed_count, random_mix(context->seed, 1), round);
    return order;
}

static int page_count(const struct playlist *playlist, const struct entry *first) {
    int count = 1;
    while (first + count < playlist->entries + playlist->count && first[count].page == count)
        count++;
    return count;
}

/* In a folder's playlist, `every` counts the folder's rounds. */
static int own_every(const struct entry *entry) {
    return entry->spec->is_listed ? entry->spec->rotation.every : 1;
}

/* Going back before the first slide gives passes below 0. */
static int64_t divide_down(int64_t number, int64_t by) {
    return (number - (number < 0 ? by - 1 : 0)) / by;
}

static int64_t divide_up(int64_t number, int64_t by) {
    return divide_down(number + by - 1, by);
}

/* Where a turn begins, among the files of all rounds. */
static int64_t start_of_turn(const struct rotation_context *context, const struct group *group,
                             const struct files *files, int64_t turn) {
    const struct bookmark *mark =
        group->id ? g_hash_table_lookup(context->bookmarks, group->id) : NULL;
    int64_t count = files->firsts->len;
    if (!mark || files->per_turn == count)
        return turn * files->per_turn;
    g_autoptr(GPtrArray) order = order_of_round(context, group, files, mark->round);
    /* If it has gone, the file that took its place is next. */
    int64_t place = MIN(mark->in_round, count) - 1;
    for (int64_t i = 0; i < count; i++) {
        if (g_str_equal(((const struct entry *)order->pdata[i])->name, mark->name))
            place = i;
    }
    return (mark->round * count) + place - mark->in_turn + ((turn - mark->turn) * files->per_turn);
}

/* One file of a turn. */
struct pick {
    struct entry *first;
    int64_t round, in_round;
};

/* Of struct pick: none on a pass that the group sits out. The caller frees it. */
static GArray *picks_of(const struct rotation_context *context, const struct group *group,
                        int64_t pass) {
    GArray *picks = g_array_new(FALSE, FALSE, sizeof(struct pick));
    if (pass % group->rotation.every != 0)
        return picks;
    scoped_files files = files_of(context, group);
    int64_t count = files.firsts->len;
    int64_t start = start_of_turn(context, group, &files, pass / group->rotation.every);
    for (int64_t at = start; at < start + files.per_turn;) {
        int64_t round = divide_down(at, count);
        g_autoptr(GPtrArray) order = order_of_round(context, group, &files, round);
        for (; at < MIN(start + files.per_turn, (round + 1) * count); at++) {
            int64_t in_round = at - (round * count);
            struct pick pick = {order->pdata[in_round], round, in_round};
            g_array_append_val(picks, pick);
        }
    }
    return picks;
}

void rotation_note_played(const struct rotation_context *context, const struct entry *entry,
                          int64_t pass) {
    const struct group *group = rotation_group_of(context->playlist, entry);
    if (!group->id)
        return;
    g_autoptr(GArray) picks = picks_of(context, group, pass);
    for (guint i = 0; i < picks->len; i++) {
        struct pick pick = g_array_index(picks, struct pick, i);
        if (pick.first != entry)
            continue;
        size_t size = strlen(entry->name) + 1;
        struct bookmark *mark = g_malloc(sizeof *mark + size);
        *mark = (struct bookmark){pass / group->rotation.every, i, pick.round, pick.in_round};
        memcpy(mark->name, entry->name, size);
        g_hash_table_insert(context->bookmarks, g_strdup(group->id), mark);
        return;
    }
}

void rotation_add_pass(const struct rotation_context *context, const struct group *group,
                       int64_t pass, GPtrArray *entries) {
    g_autoptr(GArray) picks = picks_of(context, group, pass);
    for (guint i = 0; i < picks->len; i++) {
        struct pick pick = g_array_index(picks, struct pick, i);
        int pages =
            pick.round % own_every(pick.first) == 0 ? page_count(context->playlist, pick.first) : 0;
        for (int page = 0; page < pages; page++)
            g_ptr_array_add(entries, pick.first + page);
    }
}

usec rotation_time_before(const struct rotation_context *context, const struct group *group,
                          int64_t pass, entry_length *length, const void *data) {
    scoped_files files = files_of(context, group);
    int64_t count = files.firsts->len;
    if (count == 0)
        return 0;
    int64_t taken = divide_up(pass, group->rotation.every) * files.per_turn;
    int64_t round = divide_down(taken, count), in_round = taken - (round * count);
    g_autoptr(GPtrArray) order = in_round > 0 ? order_of_round(context, group, &files, round)
                                              : g_ptr_array_ref(files.firsts);
    usec time = 0;
    for (int64_t i = 0; i < count; i++) {
        const struct entry *first = order->pdata[i];
        int64_t plays = divide_up(round + (i < in_round), own_every(first));
        for (int page = page_count(context->playlist, first); page > 0; page--)
            time += plays * length(data, first + page - 1);
    }
    return time;
}

const struct group *rotation_group_of(const struct playlist *playlist, const struct entry *entry) {
    const struct group *group = &g_array_index(playlist->groups, struct group, 0);
    while (playlist->entries + group->first + group->count <= entry)
        group++;
    return group;
}

bool rotation_is_occasional(const struct playlist *playlist, const struct entry *entry) {
    return playlist->rotates &&
           (own_every(entry) > 1 || rotation_group_of(playlist, entry)->rotation.every > 1);
}
