/* What a reader should know before quoting the findings. */
#include "report/findings.h"
#include "report/wording.h"

#include <math.h>

enum { FEW_REPLICATES = 5, ENOUGH_FOR_SKEW = 100 };
/* Errors are positive, so a deviation that is this share of the mean implies a long upper tail. */
static const double SKEWED_SPREAD = 0.6;

typedef struct {
    size_t measured, failed, in_sample;
} row_counts;

static row_counts count_rows(const run_results *results)
{
    row_counts counts = {0};
    for (size_t i = 0; i < results->row_count; i++) {
        bool measured = results->rows[i].status == ROW_OK;
        for (column_id column = 0; column < column_count(); column++)
            measured |= !isnan(results->rows[i].values[column]);
        counts.measured += measured;
        counts.failed += results->rows[i].status == ROW_FAILED;
        counts.in_sample += measured && results->rows[i].eval_in_sample;
    }
    return counts;
}

static void add_progress(GPtrArray *cautions, const run_results *results, row_counts counts)
{
    if (results_are_unfinished(results)) {
        size_t total = manifest_row_count(results->manifest);
        add_sentence(cautions, "This run is unfinished: it has %zu of %s. Run it again to complete it.",
                     results->row_count, total ? wording_count(total, "row") : "its rows");
    }
    if (counts.measured == 0)
        add_sentence(cautions, "No row has results.");
    if (counts.failed)
        add_sentence(cautions, "%s failed. Means leave out the metrics that failed, which may flatter a variant.",
                     wording_count(counts.failed, "row"));
}

static void add_skips(GPtrArray *cautions, const run_results *results)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    size_t skipped = 0;
    for (size_t i = 0; i < results->row_count; i++) {
        gpointer name = (gpointer)results->rows[i].key.text[KEY_VARIANT];
        skipped += results->rows[i].status == ROW_SKIPPED;
        if (results->rows[i].status == ROW_SKIPPED && !g_ptr_array_find(names, name, NULL))
            g_ptr_array_add(names, name);
    }
    if (skipped)
        add_sentence(cautions, "Comparisons leave out %s of %s.", wording_count(skipped, "skipped row"),
                     wording_list(names));
}

static void add_repeats(GPtrArray *cautions, const study *source)
{
    size_t fewest = SIZE_MAX, skewed = 0;
    for (size_t i = 0; i < source->results->cell_count; i++) {
        const result_cell *cell = &source->results->cells[i];
        column_id column = 0;
        while (column < column_count() && !cell_has_values(cell, column))
            column++;
        if (column == column_count())
            continue;
        estimate found = cell_estimate(cell, column);
        fewest = MIN(fewest, found.count);
        skewed +=
            !column_is_signed(column) && found.count < ENOUGH_FOR_SKEW && found.sd > SKEWED_SPREAD * found.mean.value;
    }
    /* Among many cells, a few have a large deviation by chance. */
    if (4 * skewed > source->results->cell_count)
        add_sentence(cautions, "Errors vary widely from seed to seed. Intervals of such skewed errors are wide, and "
                               "those of their ratios a little too narrow; more seeds help.");
    if (fewest == 1)
        add_sentence(cautions, "Means of one seed have no interval, and differences between them may be chance.");
    else if (fewest < FEW_REPLICATES)
        add_sentence(cautions, "Some intervals rest on only %zu %s, so they are rough.", fewest,
                     source->several_splits ? "splits or seeds" : "seeds");
}

static void add_edge_lambdas(GPtrArray *cautions, const study *source, const char *learner)
{
    g_autofree char *edge_name = g_strconcat(learner, "_lambda_at_edge", NULL);
    g_autofree char *score_name = g_strconcat(learner, "_test_error", NULL);
    column_id edge = column_named(edge_name), score = column_named(score_name);
    size_t at_edge = 0, fits = 0;
    for (size_t i = 0; i < source->results->row_count; i++) {
        at_edge += source->results->rows[i].values[edge] == 1;
        fits += !isnan(source->results->rows[i].values[score]);
    }
    if (at_edge)
        add_sentence(cautions,
                     "Lambda was chosen at the edge of its grid in %zu of %zu %s fits; "
                     "a wider grid may lower their errors.",
                     at_edge, fits, learner);
}

