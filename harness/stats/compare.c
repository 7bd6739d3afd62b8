/* Matches the data sets and cells of two runs, and finds the reasons besides their values why they do not agree. */
#include "stats/compare.h"
#include "common/error.h"
#include "common/params.h"
#include "stats/cell.h"

#include <math.h>
#include <string.h>

static comparison *comparison_new(void)
{
    comparison *self = g_new0(comparison, 1);
    self->pairs = g_array_new(false, false, sizeof(cell_pair));
    self->means = g_array_new(false, false, sizeof(mean_comparison));
    self->problems = g_ptr_array_new_with_free_func(g_free);
    self->notices = g_ptr_array_new_with_free_func(g_free);
    return self;
}

void comparison_free(comparison *self)
{
    g_array_unref(self->pairs);
    g_array_unref(self->means);
    g_ptr_array_unref(self->problems);
    g_ptr_array_unref(self->notices);
    g_free(self);
}

char *cell_title(const result_cell *cell)
{
    const char *const *text = cell->key.text;
    GString *title = g_string_new("");
    for (size_t name = KEY_DATASET; name <= KEY_VARIANT; name += 2)
        if (*text[name + 1])
            g_string_append_printf(title, "%s(%s), ", text[name], text[name + 1]);
        else
            g_string_append_printf(title, "%s, ", text[name]);
    if (!g_str_equal(text[KEY_PRECISION], "float64"))
        g_string_append_printf(title, "%s, ", text[KEY_PRECISION]);
    g_string_append_printf(title, "D=%" G_GUINT64_FORMAT, cell->key.width);
    return g_string_free(title, false);
}

void comparison_note(comparison *self, const result_cell *cell, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *title = cell ? cell_title(cell) : NULL;
    g_ptr_array_add(self->problems, g_strjoin(": ", text, title, NULL));
}

size_t comparison_count(const comparison *self, compare_verdict verdict)
{
    size_t count = 0;
    for (size_t i = 0; i < self->means->len; i++)
        count += g_array_index(self->means, mean_comparison, i).verdict == verdict;
    return count;
}

bool comparison_passes(const comparison *self)
{
    return !self->problems->len && !comparison_count(self, VERDICT_WORSE) && !comparison_count(self, VERDICT_UNSURE);
}

static bool lost_values(const result_row *old, const result_row *row)
{
    for (column_id column = 0; column < column_count(); column++)
        if (column_at(column)->role == ROLE_SCORE && !isnan(old->values[column]) && isnan(row->values[column]))
            return true;
    return false;
}

/* `before` may be NULL. A seed that it lacks is judged by its other seeds. */
static void check_statuses(comparison *self, const result_cell *before, const result_cell *after)
{
    bool failed_before = before && cell_has_status(before, ROW_FAILED),
         ran_before = before && cell_has_status(before, ROW_OK);
    for (size_t i = 0; i < after->row_count; i++) {
        const result_row *row = after->rows[i], *old = before ? result_cell_find(before, row->split, row->seed) : NULL;
        bool failed =
            row->status == ROW_FAILED && (old ? old->status != ROW_FAILED || lost_values(old, row) : !failed_before);
        bool skipped = row->status == ROW_SKIPPED && (old ? old->status == ROW_OK : ran_before);
        if (failed || skipped) {
            comparison_note(self, after, "newly %s (%s)", failed ? "failed" : "skipped", row->reason);
            return;
        }
    }
}

static bool differ(double a, double b)
{
    return fabs(a - b) > 1e-9 * fabs(a);
}

static bool is_tuned(const cell_key *key)
{
    const char *sigma = params_value(key->text[KEY_KERNEL_PARAMS], "sigma");
    return sigma && g_str_has_prefix(sigma, "tuned");
}

