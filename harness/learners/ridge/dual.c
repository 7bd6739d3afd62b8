/* Where D exceeds the n training rows, the same fit comes from the dual, in O(n^2 D) time instead of O(D^3). The held
 * features are smaller than the D x D matrix that they replace. */
#include "common/buffer.h"
#include "learners/ridge/ridge.h"
#include "learners/ridge/solvers.h"

#include <cblas.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <rffbench/linalg.h>

/* Returns the mean that it took off. */
static double centre_row(rfb_matrix matrix, size_t index)
{
    double *row = rfb_matrix_row(matrix, index), mean = gsl_stats_mean(row, 1, matrix.cols);
    for (size_t j = 0; j < matrix.cols; j++)
        row[j] -= mean;
    return mean;
}

/* Centres the kernel in feature space, and fills its row means. The overall mean goes back in once more: no solution
 * has a part along the constant vector, whose eigenvalue would otherwise be zero. */
static void centre_kernel(rfb_matrix kernel, double *means)
{
    size_t n = kernel.rows;
    g_autofree double *ones = g_new(double, n);
    for (size_t i = 0; i < n; i++)
        ones[i] = 1;
    cblas_dsymv(CblasRowMajor, CblasLower, (int)n, 1 / (double)n, kernel.data, (int)kernel.stride, ones, 1, 0, means,
                1);
    double overall = gsl_stats_mean(means, 1, n);
    for (size_t i = 0; i < n; i++) {
        double *row = rfb_matrix_row(kernel, i), offset = 2 * overall - means[i];
        for (size_t j = 0; j <= i; j++)
            row[j] += offset - means[j];
    }
}

void dual_solve(rfb_matrix kernel, rfb_view targets, ridge_options options, rfb_matrix duals, double *intercepts,
                bool *solved)
{
    size_t n = kernel.rows, outputs = targets.cols;
    g_auto(owned_matrix) vectors = owned_matrix_new(outputs, n);
    g_autofree double *kernel_means = g_new0(double, n), *target_means = g_new0(double, outputs);
    g_autofree double *shifts = g_new(double, options.lambda_count);
    cblas_domatcopy(CblasRowMajor, CblasTrans, (int)n, (int)outputs, 1, targets.data, (int)targets.stride, vectors.data,
                    (int)n);
    for (size_t i = 0; i < options.lambda_count; i++)
        shifts[i] = (double)n * options.lambdas[i];
    if (options.intercept) {
        centre_kernel(kernel, kernel_means);
        for (size_t output = 0; output < outputs; output++)
            target_means[output] = centre_row(vectors, output);
    }
    if (options.lambda_count == 1) {
        rfb_copy_scaled(rfb_as_view(vectors), 1, duals);
        solved[0] = cholesky_solve(kernel, shifts[0], duals);
    } else {
        band_solve(kernel, shifts, options.lambda_count, vectors, duals, solved);
    }
    for (size_t row = 0; row < duals.rows && options.intercept; row++) {
        centre_row(duals, row);
        intercepts[row] =
            target_means[row % outputs] - cblas_ddot((int)n, kernel_means, 1, rfb_matrix_row(duals, row), 1);
    }
}

typedef struct {
    const sweep_stage *stage;
    const rfb_map *map;
    ridge_options options;
    rfb_matrix features, products, work;
    /* For the present width: its model, and the factor that makes `products` the approximate kernel matrix. */
    size_t width;
    linear_model *model;
    double scale;
} dual_problem;

/* The approximate kernel matrix of the training rows, but for `skipped` rows from `first` on. */
static rfb_matrix copy_kernel(const dual_problem *problem, size_t first, size_t skipped)
{
    size_t rows = problem->products.rows - skipped;
    rfb_view products = rfb_as_view(problem->products);
    for (size_t i = 0; i < rows; i++) {
        size_t from = i < first ? i : i + skipped, before = MIN(i + 1, first), after = i + 1 - before;
        rfb_copy_scaled(rfb_view_block(products, from, 0, 1, before), problem->scale,
                        rfb_matrix_block(problem->work, i, 0, 1, before));
        if (after > 0)
            rfb_copy_scaled(rfb_view_block(products, from, first + skipped, 1, after), problem->scale,
                            rfb_matrix_block(problem->work, i, first, 1, after));
    }
    return rfb_matrix_block(problem->work, 0, 0, rows, rows);
}

