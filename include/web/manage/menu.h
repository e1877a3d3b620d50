/* A CSV source of the show, as the daemon reads it. */
#pragma once

#include "base/columns.h"
#include "web/content/live_show.h"
#include "web/manage/csv_file.h"

struct menu {
    const struct live_show *live;
    const struct source_spec *source;
    char *version;
    char *problem;           /* why the daemon cannot read or show it, or NULL */
    struct dataset *dataset; /* NULL if the file is empty or cannot be read */
    struct csv_file *file;   /* NULL if it cannot be read */
    json_t *grid;
    GArray *roles; /* of each column */
};

/* Of struct source_spec. */
GPtrArray *menu_list(const struct live_show *live);
/* The caller frees these two. */
char *menu_id(const struct source_spec *source);
char *menu_name(const struct source_spec *source);
/* NULL if it can be written, else a code for the API: url, link or no_permission. */
const char *menu_why_not(const struct source_spec *source);

struct menu *menu_open(const struct live_show *live, const char *id, GError **error);
void menu_destroy(struct menu *menu);
typedef struct menu Menu;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Menu, menu_destroy)

/* -1 if there is none. */
int menu_column(const struct menu *menu, enum column_role role);
/* Of struct table_item: its rows as the daemon would see them with these variables. */
GArray *menu_items(const struct menu *menu, GHashTable *variables);
/* Only what the daemon would read back as `grid` is written. The menu then holds that. */
bool menu_save(struct menu *menu, const json_t *grid, const char *version, GError **error);
