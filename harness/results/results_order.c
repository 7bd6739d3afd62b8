/* Puts cells in the config's order. Each data set, split and kernel of results.csv lists its variants in that order,
 * but in an unfinished run any of them may lack some, so their lists are merged. */
#include "results/results.h"

#include <stdlib.h>
#include <string.h>

cell_key cell_key_part(const cell_key *key, key_id first, key_id last)
{
    cell_key part = {0};
    for (key_id id = first; id <= last; id++)
        part.text[id] = key->text[id];
    return part;
}

static bool same_stage(const result_row *a, const result_row *b)
{
    return a->split == b->split && memcmp(a->key.text, b->key.text, KEY_VARIANT * sizeof *a->key.text) == 0;
}

/* Each variant's place, by its key. A new variant goes before the next known one of its stage, or else last. */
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

void results_order_cells(run_results *results)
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
