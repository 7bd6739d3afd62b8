#include "learners/ridge/dual.h"

#include "learners/ridge/solvers.h"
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
