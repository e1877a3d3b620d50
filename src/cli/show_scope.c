#include "cli/show_scope.h"

#include "disk/cache.h"
#include "media/load.h"
#include "show/fetch_record.h"

static struct dataset *read_source(const struct scope_request *request,
                                   const struct source_spec *spec, struct worker *worker,
                                   GPtrArray *problems) {
    g_autofree char *cache = cache_choose_folder(request->cache);
    g_autofree char *path = source_file_path(cache, spec);
    g_autofree char *title = source_spec_title(spec);
    g_autoptr(Listing) listing = listing_source_direct(NULL, path, LIST_FILE);
    usec checked = listing_file(listing, 0)->changed * USEC_PER_SEC;
    if (spec->url) {
        g_autofree char *record_path = fetch_record_path(cache, spec);
        g_autoptr(Listing) text = listing_source_direct(NULL, record_path, LIST_TEXT);
        struct fetch_record record = fetch_record_parse(text->text);
        bool has_copy = listing_file(listing, 0)->stamp != 0;
        checked = record.checked;
        if (record.error)
            problems_add(problems, SEVERITY_WARNING, request->show->path, spec->place, "%s: %s",
                         title, record.error);
        else if (!has_copy)
            problems_add(problems, SEVERITY_WARNING, request->show->path, spec->place,
                         "%s: it has not been fetched into %s; run `swelter-fetch --once`, or "
                         "give the service's folder with --cache",
                         title, cache);
        fetch_record_finish(&record);
        if (!has_copy)
            return NULL;
    }
    g_autoptr(GError) error = NULL;
    struct data_options options = source_spec_options(spec, request->clock);
    g_autoptr(Dataset) dataset = load_dataset(worker, path, &options, &error);
    if (!dataset) {
        problems_add(problems, SEVERITY_ERROR, request->show->path, spec->place, "%s: %s", title,
                     error->message);
    } else if (source_spec_is_stale(spec, checked, MAX(checked, request->stale_clock))) {
        problems_add(problems, SEVERITY_WARNING, request->show->path, spec->place,
                     "%s: " SOURCE_IS_STALE, title);
        return NULL;
    }
    return g_steal_pointer(&dataset);
}

struct scope *show_scope_read(const struct scope_request *request, struct worker *worker,
                              GPtrArray *problems) {
    const struct source_list *sources = &request->show->sources;
    g_autoptr(GHashTable) variables = variables_create();
    g_autoptr(GHashTable) datasets = datasets_create();
    variables_overlay(variables, request->show->variables);
    if (request->variables)
        variables_overlay(variables, request->variables);
    for (size_t i = 0; i < sources->count; i++)
        g_hash_table_insert(datasets, name_fold(sources->items[i].name),
                            read_source(request, &sources->items[i], worker, problems));
    return scope_create(variables, datasets);
}
