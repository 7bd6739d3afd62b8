/* The frequencies that the descent starts from: scrambled Sobol points, whitened and turned onto principal axes. */
#include "methods/adaptive/adaptive.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <sys/param.h>

enum { LEAST_ROWS = 512, ROWS_PER_AXIS = 4, CHECK_ROWS = 128, LAPACK_BLOCK = 64 };

/* In data of low rank, rounding would decide some axes. Nudges of this relative size decide them instead. */
static const double NUDGE = 1e-7;

static size_t sample_size(size_t count)
{
    return MAX(LEAST_ROWS, ROWS_PER_AXIS * count);
}

/* Gram-Schmidt on contiguous rows, up to signs. Returns false if scratch memory runs out. */
static bool orthonormalise(rfb_context *context, rfb_matrix rows)
{
    double *scales = rfb_scratch(context, rows.rows * (1 + LAPACK_BLOCK), sizeof *scales);
    if (!scales)
        return false;
    int d = (int)rows.cols, k = (int)rows.rows;
    LAPACKE_dgeqrf_work(LAPACK_COL_MAJOR, d, k, rows.data, d, scales, scales + k, LAPACK_BLOCK * k);
    LAPACKE_dorgqr_work(LAPACK_COL_MAJOR, d, k, k, rows.data, d, scales, scales + k, LAPACK_BLOCK * k);
    return true;
}

static void nudge_diagonal(rfb_matrix matrix)
{
    double largest = fabs(((double *)matrix.data)[cblas_idamax((int)(matrix.rows * matrix.cols), matrix.data, 1)]);
    for (size_t i = 0; i < matrix.rows; i++)
        rfb_matrix_row(matrix, i)[i] += NUDGE * largest * (double)(matrix.rows - i);
}

/* The leading eigenvectors of rows' rows, as the rows of `vectors`. */
static rfb_status decompose(rfb_context *context, rfb_view rows, rfb_matrix vectors, rfb_error *error)
{
    size_t count = vectors.rows;
    void *work = rfb_scratch(context, rfb_eigen_bytes(count, true), 1);
    double *variances = rfb_scratch(context, count, sizeof *variances);
    if (!work || !variances)
        return rfb_out_of_memory(error);
    rfb_syrk(1 / (double)rows.rows, rows, RFB_TRANSPOSED, 0, vectors);
    nudge_diagonal(vectors);
    if (!rfb_all_finite(rfb_as_view(vectors)) || !rfb_eigen(vectors, true, variances, work))
        return rfb_fail(error, RFB_FAILED, "the training rows' covariance overflows; scale them");

    for (size_t low = 0, high = count - 1; low < high; low++, high--)
        cblas_dswap((int)count, rfb_matrix_row(vectors, low), 1, rfb_matrix_row(vectors, high), 1);
    /* An eigenvector's sign hangs on rounding, and the map should not. */
    for (size_t i = 0; i < count; i++) {
        double *vector = rfb_matrix_row(vectors, i);
        cblas_dscal((int)count, copysign(1, vector[cblas_idamax((int)count, vector, 1)]), vector, 1);
    }
    return RFB_OK;
}

/* For fewer axes than d: one step of subspace iteration, started from rows of the sample, and then the axes within
 * that subspace. It costs O(d) where the whole covariance would cost O(d^3). */
static rfb_status decompose_subspace(rfb_context *context, rfb_view sample, rfb_matrix axes, rfb_error *error)
{
    size_t count = axes.rows, dim = sample.cols, seeds = MIN(count, sample.rows);
    rfb_matrix basis = rfb_scratch_matrix(context, count, dim), vectors = rfb_scratch_matrix(context, count, count);
    rfb_matrix projected = rfb_scratch_matrix(context, sample.rows, count);
    if (!basis.data || !vectors.data || !projected.data)
        return rfb_out_of_memory(error);

    rfb_matrix products = rfb_matrix_block(projected, 0, 0, sample.rows, seeds);
    rfb_gemm(1, sample, RFB_PLAIN, rfb_view_block(sample, 0, 0, seeds, dim), RFB_TRANSPOSED, 0, products);
    rfb_gemm(1, rfb_as_view(products), RFB_TRANSPOSED, sample, RFB_PLAIN, 0, rfb_matrix_block(basis, 0, 0, seeds, dim));
    nudge_diagonal(basis);
    if (!orthonormalise(context, basis))
        return rfb_out_of_memory(error);

    rfb_gemm(1, sample, RFB_PLAIN, rfb_as_view(basis), RFB_TRANSPOSED, 0, projected);
    rfb_status status = decompose(context, rfb_as_view(projected), vectors, error);
    if (status == RFB_OK)
        rfb_gemm(1, rfb_as_view(vectors), RFB_PLAIN, rfb_as_view(basis), RFB_PLAIN, 0, axes);
    return status;
}

