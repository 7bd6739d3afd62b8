#include "stats/selection.h"
#include "common/csv.h"
#include "common/error.h"
#include "common/params.h"
#include "stats/summary.h"

#include <math.h>

static const key_id SCOPES[] = {KEY_KERNEL_PARAMS, KEY_VARIANT_PARAMS};

/* The rows of one cell on one split. Without a selected parameter, its validation error is NaN. */
typedef struct {
    cell_key selected;
    uint64_t split;
    const result_row *const *rows;
    size_t row_count;
    long double validation_error;       /* a loss; for extreme targets, a mean square is out of double's range */
    uint64_t beat_lesser, beat_greater; /* a bit per selected parameter: a rival had a lesser, or greater, value */
} candidate;

static guint contest_hash(gconstpointer key)
{
    const candidate *entry = key;
    return cell_key_hash(&entry->selected) + (guint)entry->split;
}

static gboolean same_contest(gconstpointer a, gconstpointer b)
{
    const candidate *first = a, *second = b;
    return first->split == second->split && cell_key_equal(&first->selected, &second->selected);
}

bool selection_covers(column_id column)
{
    return column_at(column)->compares == COMPARES_PREDICTIONS;
}

const char *selection_params(const char *params, const char *const *names)
{
    for (; *names; names++)
        params = params_replace(params, *names, PARAMS_SELECTED);
    return params;
}

static bool check_names(const run_results *results, const char *const *names, GError **error)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < results->cell_count; i++)
        for (size_t scope = 0; scope < G_N_ELEMENTS(SCOPES); scope++)
            for (const char *at = results->cells[i].key.text[SCOPES[scope]], *key, *value;
                 params_next(&at, &key, &value);)
                g_hash_table_add(known, (gpointer)key);
    for (; *names; names++) {
        if (g_hash_table_contains(known, *names))
            continue;
        g_autofree const char **list = (const char **)g_hash_table_get_keys_as_array(known, NULL);
        g_autofree char *suggestion = *list ? suggest_name(*names, list) : g_strdup("");
        return input_error(error, "cannot select \"%s\": no kernel or variant of this run sets it%s", *names,
                           suggestion);
    }
    return true;
}

/* What chooses among the candidates. */
typedef struct {
    column_id validation; /* ridge's, or without ridge that of the first score that has one */
    bool is_ridge;        /* ridge is judged by its mean square, which older results hold without the root */
    bool is_known;
} selection_judge;

static selection_judge find_judge(const run_results *results)
{
    column_id ridge = column_named("ridge_validation_rmse");
    if (results->has_values[ridge] || results->has_values[column_named("ridge_validation_mse")])
        return (selection_judge){ridge, true, true};
    for (column_id column = 0; column < column_count(); column++) {
        const column_info *info = column_at(column);
        if (info->role == ROLE_SCORE && info->validation && results->has_values[column_named(info->validation)])
            return (selection_judge){column_named(info->validation), false, true};
    }
    return (selection_judge){ridge, true, false};
}

static long double validation_loss(const result_row *row, selection_judge judge)
{
    long double loss = column_loss(judge.validation, row->values[judge.validation]);
    if (!judge.is_ridge)
        return loss;
    double mse = row->values[column_named("ridge_validation_mse")];
    return isnan(mse) ? loss * loss : mse;
}

static void add_candidates(const result_cell *cell, selection_judge judge, const char *const *names, GArray *candidates)
{
    cell_key selected = cell->key;
    for (size_t scope = 0; scope < G_N_ELEMENTS(SCOPES); scope++)
        selected.text[SCOPES[scope]] = selection_params(selected.text[SCOPES[scope]], names);
    bool competes = !cell_key_equal(&selected, &cell->key);
    for (size_t i = 0; i < cell->row_count;) {
        candidate entry = {selected, cell->rows[i]->split, &cell->rows[i]};
        long double sum = 0, count = 0;
        for (; i < cell->row_count && cell->rows[i]->split == entry.split; i++, entry.row_count++) {
            long double value = validation_loss(cell->rows[i], judge);
            sum += isnan(value) ? 0 : value;
            count += !isnan(value);
        }
        entry.validation_error = competes && count > 0 ? sum / count : NAN;
        g_array_append_val(candidates, entry);
    }
}

static double chosen_number(const candidate *entry, const char *name)
{
    const cell_key *key = &entry->rows[0]->key;
    const char *value = params_value(key->text[KEY_KERNEL_PARAMS], name);
    return params_number(value ? value : params_value(key->text[KEY_VARIANT_PARAMS], name));
}

static void note_rival(candidate *winner, const candidate *rival, const char *const *names)
{
    for (unsigned i = 0; i < 64 && names[i]; i++) {
        double own = chosen_number(winner, names[i]), other = chosen_number(rival, names[i]);
        winner->beat_lesser |= (uint64_t)(other < own) << i;
        winner->beat_greater |= (uint64_t)(other > own) << i;
    }
}

/* A winner's copy keeps the columns that selection covers, and an original keeps the others. Both keep their costs. */
static void keep_values(result_row *row, bool of_winner)
{
    for (column_id column = 0; column < column_count(); column++)
        if (selection_covers(column) != of_winner && column_at(column)->role != ROLE_COST)
            row->values[column] = NAN;
}

