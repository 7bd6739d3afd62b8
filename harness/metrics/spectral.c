/* Two views of the spectrum of K~ - K on the evaluation points: as it is, and whitened by K + n lambda I. */
#include "common/error.h"
#include "metrics/lanczos.h"
#include "metrics/smoother.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <rffbench/linalg.h>

static size_t point_count(const sweep_stage *stage)
{
    return stage->split->x_eval.rows;
}

static const size_limit point_limit = {point_count, 5000, "evaluation points", "lower eval_points"};

/* A pass holds the features of the evaluation points and two square matrices. */
static memory_need memory_for(const sweep_stage *stage, size_t width, double stage_squares)
{
    double n = (double)stage->split->x_eval.rows;
    return memory_need_of(8 * stage_squares * n * n, 8 * n * (2 * n + (double)width + LANCZOS_WORK_PER_ROW), 0);
}

/* The lower triangle of factor gram - reference. */
static void subtract(double factor, rfb_view gram, rfb_view reference, rfb_matrix out)
{
    for (size_t i = 0; i < out.rows; i++) {
        rfb_matrix row = rfb_matrix_block(out, i, 0, 1, i + 1);
        rfb_copy_scaled(rfb_view_block(gram, i, 0, 1, i + 1), factor, row);
        rfb_add_scaled(rfb_view_block(reference, i, 0, 1, i + 1), -1, row);
    }
}

static memory_need memory_error(const sweep_stage *stage, size_t largest_width)
{
    return memory_for(stage, largest_width, 2);
}

static void *prepare_norm(const sweep_stage *stage)
{
    g_auto(owned_matrix) exact = rows_copy((rfb_rows){.raw = stage_exact_kernel(stage)});
    double norm = rfb_all_finite(rfb_as_view(exact)) ? symmetric_norm(exact) : NAN;
    return g_memdup2(&norm, sizeof norm);
}

static bool measure_error(const measurement *given, row_record *records, GError **error)
{
    const sweep_stage *stage = given->pass->stage;
    size_t n = stage->split->x_eval.rows;
    double exact_norm = *(const double *)given->shared;
    if (!(exact_norm > 0))
        return input_error(error, "the exact kernel matrix is zero or not finite");
    g_auto(owned_matrix) z = owned_matrix_new(n, pass_width(given->pass));
    g_auto(owned_matrix) gram = owned_matrix_new(n, n);
    g_auto(owned_matrix) gap = owned_matrix_new(n, n);
    if (!finite_features(given->map, stage->split->x_eval, z, error))
        return false;
    for (size_t i = 0; i < given->pass->width_count; i++) {
        double factor = pass_extend_gram(given->pass, given->map, rfb_as_view(z), i, gram);
        subtract(factor, rfb_as_view(gram), stage_exact_kernel(stage), gap);
        record_set(&records[i], "spectral_error", symmetric_norm(gap) / exact_norm);
    }
    return true;
}

/* The approximate kernel matrix, and the ends of a spectrum at each width. */
static double cost_error(const sweep_pass *pass)
{
    size_t n = pass->stage->split->x_eval.rows;
    return pass_features_cost(pass, n) + (double)n * (double)n * (double)pass_width(pass) +
           (double)pass->width_count * spectrum_ends_cost(n);
}

static double prepare_cost_error(const sweep_stage *stage)
{
    size_t n = stage->split->x_eval.rows;
    return (double)n * (double)n * stage_kernel_cost(stage) + spectrum_ends_cost(n);
}

static const metric_method spectral_error_method = {
    .limit = &point_limit,
    .memory = memory_error,
    .prepare_cost = prepare_cost_error,
    .cost = cost_error,
    .prepare = prepare_norm,
    .release = g_free,
    .measure = measure_error,
};

/* With L L' = K + n lambda I, the deltas are the ends of the spectrum of (L^-1 Z)(L^-1 Z)' - L^-1 K L^-T. */
typedef struct {
    bool factored;
    owned_matrix inverse_factor, exact; /* the lower triangles of L^-1 and L^-1 K L^-T */
} whitening;

static memory_need memory_delta(const sweep_stage *stage, size_t largest_width)
{
    return memory_for(stage, largest_width, 3);
}

