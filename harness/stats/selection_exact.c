/* Under selection the exact kernel is a contestant of its own: it takes its parameters by its own validation error, and
 * so has one test error in each split, whatever the variants chose. */
#include "stats/selection.h"

#include <math.h>

typedef struct {
    const result_row *best;
    bool has_rivals, lacks_validation;
} exact_contest;

/* The data set and kernel as they read after selection, with the split in the width's place. */
static cell_key contest_key(const result_row *row, const char *const *names)
{
    cell_key key = cell_key_part(&row->key, KEY_DATASET, KEY_KERNEL);
    key.text[KEY_KERNEL_PARAMS] = selection_params(row->key.text[KEY_KERNEL_PARAMS], names);
    key.width = row->split;
    return key;
}

static GHashTable *hold_contests(const run_results *results, const char *const *names)
{
    GHashTable *contests = g_hash_table_new_full(cell_key_hash, cell_key_equal, g_free, g_free);
    for (size_t i = 0; i < results->row_count; i++) {
        const result_row *row = &results->rows[i];
        if (isnan(row->values[COLUMN_EXACT_TEST_ERROR]))
            continue;
        cell_key key = contest_key(row, names);
        exact_contest *contest = g_hash_table_lookup(contests, &key);
        if (!contest) {
            contest = g_memdup2(&(exact_contest){row}, sizeof *contest);
            g_hash_table_insert(contests, g_memdup2(&key, sizeof key), contest);
        }
        double error = row->values[COLUMN_EXACT_VALIDATION_RMSE];
        contest->has_rivals |= row->key.text[KEY_KERNEL_PARAMS] != contest->best->key.text[KEY_KERNEL_PARAMS];
        contest->lacks_validation |= isnan(error);
        if (error < contest->best->values[COLUMN_EXACT_VALIDATION_RMSE])
            contest->best = row;
    }
    return contests;
}

bool selection_choose_exact(const run_results *results, const char *const *names, result_row *rows, size_t count)
{
    static const column_id columns[] = {COLUMN_EXACT_TEST_ERROR, COLUMN_EXACT_VALIDATION_RMSE};
    g_autoptr(GHashTable) contests = hold_contests(results, names);
    bool all_chosen = true;
    for (size_t i = 0; i < count; i++) {
        if (isnan(rows[i].values[COLUMN_EXACT_TEST_ERROR]) && isnan(rows[i].values[COLUMN_RIDGE_TEST_ERROR]))
            continue;
        cell_key key = contest_key(&rows[i], names);
        const exact_contest *contest = g_hash_table_lookup(contests, &key);
        if (!contest)
            continue;
        bool chosen = !contest->has_rivals || !contest->lacks_validation;
        all_chosen &= chosen;
        for (size_t j = 0; j < G_N_ELEMENTS(columns); j++)
            rows[i].values[columns[j]] = chosen ? contest->best->values[columns[j]] : NAN;
    }
    return all_chosen;
}
