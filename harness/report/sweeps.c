#include "report/sweeps.h"
#include "common/params.h"

static void sweep_free(gpointer data)
{
    g_ptr_array_unref(((sweep *)data)->series);
    g_free(data);
}

cell_key sweep_key_without(const cell_key *key, key_id scope, const char *parameter)
{
    cell_key rest = *key;
    rest.text[scope] = params_replace(key->text[scope], parameter, NULL);
    return rest;
}

typedef struct {
    GPtrArray *sweeps;
    GHashTable *index;
    GHashTable *first_values; /* by the name of a parameter; NULL once it has had a second value */
} sweep_search;

static void note_values(sweep_search *search, const study_series *series, key_id scope)
{
    for (const char *at = series->key.text[scope], *parameter, *value; params_next(&at, &parameter, &value);) {
        gpointer first = NULL;
        bool known = g_hash_table_lookup_extended(search->first_values, parameter, NULL, &first);
        if (!known || first != value)
            g_hash_table_insert(search->first_values, (gpointer)parameter, known ? NULL : (gpointer)value);
    }
}

static void join_sweeps(sweep_search *search, const study_series *series, key_id scope)
{
    for (const char *at = series->key.text[scope], *parameter, *value; params_next(&at, &parameter, &value);) {
        if (g_hash_table_lookup(search->first_values, parameter) || g_str_equal(value, PARAMS_SELECTED))
            continue;
        cell_key rest = sweep_key_without(&series->key, scope, parameter), panel = study_panel_key(&rest);
        panel.text[KEY_VARIANT] = parameter;
        panel.width = scope;
        sweep *found = g_hash_table_lookup(search->index, &panel);
        if (!found) {
            found = g_new(sweep, 1);
            *found = (sweep){panel, scope, parameter, value, false, g_ptr_array_new()};
            g_hash_table_insert(search->index, &found->panel, found);
            g_ptr_array_add(search->sweeps, found);
        }
        found->varies |= value != found->first_value;
        g_ptr_array_add(found->series, (gpointer)series);
    }
}

static void visit_series(const study *source, sweep_search *search,
                         void (*visit)(sweep_search *, const study_series *, key_id))
{
    for (key_id scope = KEY_DATASET_PARAMS; scope <= KEY_VARIANT_PARAMS; scope += 2) {
        for (guint i = 0; i < source->panels->len; i++) {
            const study_panel *panel = source->panels->pdata[i];
            for (guint j = 0; j < panel->series->len; j++)
                visit(search, panel->series->pdata[j], scope);
        }
    }
}

const char *sweep_value(const sweep *group, const study_series *series)
{
    return params_value(series->key.text[group->scope], group->parameter);
}

GPtrArray *sweeps_of(const study *source)
{
    g_autoptr(GHashTable) index = g_hash_table_new(cell_key_hash, cell_key_equal),
                          values = g_hash_table_new(NULL, NULL);
    sweep_search search = {g_ptr_array_new_with_free_func(sweep_free), index, values};
    visit_series(source, &search, note_values);
    visit_series(source, &search, join_sweeps);
    return search.sweeps;
}