bool cells_are_tuned_apart(cell_pair cells)
{
    if (!is_tuned(&cells.before->key))
        return false;
    for (size_t i = 0, j = 0; i < cells.before->row_count; i++) {
        const result_row *old = cells.before->rows[i];
        while (j + 1 < cells.after->row_count && cells.after->rows[j]->split < old->split)
            j++;
        if (cells.after->rows[j]->split == old->split && differ(old->sigma, cells.after->rows[j]->sigma))
            return true;
    }
    return false;
}

static const char *other_setting(const result_row *a, const result_row *b)
{
    if (a->task != b->task || a->target != b->target)
        return "the task or the target";
    if (differ(a->n_train, b->n_train) || differ(a->n_test, b->n_test) || differ(a->dim, b->dim))
        return "the number of rows or columns";
    if (differ(a->n_eval, b->n_eval) || a->eval_in_sample != b->eval_in_sample)
        return "the set of evaluation points";
    return differ(a->sigma, b->sigma) && !is_tuned(&a->key) ? "sigma" : NULL;
}

/* A run may use other seeds throughout, but a cell may not lack a split, nor a seed that its run has. False if
 * the two measured different things, so that their values must not be judged. */
static bool check_rows(comparison *self, cell_pair cells, GHashTable *seeds_after)
{
    for (size_t i = 0, j = 0; i < cells.before->row_count; i++) {
        const result_row *old = cells.before->rows[i];
        while (j + 1 < cells.after->row_count && cells.after->rows[j]->split < old->split)
            j++;
        const result_row *same_split = cells.after->rows[j];
        if (old->status == ROW_SKIPPED)
            continue;
        if (same_split->split != old->split ||
            (g_hash_table_contains(seeds_after, &old->seed) && !result_cell_find(cells.after, old->split, old->seed))) {
            comparison_note(self, cells.before, "missing split %" G_GUINT64_FORMAT ", seed %" G_GUINT64_FORMAT,
                            old->split, old->seed);
            return true;
        }
        if (other_setting(old, same_split)) {
            comparison_note(self, cells.before, "the data differ (%s changed)", other_setting(old, same_split));
            return false;
        }
    }
    return true;
}

/* Version 0.1.0 recorded no scaling. Its default was standard, except that a generator chose its own. The data set's
 * hash covers that case, which gives NULL. */
static const char *scaling_of(const manifest_dataset *entry)
{
    if (*entry->scaling)
        return entry->scaling;
    const char *given = params_value(entry->params, "scaling");
    if (given)
        return given;
    return strstr(entry->summary, "; from the generator ") ? NULL : "standard";
}

/* A summary's first two parts: the sizes, and the task with its classes. */
static char *shape_of(const manifest_dataset *entry)
{
    g_auto(GStrv) parts = g_strsplit(entry->summary, "; ", 3);
    return g_strjoin("; ", parts[0] ? parts[0] : "", parts[0] ? parts[1] : NULL, NULL);
}

/* The parameters without `scaling`, `keep` and `task`. A config may state these or leave them to detection, so their
 * effects are compared instead. */
static const char *deciding_params(const manifest_dataset *entry)
{
    const char *params = params_replace(entry->params, "scaling", NULL);
    return params_replace(params_replace(params, "keep", NULL), "task", NULL);
}

/* NULL if the two give the same rows. */
static char *difference(const manifest_dataset *old, const manifest_dataset *new)
{
    const char *before = scaling_of(old), *after = scaling_of(new);
    g_autofree char *old_shape = shape_of(old), *new_shape = shape_of(new),
                    *new_label = params_label(new->name, new->params);
    if (deciding_params(old) != deciding_params(new))
        return g_strdup_printf("was prepared differently: the new run has %s", new_label);
    if (before && after && g_ascii_strcasecmp(before, after) != 0)
        return g_strdup_printf(
            "was prepared differently: with `scaling: %s` in the old run and `scaling: %s` in the new", before, after);
    if (!g_str_equal(old->digest, new->digest))
        return g_strdup("has another hash in run.json");
    if (!g_str_equal(old_shape, new_shape))
        return g_strdup_printf("was prepared differently: as \"%s\" in the old run and \"%s\" in the new", old_shape,
                               new_shape);
    return NULL;
}

