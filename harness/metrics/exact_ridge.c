/* Kernel ridge with the exact kernel, solved once per stage for every lambda, and its gap to each row's predictions. */
#include "common/error.h"
#include "learners/ridge/ridge.h"
#include "measure/metric.h"

#include <cblas.h>
#include <math.h>
#include <rffbench/linalg.h>

enum { BLOCK_ROWS = 512 };

/* Scores have a group of columns for each lambda, and in it a column for each output. */
typedef struct {
    const sweep_stage *stage;
    owned_matrix scores;
    bool *solved;
    double test_error;      /* NaN if no lambda could be solved */
    double validation_rmse; /* NaN too without validation rows */
} exact_scores;

static rfb_view rows_of(rfb_view view, size_t first, size_t count)
{
    return rfb_view_block(view, first, 0, count, view.cols);
}

static rfb_view scores_at(const sweep_stage *stage, rfb_matrix scores, size_t lambda)
{
    return rfb_view_block(rfb_as_view(scores), 0, lambda * stage->targets.cols, scores.rows, stage->targets.cols);
}

static void fit_duals(const sweep_stage *stage, rfb_view x, rfb_matrix duals, double *intercepts, bool *solved)
{
    g_auto(owned_matrix) kernel = owned_matrix_new(x.rows, x.rows);
    stage_kernel_matrix(stage, x, x, kernel);
    dual_solve(kernel, stage->targets, ridge_options_of(stage->options), duals, intercepts, solved);
}

/* The scores of the rows x, for every lambda, after fitting the first `fit_rows` training rows. */
static owned_matrix fit_and_score(const sweep_stage *stage, size_t fit_rows, rfb_view x, bool *solved)
{
    size_t columns = ridge_options_of(stage->options).lambda_count * stage->targets.cols;
    g_auto(owned_matrix) duals = owned_matrix_new(columns, fit_rows);
    g_autofree double *intercepts = g_new0(double, columns);
    rfb_view fitted = rows_of(stage->split->x_train, 0, fit_rows);
    fit_duals(stage, fitted, duals, intercepts, solved);

    owned_matrix scores = owned_matrix_new(x.rows, columns);
    g_auto(owned_matrix) block = owned_matrix_new(MIN(BLOCK_ROWS, x.rows), fit_rows);
    for (size_t i = 0; i < x.rows; i++)
        cblas_dcopy((int)columns, intercepts, 1, rfb_matrix_row(scores, i), 1);
    for (size_t first = 0; first < x.rows; first += BLOCK_ROWS) {
        block.rows = MIN(BLOCK_ROWS, x.rows - first);
        stage_kernel_matrix(stage, rows_of(x, first, block.rows), fitted, block);
        rfb_gemm(1, rfb_as_view(block), RFB_PLAIN, rfb_as_view(duals), RFB_TRANSPOSED, 1,
                 rfb_matrix_block(scores, first, 0, block.rows, columns));
    }
    return scores;
}

static void validate(void *context, const held_out_rows *held_out, double *losses)
{
    const sweep_stage *stage = ((const exact_scores *)context)->stage;
    size_t count = ridge_options_of(stage->options).lambda_count;
    g_autofree bool *solved = g_new(bool, count);
    g_auto(owned_matrix) scores = fit_and_score(stage, held_out->first, held_out->x, solved);
    for (size_t i = 0; i < count; i++)
        losses[i] = solved[i] ? rfb_measure_gap(scores_at(stage, scores, i), 1, held_out->targets).sum_squares : NAN;
}

/* Every lambda is fitted on all training rows anyway, since each pass compares its predictions at its own. */
static bool was_solved(void *context, G_GNUC_UNUSED size_t problem, size_t lambda)
{
    const exact_scores *exact = context;
    return exact->solved[lambda];
}

static void *prepare(const sweep_stage *stage)
{
    ridge_options options = ridge_options_of(stage->options);
    exact_scores *exact = g_new(exact_scores, 1);
    exact->stage = stage;
    exact->solved = g_new(bool, options.lambda_count);
    exact->scores = fit_and_score(stage, stage->targets.rows, stage->split->x_test, exact->solved);
    for (size_t i = 0; i < exact->scores.rows; i++)
        cblas_dscal((int)exact->scores.cols, stage->target_unit, rfb_matrix_row(exact->scores, i), 1);
    lambda_choice choice;
    tune(stage, (tuning){options.lambdas, options.lambda_count, 1, exact, validate, was_solved}, &choice);
    exact->test_error =
        choice.solved ? test_error_of_scores(stage, scores_at(stage, exact->scores, choice.index)) : NAN;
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
    double n = (double)stage->targets.rows, tests = (double)stage->split->x_test.rows;
    double outputs = (double)stage->targets.cols,
           columns = outputs * (double)ridge_options_of(stage->options).lambda_count;
    return memory_need_of(8 * (n * (n + 2 * BLOCK_ROWS) + columns * (2 * n + tests)), 8 * tests * outputs, 0);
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
        rfb_gap gap = rfb_measure_gap(rfb_as_view(scores), 1, scores_at(stage, exact->scores, lambda));
        if (isnan(gap.sum_squares) || !isfinite(gap.largest))
            record_fail(&records[i], FEATURES_NOT_FINITE " on the test rows");
        record_set(&records[i], "prediction_gap", gap.largest);
    }
    return true;
}

/* It solves twice: on the rows before the validation rows, and then on all. */
static double prepare_cost(const sweep_stage *stage)
{
    const double factorising = 1.25; /* over the cube of a matrix's side */
    double n = (double)stage->targets.rows, tests = (double)stage->split->x_test.rows;
    double columns = (double)(ridge_options_of(stage->options).lambda_count * stage->targets.cols);
    return n * (2 * n + tests) * (stage_kernel_cost(stage) + 2 * columns) + 2 * factorising * n * n * n;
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
