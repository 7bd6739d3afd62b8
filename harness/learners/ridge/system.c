#include "learners/ridge/system.h"

#include "common/buffer.h"
#include "learners/ridge/solvers.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <rffbench/linalg.h>

/* Below these, a Cholesky factorisation for each lambda beats one band reduction. */
enum { FEWEST_BAND_LAMBDAS = 5, NARROWEST_BAND = 64 };

/* The column sums of Z, and then the row count. */
static const double *feature_sums(const ridge_problem *problem)
{
    return rfb_matrix_row(problem->sums, problem->width);
}

/* Z'y, and then the sum of y. */
static const double *target_sums(const ridge_problem *problem, size_t output)
{
    return rfb_matrix_row(problem->sums, problem->width + 1 + output);
}

static double row_count(const ridge_problem *problem)
{
    return feature_sums(problem)[problem->width];
}

/* Returns Z'Z and fills `cross` with Y'Z, for the features at `cross.cols` columns; centred if there is an intercept.
 */
static rfb_matrix normal_equations(const ridge_problem *problem, rfb_matrix cross)
{
    size_t width = cross.cols;
    void *work = problem->work;
    rfb_matrix gram = buffer_take(&work, width, width, RFB_FLOAT64);
    const double *sums = feature_sums(problem);
    double factor = pass_prefix_factor(problem->map, width);
    double centring = problem->options->intercept ? 1 / row_count(problem) : 0;
    for (size_t i = 0; i < width; i++) {
        const double *from = rfb_matrix_row(problem->sums, i);
        double *to = rfb_matrix_row(gram, i), mean = sums[i] * centring;
        for (size_t j = 0; j <= i; j++)
            to[j] = factor * factor * (from[j] - mean * sums[j]);
    }
    for (size_t output = 0; output < problem->outputs; output++) {
        const double *from = target_sums(problem, output);
        double mean = from[problem->width] * centring;
        for (size_t j = 0; j < width; j++)
            rfb_matrix_row(cross, output)[j] = factor * (from[j] - mean * sums[j]);
    }
    return gram;
}

static void set_intercepts(const ridge_problem *problem, ridge_model *model)
{
    double factor = pass_prefix_factor(problem->map, model->weights.cols);
    for (size_t row = 0; row < model->weights.rows && problem->options->intercept; row++) {
        size_t output = row % problem->outputs;
        double explained = factor * cblas_ddot((int)model->weights.cols, rfb_matrix_row(model->weights, row), 1,
                                               feature_sums(problem), 1);
        model->intercepts[row] =
            problem->shift[output] + (target_sums(problem, output)[problem->width] - explained) / row_count(problem);
    }
}

static bool solve_one(const ridge_problem *problem, double lambda, rfb_matrix weights)
{
    return cholesky_solve(normal_equations(problem, weights), row_count(problem) * lambda, weights);
}

ridge_model ridge_solve_all(const ridge_problem *problem, size_t width, bool *usable)
{
    size_t count = problem->options->lambda_count, outputs = problem->outputs;
    const double *lambdas = problem->options->lambdas;
    ridge_model model = ridge_model_new(count * outputs, width);
    if (count >= FEWEST_BAND_LAMBDAS && width >= NARROWEST_BAND) {
        g_autofree double *shifts = g_new(double, count);
        for (size_t i = 0; i < count; i++)
            shifts[i] = row_count(problem) * lambdas[i];
        rfb_matrix cross = buffer_matrix(outputs, width, RFB_FLOAT64);
        band_solve(normal_equations(problem, cross), shifts, count, cross, model.weights, usable);
        buffer_free(cross.data);
    } else {
        for (size_t i = 0; i < count; i++)
            usable[i] = solve_one(problem, lambdas[i], rfb_matrix_block(model.weights, i * outputs, 0, outputs, width));
    }
    model.solved = true;
    set_intercepts(problem, &model);
    return model;
}

/* Any NaN or infinity among a column's features reaches its sum of squares. */
bool ridge_sums_are_finite(const ridge_problem *problem)
{
    for (size_t i = 0; i < problem->width; i++)
        if (!isfinite(rfb_matrix_row(problem->sums, i)[i]))
            return false;
    return true;
}

/* Rounding moves the eigenvalues of Z'Z / n by a fraction of `blur`. That is harmless if the least of them, plus
 * lambda, is above `blur`, and if a penalty of that size is small beside the residual. The least lambda decides both.
 * The validation errors could not: they may rise and then fall again at lambdas that float32 cannot resolve. */
bool ridge_sums_bear_float32(const ridge_problem *problem)
{
    size_t width = problem->width;
    double n = row_count(problem), factor = pass_prefix_factor(problem->map, width);
    double trace = 0, lambda = problem->options->lambdas[0];
    for (size_t i = 0; i < width; i++)
        trace += factor * factor * rfb_matrix_row(problem->sums, i)[i] / n;
    double blur = 4 * FLT_EPSILON * trace;
    /* The bias from such a lambda is larger than the rounding, whatever the targets are. */
    if (lambda >= 1e-4 * trace)
        return true;

    rfb_matrix cross = buffer_matrix(problem->outputs, width, RFB_FLOAT64);
    rfb_matrix weights = buffer_matrix(problem->outputs, width, RFB_FLOAT64);
    rfb_matrix gram = normal_equations(problem, cross);
    rfb_copy_scaled(rfb_as_view(cross), 1, weights);
    bool definite = cholesky_solve(gram, n * (lambda - blur), weights);
    double margin = 0; /* the residual's sum of squares, less that penalty and the rounding of y'y */
    for (size_t output = 0; definite && output < problem->outputs; output++) {
        const double *w = rfb_matrix_row(weights, output);
        margin += (1 - 64 * FLT_EPSILON) * target_sums(problem, output)[width + 1 + output] -
                  cblas_ddot((int)width, w, 1, rfb_matrix_row(cross, output), 1) -
                  n * lambda * cblas_ddot((int)width, w, 1, w, 1);
    }
    buffer_free(weights.data);
    buffer_free(cross.data);
    return margin > 0;
}

ridge_model ridge_solve(const ridge_problem *problem, size_t width, double lambda)
{
    ridge_model model = ridge_model_new(problem->outputs, width);
    model.solved = solve_one(problem, lambda, model.weights);
    if (model.solved)
        set_intercepts(problem, &model);
    return model;
}