static void *prepare_whitening(const sweep_stage *stage)
{
    whitening *white = g_new0(whitening, 1);
    rfb_view exact = stage_exact_kernel(stage);
    size_t n = exact.rows;
    double penalty = (double)n * smoother_lambda(stage->options);
    rfb_matrix factor = white->inverse_factor = owned_matrix_new(n, n);
    for (size_t i = 0; i < n; i++) {
        rfb_copy_scaled(rfb_view_block(exact, i, 0, 1, i + 1), 1, rfb_matrix_block(factor, i, 0, 1, i + 1));
        rfb_matrix_row(factor, i)[i] += penalty;
    }
    white->factored = rfb_all_finite(exact) &&
                      LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', (int)n, factor.data, (int)n) == 0 &&
                      LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'U', 'N', (int)n, factor.data, (int)n) == 0;
    /* L^-1 K L^-T = I - n lambda L^-1 L^-T. */
    white->exact = owned_matrix_new(n, n);
    for (size_t i = 0; i < n; i++)
        rfb_matrix_row(white->exact, i)[i] = 1;
    rfb_syrk(-penalty, rfb_as_view(factor), RFB_PLAIN, 1, white->exact);
    return white;
}

static void release_whitening(void *shared)
{
    whitening *white = shared;
    owned_matrix_clear(&white->inverse_factor);
    owned_matrix_clear(&white->exact);
    g_free(white);
}

static bool measure_delta(const measurement *given, row_record *records, GError **error)
{
    const whitening *white = given->shared;
    rfb_view x = given->pass->stage->split->x_eval;
    if (!white->factored)
        return input_error(error, "%s", smoother_lambda_too_small);
    g_auto(owned_matrix) z = owned_matrix_new(x.rows, pass_width(given->pass));
    if (!finite_features(given->map, x, z, error))
        return false;
    for (size_t i = 0; i < given->pass->width_count; i++) {
        smoother_summary summary;
        if (smoother_summarise(given, rfb_as_view(z), i, NULL, &summary, &records[i]))
            record_set(&records[i], "effective_dimension", summary.trace);
    }

    cblas_dtrmm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, (int)z.rows, (int)z.cols, 1,
                white->inverse_factor.data, (int)z.rows, z.data, (int)z.stride);
    g_auto(owned_matrix) gram = owned_matrix_new(x.rows, x.rows);
    g_auto(owned_matrix) gap = owned_matrix_new(x.rows, x.rows);
    for (size_t i = 0; i < given->pass->width_count; i++) {
        double factor = pass_extend_gram(given->pass, given->map, rfb_as_view(z), i, gram);
        if (records[i].status != ROW_OK)
            continue;
        subtract(factor, rfb_as_view(gram), rfb_as_view(white->exact), gap);
        spectrum_ends ends = symmetric_spectrum_ends(gap);
        record_set(&records[i], "delta1", 0 - ends.least); /* never -0 */
        record_set(&records[i], "delta2", ends.greatest);
    }
    return true;
}

/* An end of the whitened spectrum often lies in a cluster, and then takes a full reduction. */
static double cost_delta(const sweep_pass *pass)
{
    size_t points = pass->stage->split->x_eval.rows;
    double n = (double)points;
    return cost_error(pass) + n * n * (double)pass_width(pass) + smoother_cost(pass, points) +
           (double)pass->width_count * 2 * n * n * n;
}

static double prepare_cost_delta(const sweep_stage *stage)
{
    double n = (double)stage->split->x_eval.rows;
    return n * n * (stage_kernel_cost(stage) + 2.5 * n);
}

static const metric_method spectral_delta_method = {
    .needs_semidefinite = true,
    .limit = &point_limit,
    .memory = memory_delta,
    .prepare_cost = prepare_cost_delta,
    .cost = cost_delta,
    .prepare = prepare_whitening,
    .release = release_whitening,
    .measure = measure_delta,
};

static const column_info error_columns[] = {
    {"spectral_error", "Relative spectral error", ROLE_SCORE, COMPARES_KERNELS, .grows_with_entries = true, .floor = 1},
    {NULL},
};

/* The floors are high because a delta is an error divided by a small lambda. */
static const column_info delta_columns[] = {
    {"delta1", "Lower spectral delta", ROLE_SCORE, COMPARES_KERNELS, VALUES_RATE,
     .tolerance = TOLERANCE_SOLVED_NEAR_ZERO, .floor = 100},
    {"delta2", "Upper spectral delta", ROLE_SCORE, COMPARES_KERNELS, .grows_with_entries = true,
     .tolerance = TOLERANCE_SOLVED_NEAR_ZERO, .floor = 100},
    {"effective_dimension", "Effective dimension", ROLE_DETAIL, .tolerance = TOLERANCE_SOLVED_NEAR_ZERO},
    {NULL},
};

const metric_info spectral_error_metric = {
    .name = "spectral_error",
    .summary = "Relative error of the kernel matrix in the spectral norm",
    .method = &spectral_error_method,
    .columns = error_columns,
};

const metric_info spectral_delta_metric = {
    .name = "spectral_delta",
    .summary = "Spectral approximation of K + n lambda I; effective dimension",
    .method = &spectral_delta_method,
    .columns = delta_columns,
    .options = smoother_option_table,
};
