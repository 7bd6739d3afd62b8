/* Blocked Cholesky factorisation and triangular inversion, in strips that lent threads can share, and eigenvalues.
 * LAPACK sees a row-major lower triangle as a column-major upper one. */
#include <rffbench/linalg.h>
#include <rffbench/pieces.h>

#include "numerics/sizes.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

enum { PANEL = 128, STRIP = 256, LARGEST_WHOLE = 512 };

/* The square block of `a` from `first` to `end` on the diagonal. */
typedef struct {
    rfb_matrix a;
    size_t first, end;
} panel_step;

static size_t strips_in(size_t length)
{
    return (length + STRIP - 1) / STRIP;
}

static rfb_matrix corner_of(const panel_step *step)
{
    return rfb_matrix_block(step->a, step->first, step->first, step->end - step->first, step->end - step->first);
}

/* The columns from `first` to `end` of a strip of the rows under the corner. */
static rfb_matrix strip_of(const panel_step *step, size_t strip, size_t first, size_t end)
{
    size_t row = step->end + strip * STRIP;
    return rfb_matrix_block(step->a, row, first, min_size(STRIP, step->a.rows - row), end - first);
}

static void divide_by_corner(const panel_step *step, enum CBLAS_SIDE side, enum CBLAS_TRANSPOSE op, double factor,
                             rfb_matrix block)
{
    cblas_dtrsm(CblasRowMajor, side, CblasLower, op, CblasNonUnit, (int)block.rows, (int)block.cols, factor,
                corner_of(step).data, (int)step->a.stride, block.data, (int)block.stride);
}

static void solve_strip(void *context, size_t strip)
{
    const panel_step *step = context;
    divide_by_corner(step, CblasRight, CblasTrans, 1, strip_of(step, strip, step->first, step->end));
}

bool rfb_cholesky(rfb_matrix a)
{
    for (panel_step step = {a, 0, 0}; step.first < a.rows; step.first = step.end) {
        step.end = a.rows - step.first > LARGEST_WHOLE ? step.first + PANEL : a.rows;
        rfb_matrix corner = corner_of(&step);
        if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', (int)corner.rows, corner.data, (int)a.stride) != 0)
            return false;
        size_t rest = a.rows - step.end;
        if (rest == 0)
            break;
        rfb_run_pieces(strips_in(rest), solve_strip, &step);
        rfb_syrk_in_strips(-1, rfb_as_view(rfb_matrix_block(a, step.end, step.first, rest, corner.cols)), STRIP,
                           rfb_matrix_block(a, step.end, step.end, rest, rest));
    }
    return true;
}

static void eliminate_strip(void *context, size_t strip)
{
    const panel_step *step = context;
    rfb_matrix own = strip_of(step, strip, step->first, step->end);
    divide_by_corner(step, CblasRight, CblasNoTrans, -1, own);
    if (step->first > 0)
        rfb_gemm(1, rfb_as_view(own), RFB_PLAIN,
                 rfb_as_view(rfb_matrix_block(step->a, step->first, 0, own.cols, step->first)), RFB_PLAIN, 1,
                 strip_of(step, strip, 0, step->first));
}

static void finish_rows(void *context, size_t strip)
{
    const panel_step *step = context;
    size_t col = strip * STRIP;
    divide_by_corner(
        step, CblasLeft, CblasNoTrans, 1,
        rfb_matrix_block(step->a, step->first, col, step->end - step->first, min_size(STRIP, step->first - col)));
}

bool rfb_invert_lower(rfb_matrix lower)
{
    for (panel_step step = {lower, 0, 0}; step.first < lower.rows; step.first = step.end) {
        step.end = lower.rows > LARGEST_WHOLE ? min_size(step.first + PANEL, lower.rows) : lower.rows;
        rfb_run_pieces(strips_in(lower.rows - step.end), eliminate_strip, &step);
        rfb_run_pieces(strips_in(step.first), finish_rows, &step);
        rfb_matrix corner = corner_of(&step);
        if (LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'U', 'N', (int)corner.rows, corner.data, (int)lower.stride) != 0)
            return false;
    }
    return true;
}

bool rfb_inverse_factor(rfb_matrix matrix)
{
    if (!rfb_cholesky(matrix) || !rfb_invert_lower(matrix))
        return false;
    for (size_t i = 0; i < matrix.rows; i++)
        memset(rfb_matrix_row(matrix, i) + i + 1, 0, (matrix.cols - i - 1) * sizeof(double));
    return true;
}

/* dsyevd's least workspace, and room for its blocked reduction. */
static size_t real_work(size_t order, bool vectors)
{
    return 1 + 70 * order + (vectors ? 2 * order * order : 0);
}

static size_t integer_work(size_t order)
{
    return 3 + 5 * order;
}

size_t rfb_eigen_bytes(size_t order, bool vectors)
{
    return real_work(order, vectors) * sizeof(double) + integer_work(order) * sizeof(lapack_int);
}

bool rfb_eigen(rfb_matrix matrix, bool vectors, double *values, void *work)
{
    size_t reals = real_work(matrix.rows, vectors);
    lapack_int *integers = (lapack_int *)((double *)work + reals);
    return LAPACKE_dsyevd_work(LAPACK_COL_MAJOR, vectors ? 'V' : 'N', 'U', (int)matrix.rows, matrix.data,
                               (int)matrix.stride, values, work, (int)reals, integers,
                               (int)integer_work(matrix.rows)) == 0;
}
