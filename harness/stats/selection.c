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

/* What chooses among the candidates. Each learner has a judge of its own. */
typedef struct {
    column_id validation;
    bool is_ridge;       /* ridge is judged by its mean square, which older results hold without the root */
    GArray *candidates;  /* in the same order for every judge */
    GHashTable *winners; /* see find_winners */
} selection_judge;

static void judge_clear(void *element)
{
    selection_judge *judge = element;
    g_array_unref(judge->candidates);
    g_hash_table_unref(judge->winners);
}

/* The judge whose validation column this is, or that it names. The first judge has all other columns. */
static guint judge_of(const GArray *judges, column_id column)
{
    for (guint i = 1; i < judges->len; i++) {
        column_id validation = g_array_index(judges, selection_judge, i).validation;
        if (column == validation || g_strcmp0(column_at(column)->validation, column_at(validation)->name) == 0)
            return i;
    }
    return 0;
}

/* Ridge's comes first. Empty if the results have no validation errors. */
static GArray *find_judges(const run_results *results)
{
    GArray *judges = g_array_new(false, false, sizeof(selection_judge));
    column_id ridge = column_named("ridge_validation_rmse");
    if (results->has_values[ridge] || results->has_values[column_named("ridge_validation_mse")])
        g_array_append_vals(judges, &(selection_judge){ridge, true}, 1);
    for (column_id column = 0; column < column_count(); column++) {
        const column_info *info = column_at(column);
        if (info->role != ROLE_SCORE || !info->validation)
            continue;
        column_id validation = column_named(info->validation);
        bool is_new = results->has_values[validation];
        for (guint i = 0; i < judges->len; i++)
            is_new &= g_array_index(judges, selection_judge, i).validation != validation;
        if (is_new)
            g_array_append_vals(judges, &(selection_judge){validation}, 1);
    }
    return judges;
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

/* The selected row of this seed, among those from `first` to `end`. A new one has the source's costs and no other
 * values. */
static result_row *selected_row(GArray *rows, guint first, guint end, const cell_key *key, const result_row *source)
{
    for (guint i = first; i < end; i++)
        if (g_array_index(rows, result_row, i).seed == source->seed)
            return &g_array_index(rows, result_row, i);
    result_row *row = result_rows_add(rows, source);
    row->key = *key;
    for (column_id column = 0; column < column_count(); column++)
        if (column_at(column)->role != ROLE_COST)
            row->values[column] = NAN;
    return row;
}

/* Copies the columns that this judge decides. A NULL source empties them. */
static void copy_judged(const GArray *judges, guint judge, const result_row *from, result_row *to)
{
    for (column_id column = 0; column < column_count(); column++)
        if (selection_covers(column) && column_at(column)->role != ROLE_COST && judge_of(judges, column) == judge)
            to->values[column] = from ? from->values[column] : NAN;
}

static void note_choice(const GArray *judges, guint judge, const candidate *winner, selection_choices *choices)
{
    choices->count++;
    choices->at_edge += winner->beat_lesser != winner->beat_greater;
    summary_append_key(choices->csv, &winner->rows[0]->key);
    g_string_append_printf(choices->csv, "%" G_GUINT64_FORMAT, winner->split);
    column_id validation = g_array_index(judges, selection_judge, judge).validation;
    double mean = column_loss(validation, (double)winner->validation_error);
    for (guint i = 0; i < judges->len; i++) {
        g_string_append_c(choices->csv, ',');
        csv_append_number(choices->csv, i == judge && (isnormal(mean) || winner->validation_error == 0) ? mean : NAN);
    }
    g_string_append_c(choices->csv, '\n');
}

static const candidate *winner_of(const GArray *judges, guint judge, const candidate *entry)
{
    return g_hash_table_lookup(g_array_index(judges, selection_judge, judge).winners, entry);
}

/* The judges' winners of one contest share their selected rows. */
static void take_winners(const GArray *judges, const candidate *entry, GArray *rows, selection_choices *choices)
{
    guint first = rows->len;
    for (guint judge = 0; judge < judges->len; judge++) {
        const candidate *winner = winner_of(judges, judge, entry);
        if (!winner)
            continue;
        guint end = rows->len;
        for (size_t i = 0; i < winner->row_count; i++)
            copy_judged(judges, judge, winner->rows[i],
                        selected_row(rows, first, end, &winner->selected, winner->rows[i]));
        note_choice(judges, judge, winner, choices);
    }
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

/* Winners stand where their first rival did, so that variants stay in the config's order. */
static GArray *choose_rows(const GArray *judges, selection_choices *choices)
{
    const GArray *candidates = g_array_index(judges, selection_judge, 0).candidates;
    GArray *rows = result_rows_new();
    g_autoptr(GHashTable) contests = g_hash_table_new(contest_hash, same_contest);
    for (guint i = 0; i < candidates->len; i++) {
        const candidate *entry = &g_array_index(candidates, candidate, i);
        if (g_hash_table_add(contests, (gpointer)entry))
            take_winners(judges, entry, rows, choices);
        for (size_t j = 0; j < entry->row_count; j++) {
            result_row *row = result_rows_add(rows, entry->rows[j]);
            for (guint judge = 0; judge < judges->len; judge++)
                if (winner_of(judges, judge, entry))
                    copy_judged(judges, judge, NULL, row);
        }
    }
    return rows;
}

run_results *selection_apply(const run_results *results, const char *const *names, selection_choices *choices,
                             GError **error)
{
    g_autoptr(GArray) judges = find_judges(results);
    if (!results_are_unfinished(results) && !check_names(results, names, error))
        return NULL;
    if (!results_are_unfinished(results) && judges->len == 0) {
        input_error(error, "cannot select without validation errors; run the sweep with the metric ridge_test_error "
                           "and a validation_fraction above 0");
        return NULL;
    }
    if (judges->len == 0)
        g_array_append_vals(judges, &(selection_judge){column_named("ridge_validation_rmse"), true}, 1);
    g_array_set_clear_func(judges, judge_clear);
    g_string_append(choices->csv, SUMMARY_KEY_HEADER "D,split");
    for (guint i = 0; i < judges->len; i++) {
        selection_judge *judge = &g_array_index(judges, selection_judge, i);
        judge->candidates = g_array_new(false, false, sizeof(candidate));
        for (size_t cell = 0; cell < results->cell_count; cell++)
            add_candidates(&results->cells[cell], *judge, names, judge->candidates);
        judge->winners = find_winners(judge->candidates, names);
        g_string_append_printf(choices->csv, ",%s",
                               judge->is_ridge ? "ridge_validation_mse" : column_at(judge->validation)->name);
    }
    g_string_append_c(choices->csv, '\n');

    g_autoptr(GArray) rows = choose_rows(judges, choices);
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
