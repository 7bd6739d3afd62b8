#include "stats/overall.h"

#include <math.h>

static void overview_free(gpointer data)
{
    overview *self = data;
    g_ptr_array_unref(self->panels);
    g_ptr_array_unref(self->variants);
    g_free(self);
}

static int compare_places(gconstpointer a, gconstpointer b)
{
    return (*(const study_variant *const *)a)->place - (*(const study_variant *const *)b)->place;
}

/* `panels` are those of one kernel. */
static overview *overview_new(const study *source, const GPtrArray *panels, column_id column)
{
    overview *self = g_new(overview, 1);
    const cell_key *key = &((const study_panel *)panels->pdata[0])->key;
    *self = (overview){
        source,           column, cell_key_part(key, KEY_KERNEL, KEY_KERNEL_PARAMS), panels->len > 1, g_ptr_array_new(),
        g_ptr_array_new()};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < panels->len; i++) {
        const study_panel *panel = panels->pdata[i];
        if (!panel->has_values[column])
            continue;
        g_ptr_array_add(self->panels, (gpointer)panel);
        for (guint j = 0; j < panel->series->len; j++) {
            const study_series *series = panel->series->pdata[j];
            if (series->has_values[column] && g_hash_table_add(seen, (gpointer)series->variant))
                g_ptr_array_add(self->variants, (gpointer)series->variant);
        }
    }
    g_ptr_array_sort(self->variants, compare_places);
    return self;
}

GPtrArray *overviews_of(const study *source)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) index = g_hash_table_new_full(cell_key_hash, cell_key_equal, g_free, NULL);
    for (guint i = 0; i < source->panels->len; i++) {
        const study_panel *panel = source->panels->pdata[i];
        cell_key kernel = cell_key_part(&panel->key, KEY_KERNEL, KEY_KERNEL_PARAMS);
        GPtrArray *group = g_hash_table_lookup(index, &kernel);
        if (!group) {
            g_ptr_array_add(groups, group = g_ptr_array_new());
            g_hash_table_insert(index, g_memdup2(&kernel, sizeof kernel), group);
        }
        g_ptr_array_add(group, (gpointer)panel);
    }
    GPtrArray *overviews = g_ptr_array_new_with_free_func(overview_free);
    for (guint i = 0; i < groups->len; i++) {
        for (column_id column = 0; column < column_count(); column++) {
            if (!column_is_ranked(column) || !source->results->has_values[column])
                continue;
            overview *made = overview_new(source, groups->pdata[i], column);
            if (made->panels->len)
                g_ptr_array_add(overviews, made);
            else
                overview_free(made);
        }
    }
    return overviews;
}

const study_series *overview_series(const overview *self, const study_panel *panel, const study_variant *variant)
{
    cell_key key = panel->key;
    for (key_id id = KEY_VARIANT; id <= KEY_PRECISION; id++)
        key.text[id] = variant->key.text[id];
    return study_find_series(self->study, &key);
}

static const result_cell *cell_at(const overview *self, const study_panel *panel, guint variant, width_choice width)
{
    return study_cell(self->study, overview_series(self, panel, self->variants->pdata[variant]),
                      panel_width(panel, width));
}

/* Adds the plain widths, or the multiples of d, that several panels have. True if all of them have one. */
static bool add_shared_widths(const overview *self, bool times_dim, GArray *shared)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    bool covers_all = false;
    for (guint i = 0; i < self->panels->len; i++) {
        const study_panel *panel = self->panels->pdata[i];
        uint64_t unit = panel_width(panel, (width_choice){1, times_dim});
        g_autoptr(GArray) widths = series_widths(panel->series, self->column);
        for (guint j = 0; unit && j < widths->len; j++) {
            uint64_t width = g_array_index(widths, uint64_t, j);
            if (width % unit)
                continue;
            gpointer key = GSIZE_TO_POINTER(width / unit);
            size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, key)) + 1;
            g_hash_table_insert(counts, key, GSIZE_TO_POINTER(count));
            covers_all |= count == self->panels->len;
            if (count == (times_dim ? self->panels->len : MIN(self->panels->len, 2)))
                g_array_append_vals(shared, &(width_choice){width / unit, times_dim}, 1);
        }
    }
    return covers_all;
}

