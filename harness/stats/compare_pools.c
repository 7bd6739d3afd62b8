/* Pools the means of one variant and metric. Cells that share seeds are correlated, so their rows are averaged seed by
 * seed into one pair of cells, which is then judged like any other. */
#include "stats/compare.h"

#include <math.h>

/* Whether the cell has a value in every row, and the same splits and seeds as `model`. */
static bool lines_up(const result_cell *cell, const result_cell *model, column_id column)
{
    for (size_t i = 0; i < cell->row_count; i++)
        if (!isfinite(cell->rows[i]->values[column]) || cell->rows[i]->split != model->rows[i]->split ||
            cell->rows[i]->seed != model->rows[i]->seed)
            return false;
    return true;
}

/* A cell with the key, splits and seeds of another, whose values start at 0. */
typedef struct {
    result_cell cell;
    GArray *rows;
} pooled_cell;

static pooled_cell pooled_cell_new(const result_cell *model, column_id column)
{
    pooled_cell pool = {*model, result_rows_new()};
    for (size_t i = 0; i < model->row_count; i++)
        result_rows_add(pool.rows, model->rows[i])->values[column] = 0;
    pool.cell.rows = g_new(const result_row *, model->row_count);
    for (size_t i = 0; i < model->row_count; i++)
        pool.cell.rows[i] = &g_array_index(pool.rows, result_row, i);
    return pool;
}

static void pooled_cell_clear(pooled_cell *pool)
{
    g_free(pool->cell.rows);
    g_array_unref(pool->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(pooled_cell, pooled_cell_clear)

static void pooled_cell_add(pooled_cell *pool, const result_cell *cell, column_id column, double weight)
{
    for (size_t i = 0; i < pool->rows->len; i++)
        g_array_index(pool->rows, result_row, i).values[column] += weight * cell->rows[i]->values[column];
}

/* Each cell is scaled to the geometric mean of all, so that every cell's ratio counts alike. */
static mean_comparison pool_of(const comparison *self, const GPtrArray *members)
{
    const mean_comparison *first = members->pdata[0];
    double count = members->len, before = 1, after = 1;
    for (size_t i = 0; i < members->len; i++) {
        const mean_comparison *mean = members->pdata[i];
        before *= pow(mean->pair.mean_b, 1 / count);
        after *= pow(mean->pair.mean_a, 1 / count);
    }
    g_auto(pooled_cell) old = pooled_cell_new(first->cells.before, first->column);
    g_auto(pooled_cell) new = pooled_cell_new(first->cells.after, first->column);
    for (size_t i = 0; i < members->len; i++) {
        const mean_comparison *mean = members->pdata[i];
        pooled_cell_add(&old, mean->cells.before, mean->column, before / mean->pair.mean_b / count);
        pooled_cell_add(&new, mean->cells.after, mean->column, after / mean->pair.mean_a / count);
    }
    mean_comparison pool = comparison_mean(self, (cell_pair){&old.cell, &new.cell}, first->column);
    pool.cells = first->cells;
    pool.pooled_cells = members->len;
    return pool;
}

void comparison_add_pools(comparison *self)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < self->means->len; i++) {
        mean_comparison *mean = &g_array_index(self->means, mean_comparison, i);
        if (!mean->joins_pool)
            continue;
        const result_cell *before = mean->cells.before, *after = mean->cells.after;
        g_autofree char *key = g_strdup_printf("%zu %zu %zu %s %s", mean->column, before->row_count, after->row_count,
                                               after->key.text[KEY_VARIANT], after->key.text[KEY_VARIANT_PARAMS]);
        GPtrArray *members = g_hash_table_lookup(index, key);
        cell_pair model = members ? ((const mean_comparison *)members->pdata[0])->cells : mean->cells;
        if (!lines_up(before, model.before, mean->column) || !lines_up(after, model.after, mean->column))
            continue;
        if (!members) {
            members = g_ptr_array_new();
            g_ptr_array_add(groups, members);
            g_hash_table_insert(index, g_steal_pointer(&key), members);
        }
        g_ptr_array_add(members, mean);
    }
    /* Apart from the means at first, since the groups point into those. */
    g_autoptr(GArray) pools = g_array_new(false, false, sizeof(mean_comparison));
    for (size_t i = 0; i < groups->len; i++) {
        const GPtrArray *members = groups->pdata[i];
        if (members->len < 2)
            continue;
        mean_comparison pool = pool_of(self, members);
        g_array_append_val(pools, pool);
    }
    g_array_append_vals(self->means, pools->data, pools->len);
}
