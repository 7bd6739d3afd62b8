/* Matches the data sets of two runs by their records in run.json. */
#include "common/params.h"
#include "stats/compare.h"

#include <string.h>

static const char *text_of(const json_t *entry, const char *key)
{
    const char *text = json_string_value(json_object_get(entry, key));
    return text ? text : "";
}

static char *label_of(const json_t *entry)
{
    return params_label(text_of(entry, "name"), text_of(entry, "params"));
}

/* Version 0.1.0 recorded none. Its default was standard, or a generator's own, which the hash covers; that gives NULL.
 */
static const char *scaling_of(const json_t *entry)
{
    const char *given = params_value(text_of(entry, "params"), "scaling");
    if (*text_of(entry, "scaling"))
        return text_of(entry, "scaling");
    return given ? given : strstr(text_of(entry, "summary"), "; from the generator ") ? NULL : "standard";
}

/* A summary's first two parts: the sizes, and the task with its classes. */
static char *shape_of(const json_t *entry)
{
    g_auto(GStrv) parts = g_strsplit(text_of(entry, "summary"), "; ", 3);
    return g_strjoin("; ", parts[0] ? parts[0] : "", parts[0] ? parts[1] : NULL, NULL);
}

/* Without the keys that only answer a question, and whose effect the record shows. */
static const char *deciding_params(const json_t *entry)
{
    const char *params = params_replace(text_of(entry, "params"), "scaling", NULL);
    return params_replace(params_replace(params, "keep", NULL), "task", NULL);
}

/* NULL if the two give the same rows. */
static char *difference(const json_t *old, const json_t *new)
{
    const char *before = scaling_of(old), *after = scaling_of(new);
    g_autofree char *old_shape = shape_of(old), *new_shape = shape_of(new), *new_label = label_of(new);
    bool has_same_keys = deciding_params(old) == deciding_params(new);
    if (!has_same_keys)
        return g_strdup_printf("was prepared differently: the new run has %s", new_label);
    if (before && after && g_ascii_strcasecmp(before, after) != 0)
        return g_strdup_printf(
            "was prepared differently: with `scaling: %s` in the old run and `scaling: %s` in the new", before, after);
    if (!g_str_equal(text_of(old, "sha256"), text_of(new, "sha256")))
        return g_strdup("has another hash in run.json");
    if (!g_str_equal(old_shape, new_shape))
        return g_strdup_printf("was prepared differently: as \"%s\" in the old run and \"%s\" in the new", old_shape,
                               new_shape);
    return NULL;
}

static GHashTable *index_by_label(const json_t *entries)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(entries); i++)
        g_hash_table_insert(index, label_of(json_array_get(entries, i)), json_array_get(entries, i));
    return index;
}

/* Among the new entries of the same name that the old run lacks: one with the same rows, or else the first. */
static const json_t *find_successor(const json_t *old, GHashTable *old_index, const json_t *entries)
{
    const json_t *first = NULL;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *new = json_array_get(entries, i);
        g_autofree char *label = label_of(new);
        if (!g_str_equal(text_of(old, "name"), text_of(new, "name")) || g_hash_table_contains(old_index, label))
            continue;
        g_autofree char *fault = difference(old, new);
        if (!fault)
            return new;
        first = first ? first : new;
    }
    return first;
}

GHashTable *compare_datasets(comparison *self, const run_results *before, const run_results *after)
{
    const json_t *olds = json_object_get(before->record, "datasets"),
                 *news = json_object_get(after->record, "datasets");
    g_autoptr(GHashTable) old_index = index_by_label(olds), new_index = index_by_label(news);
    GHashTable *matches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(olds); i++) {
        const json_t *old = json_array_get(olds, i);
        g_autofree char *label = label_of(old);
        const json_t *new = g_hash_table_lookup(new_index, label);
        if (!new && !(new = find_successor(old, old_index, news)))
            continue;
        g_autofree char *fault = difference(old, new);
        if (fault)
            comparison_note(self, NULL, "the data differ, so these cells are not judged: %s %s", label, fault);
        g_hash_table_insert(matches, g_steal_pointer(&label),
                            fault ? NULL : (void *)g_intern_string(text_of(new, "params")));
    }
    return matches;
}