static int compare_widths(gconstpointer a, gconstpointer b)
{
    const width_choice *first = a, *second = b;
    if (first->times_dim != second->times_dim)
        return first->times_dim ? 1 : -1;
    return (first->count > second->count) - (first->count < second->count);
}

GArray *overview_widths(const overview *self)
{
    GArray *shared = g_array_new(false, false, sizeof(width_choice));
    if (!add_shared_widths(self, false, shared))
        add_shared_widths(self, true, shared);
    g_array_sort(shared, compare_widths);
    return shared;
}

static width_choice fullest_width(const overview *self, GArray *widths)
{
    g_array_sort(widths, compare_widths);
    width_choice fullest = {0};
    for (size_t i = 0, most = 1; i < widths->len; i++) {
        width_choice width = g_array_index(widths, width_choice, i);
        size_t count = 0;
        for (guint j = 0; j < self->panels->len; j++) {
            for (guint k = 0; k < self->variants->len; k++) {
                const result_cell *cell = cell_at(self, self->panels->pdata[j], k, width);
                count += cell && cell_has_values(cell, self->column);
            }
        }
        if (count >= most) {
            most = count;
            fullest = width;
        }
    }
    return fullest;
}

width_choice overview_main_width(const overview *self)
{
    GArray *shown = self->study->options.block.widths;
    g_autoptr(GArray) widths = shown ? g_array_copy(shown) : overview_widths(self);
    return fullest_width(self, widths);
}

/* The estimable cells at one D, or NULL in their place: a row for each variant, with a column for each panel that
 * counts. */
typedef struct {
    const overview *overview;
    const result_cell **cells;
    size_t columns;
} cell_grid;

static const result_cell **grid_row(const cell_grid *grid, guint variant)
{
    return grid->cells + (size_t)variant * grid->overview->panels->len;
}

static cell_grid grid_new(const overview *self, width_choice width)
{
    cell_grid grid = {self, g_new0(const result_cell *, (size_t)self->variants->len * self->panels->len)};
    for (guint i = 0; i < self->panels->len; i++) {
        const study_panel *panel = self->panels->pdata[i];
        bool counts = false;
        for (guint j = 0; j < self->variants->len && !panel_is_unranked(panel, self->column); j++) {
            const result_cell *cell = cell_at(self, panel, j, width);
            grid_row(&grid, j)[grid.columns] = cell && cell_is_estimable(cell, self->column) ? cell : NULL;
            counts |= grid_row(&grid, j)[grid.columns] != NULL;
        }
        grid.columns += counts;
    }
    return grid;
}

static bool row_is_whole(const cell_grid *grid, guint variant)
{
    for (size_t i = 0; i < grid->columns; i++)
        if (!grid_row(grid, variant)[i])
            return false;
    return grid->columns > 0;
}

typedef struct {
    double loss;
    overall_standing *standing;
} contender;

static int compare_losses(gconstpointer a, gconstpointer b)
{
    double first = ((const contender *)a)->loss, second = ((const contender *)b)->loss;
    return (first > second) - (first < second);
}

