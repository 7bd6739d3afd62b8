#include <rffbench/linalg.h>
#include <rffbench/pieces.h>

#include "numerics/loops.h"
#include "numerics/sizes.h"

#include <cblas.h>
#include <string.h>

static enum CBLAS_TRANSPOSE transposition(rfb_operation op)
{
    return op == RFB_PLAIN ? CblasNoTrans : CblasTrans;
}

/* BLAS prints a complaint at a stride of 0, which an empty matrix may have. */
static blasint leading(size_t stride)
{
    return (blasint)max_size(stride, 1);
}

/* y = alpha op(a) x + beta y. Unlike a matrix product, it does not copy all of a first. */
static void gemv(double alpha, rfb_view a, rfb_operation op, const void *x, size_t x_step, double beta, void *y)
{
    if (a.precision == RFB_FLOAT64)
        cblas_dgemv(CblasRowMajor, transposition(op), (blasint)a.rows, (blasint)a.cols, alpha, a.data,
                    leading(a.stride), x, leading(x_step), beta, y, 1);
    else
        cblas_sgemv(CblasRowMajor, transposition(op), (blasint)a.rows, (blasint)a.cols, (float)alpha, a.data,
                    leading(a.stride), x, leading(x_step), (float)beta, y, 1);
}

void rfb_gemm(double alpha, rfb_view a, rfb_operation op_a, rfb_view b, rfb_operation op_b, double beta, rfb_matrix c)
{
    blasint rows = (blasint)c.rows, cols = (blasint)c.cols, inner = (blasint)(op_a == RFB_PLAIN ? a.cols : a.rows);
    if (rows == 1 && inner > 0) {
        /* OpenBLAS's gemv may multiply what y held by a beta of 0, which keeps a NaN. */
        if (beta == 0)
            memset(c.data, 0, c.cols * rfb_element_size(c.precision));
        gemv(alpha, b, op_b == RFB_PLAIN ? RFB_TRANSPOSED : RFB_PLAIN, a.data, op_a == RFB_PLAIN ? 1 : a.stride, beta,
             c.data);
    } else if (c.precision == RFB_FLOAT64)
        cblas_dgemm(CblasRowMajor, transposition(op_a), transposition(op_b), rows, cols, inner, alpha, a.data,
                    leading(a.stride), b.data, leading(b.stride), beta, c.data, leading(c.stride));
    else
        cblas_sgemm(CblasRowMajor, transposition(op_a), transposition(op_b), rows, cols, inner, (float)alpha, a.data,
                    leading(a.stride), b.data, leading(b.stride), (float)beta, c.data, leading(c.stride));
}

void rfb_syrk(double alpha, rfb_view a, rfb_operation op, double beta, rfb_matrix c)
{
    blasint order = (blasint)c.rows, inner = (blasint)(op == RFB_PLAIN ? a.cols : a.rows);
    if (c.precision == RFB_FLOAT64)
        cblas_dsyrk(CblasRowMajor, CblasLower, transposition(op), order, inner, alpha, a.data, leading(a.stride), beta,
                    c.data, leading(c.stride));
    else
        cblas_ssyrk(CblasRowMajor, CblasLower, transposition(op), order, inner, (float)alpha, a.data, leading(a.stride),
                    (float)beta, c.data, leading(c.stride));
}

typedef struct {
    double alpha;
    rfb_view a;
    size_t strip_rows, strips;
    rfb_matrix c;
} rank_update;

static void update_strip(void *context, size_t piece)
{
    const rank_update *update = context;
    rfb_view a = update->a;
    /* The longest strips go first, so that threads finish together. */
    size_t first = (update->strips - 1 - piece) * update->strip_rows;
    rfb_view own = rfb_view_block(a, first, 0, min_size(update->strip_rows, a.rows - first), a.cols);
    if (first > 0)
        rfb_gemm(update->alpha, own, RFB_PLAIN, rfb_view_block(a, 0, 0, first, a.cols), RFB_TRANSPOSED, 1,
                 rfb_matrix_block(update->c, first, 0, own.rows, first));
    rfb_syrk(update->alpha, own, RFB_PLAIN, 1, rfb_matrix_block(update->c, first, first, own.rows, own.rows));
}

void rfb_syrk_in_strips(double alpha, rfb_view a, size_t strip_rows, rfb_matrix c)
{
    rank_update update = {alpha, a, strip_rows, (c.rows + strip_rows - 1) / strip_rows, c};
    rfb_run_pieces(update.strips, update_strip, &update);
}

void rfb_trmm(rfb_matrix b, rfb_view lower, rfb_operation op)
{
    if (b.precision == RFB_FLOAT64)
        cblas_dtrmm(CblasRowMajor, CblasRight, CblasLower, transposition(op), CblasNonUnit, (blasint)b.rows,
                    (blasint)b.cols, 1, lower.data, leading(lower.stride), b.data, leading(b.stride));
    else
        cblas_strmm(CblasRowMajor, CblasRight, CblasLower, transposition(op), CblasNonUnit, (blasint)b.rows,
                    (blasint)b.cols, 1, lower.data, leading(lower.stride), b.data, leading(b.stride));
}

void rfb_copy_scaled(rfb_view from, double factor, rfb_matrix to)
{
    loops_for(to.precision)->copy_scaled(from, factor, to);
}

void rfb_add_scaled(rfb_view from, double factor, rfb_matrix to)
{
    loops_for(to.precision)->add_scaled(from, factor, to);
}

void rfb_transpose(rfb_view from, rfb_matrix to)
{
    loops_for(to.precision)->transpose(from, to);
}

void rfb_exp_affine(rfb_matrix values, double scale, double offset)
{
    loops_for(values.precision)->exp(values, scale, offset);
}

void rfb_exp(rfb_matrix values)
{
    rfb_exp_affine(values, 1, 0);
}

double rfb_squared_norm(rfb_view x, size_t row)
{
    double sum = 0;
    for (size_t j = 0; j < x.cols; j++)
        sum += rfb_get(x, row, j) * rfb_get(x, row, j);
    return sum;
}

bool rfb_all_finite(rfb_view values)
{
    return loops_for(values.precision)->all_finite(values);
}

rfb_gap rfb_measure_gap(rfb_view estimate, double factor, rfb_view exact)
{
    return loops_for(estimate.precision)->measure_gap(estimate, factor, exact);
}