static GHashTable *index_by_label(const GArray *entries)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < entries->len; i++) {
        manifest_dataset *entry = &g_array_index(entries, manifest_dataset, i);
        g_hash_table_insert(index, params_label(entry->name, entry->params), entry);
    }
    return index;
}

/* Among the new entries of the same name that the old run lacks: one with the same rows, or else the first. */
static const manifest_dataset *find_successor(const manifest_dataset *old, GHashTable *old_index, const GArray *entries)
{
    const manifest_dataset *first = NULL;
    for (size_t i = 0; i < entries->len; i++) {
        const manifest_dataset *new = &g_array_index(entries, manifest_dataset, i);
        g_autofree char *label = params_label(new->name, new->params);
        if (!g_str_equal(old->name, new->name) || g_hash_table_contains(old_index, label))
            continue;
        g_autofree char *fault = difference(old, new);
        if (!fault)
            return new;
        if (!first)
            first = new;
    }
    return first;
}

/* Maps the params_label of each old data set to its interned parameters in the new run, or to NULL, with a note, where
 * the two hold different data. A data set that either run.json lacks is left out. */
static GHashTable *match_datasets(comparison *self, const run_results *before, const run_results *after)
{
    g_autoptr(GArray) olds = manifest_datasets(before->manifest), news = manifest_datasets(after->manifest);
    g_autoptr(GHashTable) old_index = index_by_label(olds), new_index = index_by_label(news);
    GHashTable *matches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < olds->len; i++) {
        const manifest_dataset *old = &g_array_index(olds, manifest_dataset, i);
        g_autofree char *label = params_label(old->name, old->params);
        const manifest_dataset *new = g_hash_table_lookup(new_index, label);
        if (!new)
            new = find_successor(old, old_index, news);
        if (!new)
            continue;
        g_autofree char *fault = difference(old, new);
        if (fault)
            comparison_note(self, NULL, "the data differ, so these cells are not judged: %s %s", label, fault);
        g_hash_table_insert(matches, g_steal_pointer(&label), fault ? NULL : (void *)intern_text(new->params));
    }
    return matches;
}

static void check_finished(comparison *self, const run_results *before, const run_results *after)
{
    if ((before && results_are_unfinished(before)) || results_are_unfinished(after))
        comparison_note(self, NULL, "the %s run is not complete, so cells are missing; run it again to finish it",
                        results_are_unfinished(after) ? "new" : "old");
}

comparison *comparison_of_runs(const run_results *before, const run_results *after)
{
    comparison *self = comparison_new();
    g_autoptr(GHashTable) seeds_after = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < after->row_count; i++)
        g_hash_table_add(seeds_after, &after->rows[i].seed);
    check_finished(self, before, after);
    g_autoptr(GHashTable) datasets = match_datasets(self, before, after), olds = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < before->cell_count; i++) {
        cell_key key = before->cells[i].key;
        g_autofree char *label = params_label(key.text[KEY_DATASET], key.text[KEY_DATASET_PARAMS]);
        if (g_hash_table_contains(datasets, label))
            key.text[KEY_DATASET_PARAMS] = g_hash_table_lookup(datasets, label);
        if (!key.text[KEY_DATASET_PARAMS])
            continue;
        cell_pair cells = {&before->cells[i], results_find(after, &key)};
        if (cells.after) {
            g_hash_table_insert(olds, (void *)cells.after, (void *)cells.before);
            if (check_rows(self, cells, seeds_after))
                g_array_append_val(self->pairs, cells);
        } else if (cell_has_status(cells.before, ROW_OK) || cell_has_status(cells.before, ROW_FAILED)) {
            comparison_note(self, cells.before, "missing from the new run");
        }
    }
    for (const result_cell *cell = after->cells; cell < after->cells + after->cell_count; cell++) {
        const result_cell *old = g_hash_table_lookup(olds, cell);
        check_statuses(self, old ? old : results_find(before, &cell->key), cell);
    }
    return self;
}

