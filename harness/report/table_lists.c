/* The page's lists: rows without results, lambdas at the edge of their grid, and the problems solved. */
#include "common/params.h"
#include "report/number.h"
#include "report/table.h"
#include "report/wording.h"

#include <math.h>

enum { MOST_ROWS = 200 };

/* Rows of results.csv that one row of a list stands for: they have the same series and the same detail. */
typedef struct {
    cell_key key;
    const char *detail; /* interned: a reason, or a lambda */
    row_status status;
    size_t count;
    uint64_t least_width, greatest_width;
} row_group;

static guint group_hash(gconstpointer group)
{
    return cell_key_hash(&((const row_group *)group)->key) + g_direct_hash(((const row_group *)group)->detail);
}

static gboolean same_group(gconstpointer a, gconstpointer b)
{
    const row_group *first = a, *second = b;
    return first->detail == second->detail && first->status == second->status &&
           cell_key_equal(&first->key, &second->key);
}

/* `describe` says whether a row is listed, and if so sets its group's detail and any status. */
static GPtrArray *group_rows(const run_results *results, bool (*describe)(const result_row *row, row_group *group))
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) index = g_hash_table_new(group_hash, same_group);
    for (size_t i = 0; i < results->row_count; i++) {
        const result_row *row = &results->rows[i];
        row_group wanted = {cell_key_part(&row->key, KEY_DATASET, KEY_PRECISION), .status = ROW_OK,
                            .least_width = UINT64_MAX};
        if (!describe(row, &wanted))
            continue;
        row_group *group = g_hash_table_lookup(index, &wanted);
        if (!group) {
            group = g_memdup2(&wanted, sizeof wanted);
            g_hash_table_add(index, group);
            g_ptr_array_add(groups, group);
        }
        group->count++;
        group->least_width = MIN(group->least_width, row->key.width);
        group->greatest_width = MAX(group->greatest_width, row->key.width);
    }
    return groups;
}

static const char *range_text(uint64_t least, uint64_t greatest)
{
    return least == greatest ? text_format("%" G_GUINT64_FORMAT, least)
                             : text_format("%" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT, least, greatest);
}

static void note_cut(text_table *table, size_t rows)
{
    if (rows > table_rows(table))
        g_string_append_printf(table->caption, "Shown are %zu of %zu; results.csv has all.", table_rows(table), rows);
}

static bool describe_missing(const result_row *row, row_group *group)
{
    group->detail = row->reason;
    group->status = row->status;
    return row->status != ROW_OK;
}

static int failures_first(gconstpointer a, gconstpointer b)
{
    return (int)(*(const row_group *const *)b)->status - (int)(*(const row_group *const *)a)->status;
}

static text_table *list_groups(text_table *table, const study *source, GPtrArray *groups)
{
    g_ptr_array_sort(groups, failures_first);
    for (guint i = 0; i < MIN(groups->len, MOST_ROWS); i++) {
        const row_group *group = groups->pdata[i];
        table_add(table, text_keep(study_panel_label(source, &group->key)), false);
        table_add(table, text_keep(study_series_label(source, &group->key)), false);
        table_add(table, range_text(group->least_width, group->greatest_width), false);
        table_add(table, text_format("%zu", group->count), false);
        if (group->status != ROW_OK)
            table_add(table, group->status == ROW_FAILED ? "failed" : "skipped", group->status == ROW_FAILED);
        table_add(table, group->detail, false);
    }
    note_cut(table, groups->len);
    return table;
}

text_table *table_of_missing_rows(const study *source, const run_results *results)
{
    text_table *table = table_new("Skipped and failed rows", (const char *[]){"Data set, kernel", "Variant", "D",
                                                                              "Rows", "Status", "Reason", NULL});
    g_autoptr(GPtrArray) groups = group_rows(results, describe_missing);
    return list_groups(table, source, groups);
}

static bool describe_edge(const result_row *row, row_group *group)
{
    if (row->values[column_named("ridge_lambda_at_edge")] != 1)
        return false;
    double lambda = row->values[column_named("ridge_lambda")];
    group->detail = isnan(lambda) ? "" : number_tick(lambda, true);
    return true;
}

text_table *table_of_edge_lambdas(const study *source)
{
    text_table *table = table_new("Lambdas at the edge of the grid",
                                  (const char *[]){"Data set, kernel", "Variant", "D", "Rows", "Lambda chosen", NULL});
    g_autoptr(GPtrArray) groups = group_rows(source->results, describe_edge);
    return list_groups(table, source, groups);
}

text_table *table_of_panels(const study *source)
{
    text_table *table = table_new("Problems", (const char *[]){"Data set", "Kernel", "Task", "d", "Training rows",
                                                               "Test rows", "Evaluation points", "Sigma", NULL});
    for (guint i = 0; i < MIN(source->panels->len, MOST_ROWS); i++) {
        const study_panel *panel = source->panels->pdata[i];
        const result_row *row = panel->first_row;
        table_add(table, text_keep(params_label(row->key.text[KEY_DATASET], row->key.text[KEY_DATASET_PARAMS])), false);
        table_add(table, text_keep(params_label(row->key.text[KEY_KERNEL], row->key.text[KEY_KERNEL_PARAMS])), false);
        table_add(table, row->task, false);
        const double sizes[] = {row->dim, row->n_train, row->n_test, row->n_eval};
        for (size_t j = 0; j < G_N_ELEMENTS(sizes); j++)
            table_add(table, isnan(sizes[j]) ? "" : text_format("%.0f", sizes[j]), false);
        bool one_sigma = !isnan(row->sigma) && !panel->mixes_sigmas &&
                         !strstr(row->key.text[KEY_KERNEL_PARAMS], "=" PARAMS_SELECTED);
        table_add(table, one_sigma ? number_text(row->sigma, 4) : "", false);
    }
    if (source->several_splits)
        g_string_append(table->caption, "Values are those of the first split. ");
    note_cut(table, source->panels->len);
    return table;
}
