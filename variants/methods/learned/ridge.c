/* The examples that the learned variant sees, and ridge on their features. */
#include "methods/learned/learned.h"

#include <cblas.h>
#include <gsl/gsl_statistics_double.h>
#include <lapacke.h>
#include <math.h>
#include <sys/param.h>

enum { UNIT_ROWS = 255 };

/* The median of the positive distances from the mean, or 0. */
static double typical_length(const example_set *examples, rfb_matrix row)
{
    double lengths[UNIT_ROWS];
    size_t count = 0;
    for (size_t i = 0; i < examples->count && count < UNIT_ROWS; i++) {
        row_sample_gather(&examples->rows, examples->indices + i, row);
        lengths[count] = cblas_dnrm2((int)row.cols, row.data, 1);
        count += lengths[count] > 0;
    }
    return count ? gsl_stats_median(lengths, 1, count) : 0;
}

static void measure_targets(example_set *examples)
{
    size_t cols = examples->targets.cols;
    double share = 1 / (double)examples->count, *means = examples->target_means, norm = 0;
    for (size_t i = 0; i < examples->count; i++)
        for (size_t k = 0; k < cols; k++)
            means[k] += (rfb_view_row(examples->targets, examples->indices[i])[k] - means[k]) / (double)(i + 1);
    for (size_t i = 0; i < examples->count; i++)
        for (size_t k = 0; k < cols; k++)
            norm = hypot(norm, sqrt(share) * (rfb_view_row(examples->targets, examples->indices[i])[k] - means[k]));
    examples->target_spread = norm;
}

bool example_set_new(const rfb_problem *problem, rfb_context *context, example_set *examples)
{
    *examples = (example_set){.targets = problem->targets,
                              .target_means = rfb_scratch(context, problem->targets.cols, sizeof(double))};
    rfb_matrix row = rfb_scratch_matrix(context, 1, problem->dim);
    if (!examples->target_means || !row.data || !row_sample_new(problem, context, &examples->rows))
        return false;
    examples->indices = examples->rows.held;
    examples->count = examples->rows.held_count + examples->rows.fitted_count;
    examples->unit = typical_length(examples, row);
    measure_targets(examples);
    return true;
}

size_t ridge_capacity(size_t count, size_t examples, size_t most)
{
    return MIN(MIN(count, most), MAX(64, examples / 4));
}

size_t ridge_bytes(const rfb_problem *problem, size_t most_rows, size_t count, rfb_precision precision)
{
    size_t dim = problem->dim, targets = problem->targets.cols, order = 2 * count + 1;
    size_t own = (dim + 1) * count + most_rows * (dim + 2 * targets + count + order) + order * (order + 2 * targets);
    return own * rfb_element_size(precision) + (most_rows * dim + order * (order + targets)) * sizeof(double);
}

double ridge_row_cost(const rfb_problem *problem, size_t count)
{
    double m = (double)count, d = (double)problem->dim, targets = (double)problem->targets.cols;
    return m * (2 * d + 4 * m + 4 * targets + 2 * RFB_COST_FEATURE) + 60 * (d + targets) + RFB_COST_DRAW;
}

