/* Where D exceeds the n training rows, the same fit comes from the dual, in O(n^2 D) time instead of O(D^3). The held
 * features are smaller than the D x D matrix that they replace. */
#include "common/buffer.h"
#include "learners/ridge/dual.h"
#include "learners/ridge/solvers.h"
#include "learners/ridge/tuning.h"
#include "metrics/workspace.h"

#include <cblas.h>
#include <gsl/gsl_statistics_double.h>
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

void dual_solve(rfb_matrix kernel, rfb_view targets, const ridge_options *options, rfb_matrix duals, double *intercepts,
                bool *solved)
{
    size_t n = kernel.rows, outputs = targets.cols;
    g_auto(owned_matrix) vectors = owned_matrix_new(outputs, n);
    g_autofree double *kernel_means = g_new0(double, n), *target_means = g_new0(double, outputs);
    g_autofree double *shifts = g_new(double, options->lambda_count);
    cblas_domatcopy(CblasRowMajor, CblasTrans, (int)n, (int)outputs, 1, targets.data, (int)targets.stride, vectors.data,
                    (int)n);
    for (size_t i = 0; i < options->lambda_count; i++)
        shifts[i] = (double)n * options->lambdas[i];
    if (options->intercept) {
        centre_kernel(kernel, kernel_means);
        for (size_t output = 0; output < outputs; output++)
            target_means[output] = centre_row(vectors, output);
    }
    if (options->lambda_count == 1) {
        rfb_copy_scaled(rfb_as_view(vectors), 1, duals);
        solved[0] = cholesky_solve(kernel, shifts[0], duals);
    } else {
        band_solve(kernel, shifts, options->lambda_count, vectors, duals, solved);
    }
    for (size_t row = 0; row < duals.rows && options->intercept; row++) {
        centre_row(duals, row);
        intercepts[row] =
            target_means[row % outputs] - cblas_ddot((int)n, kernel_means, 1, rfb_matrix_row(duals, row), 1);
    }
}

typedef struct {
    const sweep_stage *stage;
    const rfb_map *map;
    rfb_matrix features, products, work;
    double scale; /* makes `products` the approximate kernel matrix at the present width */
} dual_problem;

static rfb_matrix copy_kernel(const dual_problem *problem, size_t rows)
{
    for (size_t i = 0; i < rows; i++)
        rfb_copy_scaled(rfb_as_view(rfb_matrix_block(problem->products, i, 0, 1, i + 1)), problem->scale,
                        rfb_matrix_block(problem->work, i, 0, 1, i + 1));
    return rfb_matrix_block(problem->work, 0, 0, rows, rows);
}

static double *validate(const dual_problem *problem)
{
    const sweep_stage *stage = problem->stage;
    const ridge_options ridge = ridge_options_of(stage->options), *options = &ridge;
    size_t fit = stage->fit_rows, rows = stage->targets.rows - fit, outputs = stage->targets.cols;
    g_auto(owned_matrix) duals = owned_matrix_new(options->lambda_count * outputs, fit);
    g_auto(owned_matrix) scores = owned_matrix_new(rows, duals.rows);
    g_autofree double *intercepts = g_new0(double, duals.rows);
    g_autofree bool *usable = g_new0(bool, options->lambda_count);
    dual_solve(copy_kernel(problem, fit), stage->targets, options, duals, intercepts, usable);

    /* With a stride of 0, every row is the intercepts. */
    rfb_copy_scaled((rfb_view){intercepts, rows, scores.cols, 0, RFB_FLOAT64}, 1, scores);
    rfb_gemm(problem->scale, rfb_as_view(rfb_matrix_block(problem->products, fit, 0, rows, fit)), RFB_PLAIN,
             rfb_as_view(duals), RFB_TRANSPOSED, 1, scores);
    double *errors = g_new0(double, options->lambda_count);
    add_squared_errors(&stage->targets, fit, rfb_as_view(scores), errors);
    finish_validation(stage, usable, errors);
    return errors;
}

static ridge_model solve(const void *context, size_t width, double lambda)
{
    const dual_problem *problem = context;
    rfb_view targets = problem->stage->targets;
    ridge_options one = ridge_options_of(problem->stage->options);
    one.lambdas = &lambda;
    one.lambda_count = 1;
    g_auto(owned_matrix) duals = owned_matrix_new(targets.cols, targets.rows);
    ridge_model model = ridge_model_new(targets.cols, width);
    dual_solve(copy_kernel(problem, targets.rows), targets, &one, duals, model.intercepts, &model.solved);
    rfb_gemm(pass_prefix_factor(problem->map, width), rfb_as_view(duals), RFB_PLAIN,
             rfb_as_view(rfb_matrix_block(problem->features, 0, 0, targets.rows, width)), RFB_PLAIN, 0, model.weights);
    return model;
}

bool ridge_fit_dual(const sweep_pass *pass, const rfb_map *map, size_t first, ridge_model *models)
{
    const sweep_stage *stage = pass->stage;
    size_t n = stage->targets.rows;
    g_auto(owned_matrix) products = owned_matrix_new(n, n);
    dual_problem problem = {stage, map, buffer_matrix(n, pass_width(pass), RFB_FLOAT64), products,
                            buffer_matrix(n, n, RFB_FLOAT64)};
    bool finite = finite_features(map, stage->split->x_train, problem.features, NULL);
    for (size_t i = 0; finite && i < pass->width_count; i++) {
        problem.scale = gram_extend(&(measurement){pass, map}, rfb_as_view(problem.features), i, products);
        if (i < first)
            continue;
        g_autofree double *errors = stage->fit_rows < n ? validate(&problem) : NULL;
        ridge_options ridge = ridge_options_of(stage->options);
        models[i] = refit_best(&ridge, errors, solve, &problem, pass->widths[i]);
    }
    buffer_free(problem.features.data);
    buffer_free(problem.work.data);
    return finite;
}