static void validate(void *context, const held_out_rows *held_out, double *losses)
{
    const dual_problem *problem = context;
    size_t count = problem->options.lambda_count, before = held_out->first, rows = held_out->x.rows;
    size_t after = problem->products.rows - before - rows;
    g_auto(owned_matrix) targets = rows_outside(problem->stage->targets, held_out);
    g_auto(owned_matrix) duals = owned_matrix_new(count * targets.cols, targets.rows);
    g_auto(owned_matrix) scores = owned_matrix_new(rows, duals.rows);
    g_autofree double *intercepts = g_new0(double, duals.rows);
    g_autofree bool *solved = g_new0(bool, count);
    dual_solve(copy_kernel(problem, before, rows), rfb_as_view(targets), problem->options, duals, intercepts, solved);

    /* With a stride of 0, every row is the intercepts. */
    rfb_copy_scaled((rfb_view){intercepts, rows, scores.cols, 0, RFB_FLOAT64}, 1, scores);
    rfb_view products = rfb_as_view(problem->products);
    if (before > 0)
        rfb_gemm(problem->scale, rfb_view_block(products, before, 0, rows, before), RFB_PLAIN,
                 rfb_view_block(rfb_as_view(duals), 0, 0, duals.rows, before), RFB_TRANSPOSED, 1, scores);
    if (after > 0)
        rfb_gemm(problem->scale, rfb_view_block(products, before + rows, before, after, rows), RFB_TRANSPOSED,
                 rfb_view_block(rfb_as_view(duals), 0, before, duals.rows, after), RFB_TRANSPOSED, 1, scores);
    add_squared_errors(&held_out->targets, 0, rfb_as_view(scores), losses);
    rule_out_unsolved(solved, count, losses);
}

static bool refit(void *context, G_GNUC_UNUSED size_t index, size_t lambda)
{
    const dual_problem *problem = context;
    rfb_view targets = problem->stage->targets;
    ridge_options one = problem->options;
    one.lambdas += lambda;
    one.lambda_count = 1;
    g_auto(owned_matrix) duals = owned_matrix_new(targets.cols, targets.rows);
    linear_model *model = problem->model;
    *model = linear_model_new(targets.cols, problem->width);
    bool solved;
    dual_solve(copy_kernel(problem, targets.rows, 0), targets, one, duals, model->intercepts, &solved);
    rfb_gemm(rfb_map_prefix_factor(problem->map, problem->width), rfb_as_view(duals), RFB_PLAIN,
             rfb_as_view(rfb_matrix_block(problem->features, 0, 0, targets.rows, problem->width)), RFB_PLAIN, 0,
             model->weights);
    if (!solved)
        linear_model_clear(model);
    return solved;
}

bool dual_fit(learner_fit *fit, size_t first)
{
    const sweep_pass *pass = fit->pass;
    const sweep_stage *stage = pass->stage;
    ridge_options options = ridge_options_of(stage->options);
    size_t n = stage->targets.rows;
    g_auto(owned_matrix) products = owned_matrix_new(n, n);
    g_auto(owned_matrix) features = buffer_matrix(n, pass_width(pass), RFB_FLOAT64);
    g_auto(owned_matrix) work = buffer_matrix(n, n, RFB_FLOAT64);
    dual_problem problem = {stage, fit->map, options, features, products, work};
    pass_features(fit->map, stage->split->x_train, features);
    bool finite = rfb_all_finite(rfb_as_view(features));
    for (size_t i = 0; finite && i < pass->width_count; i++) {
        problem.width = pass->widths[i];
        problem.model = &fit->models[i];
        problem.scale = pass_extend_gram(pass, fit->map, rfb_as_view(features), i, products);
        if (i >= first)
            tune(stage, fit->map, (tuning){options.lambdas, options.lambda_count, 1, &problem, validate, refit},
                 &fit->choices[i]);
    }
    return finite;
}

memory_need dual_memory(const sweep_pass *pass)
{
    const sweep_stage *stage = pass->stage;
    double n = (double)stage->targets.rows, outputs = (double)stage->targets.cols;
    double lambdas = (double)ridge_options_of(stage->options).lambda_count;
    /* Besides its features, a row has its products twice, its targets, and a dual or score per lambda and output. */
    double row = 8 * (2 * n + (lambdas + 1) * outputs);
    /* In float64 the features go straight to their place, without the block that every pass is allowed. */
    double rows = pass->precision == RFB_FLOAT64 ? n - fmin(n, (double)pass_block_rows(pass_width(pass))) : n;
    return memory_need_of(0, 8 * rows * (double)pass_width(pass) + n * row + band_solve_bytes(n, lambdas, outputs),
                          band_solve_bytes(n, 0, 0));
}

double dual_solve_cost(double rows, double lambdas, double outputs)
{
    return lambdas == 1 ? cholesky_solve_cost(rows, outputs) : band_solve_cost(rows, lambdas, outputs);
}

double dual_cost(const sweep_pass *pass, size_t first)
{
    const sweep_stage *stage = pass->stage;
    fold_layout folds = folds_of_pass(pass);
    double n = (double)stage->targets.rows, outputs = (double)stage->targets.cols;
    double fitted = n - (n - (double)folds.first) / (double)MAX(folds.count, 1);
    double lambdas = (double)ridge_options_of(stage->options).lambda_count;
    /* Writing a feature to fresh memory costs about as much as this many flops of a matrix product. */
    const double storing = 100;
    double validation = dual_solve_cost(fitted, lambdas, outputs) + 2 * (n - fitted) * fitted * lambdas * outputs;
    double cost = n * (pass_row_cost(pass) + pass_mixing_cost(pass) + (storing + n) * (double)pass_width(pass));
    for (size_t i = first; i < pass->width_count; i++)
        cost += (double)folds.count * validation + dual_solve_cost(n, 1, outputs) +
                2 * n * outputs * (double)pass->widths[i];
    return cost;
}