static void add_learners(GPtrArray *cautions, const study *source)
{
    add_edge_lambdas(cautions, source, "ridge");
    add_edge_lambdas(cautions, source, "logistic");
    column_id ridge = column_named("ridge_test_error"), logistic = column_named("logistic_test_error");
    bool one_split = false;
    for (size_t i = 0; i < source->results->cell_count; i++) {
        const result_cell *cell = &source->results->cells[i];
        one_split |=
            !cell_has_several_splits(cell) && (cell_has_values(cell, ridge) || cell_has_values(cell, logistic));
    }
    if (one_split)
        add_sentence(cautions, "With one split, the intervals of test errors cover the random features but not the "
                               "choice of test rows. Several splits cover both.");
}

static void add_trivial_kernels(GPtrArray *cautions, const study *source)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    for (guint i = 0; i < source->panels->len; i++) {
        const study_panel *panel = source->panels->pdata[i];
        if (panel->trivial_kernel)
            g_ptr_array_add(labels, (gpointer)text_format("%s on %s", panel->trivial_kernel, panel->label));
    }
    if (labels->len)
        add_sentence(cautions,
                     "K is %s. Kernel errors rank nothing there, since a map that ignores "
                     "its input scores well; try a sigma nearer the median distance.",
                     wording_list(labels));
}

static void add_mixed_sigmas(GPtrArray *cautions, const study *source)
{
    bool unranked = false, lacks_exact = false;
    for (guint i = 0; i < source->panels->len; i++) {
        const study_panel *panel = source->panels->pdata[i];
        for (column_id column = 0; panel->mixes_sigmas && column < column_count(); column++) {
            const column_info *info = column_at(column);
            if (!panel->has_values[column] || info->role != ROLE_SCORE)
                continue;
            unranked |= column_needs_one_sigma(column);
            lacks_exact |= panel_is_tuned_each(panel) && selection_covers(column) && info->reference &&
                           panel->has_values[column_named(info->reference)];
        }
    }
    if (unranked)
        add_sentence(cautions, "Where sigma was chosen for each variant and D, distances from the exact kernel are not "
                               "ranked. With sigma: tuned, all variants share one kernel.");
    if (lacks_exact)
        add_sentence(cautions, "With sigma: tuned-each, the exact kernel has no line, because it was solved at each "
                               "variant's sigma and not at its own best. With sigma: tuned it has one.");
}

GPtrArray *cautions_of(const study *source, const run_results *results, const selection_choices *choices)
{
    GPtrArray *cautions = g_ptr_array_new_with_free_func(g_free);
    row_counts counts = count_rows(results);
    add_progress(cautions, results, counts);
    add_skips(cautions, results);
    add_repeats(cautions, source);
    add_trivial_kernels(cautions, source);
    add_mixed_sigmas(cautions, source);
    add_learners(cautions, source);
    if (choices->exact_left_out)
        add_sentence(cautions, "The exact kernel is left out, because the results lack the validation errors "
                               "that would select its parameters. Run the sweep again to record them.");
    if (choices->at_edge)
        add_sentence(cautions,
                     "The value selected was the least or greatest one tried in %zu of "
                     "%zu choices; a wider range may lower test errors.",
                     choices->at_edge, choices->count);
    if (counts.in_sample)
        add_sentence(cautions,
                     "Some errors were measured on training rows, which favours variants that learn from the data.");
    bool has_baseline = false;
    for (guint i = 0; i < source->panels->len; i++)
        has_baseline |= ((const study_panel *)source->panels->pdata[i])->baseline != NULL;
    if (counts.measured && !has_baseline)
        add_sentence(cautions,
                     "There are no ratios, because the results lack the baseline, %s. Name another with --baseline.",
                     study_wanted_baseline(source, source->panels->pdata[0]));
    return cautions;
}
