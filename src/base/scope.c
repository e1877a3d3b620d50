#include "base/scope.h"

#include "base/data_path.h"
#include "base/random.h"
#include "base/text.h"

#include <math.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define ROUND_SUFFIX ":round"

struct answer {
    int64_t period;
    bool value;
};

struct scope {
    GHashTable *variables, *datasets;
    GHashTable *overrides; /* the variables that name a part of a source, by name_fold */
    uint64_t overrides_stamp;
    char hostname[256];

    pthread_mutex_t lock;
    GHashTable *found;   /* under `lock`: live text is expanded on every update */
    GHashTable *answers; /* under `lock`: of struct answer, by question */
};

GHashTable *variables_create(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static void copy_variable(void *name, void *value, void *variables) {
    g_hash_table_insert(variables, g_strdup(name), g_strdup(value));
}

void variables_overlay(GHashTable *variables, GHashTable *more) {
    g_hash_table_foreach(more, copy_variable, variables);
}

static gboolean differs(void *name, void *value, void *other) {
    return g_strcmp0(g_hash_table_lookup(other, name), value) != 0;
}

bool variables_equal(GHashTable *a, GHashTable *b) {
    return g_hash_table_size(a) == g_hash_table_size(b) && !g_hash_table_find(a, differs, b);
}

static void unref_dataset(void *dataset) {
    dataset_unref(dataset);
}

GHashTable *datasets_create(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unref_dataset);
}

static char *source_key(const char *name) {
    g_autofree char *first = g_strndup(name, strcspn(name, "."));
    return name_fold(first);
}

bool scope_has_source(const struct scope *scope, const char *name) {
    g_autofree char *key = g_hash_table_size(scope->datasets) ? source_key(name) : NULL;
    return key && g_hash_table_contains(scope->datasets, key);
}

struct dataset *scope_dataset(const struct scope *scope, const char *name) {
    g_autofree char *key = source_key(name);
    return g_hash_table_lookup(scope->datasets, key);
}

static void add_if_override(void *name, void *value, void *data) {
    struct scope *scope = data;
    if (!strchr(name, '.') || !scope_has_source(scope, name))
        return;
    g_hash_table_insert(scope->overrides, name_fold(name), value);
    scope->overrides_stamp += random_mix(g_str_hash(name), g_str_hash(value));
}

struct scope *scope_create(GHashTable *variables, GHashTable *datasets) {
    struct scope *scope = g_atomic_rc_box_new0(struct scope);
    scope->variables = variables ? g_hash_table_ref(variables) : variables_create();
    scope->datasets = datasets ? g_hash_table_ref(datasets) : datasets_create();
    scope->overrides = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    scope->found = variables_create();
    pthread_mutex_init(&scope->lock, NULL);
    scope->answers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    const char *given = g_getenv(HOSTNAME_VARIABLE);
    if (given && *given)
        g_strlcpy(scope->hostname, given, sizeof scope->hostname);
    else if (gethostname(scope->hostname, sizeof scope->hostname - 1) < 0)
        scope->hostname[0] = '\0';
    g_hash_table_foreach(scope->variables, add_if_override, scope);
    return scope;
}

struct scope *scope_ref(struct scope *scope) {
    return g_atomic_rc_box_acquire(scope);
}

static void scope_finish(void *data) {
    struct scope *scope = data;
    g_hash_table_unref(scope->overrides);
    g_hash_table_unref(scope->found);
    g_hash_table_unref(scope->answers);
    g_hash_table_unref(scope->variables);
    g_hash_table_unref(scope->datasets);
    pthread_mutex_destroy(&scope->lock);
}

void scope_unref(struct scope *scope) {
    if (scope)
        g_atomic_rc_box_release_full(scope, scope_finish);
}

GHashTable *scope_variables(const struct scope *scope) {
    return scope->variables;
}

/* Anything but a plain number stays as it is. Takes over `text`. */
static char *round_number(char *text) {
    char *end = NULL;
    double number = text ? g_ascii_strtod(text, &end) : 0;
    if (!text || end == text || *end || !(fabs(number) < 1e15))
        return text;
    g_free(text);
    return g_strdup_printf("%lld", llround(number));
}

static char *find_in_source(const struct scope *scope, const char *name) {
    if (g_str_has_suffix(name, ROUND_SUFFIX)) {
        g_autofree char *plain = g_strndup(name, strlen(name) - strlen(ROUND_SUFFIX));
        return g_str_has_suffix(plain, ROUND_SUFFIX) ? NULL
                                                     : round_number(find_in_source(scope, plain));
    }
    g_autofree char *key = name_fold(name);
    const char *set = g_hash_table_lookup(scope->overrides, key);
    const struct dataset *dataset = scope_dataset(scope, name);
    if (set || !dataset)
        return g_strdup(set);
    const char *dot = strchr(name, '.');
    return data_path_text(dataset, dot ? dot + 1 : "", VARIABLE_MAX_VALUE);
}

const char *scope_lookup(struct scope *scope, const char *name) {
    void *value = g_hash_table_lookup(scope->variables, name);
    if (g_str_equal(name, "hostname"))
        return scope->hostname;
    if (value || g_hash_table_size(scope->datasets) == 0)
        return value;
    pthread_mutex_lock(&scope->lock);
    if (!g_hash_table_lookup_extended(scope->found, name, NULL, &value)) {
        value = find_in_source(scope, name);
        g_hash_table_insert(scope->found, g_strdup(name), value);
    }
    pthread_mutex_unlock(&scope->lock);
    return value;
}

bool scope_is_true(struct scope *scope, const char *name) {
    const char *value = scope_lookup(scope, name);
    return value && text_is_true(value);
}

uint64_t scope_source_stamp(const struct scope *scope, const char *name) {
    const struct dataset *dataset = scope_dataset(scope, name);
    return random_mix(dataset ? dataset_serial(dataset) : 0, scope->overrides_stamp);
}

bool scope_has_overrides(const struct scope *scope) {
    return g_hash_table_size(scope->overrides) > 0;
}

const char *scope_override(const struct scope *scope, const char *source, const char *row,
                           const char *column) {
    if (!scope_has_overrides(scope))
        return NULL;
    g_autofree char *name = g_strjoin(".", source, row, column, NULL);
    g_autofree char *key = name_fold(name);
    return g_hash_table_lookup(scope->overrides, key);
}

bool scope_recall(struct scope *scope, unsigned question, int64_t period, bool *value) {
    pthread_mutex_lock(&scope->lock);
    const struct answer *answer = g_hash_table_lookup(scope->answers, GUINT_TO_POINTER(question));
    bool is_known = answer && answer->period == period;
    *value = is_known && answer->value;
    pthread_mutex_unlock(&scope->lock);
    return is_known;
}

void scope_remember(struct scope *scope, unsigned question, int64_t period, bool value) {
    struct answer answer = {period, value};
    pthread_mutex_lock(&scope->lock);
    g_hash_table_insert(scope->answers, GUINT_TO_POINTER(question),
                        g_memdup2(&answer, sizeof answer));
    pthread_mutex_unlock(&scope->lock);
}
