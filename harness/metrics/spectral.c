/* Two views of the spectrum of K~ - K on the evaluation points: as it is, and whitened by K + n lambda I. */
#include "common/error.h"
#include "metrics/extremes.h"
#include "metrics/smoother.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <rffbench/linalg.h>

enum { MAX_POINTS = 5000 };

static bool check_points(metric_id metric, const sweep_stage *stage, GError **error)
{
    return check_size_limit(metric, stage->split->x_eval.rows, MAX_POINTS, "evaluation points", "lower eval_points",
                            error);
}

/* A pass holds the features of the evaluation points and two square matrices. */
static memory_need memory_for(const sweep_stage *stage, size_t width, double stage_squares)
{
    double n = (double)stage->split->x_eval.rows;
    return memory_need_of(8 * stage_squares * n * n, 8 * n * (2 * n + (double)width + EXTREMES_WORK_PER_ROW), 0);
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

static bool check_error(const sweep_stage *stage, G_GNUC_UNUSED size_t largest_width, GError **error)
{
    return check_points(METRIC_SPECTRAL_ERROR, stage, error);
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

static bool measure_error(const measurement *job, cell_record *records, GError **error)
{
    const sweep_stage *stage = job->pass->stage;
    size_t n = stage->split->x_eval.rows;
    double exact_norm = *(const double *)job->shared;
    if (!(exact_norm > 0))
        return input_error(error, "the exact kernel matrix is zero or not finite");
    g_auto(owned_matrix) z = owned_matrix_new(n, pass_width(job->pass));
    g_auto(owned_matrix) gram = owned_matrix_new(n, n);
    g_auto(owned_matrix) gap = owned_matrix_new(n, n);
    if (!finite_features(job->map, stage->split->x_eval, z, error))
        return false;
    for (size_t i = 0; i < job->pass->width_count; i++) {
        double factor = pass_extend_gram(job->pass, job->map, rfb_as_view(z), i, gram);
        subtract(factor, rfb_as_view(gram), stage_exact_kernel(stage), gap);
        records[i].values[COLUMN_SPECTRAL_ERROR] = symmetric_norm(gap) / exact_norm;
    }
    return true;
}

const metric_method spectral_error_method = {
    .serves = 1U << METRIC_SPECTRAL_ERROR,
    .check = check_error,
    .memory = memory_error,
    .prepare = prepare_norm,
    .release = g_free,
    .measure = measure_error,
};

/* With L L' = K + n lambda I, the deltas are the ends of the spectrum of (L^-1 Z)(L^-1 Z)' - L^-1 K L^-T. */
typedef struct {
    bool factored;
    owned_matrix inverse_factor, exact; /* the lower triangles of L^-1 and L^-1 K L^-T */
} whitening;

static bool check_delta(const sweep_stage *stage, G_GNUC_UNUSED size_t largest_width, GError **error)
{
    return check_points(METRIC_SPECTRAL_DELTA, stage, error);
}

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

static bool measure_delta(const measurement *job, cell_record *records, GError **error)
{
    const whitening *white = job->shared;
    rfb_view x = job->pass->stage->split->x_eval;
    if (!white->factored)
        return input_error(error, "%s", smoother_lambda_too_small);
    g_auto(owned_matrix) z = owned_matrix_new(x.rows, pass_width(job->pass));
    if (!finite_features(job->map, x, z, error))
        return false;
    for (size_t i = 0; i < job->pass->width_count; i++) {
        smoother_summary summary;
        if (smoother_summarise(job, rfb_as_view(z), i, NULL, &summary, &records[i]))
            records[i].values[COLUMN_EFFECTIVE_DIMENSION] = summary.trace;
    }

    cblas_dtrmm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, (int)z.rows, (int)z.cols, 1,
                white->inverse_factor.data, (int)z.rows, z.data, (int)z.stride);
    g_auto(owned_matrix) gram = owned_matrix_new(x.rows, x.rows);
    g_auto(owned_matrix) gap = owned_matrix_new(x.rows, x.rows);
    for (size_t i = 0; i < job->pass->width_count; i++) {
        double factor = pass_extend_gram(job->pass, job->map, rfb_as_view(z), i, gram);
        if (records[i].status != CELL_OK)
            continue;
        subtract(factor, rfb_as_view(gram), rfb_as_view(white->exact), gap);
        spectrum_ends ends = symmetric_spectrum_ends(gap);
        records[i].values[COLUMN_DELTA1] = 0 - ends.least; /* never -0 */
        records[i].values[COLUMN_DELTA2] = ends.greatest;
    }
    return true;
}

const metric_method spectral_delta_method = {
    .serves = 1U << METRIC_SPECTRAL_DELTA,
    .options = smoother_option_table,
    .check = check_delta,
    .memory = memory_delta,
    .prepare = prepare_whitening,
    .release = release_whitening,
    .measure = measure_delta,
};