/* Fills the float64 rows of `axes`, at most d, with orthonormal axes by falling variance. With fewer than d they are
 * approximate. */
static rfb_status axes_find(const row_sample *rows, rfb_context *context, rfb_matrix axes, rfb_error *error)
{
    rfb_matrix sample = rfb_scratch_matrix(context, MIN(sample_size(axes.rows), rows->fitted_count), axes.cols);
    if (!sample.data)
        return rfb_out_of_memory(error);
    row_sample_gather(rows, rows->fitted, sample);
    return (axes.rows < axes.cols ? decompose_subspace : decompose)(context, rfb_as_view(sample), axes, error);
}

/* With r axes kept among m directions, the squared length t that they miss is estimated with a variance in proportion
 * to t^2 / ((m - r)(d - r)). The sample flatters its own axes, so t is measured on held rows. */
static rfb_status count_worth_keeping(const row_sample *rows, rfb_context *context, rfb_view axes, size_t directions,
                                      size_t *kept, rfb_error *error)
{
    rfb_matrix x = rfb_scratch_matrix(context, MIN(CHECK_ROWS, rows->held_count), axes.cols);
    rfb_matrix along = rfb_scratch_matrix(context, axes.rows, x.rows);
    if (!x.data || !along.data)
        return rfb_out_of_memory(error);
    row_sample_gather(rows, rows->held, x);
    rfb_gemm(1, axes, RFB_PLAIN, rfb_as_view(x), RFB_TRANSPOSED, 0, along);

    double missed = cblas_ddot((int)(x.rows * x.cols), x.data, 1, x.data, 1) * (1 + NUDGE), least = INFINITY;
    for (size_t r = 0; r <= axes.rows; r++) {
        if (r > 0)
            missed -= cblas_ddot((int)x.rows, rfb_matrix_row(along, r - 1), 1, rfb_matrix_row(along, r - 1), 1);
        double variance = missed * missed / ((double)(directions - r) * (double)(axes.cols - r));
        if (variance < least) {
            least = variance;
            *kept = r;
        }
    }
    return RFB_OK;
}

/* Fills `basis`, which has fewer than d rows, with orthogonal directions whose projections keep any vector's squared
 * length on average: some principal axes, and then random directions, lengthened to stand for all the rest. */
static rfb_status axes_sketch(const row_sample *rows, rfb_context *context, rfb_matrix basis, rfb_error *error)
{
    size_t kept = 0, dim = basis.cols;
    rfb_matrix axes = rfb_matrix_block(basis, 0, 0, basis.rows / 2, dim);
    if (axes.rows > 0 && rows->held_count > 0) {
        rfb_status status = axes_find(rows, context, axes, error);
        if (status == RFB_OK)
            status = count_worth_keeping(rows, context, rfb_as_view(axes), basis.rows, &kept, error);
        if (status != RFB_OK)
            return status;
    }

    rfb_rng rng = rfb_stream(context, "remainder");
    double *rest = rfb_matrix_row(basis, kept);
    for (size_t i = 0; i < (basis.rows - kept) * dim; i++)
        rest[i] = rfb_rng_normal(&rng);
    if (!orthonormalise(context, basis))
        return rfb_out_of_memory(error);
    for (size_t i = kept; i < basis.rows; i++)
        cblas_dscal((int)dim, sqrt((double)(dim - kept) / (double)(basis.rows - kept)), rfb_matrix_row(basis, i), 1);
    return RFB_OK;
}

double start_variance(const rfb_kernel *kernel)
{
    return rfb_kernel_has(kernel, RFB_KERNEL_RADIAL) ? pow(kernel->sigma, -2) : rfb_kernel_second_moment(kernel, 1);
}

