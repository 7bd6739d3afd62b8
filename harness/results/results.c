#include "results/results.h"

#include "common/error.h"
#include "results/schema.h"

#include <math.h>
#include <rffbench/variant.h>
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

cell_key cell_key_part(const cell_key *key, key_id first, key_id last)
{
    cell_key part = {0};
    for (key_id id = first; id <= last; id++)
        part.text[id] = key->text[id];
    return part;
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
    for (size_t i = 0; i < column_count(); i++)
        if (column_at(i)->role != ROLE_COST && a->values[i] != b->values[i] &&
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
            return input_error(error, "%s:%zu: the row of line %zu appears again with other values; keep one of them",
                               file, MAX(row->line, last->line), MIN(row->line, last->line));
    }
    cell->row_count = kept;
    return true;
}

static bool same_stage(const result_row *a, const result_row *b)
{
    return a->split == b->split && memcmp(a->key.text, b->key.text, KEY_VARIANT * sizeof *a->key.text) == 0;
}

/* Each variant's place in the config, by its key. Every stage lists its variants in that order, but in an unfinished
 * run a stage may lack some. The lists are merged: a new variant goes before the next known one of its stage, or else
 * last. */
static GHashTable *rank_variants(const run_results *results)
{
    GHashTable *ranks = g_hash_table_new_full(cell_key_hash, cell_key_equal, g_free, NULL);
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    guint placed = 0; /* those after these are new in this stage, and have no place yet */
    for (size_t i = 0; i < results->row_count; i++) {
        const result_row *row = &results->rows[i];
        if (i > 0 && !same_stage(row, row - 1))
            placed = order->len;
        cell_key variant = cell_key_part(&row->key, KEY_VARIANT, KEY_PRECISION);
        gpointer known = NULL;
        guint at = 0;
        if (!g_hash_table_lookup_extended(ranks, &variant, &known, NULL)) {
            g_ptr_array_add(order, g_memdup2(&variant, sizeof variant));
            g_hash_table_add(ranks, order->pdata[order->len - 1]);
        } else if (placed > 0 && placed < order->len && g_ptr_array_find(order, known, &at) && at < placed) {
            for (; placed < order->len; placed++)
                g_ptr_array_insert(order, (gint)at++, g_ptr_array_steal_index(order, placed));
        }
    }
    for (guint i = 0; i < order->len; i++) {
        g_hash_table_steal(ranks, order->pdata[i]);
        g_hash_table_insert(ranks, order->pdata[i], GUINT_TO_POINTER(i));
    }
    return ranks;
}

static int compare_places(const void *a, const void *b)
{
    const result_cell *first = a, *second = b;
    if (first->panel_rank != second->panel_rank)
        return first->panel_rank < second->panel_rank ? -1 : 1;
    if (first->variant_rank != second->variant_rank)
        return first->variant_rank < second->variant_rank ? -1 : 1;
    /* Cells were given their rows in order of first appearance. */
    return (first->rows > second->rows) - (first->rows < second->rows);
}

/* Puts the cells in the config's order. */
static void order_cells(run_results *results)
{
    g_autoptr(GHashTable) variants = rank_variants(results);
    g_autoptr(GHashTable) panels = g_hash_table_new_full(cell_key_hash, cell_key_equal, g_free, NULL);
    g_hash_table_remove_all(results->index);
    for (size_t i = 0; i < results->cell_count; i++) {
        result_cell *cell = &results->cells[i];
        cell_key panel = cell_key_part(&cell->key, KEY_DATASET, KEY_KERNEL_PARAMS),
                 variant = cell_key_part(&cell->key, KEY_VARIANT, KEY_PRECISION);
        if (!g_hash_table_contains(panels, &panel))
            g_hash_table_insert(panels, g_memdup2(&panel, sizeof panel), GUINT_TO_POINTER(g_hash_table_size(panels)));
        cell->panel_rank = GPOINTER_TO_UINT(g_hash_table_lookup(panels, &panel));
        cell->variant_rank = GPOINTER_TO_UINT(g_hash_table_lookup(variants, &variant));
    }
    if (results->cell_count)
        qsort(results->cells, results->cell_count, sizeof(result_cell), compare_places);
    for (size_t i = 0; i < results->cell_count; i++)
        g_hash_table_insert(results->index, &results->cells[i].key, &results->cells[i]);
}

