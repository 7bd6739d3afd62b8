/* Z Z' and Z'Z have the same eigenvalues but for zeros, so the smaller of the two is factored. */
#include "metrics/smoother.h"

#include "learners/ridge/ridge.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <rffbench/linalg.h>

const char smoother_lambda_too_small[] = "the kernel matrix is singular at this lambda; raise spectral_lambda";

const option_info smoother_option_table[] = {
    {.param = {"spectral_lambda", RFB_PARAM_REAL, .high = INFINITY, .above_low = true}},
    {.param = {NULL}},
};

double smoother_lambda(const option_set *options)
{
    double given = option_number(options, "spectral_lambda");
    if (!isnan(given))
        return given;
    ridge_options ridge = ridge_options_of(options);
    return ridge.lambda_count == 1 ? ridge.lambdas[0] : 1e-3;
}

/* `factor` is the Cholesky factor of Z Z' + penalty I, or of Z'Z + penalty I if that is smaller. */
static double residual_squares(rfb_view z, double penalty, rfb_matrix factor, const double *f)
{
    int n = (int)z.rows, side = (int)factor.rows;
    g_autofree double *residual = g_memdup2(f, z.rows * sizeof *f);
    if (side == n) {
        LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'U', n, 1, factor.data, n, residual, n);
        cblas_dscal(n, penalty, residual, 1);
    } else {
        g_autofree double *weights = g_new0(double, factor.rows);
        cblas_dgemv(CblasRowMajor, CblasTrans, n, side, 1, z.data, (int)z.stride, f, 1, 0, weights, 1);
        LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'U', side, 1, factor.data, side, weights, side);
        cblas_dgemv(CblasRowMajor, CblasNoTrans, n, side, -1, z.data, (int)z.stride, weights, 1, 1, residual, 1);
    }
    return cblas_ddot(n, residual, 1, residual, 1);
}

/* Of I - penalty inverse, which has S's eigenvalues. */
static void add_traces(rfb_view inverse, double penalty, smoother_summary *summary)
{
    for (size_t i = 0; i < inverse.rows; i++) {
        const double *row = rfb_view_row(inverse, i);
        double diagonal = 1 - penalty * row[i], before = penalty * cblas_dnrm2((int)i, row, 1);
        summary->trace += diagonal;
        summary->trace_of_square += diagonal * diagonal + 2 * before * before;
    }
}

bool smoother_summarise(const measurement *given, rfb_view features, size_t index, const double *f,
                        smoother_summary *summary, row_record *record)
{
    rfb_view z = rfb_view_block(features, 0, 0, features.rows, given->pass->widths[index]);
    /* Scaling Z is the same as scaling the penalty the other way. */
    double prefix = rfb_map_prefix_factor(given->map, z.cols);
    double penalty = (double)z.rows * smoother_lambda(given->pass->stage->options) / (prefix * prefix);
    size_t side = MIN(z.rows, z.cols);
    g_auto(owned_matrix) gram = owned_matrix_new(side, side);
    rfb_syrk(1, z, side == z.rows ? RFB_PLAIN : RFB_TRANSPOSED, 0, gram);
    for (size_t i = 0; i < side; i++)
        rfb_matrix_row(gram, i)[i] += penalty;
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', (int)side, gram.data, (int)side) != 0) {
        record_fail(record, smoother_lambda_too_small);
        return false;
    }
    *summary = (smoother_summary){.residual_squares = f ? residual_squares(z, penalty, gram, f) : 0};
    LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'U', (int)side, gram.data, (int)side);
    add_traces(rfb_as_view(gram), penalty, summary);
    return true;
}

double smoother_cost(const sweep_pass *pass, size_t rows)
{
    double cost = 0;
    for (size_t i = 0; i < pass->width_count; i++) {
        double side = (double)MIN(rows, pass->widths[i]), other = (double)MAX(rows, pass->widths[i]);
        cost += side * side * (other + 2 * side);
    }
    return cost;
}