size_t start_bytes(start_parts parts, size_t count, size_t dim)
{
    size_t leading = MIN(count, dim);
    size_t values = count * (dim + 2) + (parts.whiten ? leading * leading : 0);
    size_t axes =
        (sample_size(leading) + CHECK_ROWS) * (dim + leading) + leading * (dim + leading + 2 * LAPACK_BLOCK + 3);
    size_t turning = ((count + leading) * dim + axes) * sizeof(double) + rfb_eigen_bytes(leading, true);
    return values * sizeof(double) + rfb_sequence_bytes(count, dim + 1) + (parts.turn ? turning : 0);
}

/* Makes the second moment of the columns exactly `variance` times the identity, changing the first ones least. */
static rfb_status whiten(rfb_context *context, rfb_matrix columns, double variance, rfb_error *error)
{
    rfb_matrix moment = rfb_scratch_matrix(context, columns.cols, columns.cols);
    if (!moment.data)
        return rfb_out_of_memory(error);
    rfb_syrk(1 / (variance * (double)columns.rows), rfb_as_view(columns), RFB_TRANSPOSED, 0, moment);
    /* A square block is now and then singular to working precision. */
    for (size_t j = 0; j < moment.rows; j++)
        rfb_matrix_row(moment, j)[j] *= 1 + 1e-12;
    if (!rfb_inverse_factor(moment))
        return rfb_fail(error, RFB_FAILED, "the frequencies' second moment could not be factored");
    rfb_trmm(columns, rfb_as_view(moment), RFB_TRANSPOSED);
    return RFB_OK;
}

/* Lays the coordinates along the axes. Where they are fewer than d, whitened ones span a sketch of the whole space.
 * Others are joined by independent draws in the directions left out, which keeps the law exact. */
static rfb_status turn(const rfb_problem *problem, rfb_context *context, const row_sample *rows, bool whitened,
                       rfb_matrix *coordinates, rfb_error *error)
{
    rfb_matrix axes = rfb_scratch_matrix(context, coordinates->cols, problem->dim);
    rfb_matrix turned = rfb_scratch_matrix(context, coordinates->rows, problem->dim);
    if (!axes.data || !turned.data)
        return rfb_out_of_memory(error);
    bool partial = axes.rows < problem->dim;
    rfb_status status = (partial && whitened ? axes_sketch : axes_find)(rows, context, axes, error);
    if (status != RFB_OK)
        return status;

    if (partial && !whitened) {
        rfb_rng rng = rfb_stream(context, "remainder");
        for (size_t i = 0; i < turned.rows * turned.cols; i++)
            ((double *)turned.data)[i] = rfb_rng_normal(&rng) / problem->kernel->sigma;
        rfb_gemm(-1, rfb_as_view(turned), RFB_PLAIN, rfb_as_view(axes), RFB_TRANSPOSED, 1, *coordinates);
    }
    rfb_gemm(1, rfb_as_view(*coordinates), RFB_PLAIN, rfb_as_view(axes), RFB_PLAIN, 1, turned);
    *coordinates = turned;
    return RFB_OK;
}

rfb_status start_draw(const rfb_problem *problem, rfb_context *context, const row_sample *rows, start_parts parts,
                      size_t count, rfb_matrix *frequencies, rfb_error *error)
{
    size_t leading = MIN(count, problem->dim); /* as many coordinates as the frequencies can span */
    rfb_problem drawn = *problem;
    drawn.dim = parts.turn ? leading : problem->dim;
    rfb_quasi_draw draw;
    rfb_status status = rfb_quasi_draw_new(&drawn, context, RFB_SEQUENCE_SOBOL, count, &draw, error);
    if (status == RFB_OK && parts.whiten)
        status = whiten(context, rfb_matrix_block(draw.coordinates, 0, 0, count, leading),
                        start_variance(problem->kernel), error);
    if (status == RFB_OK && parts.turn)
        status = turn(problem, context, rows, parts.whiten, &draw.coordinates, error);
    if (status == RFB_OK)
        *frequencies = rfb_quasi_draw_mix(&draw);
    return status;
}

double start_cost(start_parts parts, size_t count, size_t dim)
{
    double leading = (double)MIN(count, dim), m = (double)count, d = (double)dim;
    double sample = (double)sample_size(MIN(count, dim));
    double turning = d * (2 * leading * (m + sample) + 100 * sample) + leading * leading * (12 * leading + 5000);
    return (parts.whiten ? leading * leading * (3 * m + leading) : 0) + (parts.turn ? turning : 0);
}