static char *variant_spelling(const result_cell *cell)
{
    const char *params = cell->key.text[KEY_VARIANT_PARAMS];
    return g_strjoin(":", cell->key.text[KEY_VARIANT], *params ? params : NULL, NULL);
}

/* A cell of the variant that `wanted` spells, or of the only one that has that name. */
static const result_cell *find_variant(const run_results *run, const char *wanted, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) spellings = g_ptr_array_new();
    const result_cell *named = NULL;
    size_t namesakes = 0;
    for (size_t i = 0; i < run->cell_count; i++) {
        g_autofree char *spelling = variant_spelling(&run->cells[i]);
        if (g_str_equal(spelling, wanted))
            return &run->cells[i];
        if (g_hash_table_contains(seen, spelling))
            continue;
        if (g_str_equal(run->cells[i].key.text[KEY_VARIANT], wanted)) {
            named = &run->cells[i];
            namesakes++;
        }
        g_ptr_array_add(spellings, spelling);
        g_hash_table_add(seen, g_steal_pointer(&spelling));
    }
    if (namesakes == 1)
        return named;
    g_ptr_array_add(spellings, NULL);
    g_autofree char *choices = g_strjoinv(", ", (char **)spellings->pdata);
    input_error(error, "the run has %s \"%s\"; choose from: %s", namesakes ? "several variants named" : "no variant",
                wanted, choices);
    return NULL;
}

static cell_key with_variant(cell_key key, const result_cell *variant)
{
    key.text[KEY_VARIANT] = variant->key.text[KEY_VARIANT];
    key.text[KEY_VARIANT_PARAMS] = variant->key.text[KEY_VARIANT_PARAMS];
    return key;
}

static char *kernel_label(const result_cell *cell)
{
    return params_label(cell->key.text[KEY_KERNEL], cell->key.text[KEY_KERNEL_PARAMS]);
}

/* The labels of the kernels on which the variant has a row that was not skipped. */
static GHashTable *supported_kernels(const run_results *run, const result_cell *variant)
{
    GHashTable *kernels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const result_cell *cell = run->cells; cell < run->cells + run->cell_count; cell++) {
        cell_key own = with_variant(cell->key, variant);
        if (cell_key_equal(&own, &cell->key) && (cell_has_status(cell, ROW_OK) || cell_has_status(cell, ROW_FAILED)))
            g_hash_table_add(kernels, kernel_label(cell));
    }
    return kernels;
}

comparison *comparison_of_variants(const run_results *run, const char *before, const char *after, GError **error)
{
    const result_cell *first = find_variant(run, before, error),
                      *second = first ? find_variant(run, after, error) : NULL;
    if (!second)
        return NULL;
    comparison *self = comparison_new();
    self->within_run = true;
    check_finished(self, NULL, run);
    g_autoptr(GHashTable) of_first = supported_kernels(run, first), of_second = supported_kernels(run, second);
    g_autoptr(GHashTable) left_out = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < run->cell_count; i++) {
        cell_key own = with_variant(run->cells[i].key, first), other = with_variant(own, second);
        cell_pair cells = {&run->cells[i], results_find(run, &other)};
        if (!cell_key_equal(&own, &cells.before->key))
            continue;
        check_statuses(self, NULL, cells.before);
        g_autofree char *kernel = kernel_label(cells.before);
        bool first_has = g_hash_table_contains(of_first, kernel), second_has = g_hash_table_contains(of_second, kernel);
        if (first_has != second_has && cells.after) {
            check_statuses(self, NULL, cells.after);
            if (g_hash_table_add(left_out, g_strdup(kernel)))
                g_ptr_array_add(self->notices, g_strdup_printf("%s is left out, since %s never ran on it", kernel,
                                                               first_has ? after : before));
        } else if (cells.after) {
            check_statuses(self, cells.before, cells.after);
            g_array_append_val(self->pairs, cells);
        } else {
            comparison_note(self, cells.before, "missing for %s", after);
        }
    }
    return self;
}
