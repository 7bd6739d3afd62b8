/* Groups the rows of results.csv into cells. */
#include "common/error.h"
#include "results/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

guint cell_key_hash(gconstpointer key)
{
    const cell_key *cell = key;
    const uint64_t odd = 0x9E3779B97F4A7C15U;
    uint64_t hash = cell->width * odd;
    for (size_t i = 0; i < KEY_COUNT; i++)
        hash = (hash ^ (hash >> 32U) ^ (uintptr_t)cell->text[i]) * odd;
    return (guint)(hash >> 32U);
}

gboolean cell_key_equal(gconstpointer a, gconstpointer b)
{
    const cell_key *first = a, *second = b;
    return first->width == second->width && memcmp(first->text, second->text, sizeof first->text) == 0;
}

static int compare_rows(const void *a, const void *b)
{
    const result_row *first = *(const result_row *const *)a, *second = *(const result_row *const *)b;
    if (first->split != second->split)
        return first->split < second->split ? -1 : 1;
    return (first->seed > second->seed) - (first->seed < second->seed);
}

static bool same_outcome(const result_row *a, const result_row *b)
{
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        if (column_table[i].kind != KIND_COST && a->values[i] != b->values[i] &&
            !(isnan(a->values[i]) && isnan(b->values[i])))
            return false;
    return a->status == b->status;
}

static bool order_rows(result_cell *cell, const char *file, GError **error)
{
    qsort(cell->rows, cell->row_count, sizeof(const result_row *), compare_rows);
    size_t kept = 1;
    for (size_t i = 1; i < cell->row_count; i++) {
        const result_row *last = cell->rows[kept - 1], *row = cell->rows[i];
        if (compare_rows(&last, &row) != 0)
            cell->rows[kept++] = row;
        else if (!same_outcome(last, row))
            return input_error(error, "%s:%zu: the cell of line %zu appears again with other values; keep one of them",
                               file, MAX(row->line, last->line), MIN(row->line, last->line));
    }
    cell->row_count = kept;
    return true;
}

run_results *results_from_rows(result_row *rows, size_t count, const char *file, GError **error)
{
    g_autoptr(run_results) results = g_new0(run_results, 1);
    results->rows = rows;
    results->row_count = count;
    results->cells = g_new(result_cell, count);
    results->grouped = g_new(const result_row *, count);
    results->index = g_hash_table_new(cell_key_hash, cell_key_equal);

    g_autofree result_cell **owners = g_new(result_cell *, count);
    for (size_t i = 0; i < count; i++) {
        owners[i] = g_hash_table_lookup(results->index, &rows[i].key);
        if (!owners[i]) {
            owners[i] = &results->cells[results->cell_count++];
            *owners[i] = (result_cell){rows[i].key};
            g_hash_table_insert(results->index, &owners[i]->key, owners[i]);
        }
        owners[i]->row_count++;
        for (size_t column = 0; column < COLUMN_COUNT; column++)
            results->has_values[column] |= !isnan(rows[i].values[column]);
    }
    for (size_t i = 0, used = 0; i < results->cell_count; i++) {
        results->cells[i].rows = results->grouped + used;
        used += results->cells[i].row_count;
        results->cells[i].row_count = 0;
    }
    for (size_t i = 0; i < count; i++)
        owners[i]->rows[owners[i]->row_count++] = &rows[i];
    for (size_t i = 0; i < results->cell_count; i++)
        if (!order_rows(&results->cells[i], file, error))
            return NULL;
    results_order_cells(results);
    return g_steal_pointer(&results);
}

void results_free(run_results *results)
{
    if (!results)
        return;
    json_decref(results->record);
    g_hash_table_unref(results->index);
    g_free(results->grouped);
    g_free(results->cells);
    g_free(results->rows);
    g_free(results);
}

const result_cell *results_find(const run_results *results, const cell_key *key)
{
    return g_hash_table_lookup(results->index, key);
}

const result_row *result_cell_find(const result_cell *cell, uint64_t split, uint64_t seed)
{
    const result_row *wanted = &(result_row){.split = split, .seed = seed};
    const result_row **found = bsearch(&wanted, cell->rows, cell->row_count, sizeof(const result_row *), compare_rows);
    return found ? *found : NULL;
}
