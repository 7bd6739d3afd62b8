#include "methods/adaptive/axes.h"

#include "steps/symmetric.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <rffbench/linalg.h>

enum { LEAST_ROWS = 512, ROWS_PER_AXIS = 4, CHECK_ROWS = 128, LAPACK_BLOCK = 64 };

/* Data of low rank leaves some axes to rounding, and so to the CPU. Nudges of this relative size decide them instead.
 */
static const double NUDGE = 1e-7;

static size_t sample_size(size_t count)
{
    return max_size(LEAST_ROWS, ROWS_PER_AXIS * count);
}

size_t axes_bytes(size_t count, size_t dim)
{
    size_t values = (sample_size(count) + CHECK_ROWS) * (dim + count) + count * (dim + count + 2 * LAPACK_BLOCK + 3);
    return values * sizeof(double) + symmetric_eigen_bytes(count, true);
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
    void *work = rfb_scratch(context, symmetric_eigen_bytes(count, true), 1);
    double *variances = rfb_scratch(context, count, sizeof *variances);
    if (!work || !variances)
        return rfb_out_of_memory(error);
    rfb_syrk(1 / (double)rows.rows, rows, RFB_TRANSPOSED, 0, vectors);
    nudge_diagonal(vectors);
    if (!rfb_all_finite(rfb_as_view(vectors)) || !symmetric_eigen(vectors, true, variances, work))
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
    size_t count = axes.rows, dim = sample.cols, seeds = min_size(count, sample.rows);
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

rfb_status axes_find(const row_sample *rows, rfb_context *context, rfb_matrix axes, rfb_error *error)
{
    rfb_matrix sample = rfb_scratch_matrix(context, min_size(sample_size(axes.rows), rows->fitted_count), axes.cols);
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
    rfb_matrix x = rfb_scratch_matrix(context, min_size(CHECK_ROWS, rows->held_count), axes.cols);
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

rfb_status axes_sketch(const row_sample *rows, rfb_context *context, rfb_matrix basis, rfb_error *error)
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
