#include "stats/study.h"
#include "common/params.h"
#include "stats/regime.h"

#include <math.h>

cell_key study_panel_key(const cell_key *key)
{
    return cell_key_part(key, KEY_DATASET, KEY_KERNEL_PARAMS);
}

/* Keeps, for each data set's or kernel's name, the parameters that all of its panels have in common. */
static void note_shared_params(study *self, const cell_key *key, key_id name)
{
    cell_key owner = cell_key_part(key, name, name);
    const char *params = key->text[name + 1], *shared = g_hash_table_lookup(self->shared_params, &owner);
    if (shared == params)
        return;
    for (const char *at = shared, *parameter, *value; at && params_next(&at, &parameter, &value);)
        if (params_value(params, parameter) != value)
            shared = params_replace(shared, parameter, NULL);
    g_hash_table_insert(self->shared_params, g_memdup2(&owner, sizeof owner), (gpointer)(shared ? shared : params));
}

static char *telling_label(const study *self, const cell_key *key, key_id name)
{
    cell_key owner = cell_key_part(key, name, name);
    const char *params = key->text[name + 1];
    for (const char *at = g_hash_table_lookup(self->shared_params, &owner), *parameter, *value;
         at && params_next(&at, &parameter, &value);)
        params = params_replace(params, parameter, NULL);
    return params_label(key->text[name], params);
}

char *study_panel_label(const study *self, const cell_key *key)
{
    g_autofree char *dataset = telling_label(self, key, KEY_DATASET), *kernel = telling_label(self, key, KEY_KERNEL);
    return g_strconcat(dataset, ", ", kernel, NULL);
}

static void series_free(gpointer data)
{
    study_series *series = data;
    g_ptr_array_unref(series->cells);
    g_free(series->label);
    g_free(series);
}

static void panel_free(gpointer data)
{
    study_panel *panel = data;
    g_ptr_array_unref(panel->series);
    g_free(panel->label);
    g_free(panel);
}

static study_panel *panel_for(study *self, const result_cell *cell)
{
    study_panel *panel = (study_panel *)study_find_panel(self, &cell->key);
    if (panel)
        return panel;
    panel = g_new(study_panel, 1);
    *panel =
        (study_panel){study_panel_key(&cell->key), NULL, cell->rows[0], g_ptr_array_new_with_free_func(series_free)};
    g_hash_table_insert(self->panel_index, &panel->key, panel);
    g_ptr_array_add(self->panels, panel);
    note_shared_params(self, &panel->key, KEY_DATASET);
    note_shared_params(self, &panel->key, KEY_KERNEL);
    return panel;
}

static study_series *series_for(study *self, study_panel *panel, const result_cell *cell)
{
    study_series *series = (study_series *)study_find_series(self, &cell->key);
    if (series)
        return series;
    series = g_new(study_series, 1);
    *series = (study_series){cell_key_part(&cell->key, KEY_DATASET, KEY_PRECISION), .panel = panel,
                             .cells = g_ptr_array_new()};
    g_hash_table_insert(self->series_index, &series->key, series);
    g_ptr_array_add(panel->series, series);

    cell_key variant = cell_key_part(&cell->key, KEY_VARIANT, KEY_PRECISION);
    series->variant = g_hash_table_lookup(self->variant_index, &variant);
    if (!series->variant) {
        study_variant *added = g_memdup2(&(study_variant){variant, .rank = cell->variant_rank}, sizeof *added);
        g_hash_table_insert(self->variant_index, &added->key, added);
        g_ptr_array_add(self->variants, added);
        series->variant = added;
    }
    return series;
}

static void add_cell(study *self, const result_cell *cell)
{
    study_panel *panel = panel_for(self, cell);
    study_series *series = series_for(self, panel, cell);
    g_ptr_array_add(series->cells, (gpointer)cell);
    for (column_id column = 0; column < COLUMN_COUNT; column++)
        if (self->results->has_values[column] && cell_has_values(cell, column))
            panel->has_values[column] = series->has_values[column] = true;
    self->several_splits |= cell_has_several_splits(cell);
    self->several_precisions |= cell->key.text[KEY_PRECISION] != self->results->cells[0].key.text[KEY_PRECISION];
}

static int compare_widths(gconstpointer a, gconstpointer b)
{
    const result_cell *first = *(const result_cell *const *)a, *second = *(const result_cell *const *)b;
    return (first->key.width > second->key.width) - (first->key.width < second->key.width);
}

static int compare_ranks(gconstpointer a, gconstpointer b)
{
    const study_variant *first = *(const study_variant *const *)a, *second = *(const study_variant *const *)b;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

/* The mean over splits of a column that is the same in all rows of a split. */
static double mean_over_splits(const study_panel *panel, column_id column)
{
    if (!panel->has_values[column])
        return NAN;
    g_autoptr(GHashTable) splits = g_hash_table_new(g_int64_hash, g_int64_equal);
    double mean = 0;
    for (guint i = 0; i < panel->series->len; i++) {
        const GPtrArray *cells = ((const study_series *)panel->series->pdata[i])->cells;
        for (guint j = 0; j < cells->len; j++) {
            const result_cell *cell = cells->pdata[j];
            for (size_t k = 0; k < cell->row_count; k++) {
                const result_row *row = cell->rows[k];
                if (!isnan(row->values[column]) && g_hash_table_add(splits, (gpointer)&row->split))
                    mean += (row->values[column] - mean) / g_hash_table_size(splits);
            }
        }
    }
    return mean;
}

static void finish_panel(const study *self, study_panel *panel)
{
    panel->exact_test_error = mean_over_splits(panel, COLUMN_EXACT_TEST_ERROR);
    panel->trivial_kernel = trivial_kernel(mean_over_splits(panel, COLUMN_KERNEL_OFF_DIAGONAL),
                                           mean_over_splits(panel, COLUMN_KERNEL_VARIATION));
    panel->label = study_panel_label(self, &panel->key);
    for (guint i = 0; i < panel->series->len; i++) {
        study_series *series = panel->series->pdata[i];
        series->label = study_series_label(self, &series->key);
        g_ptr_array_sort(series->cells, compare_widths);
    }
}

study *study_new(const run_results *results, const study_options *options, GError **error)
{
    g_autoptr(study) self = g_new(study, 1);
    *self = (study){
        results,
        *options,
        g_ptr_array_new_with_free_func(panel_free),
        g_ptr_array_new_with_free_func(g_free),
        .panel_index = g_hash_table_new(cell_key_hash, cell_key_equal),
        .series_index = g_hash_table_new(cell_key_hash, cell_key_equal),
        .variant_index = g_hash_table_new(cell_key_hash, cell_key_equal),
        .shared_params = g_hash_table_new_full(cell_key_hash, cell_key_equal, g_free, NULL),
    };
    for (size_t i = 0; i < results->cell_count; i++)
        add_cell(self, &results->cells[i]);
    g_ptr_array_sort(self->variants, compare_ranks);
    if (!study_settle_variants(self, error))
        return NULL;
    for (guint i = 0; i < self->panels->len; i++)
        finish_panel(self, self->panels->pdata[i]);
    return g_steal_pointer(&self);
}

void study_free(study *self)
{
    g_hash_table_unref(self->panel_index);
    g_hash_table_unref(self->series_index);
    g_hash_table_unref(self->variant_index);
    g_ptr_array_unref(self->variants);
    g_hash_table_unref(self->shared_params);
    g_ptr_array_unref(self->panels);
    g_free(self->baseline_label);
    g_free(self);
}
