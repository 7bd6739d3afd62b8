#include "stats/study.h"
#include "common/error.h"
#include "common/params.h"
#include "stats/selection.h"

#include <math.h>
#include <rffbench/variant.h>

char *study_variant_label(const study *self, const cell_key *key)
{
    const char *name = key->text[KEY_VARIANT], *params = key->text[KEY_VARIANT_PARAMS];
    return self->brief_labels ? params_brief_label(name, params) : params_label(name, params);
}

char *study_series_label(const study *self, const cell_key *key)
{
    const char *own = key->text[KEY_VARIANT_PARAMS];
    g_autofree char *params = self->several_precisions
                                  ? g_strconcat(own, *own ? ";" : "", "precision=", key->text[KEY_PRECISION], NULL)
                                  : NULL;
    return (self->brief_labels ? params_brief_label : params_label)(key->text[KEY_VARIANT], params ? params : own);
}

/* Brief labels serve unless two variants would share one. */
static void choose_labels(study *self)
{
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->brief_labels = true;
    for (guint i = 0; i < self->variants->len; i++)
        g_hash_table_add(labels, study_series_label(self, &((const study_variant *)self->variants->pdata[i])->key));
    self->brief_labels = g_hash_table_size(labels) == self->variants->len;
}

static size_t place_among_built_ins(const char *name)
{
    for (size_t i = 0; rfb_variant_at(i); i++)
        if (g_str_equal(rfb_variant_at(i)->name, name))
            return i;
    return SIZE_MAX;
}

/* A built-in has the same style in every run, so that a paper can take figures from several. Its further settings, and
 * plugins, get the styles left over. */
static void choose_styles(const GPtrArray *variants)
{
    bool taken[STUDY_STYLES] = {false};
    for (guint i = 0; i < variants->len; i++) {
        study_variant *variant = variants->pdata[i];
        size_t own = variants->len > STUDY_STYLES ? SIZE_MAX : place_among_built_ins(variant->key.text[KEY_VARIANT]);
        variant->place = (int)i;
        variant->style = SIZE_MAX;
        if (own < STUDY_STYLES && !taken[own]) {
            variant->style = own;
            taken[own] = true;
        }
    }
    for (size_t i = 0, next = 0; i < variants->len; i++) {
        study_variant *variant = variants->pdata[i];
        while (next < STUDY_STYLES && taken[next])
            next++;
        if (variant->style == SIZE_MAX)
            variant->style = next++;
    }
}

/* The baseline is the variant with the wanted label, full or brief, or else the first variant of that name. */
static bool choose_baseline(study *self, GError **error)
{
    const char *wanted = self->options.baseline ? self->options.baseline : STUDY_DEFAULT_BASELINE;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_null_terminated(0, g_free, true);
    bool exact = false;
    for (guint i = 0; i < self->variants->len && !exact; i++) {
        const cell_key *key = &((const study_variant *)self->variants->pdata[i])->key;
        const char *name = key->text[KEY_VARIANT], *params = key->text[KEY_VARIANT_PARAMS];
        g_autofree char *full = params_label(name, params), *label = study_variant_label(self, key);
        exact = g_str_equal(full, wanted) || g_str_equal(label, wanted);
        if (exact || (!self->baseline && !strstr(params, "=" PARAMS_SELECTED) && g_str_equal(name, wanted)))
            self->baseline = key;
        if (key->text[KEY_PRECISION] == self->results->cells[0].key.text[KEY_PRECISION])
            g_ptr_array_add(labels, g_steal_pointer(&label));
    }
    if (self->baseline || !self->options.baseline || labels->len == 0 || results_are_unfinished(self->results))
        return true;
    g_autofree char *suggestion = suggest_name(wanted, (const char *const *)labels->pdata);
    return input_error(error, "the baseline \"%s\" is not among the results%s", wanted, suggestion);
}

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

/* The data set's or kernel's name, with only the parameters that tell its panels apart. */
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
    g_free(series->has_values);
    g_free(series);
}

static void panel_free(gpointer data)
{
    study_panel *panel = data;
    g_ptr_array_unref(panel->series);
    g_free(panel->label);
    g_free(panel->has_values);
    g_free(panel->exact);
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
    panel->has_values = g_new0(bool, column_count());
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
                             .cells = g_ptr_array_new(), .has_values = g_new0(bool, column_count())};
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
    for (column_id column = 0; column < column_count(); column++)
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
    panel->exact = g_new(double, column_count());
    for (column_id column = 0; column < column_count(); column++) {
        const column_info *info = column_at(column);
        bool has_exact = info->reference && info->compares == COMPARES_PREDICTIONS;
        panel->exact[column] = has_exact ? mean_over_splits(panel, column_named(info->reference)) : NAN;
    }
    panel->trivial_kernel = trivial_kernel(mean_over_splits(panel, column_named("kernel_off_diagonal")),
                                           mean_over_splits(panel, column_named("kernel_variation")));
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
    choose_labels(self);
    choose_styles(self->variants);
    if (!choose_baseline(self, error))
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
    g_free(self);
}

bool column_is_ranked(column_id column)
{
    return column_at(column)->role == ROLE_SCORE || column_at(column)->role == ROLE_COST;
}

bool panel_is_trivial(const study_panel *panel, column_id column)
{
    return panel->trivial_kernel && column_is_kernel_error(column);
}

bool series_reaches_floor(const study_series *series, column_id column)
{
    for (guint i = 0; i < series->cells->len; i++)
        if (cell_is_at_floor(series->cells->pdata[i], column))
            return true;
    return false;
}

const study_panel *study_find_panel(const study *self, const cell_key *key)
{
    cell_key wanted = study_panel_key(key);
    return g_hash_table_lookup(self->panel_index, &wanted);
}

