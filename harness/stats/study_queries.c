/* Questions put to a study once it is arranged. */
#include "stats/heavy_tail.h"
#include "stats/regime.h"
#include "stats/selection.h"
#include "stats/study.h"

#include <math.h>

bool column_is_ranked(column_id column)
{
    return column_table[column].kind == KIND_ERROR || column_table[column].kind == KIND_COST;
}

bool panel_is_trivial(const study_panel *panel, column_id column)
{
    return panel->trivial_kernel && column_is_kernel_error(column);
}

double cell_floor(const result_cell *cell, column_id column)
{
    if (!column_is_kernel_error(column))
        return NAN;
    return rounding_floor(column, g_str_equal(cell->key.text[KEY_PRECISION], "float32"),
                          cell_estimate(cell, COLUMN_KERNEL_RMS).mean.value);
}

static bool is_within(const result_cell *cell, column_id column, double limit)
{
    return !isnan(limit) && fabs(cell_estimate(cell, column).mean.value) <= limit;
}

bool cell_is_at_floor(const result_cell *cell, column_id column)
{
    return is_within(cell, column, cell_floor(cell, column));
}

bool series_reaches_floor(const study_series *series, column_id column)
{
    for (guint i = 0; i < series->cells->len; i++)
        if (cell_is_at_floor(series->cells->pdata[i], column))
            return true;
    return false;
}

bool cells_tie_at_floor(const result_cell *a, const result_cell *b, column_id column)
{
    if (!cell_is_at_floor(a, column))
        return false;
    double lower = fmin(cell_floor(a, column), cell_floor(b, column));
    return is_within(a, column, lower) && is_within(b, column, lower);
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
    wanted.text[KEY_VARIANT] = self->baseline;
    wanted.text[KEY_VARIANT_PARAMS] = self->options.selected && selection_covers(column)
                                          ? selection_params(self->baseline_params, self->options.selected)
                                          : self->baseline_params;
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

interval study_ratio(const study *self, const result_cell *cell, column_id column)
{
    const result_cell *baseline = study_cell(self, study_baseline(self, &cell->key, column), cell->key.width);
    if (!baseline || !column_is_ranked(column) || cell_is_heavy_tailed(cell, column) ||
        cell_is_heavy_tailed(baseline, column))
        return (interval){NAN, NAN, NAN};
    if (panel_is_trivial(study_find_panel(self, &cell->key), column) || cell_is_at_floor(cell, column) ||
        cell_is_at_floor(baseline, column))
        return (interval){NAN, NAN, NAN};
    contrast pair = cell_contrast(cell, baseline, column);
    interval ratio = contrast_ratio(&pair);
    if (cell == baseline && !isnan(ratio.low))
        return (interval){1, 1, 1};
    return ratio;
}

interval series_slope(const study_series *series, column_id column, size_t *widths, size_t *units)
{
    *widths = *units = 0;
    if (panel_is_trivial(series->panel, column) || series_reaches_floor(series, column))
        return (interval){NAN, NAN, NAN};
    return cells_slope((const result_cell *const *)series->cells->pdata, series->cells->len, column, widths, units);
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

GArray *series_widths(const GPtrArray *series, column_id column, uint64_t *common)
{
    GArray *widths = g_array_new(false, false, sizeof(uint64_t));
    for (guint i = 0; i < series->len; i++) {
        const GPtrArray *cells = ((const study_series *)series->pdata[i])->cells;
        for (guint j = 0; j < cells->len; j++)
            if (cell_has_values(cells->pdata[j], column))
                g_array_append_vals(widths, &((const result_cell *)cells->pdata[j])->key.width, 1);
    }
    g_array_sort(widths, compare_numbers);

    guint distinct = 0;
    *common = 0;
    for (guint i = 0, run = 0, longest = 0; i < widths->len; i++) {
        uint64_t width = g_array_index(widths, uint64_t, i);
        if (distinct == 0 || width != g_array_index(widths, uint64_t, distinct - 1)) {
            g_array_index(widths, uint64_t, distinct++) = width;
            run = 0;
        }
        if (++run >= longest) {
            longest = run;
            *common = width;
        }
    }
    return g_array_set_size(widths, distinct);
}

const result_cell *panel_best(const study *self, const study_panel *panel, column_id column, uint64_t width)
{
    if (panel_is_trivial(panel, column))
        return NULL;
    const result_cell *best = NULL;
    double least = INFINITY;
    for (guint i = 0; i < panel->series->len; i++) {
        const result_cell *cell = study_cell(self, panel->series->pdata[i], width);
        double mean = cell && cell_is_estimable(cell, column) ? cell_estimate(cell, column).mean.value : NAN;
        if (mean < least) {
            least = mean;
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
    /* On the splits that both have, it may even be the lower. */
    return order == ORDER_LOWER || fabs(pair.mean_a - pair.mean_b) <= 1e-3 * fabs(pair.mean_b) ? ORDER_TIED : order;
}
