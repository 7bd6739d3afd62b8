/* Kernel ridge with the exact kernel. */
#include "common/buffer.h"
#include "learners/ridge/ridge.h"

#include <cblas.h>
#include <math.h>
#include <rffbench/linalg.h>

enum { BLOCK_ROWS = 512, SAMPLE_ROWS = 1500 };

rfb_view exact_scores_at(const sweep_stage *stage, rfb_matrix scores, size_t lambda)
{
    return rfb_view_block(rfb_as_view(scores), 0, lambda * stage->targets.cols, scores.rows, stage->targets.cols);
}

static void fit_duals(const sweep_stage *stage, rfb_view x, rfb_view targets, rfb_matrix duals, double *intercepts,
                      bool *solved)
{
    g_auto(owned_matrix) kernel = owned_matrix_new(x.rows, x.rows);
    stage_kernel_matrix(stage, x, x, kernel);
    dual_solve(kernel, targets, ridge_options_of(stage->options), duals, intercepts, solved);
}

owned_matrix exact_fit_and_score(const sweep_stage *stage, rfb_view fitted, rfb_view targets, rfb_view x, bool *solved)
{
    size_t columns = ridge_options_of(stage->options).lambda_count * targets.cols;
    g_auto(owned_matrix) duals = owned_matrix_new(columns, fitted.rows);
    g_autofree double *intercepts = g_new0(double, columns);
    fit_duals(stage, fitted, targets, duals, intercepts, solved);

    owned_matrix scores = owned_matrix_new(x.rows, columns);
    g_auto(owned_matrix) block = owned_matrix_new(MIN(BLOCK_ROWS, x.rows), fitted.rows);
    for (size_t i = 0; i < x.rows; i++)
        cblas_dcopy((int)columns, intercepts, 1, rfb_matrix_row(scores, i), 1);
    for (size_t first = 0; first < x.rows; first += BLOCK_ROWS) {
        block.rows = MIN(BLOCK_ROWS, x.rows - first);
        stage_kernel_matrix(stage, rfb_view_block(x, first, 0, block.rows, x.cols), fitted, block);
        rfb_gemm(1, rfb_as_view(block), RFB_PLAIN, rfb_as_view(duals), RFB_TRANSPOSED, 1,
                 rfb_matrix_block(scores, first, 0, block.rows, columns));
    }
    return scores;
}

typedef struct {
    const sweep_stage *stage;
    const bool *solved;
} exact_problem;

static void validate(void *context, const held_out_rows *held_out, double *losses)
{
    const sweep_stage *stage = ((const exact_problem *)context)->stage;
    size_t count = ridge_options_of(stage->options).lambda_count;
    rfb_view x = stage->split->x_train;
    x.rows = stage->targets.rows;
    g_auto(owned_matrix) fitted = rows_outside(x, held_out), targets = rows_outside(stage->targets, held_out);
    g_autofree bool *solved = g_new(bool, count);
    g_auto(owned_matrix) scores =
        exact_fit_and_score(stage, rfb_as_view(fitted), rfb_as_view(targets), held_out->x, solved);
    for (size_t i = 0; i < count; i++)
        losses[i] = rfb_measure_gap(exact_scores_at(stage, scores, i), 1, held_out->targets).sum_squares;
    rule_out_unsolved(solved, count, losses);
}

static bool was_solved(void *context, G_GNUC_UNUSED size_t problem, size_t lambda)
{
    const exact_problem *exact = context;
    return !exact->solved || exact->solved[lambda];
}

lambda_choice exact_tune(const sweep_stage *stage, const bool *solved)
{
    ridge_options options = ridge_options_of(stage->options);
    exact_problem problem = {stage, solved};
    lambda_choice choice;
    tune(stage, NULL, (tuning){options.lambdas, options.lambda_count, 1, &problem, validate, was_solved}, &choice);
    return choice;
}

/* The rows come in a random order, so the first are a sample. */
static sweep_stage sample_of(const sweep_stage *stage)
{
    sweep_stage sample = *stage;
    sample.targets.rows = MIN(sample.targets.rows, SAMPLE_ROWS);
    return sample;
}

double exact_sample_error(const sweep_stage *stage)
{
    sweep_stage sample = sample_of(stage);
    return stage->target_unit * sqrt(exact_tune(&sample, NULL).validation_loss);
}

memory_need exact_sample_memory(const sweep_stage *stage)
{
    size_t rows = sample_of(stage).targets.rows;
    double targets = 8 * (double)(stage->targets.rows * stage->targets.cols);
    return memory_need_of(targets, exact_bytes(stage, rows, rows),
                          8 * 2 * BLOCK_ROWS * (double)stage->split->x_train.cols);
}

double exact_sample_cost(const sweep_stage *stage)
{
    sweep_stage sample = sample_of(stage);
    size_t folds = folds_of(&sample, NULL).count, held_out = sample.targets.rows / folds;
    return (double)folds * exact_cost(stage, sample.targets.rows - held_out, held_out);
}

double exact_bytes(const sweep_stage *stage, size_t fitted, size_t scored)
{
    double n = (double)fitted, columns = (double)(ridge_options_of(stage->options).lambda_count * stage->targets.cols);
    return 8 * (n * (n + 2 * BLOCK_ROWS + (double)stage->split->x_train.cols) + columns * (2 * n + (double)scored));
}

double exact_cost(const sweep_stage *stage, size_t fitted, size_t scored)
{
    const double factorising = 1.25; /* over the cube of a matrix's side */
    double n = (double)fitted, columns = (double)(ridge_options_of(stage->options).lambda_count * stage->targets.cols);
    return n * (n + (double)scored) * (stage_kernel_cost(stage) + 2 * columns) + factorising * n * n * n;
}