static void take_winner(const candidate *winner, selection_judge judge, GArray *rows, selection_choices *choices)
{
    for (size_t i = 0; i < winner->row_count; i++) {
        result_row *row = result_rows_add(rows, winner->rows[i]);
        row->key = winner->selected;
        keep_values(row, true);
    }
    choices->count++;
    choices->at_edge += winner->beat_lesser != winner->beat_greater;
    summary_append_key(choices->csv, &winner->rows[0]->key);
    g_string_append_printf(choices->csv, "%" G_GUINT64_FORMAT ",", winner->split);
    double mean = column_loss(judge.validation, (double)winner->validation_error);
    csv_append_number(choices->csv, isnormal(mean) || winner->validation_error == 0 ? mean : NAN);
    g_string_append_c(choices->csv, '\n');
}

/* The set of winners. Looking up any candidate gives the winner of its contest. */
static GHashTable *find_winners(GArray *candidates, const char *const *names)
{
    GHashTable *winners = g_hash_table_new(contest_hash, same_contest);
    for (guint i = 0; i < candidates->len; i++) {
        candidate *entry = &g_array_index(candidates, candidate, i), *best = g_hash_table_lookup(winners, entry);
        if (entry->validation_error < (best ? best->validation_error : INFINITY))
            g_hash_table_add(winners, entry);
    }
    for (guint i = 0; i < candidates->len; i++) {
        candidate *entry = &g_array_index(candidates, candidate, i), *best = g_hash_table_lookup(winners, entry);
        if (best && !isnan(entry->validation_error))
            note_rival(best, entry, names);
    }
    return winners;
}

/* The exact kernel is a contestant of its own: it takes its parameters by its own validation error, and so has one test
 * error in each split, whatever the variants chose. */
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

/* NaN if the exact kernel's column has no validation column. */
static double exact_loss(const result_row *row, column_id exact)
{
    if (!column_at(exact)->validation)
        return NAN;
    column_id validation = column_named(column_at(exact)->validation);
    return column_loss(validation, row->values[validation]);
}

static GHashTable *hold_contests(const run_results *results, column_id exact, const char *const *names)
{
    GHashTable *contests = g_hash_table_new_full(cell_key_hash, cell_key_equal, g_free, g_free);
    for (size_t i = 0; i < results->row_count; i++) {
        const result_row *row = &results->rows[i];
        if (isnan(row->values[exact]))
            continue;
        cell_key key = contest_key(row, names);
        exact_contest *contest = g_hash_table_lookup(contests, &key);
        if (!contest) {
            contest = g_memdup2(&(exact_contest){row}, sizeof *contest);
            g_hash_table_insert(contests, g_memdup2(&key, sizeof key), contest);
        }
        double error = exact_loss(row, exact);
        contest->has_rivals |= row->key.text[KEY_KERNEL_PARAMS] != contest->best->key.text[KEY_KERNEL_PARAMS];
        contest->lacks_validation |= isnan(error);
        if (error < exact_loss(contest->best, exact))
            contest->best = row;
    }
    return contests;
}

/* Gives the selected rows the exact kernel's errors at its own best parameters. False if it had to empty some instead.
 */
static bool choose_exact(const run_results *results, column_id score, const char *const *names, result_row *rows,
                         size_t count)
{
    column_id exact = column_named(column_at(score)->reference);
    const char *validation = column_at(exact)->validation;
    const column_id columns[] = {exact, validation ? column_named(validation) : exact};
    g_autoptr(GHashTable) contests = hold_contests(results, exact, names);
    bool all_chosen = true;
    for (size_t i = 0; i < count; i++) {
        if (isnan(rows[i].values[exact]) && isnan(rows[i].values[score]))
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

run_results *selection_apply(const run_results *results, const char *const *names, selection_choices *choices,
                             GError **error)
{
    selection_judge judge = find_judge(results);
    if (!results_are_unfinished(results) && !check_names(results, names, error))
        return NULL;
    if (!results_are_unfinished(results) && !judge.is_known) {
        input_error(error, "cannot select without validation errors; run the sweep with the metric ridge_test_error "
                           "and a validation_fraction above 0");
        return NULL;
    }
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(candidate));
    for (size_t i = 0; i < results->cell_count; i++)
        add_candidates(&results->cells[i], judge, names, candidates);

    g_autoptr(GHashTable) winners = find_winners(candidates, names);
    g_autoptr(GArray) rows = result_rows_new();
    g_autoptr(GHashTable) taken_winners = g_hash_table_new(NULL, NULL);
    g_string_append_printf(choices->csv, SUMMARY_KEY_HEADER "D,split,%s\n",
                           judge.is_ridge ? "ridge_validation_mse" : column_at(judge.validation)->name);
    /* A winner stands where its first rival did, so that variants stay in the config's order. */
    for (guint i = 0; i < candidates->len; i++) {
        const candidate *entry = &g_array_index(candidates, candidate, i), *best = g_hash_table_lookup(winners, entry);
        if (best && g_hash_table_add(taken_winners, (gpointer)best))
            take_winner(best, judge, rows, choices);
        for (size_t j = 0; j < entry->row_count; j++) {
            result_row *row = result_rows_add(rows, entry->rows[j]);
            if (best)
                keep_values(row, false);
        }
    }
    gsize count = 0;
    result_row *taken = g_array_steal(rows, &count);
    for (column_id column = 0; column < column_count(); column++)
        if (selection_covers(column) && column_at(column)->reference)
            choices->exact_left_out |= !choose_exact(results, column, names, taken, count);
    run_results *selected = results_from_rows(taken, count, "results.csv", error);
    if (selected)
        selected->manifest = json_incref(results->manifest);
    return selected;
}