/* Equal means, and means at the rounding floor, share the mean of their ranks. */
static void add_ranks(const cell_grid *grid, size_t panel, GArray *standings)
{
    column_id column = grid->overview->column;
    g_autoptr(GArray) field = g_array_new(false, false, sizeof(contender));
    for (guint i = 0; i < standings->len; i++) {
        contender one = {.standing = &g_array_index(standings, overall_standing, i)};
        if (isnan(one.standing->mean_rank))
            continue;
        const result_cell *cell = grid_row(grid, i)[panel];
        one.loss = cell_is_at_floor(cell, column) ? -INFINITY : column_loss(column, cell_mean(cell, column));
        g_array_append_val(field, one);
    }
    g_array_sort(field, compare_losses);
    const contender *sorted = (const contender *)field->data;
    for (guint first = 0, end = 1; first < field->len; first = end++) {
        while (end < field->len && sorted[end].loss == sorted[first].loss)
            end++;
        for (guint i = first; i < end; i++)
            sorted[i].standing->mean_rank += (first + 1 + end) / 2.0;
    }
}

static interval ratio_to_baseline(const cell_grid *grid, guint variant)
{
    const study *source = grid->overview->study;
    column_id column = grid->overview->column;
    const result_cell **cells = grid_row(grid, variant);
    g_autofree const result_cell **baselines = g_new(const result_cell *, grid->columns);
    for (size_t i = 0; i < grid->columns; i++) {
        if (column_is_signed(column) || isnan(study_change(source, cells[i], column).value))
            return NO_INTERVAL;
        baselines[i] = study_cell(source, study_baseline(source, &cells[i]->key, column), cells[i]->key.width);
    }
    return cells_geometric_ratio(cells, baselines, grid->columns, column);
}

/* By the geometric mean of the ratios between the two, as order_against_best does it for one data set. */
static contrast_order order_against(const cell_grid *grid, guint variant, guint best)
{
    column_id column = grid->overview->column;
    interval ratio = cells_geometric_ratio(grid_row(grid, variant), grid_row(grid, best), grid->columns, column);
    if (fabs(ratio.value - 1) <= TIED_SHARE)
        return ORDER_TIED;
    if (isnan(ratio.low))
        return ORDER_UNKNOWN;
    return (column_at(column)->higher_is_better ? ratio.high < 1 : ratio.low > 1) ? ORDER_HIGHER : ORDER_TIED;
}

/* Ratios decide only if every ranked variant has one, and to the same baseline. */
static const overall_standing *find_best(const cell_grid *grid, GArray *standings)
{
    overall_standing *all = (overall_standing *)standings->data;
    bool by_ratio = !grid->overview->study->several_precisions;
    for (guint i = 0; i < standings->len; i++)
        by_ratio &= isnan(all[i].mean_rank) || !isnan(all[i].ratio.value);
    guint best = standings->len;
    double least = INFINITY;
    for (guint i = 0; i < standings->len; i++) {
        double loss = by_ratio ? column_loss(grid->overview->column, all[i].ratio.value) : all[i].mean_rank;
        if (loss < least) {
            least = loss;
            best = i;
        }
    }
    for (guint i = 0; by_ratio && best < standings->len && i < standings->len; i++)
        if (!isnan(all[i].mean_rank))
            all[i].order = order_against(grid, i, best);
    return best < standings->len ? &all[best] : NULL;
}

overall_result overall_result_of(const overview *self, width_choice width)
{
    cell_grid grid = grid_new(self, width);
    GArray *standings = g_array_new(false, false, sizeof(overall_standing));
    for (guint i = 0; i < self->variants->len; i++) {
        bool whole = row_is_whole(&grid, i);
        overall_standing one = {self->variants->pdata[i], whole ? ratio_to_baseline(&grid, i) : NO_INTERVAL,
                                whole ? 0 : NAN, ORDER_UNKNOWN};
        g_array_append_val(standings, one);
    }
    for (size_t i = 0; i < grid.columns; i++)
        add_ranks(&grid, i, standings);
    for (guint i = 0; i < standings->len; i++)
        g_array_index(standings, overall_standing, i).mean_rank /= (double)grid.columns;
    overall_result result = {standings, grid.columns, find_best(&grid, standings)};
    g_free(grid.cells);
    return result;
}

void overall_result_clear(overall_result *result)
{
    g_clear_pointer(&result->standings, g_array_unref);
}