bool ridge_new(const example_set *examples, rfb_context *context, size_t most_rows, size_t count,
               rfb_precision precision, ridge_fit *ridge)
{
    size_t dim = examples->rows.train->raw.cols, targets = examples->targets.cols, order = 2 * count + 1;
    rfb_matrix (*make)(rfb_context *, size_t, size_t) = precision == RFB_FLOAT64 ? rfb_scratch_matrix : float_matrix;
    *ridge = (ridge_fit){
        .examples = examples,
        .most_rows = most_rows,
        .frequencies = make(context, dim, count),
        .amplitudes = make(context, 1, count),
        .rows = rfb_scratch_matrix(context, most_rows, dim),
        .x = make(context, most_rows, dim),
        .y = make(context, most_rows, targets),
        .angles = make(context, most_rows, count),
        .features = make(context, most_rows, order),
        .residuals = make(context, most_rows, targets),
        .gram = make(context, order, order),
        .cross = make(context, targets, order),
        .factor = rfb_scratch_matrix(context, order, order),
        .solution = rfb_scratch_matrix(context, targets, order),
        .weights = make(context, targets, order),
    };
    if (!(ridge->frequencies.data && ridge->amplitudes.data && ridge->rows.data && ridge->x.data && ridge->y.data &&
          ridge->angles.data && ridge->features.data && ridge->residuals.data && ridge->gram.data &&
          ridge->cross.data && ridge->factor.data && ridge->solution.data && ridge->weights.data))
        return false;
    for (size_t j = 0; j < count; j++)
        rfb_set(ridge->amplitudes, 0, j, 1 / sqrt((double)count));
    for (size_t i = 0; i < most_rows; i++)
        rfb_set(ridge->features, i, order - 1, 1);
    return true;
}

void ridge_load(ridge_fit *ridge, const size_t *indices, size_t count)
{
    const example_set *examples = ridge->examples;
    ridge->rows.rows = ridge->x.rows = ridge->y.rows = count;
    ridge->angles.rows = ridge->features.rows = ridge->residuals.rows = count;
    row_sample_gather(&examples->rows, indices, ridge->rows);
    rfb_copy_scaled(rfb_as_view(ridge->rows), 1 / examples->unit, ridge->x);
    for (size_t i = 0; i < count; i++) {
        const double *targets = rfb_view_row(examples->targets, indices[i]);
        for (size_t k = 0; k < ridge->y.cols; k++)
            rfb_set(ridge->y, i, k, (targets[k] - examples->target_means[k]) / examples->target_spread);
    }
    rfb_gemm(1, rfb_as_view(ridge->x), RFB_PLAIN, rfb_as_view(ridge->frequencies), RFB_PLAIN, 0, ridge->angles);
    rfb_cos_sin(rfb_as_view(ridge->angles), ridge->amplitudes.data,
                rfb_matrix_block(ridge->features, 0, 0, count, ridge->features.cols - 1));
}

void ridge_add(ridge_fit *ridge, bool is_first)
{
    rfb_view features = rfb_as_view(ridge->features);
    rfb_syrk(1, features, RFB_TRANSPOSED, is_first ? 0 : 1, ridge->gram);
    rfb_gemm(1, rfb_as_view(ridge->y), RFB_TRANSPOSED, features, RFB_PLAIN, is_first ? 0 : 1, ridge->cross);
    ridge->summed = (is_first ? 0 : ridge->summed) + features.rows;
}

void ridge_divide(const ridge_fit *ridge, rfb_matrix weights)
{
    rfb_matrix factor = ridge->factor, solution = ridge->solution;
    rfb_copy_scaled(rfb_as_view(ridge->cross), 1, solution);
    LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'U', (int)factor.rows, (int)solution.rows, factor.data, (int)factor.stride,
                        solution.data, (int)solution.stride);
    rfb_copy_scaled(rfb_as_view(solution), 1, weights);
}

bool ridge_solve(ridge_fit *ridge, double lambda)
{
    rfb_matrix factor = ridge->factor;
    rfb_copy_scaled(rfb_as_view(ridge->gram), 1, factor);
    for (size_t j = 0; j + 1 < factor.rows; j++)
        rfb_matrix_row(factor, j)[j] += lambda * (double)ridge->summed;
    if (!rfb_cholesky(factor))
        return false;
    ridge_divide(ridge, ridge->weights);
    return rfb_all_finite(rfb_as_view(ridge->weights));
}

void ridge_predict(ridge_fit *ridge, rfb_view weights)
{
    rfb_copy_scaled(rfb_as_view(ridge->y), 1, ridge->residuals);
    rfb_gemm(1, rfb_as_view(ridge->features), RFB_PLAIN, weights, RFB_TRANSPOSED, -1, ridge->residuals);
}
