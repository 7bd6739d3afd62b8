#include "stats/units.h"
#include "stats/heavy_tail.h"

#include <math.h>

/* Values in ascending order of their ids, which are splits or seeds. */
typedef struct {
    uint64_t *ids;
    double *values;
    size_t count;
} unit_list;

static unit_list unit_list_new(size_t room)
{
    return (unit_list){g_new(uint64_t, room), g_new(double, room), 0};
}

static void unit_list_clear(unit_list *list)
{
    g_free(list->ids);
    g_free(list->values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(unit_list, unit_list_clear)

static unit_list split_means(const result_cell *cell, column_id column)
{
    unit_list list = unit_list_new(cell->row_count);
    for (size_t i = 0, seeds = 0; i < cell->row_count; i++) {
        double value = cell->rows[i]->values[column];
        if (isnan(value))
            continue;
        if (list.count == 0 || list.ids[list.count - 1] != cell->rows[i]->split) {
            list.ids[list.count] = cell->rows[i]->split;
            list.values[list.count++] = 0;
            seeds = 0;
        }
        double *mean = &list.values[list.count - 1];
        seeds++;
        if (!isinf(*mean))
            *mean += (value - *mean) / (double)seeds;
    }
    return list;
}

static unit_list seed_values(const result_cell *cell, column_id column, uint64_t split)
{
    unit_list list = unit_list_new(cell->row_count);
    for (size_t i = 0; i < cell->row_count; i++) {
        if (cell->rows[i]->split == split && !isnan(cell->rows[i]->values[column])) {
            list.ids[list.count] = cell->rows[i]->seed;
            list.values[list.count++] = cell->rows[i]->values[column];
        }
    }
    return list;
}

static void keep_shared(unit_list *list, const unit_list *other)
{
    size_t kept = 0;
    for (size_t i = 0, j = 0; i < list->count; i++) {
        while (j < other->count && other->ids[j] < list->ids[i])
            j++;
        if (j < other->count && other->ids[j] == list->ids[i]) {
            list->ids[kept] = list->ids[i];
            list->values[kept++] = list->values[i];
        }
    }
    list->count = kept;
}

static void keep_shared_by_all(unit_list *lists, size_t count)
{
    for (size_t i = 1; i < count; i++)
        keep_shared(&lists[0], &lists[i]);
    for (size_t i = 1; i < count; i++)
        keep_shared(&lists[i], &lists[0]);
}

/* Fills a list for each cell. Returns true if they hold shared splits, and false if the seeds of the only one. */
static bool gather_units(const result_cell *const *cells, size_t count, column_id column, unit_list *lists)
{
    for (size_t i = 0; i < count; i++)
        lists[i] = split_means(cells[i], column);
    keep_shared_by_all(lists, count);
    if (lists[0].count != 1)
        return true;
    uint64_t split = lists[0].ids[0];
    for (size_t i = 0; i < count; i++) {
        unit_list_clear(&lists[i]);
        lists[i] = seed_values(cells[i], column, split);
    }
    return false;
}

bool cell_has_several_splits(const result_cell *cell)
{
    return cell->rows[0]->split != cell->rows[cell->row_count - 1]->split;
}

size_t cell_units(const result_cell *cell, column_id column, bool *are_splits)
{
    g_auto(unit_list) units = {0};
    *are_splits = gather_units(&cell, 1, column, &units);
    return units.count;
}

static bool is_classification(const result_cell *cell)
{
    for (size_t i = 0; i < cell->row_count; i++)
        if (*cell->rows[i]->task)
            return g_str_equal(cell->rows[i]->task, "classification");
    return false;
}

static value_range range_of(const result_cell *cell, column_id column)
{
    if (column == COLUMN_RIDGE_TEST_ERROR || column == COLUMN_EXACT_TEST_ERROR)
        return is_classification(cell) ? RANGE_RATE : RANGE_POSITIVE;
    if (column == COLUMN_DELTA1 || column_table[column].kind == KIND_FLAG)
        return RANGE_RATE;
    return RANGE_POSITIVE;
}

estimate cell_estimate(const result_cell *cell, column_id column)
{
    g_auto(unit_list) units = {0};
    gather_units(&cell, 1, column, &units);
    estimate found = estimate_of(units.values, units.count, range_of(cell, column));
    if (cell_is_heavy_tailed(cell, column))
        found.mean.low = found.mean.high = NAN;
    return found;
}

static bool same_ids(const unit_list *a, const unit_list *b)
{
    return a->count == b->count && memcmp(a->ids, b->ids, a->count * sizeof *a->ids) == 0;
}

contrast cell_contrast(const result_cell *a, const result_cell *b, column_id column)
{
    unit_list lists[2];
    bool paired = gather_units((const result_cell *[]){a, b}, 2, column, lists) ||
                  (a->key.text[KEY_VARIANT] == b->key.text[KEY_VARIANT] && same_ids(&lists[0], &lists[1]));
    contrast pair = paired ? contrast_paired(lists[0].values, lists[1].values, lists[0].count)
                           : contrast_independent(lists[0].values, lists[0].count, lists[1].values, lists[1].count);
    unit_list_clear(&lists[0]);
    unit_list_clear(&lists[1]);
    return pair;
}

bool cell_has_values(const result_cell *cell, column_id column)
{
    for (size_t i = 0; i < cell->row_count; i++)
        if (!isnan(cell->rows[i]->values[column]))
            return true;
    return false;
}

interval cells_slope(const result_cell *const *cells, size_t count, column_id column, size_t *widths, size_t *units)
{
    g_autofree const result_cell **measured = g_new(const result_cell *, count);
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (cell_is_estimable(cells[i], column))
            measured[used++] = cells[i];
    *widths = used;
    *units = 0;
    if (used < 2)
        return (interval){NAN, NAN, NAN};

    g_autofree unit_list *lists = g_new(unit_list, used);
    gather_units(measured, used, column, lists);
    keep_shared_by_all(lists, used);
    *units = lists[0].count;
    g_autofree double *x = g_new(double, used), *values = g_new(double, used *lists[0].count);
    for (size_t i = 0; i < used; i++) {
        x[i] = (double)measured[i]->key.width;
        for (size_t unit = 0; unit < *units; unit++)
            values[unit * used + i] = lists[i].values[unit];
        unit_list_clear(&lists[i]);
    }
    return log_log_slope(x, used, values, *units);
}