const study_series *study_find_series(const study *self, const cell_key *key)
{
    cell_key wanted = *key;
    wanted.width = 0;
    return g_hash_table_lookup(self->series_index, &wanted);
}

const result_cell *study_cell(const study *self, const study_series *series, uint64_t width)
{
    if (!series)
        return NULL;
    cell_key wanted = series->key;
    wanted.width = width;
    return results_find(self->results, &wanted);
}

const study_series *study_baseline(const study *self, const cell_key *key, column_id column)
{
    if (!self->baseline)
        return NULL;
    cell_key wanted = *key;
    const char *params = self->baseline->text[KEY_VARIANT_PARAMS];
    wanted.text[KEY_VARIANT] = self->baseline->text[KEY_VARIANT];
    wanted.text[KEY_VARIANT_PARAMS] =
        self->options.selected && selection_covers(column) ? selection_params(params, self->options.selected) : params;
    const study_series *series = study_find_series(self, &wanted);
    return series && series->has_values[column] ? series : NULL;
}

const result_cell *study_float64_cell(const study *self, const result_cell *cell, column_id column)
{
    cell_key wanted = cell->key;
    wanted.text[KEY_PRECISION] = g_intern_static_string("float64");
    const result_cell *other = results_find(self->results, &wanted);
    return other && other != cell && cell_is_estimable(cell, column) && cell_is_estimable(other, column) ? other : NULL;
}

interval study_change(const study *self, const result_cell *cell, column_id column)
{
    const result_cell *baseline = study_cell(self, study_baseline(self, &cell->key, column), cell->key.width);
    if (!baseline || !column_is_ranked(column) || cell_is_heavy_tailed(cell, column) ||
        cell_is_heavy_tailed(baseline, column))
        return NO_INTERVAL;
    if (panel_is_trivial(study_find_panel(self, &cell->key), column) || cell_is_at_floor(cell, column) ||
        cell_is_at_floor(baseline, column))
        return NO_INTERVAL;
    contrast pair = cell_contrast(cell, baseline, column);
    interval change = contrast_change(&pair);
    if (cell == baseline && !isnan(change.low))
        return pair.is_signed ? (interval){0, 0, 0} : (interval){1, 1, 1};
    return change;
}

interval series_slope(const study_series *series, column_id column, size_t *widths, size_t *replicates)
{
    *widths = *replicates = 0;
    if (column_is_signed(column) || panel_is_trivial(series->panel, column) || series_reaches_floor(series, column))
        return NO_INTERVAL;
    return cells_slope((const result_cell *const *)series->cells->pdata, series->cells->len, column, widths,
                       replicates);
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* The D of each cell that has values, with repeats. */
static GArray *measured_widths(const GPtrArray *series, column_id column)
{
    GArray *widths = g_array_new(false, false, sizeof(uint64_t));
    for (guint i = 0; i < series->len; i++) {
        const GPtrArray *cells = ((const study_series *)series->pdata[i])->cells;
        for (guint j = 0; j < cells->len; j++)
            if (cell_has_values(cells->pdata[j], column))
                g_array_append_vals(widths, &((const result_cell *)cells->pdata[j])->key.width, 1);
    }
    return widths;
}

GArray *series_widths(const GPtrArray *series, column_id column)
{
    GArray *widths = measured_widths(series, column);
    g_array_sort(widths, compare_numbers);
    uint64_t *at = (uint64_t *)widths->data;
    guint distinct = 0;
    for (guint i = 0; i < widths->len; i++)
        if (distinct == 0 || at[i] != at[distinct - 1])
            at[distinct++] = at[i];
    return g_array_set_size(widths, distinct);
}

uint64_t commonest_width(GArray *widths, bool greatest)
{
    g_array_sort(widths, compare_numbers);
    const uint64_t *at = (const uint64_t *)widths->data;
    uint64_t common = 0;
    for (guint i = 0, repeats = 0, most = 0; i < widths->len; i++) {
        repeats = i > 0 && at[i] == at[i - 1] ? repeats + 1 : 1;
        if (repeats > most || (repeats == most && greatest)) {
            most = repeats;
            common = at[i];
        }
    }
    return common;
}

uint64_t series_common_width(const GPtrArray *series, column_id column)
{
    g_autoptr(GArray) widths = measured_widths(series, column);
    return commonest_width(widths, true);
}

const result_cell *panel_best(const study *self, const study_panel *panel, column_id column, uint64_t width)
{
    if (panel_is_trivial(panel, column))
        return NULL;
    const result_cell *best = NULL;
    double least = INFINITY;
    for (guint i = 0; i < panel->series->len; i++) {
        const result_cell *cell = study_cell(self, panel->series->pdata[i], width);
        double mean = cell && cell_is_estimable(cell, column) ? cell_mean(cell, column) : NAN;
        if (column_loss(column, mean) < least) {
            least = column_loss(column, mean);
            best = cell;
        }
    }
    return best;
}

contrast_order order_against_best(const result_cell *cell, const result_cell *best, column_id column)
{
    if (cells_tie_at_floor(cell, best, column))
        return ORDER_TIED;
    contrast pair = cell_contrast(cell, best, column);
    contrast_order order = contrast_verdict(&pair);
    /* The contrast uses only the splits that both cells have, and on those the other cell may beat the best. */
    contrast_order better = column_at(column)->higher_is_better ? ORDER_HIGHER : ORDER_LOWER;
    if (order == ORDER_TIED || order == better ||
        (!pair.is_signed && fabs(pair.mean_a - pair.mean_b) <= 1e-3 * fabs(pair.mean_b)))
        return ORDER_TIED;
    return order == ORDER_UNKNOWN ? ORDER_UNKNOWN : ORDER_HIGHER;
}