static void clear_row(void *row)
{
    g_free(((result_row *)row)->values);
}

GArray *result_rows_new(void)
{
    GArray *rows = g_array_new(false, false, sizeof(result_row));
    g_array_set_clear_func(rows, clear_row);
    return rows;
}

result_row *result_rows_add(GArray *rows, const result_row *row)
{
    result_row copy = *row;
    copy.values = g_new(double, column_count());
    for (column_id column = 0, count = column_count(); column < count; column++)
        copy.values[column] = row->values ? row->values[column] : NAN;
    g_array_append_val(rows, copy);
    return &g_array_index(rows, result_row, rows->len - 1);
}

run_results *results_from_rows(result_row *rows, size_t count, const char *file, GError **error)
{
    g_autoptr(run_results) results = g_new0(run_results, 1);
    results->rows = rows;
    results->row_count = count;
    results->has_values = g_new0(bool, column_count());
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
        for (size_t column = 0; column < column_count(); column++)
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
    order_cells(results);
    return g_steal_pointer(&results);
}

void results_free(run_results *results)
{
    if (!results)
        return;
    json_decref(results->manifest);
    g_hash_table_unref(results->index);
    g_free(results->grouped);
    g_free(results->cells);
    for (size_t i = 0; i < results->row_count; i++)
        clear_row(&results->rows[i]);
    g_free(results->has_values);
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

static bool read_values(const csv_row *row, result_row *result, GError **error)
{
    for (size_t i = 0; i < column_count(); i++) {
        bool is_flag = column_at(i)->role == ROLE_FLAG;
        if (!(is_flag ? csv_row_flag : csv_row_number)(row, FIXED_FIELD_COUNT + i, &result->values[i], error))
            return false;
        if (result->status == ROW_SKIPPED)
            result->values[i] = NAN;
    }
    return true;
}

static bool read_row(const csv_row *row, void *context, GError **error)
{
    GArray *rows = context;
    result_row previous = rows->len ? g_array_index(rows, result_row, rows->len - 1) : (result_row){0};
    result_row *result = result_rows_add(rows, &previous);
    result->line = row->line;
    return schema_read_fields(row, FIXED_FIELD_COUNT, result, error) && read_values(row, result, error);
}

static run_results *results_parse(const char *bytes, size_t length, const char *file, GError **error)
{
    size_t name_count = FIXED_FIELD_COUNT + column_count();
    g_autofree const char **names = g_new(const char *, name_count);
    schema_list_names(names, FIXED_FIELD_COUNT);
    for (size_t i = 0; i < column_count(); i++)
        names[FIXED_FIELD_COUNT + i] = column_at(i)->name;

    g_autoptr(GArray) rows = result_rows_new();
    if (!csv_scan(bytes, length, file, names, name_count, REQUIRED_FIELD_COUNT, read_row, rows, error))
        return NULL;
    gsize count = 0;
    result_row *taken = g_array_steal(rows, &count);
    return results_from_rows(taken, count, file, error);
}

bool cell_key_learns_kernel(const cell_key *key)
{
    const rfb_variant *variant = rfb_variant_find(key->text[KEY_VARIANT]);
    return variant && variant->learns_kernel;
}

void results_drop_learned_kernel_errors(run_results *results)
{
    memset(results->has_values, 0, column_count() * sizeof(bool));
    for (result_row *row = results->rows; row < results->rows + results->row_count; row++) {
        bool learns_kernel = cell_key_learns_kernel(&row->key);
        for (column_id column = 0; column < column_count(); column++) {
            if (learns_kernel && column_at(column)->compares == COMPARES_KERNELS)
                row->values[column] = NAN;
            results->has_values[column] |= !isnan(row->values[column]);
        }
    }
}

run_results *results_load(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, RESULTS_NAME, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        input_error(error, "%s: %s; give the folder that `rffbench run` wrote", folder,
                    g_file_test(folder, G_FILE_TEST_IS_DIR) ? "there is no results.csv here"
                                                            : "there is no such folder");
        return NULL;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    if (!file)
        return NULL;
    g_autoptr(run_results) results =
        results_parse(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), path, error);
    return results && manifest_load(folder, &results->manifest, error) ? g_steal_pointer(&results) : NULL;
}

bool results_are_unfinished(const run_results *results)
{
    return manifest_is_partial(results->manifest);
}
