/* Kernel ridge with the exact kernel, solved once per stage for every lambda, and its gap to each row's predictions. */
#include "common/error.h"
#include "learners/ridge/ridge.h"
#include "measure/metric.h"

#include <cblas.h>
#include <math.h>
#include <rffbench/linalg.h>

/* Scores have a group of columns for each lambda, and in it a column for each output. */
typedef struct {
    owned_matrix scores;
    bool *solved;
    double test_error;      /* NaN if no lambda could be solved */
    double validation_rmse; /* NaN too without validation rows */
} exact_scores;

static void *prepare(const sweep_stage *stage)
{
    ridge_options options = ridge_options_of(stage->options);
    exact_scores *exact = g_new(exact_scores, 1);
    exact->solved = g_new(bool, options.lambda_count);
    exact->scores =
        exact_fit_and_score(stage, stage->split->x_train, stage->targets, stage->split->x_test, exact->solved);
    for (size_t i = 0; i < exact->scores.rows; i++)
        cblas_dscal((int)exact->scores.cols, stage->target_unit, rfb_matrix_row(exact->scores, i), 1);
    /* Every lambda is fitted on all training rows anyway, since each pass compares its predictions at its own. */
    lambda_choice choice = exact_tune(stage, exact->solved);
    exact->test_error =
        choice.solved ? test_error_of_scores(stage, exact_scores_at(stage, exact->scores, choice.index)) : NAN;
    exact->validation_rmse = stage->target_unit * sqrt(choice.validation_loss);
    return exact;
}

static void release(void *shared)
{
    exact_scores *exact = shared;
    owned_matrix_clear(&exact->scores);
    g_free(exact->solved);
    g_free(exact);
}

static memory_need memory(const sweep_stage *stage, G_GNUC_UNUSED size_t largest_width)
{
    size_t tests = stage->split->x_test.rows;
    return memory_need_of(exact_bytes(stage, stage->targets.rows, tests), 8 * (double)(tests * stage->targets.cols), 0);
}

static bool measure(const measurement *given, row_record *records, GError **error)
{
    const sweep_stage *stage = given->pass->stage;
    const learner_fit *fit = given->needed;
    const exact_scores *exact = given->shared;
    if (isnan(exact->test_error))
        return input_error(error, "no lambda gives an exact kernel system that can be solved; list larger ones");
    g_auto(owned_matrix) scores = owned_matrix_new(exact->scores.rows, stage->targets.cols);
    for (size_t i = 0; i < given->pass->width_count; i++) {
        record_set(&records[i], "exact_test_error", exact->test_error);
        record_set(&records[i], "exact_validation_rmse", exact->validation_rmse);
        size_t lambda = fit->choices[i].index;
        if (!fit->choices[i].solved || !exact->solved[lambda])
            continue;
        linear_model_predict(given->map, &fit->models[i], stage->split->x_test, scores);
        rfb_gap gap = rfb_measure_gap(rfb_as_view(scores), 1, exact_scores_at(stage, exact->scores, lambda));
        if (isnan(gap.sum_squares) || !isfinite(gap.largest))
            record_fail(&records[i], FEATURES_NOT_FINITE " on the test rows");
        record_set(&records[i], "prediction_gap", gap.largest);
    }
    return true;
}

/* It solves once for each fold, and once on all rows. */
static double prepare_cost(const sweep_stage *stage)
{
    size_t rows = stage->targets.rows;
    return (double)folds_of(stage, NULL).count * exact_cost(stage, rows, 0) +
           exact_cost(stage, rows, stage->split->x_test.rows);
}

static double cost(const sweep_pass *pass)
{
    return pass_scores_cost(pass, pass->stage->split->x_test.rows, pass->width_count);
}

static const metric_method exact_ridge_method = {
    .needs = &ridge_learner.work,
    .applies = stage_has_targets,
    .unmet = "exact_ridge needs targets",
    .limit = &training_row_limit,
    .memory = memory,
    .prepare_cost = prepare_cost,
    .cost = cost,
    .prepare = prepare,
    .release = release,
    .measure = measure,
};

static const column_info ridge_columns[] = {
    {"exact_test_error", "Exact kernel test error", ROLE_REFERENCE, COMPARES_PREDICTIONS, VALUES_TEST_ERROR,
     .tolerance = TOLERANCE_SOLVED, .validation = "exact_validation_rmse"},
    {"prediction_gap", "Largest prediction gap", ROLE_SCORE, COMPARES_PREDICTIONS, .tolerance = TOLERANCE_SOLVED},
    {"exact_validation_rmse", "Exact validation RMSE", ROLE_DETAIL, COMPARES_PREDICTIONS, .tolerance = TOLERANCE_SOLVED,
     .comes_last = true},
    {NULL},
};

const metric_info exact_ridge_metric = {
    .name = "exact_ridge",
    .summary = "Test error of exact kernel ridge, and the gap to its predictions",
    .method = &exact_ridge_method,
    .columns = ridge_columns,
    .options = ridge_option_table,
};
