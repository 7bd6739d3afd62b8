#include "learners/gp/posterior.h"

#include "common/parallel.h"

#include <cblas.h>
#include <gsl/gsl_statistics_double.h>
#include <lapacke.h>
#include <math.h>
#include <rffbench/linalg.h>
#include <string.h>

static const char NOISE_TOO_SMALL[] = "the noise is too small for the system to be solved; give a larger one";

double gp_target_mean(const sweep_stage *stage)
{
    return gsl_stats_mean(stage->targets.data, 1, stage->targets.rows);
}

owned_matrix gp_centred_targets(const sweep_stage *stage)
{
    owned_matrix centred = owned_matrix_new(1, stage->targets.rows);
    double mean = gp_target_mean(stage);
    for (size_t i = 0; i < centred.cols; i++)
        rfb_matrix_row(centred, 0)[i] = rfb_view_row(stage->targets, i)[0] - mean;
    return centred;
}

gp_form gp_form_of(const sweep_stage *stage, const gp_system *system)
{
    rfb_view targets = stage->targets;
    return (gp_form){system->a.rows, targets.rows, system->is_primal,
                     cblas_dasum((int)system->a.rows, system->a.data, (int)system->a.stride + 1),
                     gsl_stats_tss(targets.data, 1, targets.rows)};
}

void gp_finish_fit(const sweep_stage *stage, const gp_form *form, double explained, double log_determinant,
                   gp_result *result)
{
    result->amplitude = gp_amplitude(form, result->noise, explained);
    log_determinant += (double)(form->rows - form->size) * log(result->noise);
    result->training_nll =
        (log(2 * G_PI * G_E * result->amplitude) + log_determinant / (double)form->rows) / 2 + log(stage->target_unit);
    if (form->target_squares == 0)
        result->failure = "the training targets are all equal, so they have no likelihood";
    else if (!isfinite(form->trace))
        result->failure = "the kernel's values are too large for float64";
    else if (!(result->amplitude > 0 && isfinite(result->amplitude)))
        result->failure = NOISE_TOO_SMALL;
}

/* A factorisation may succeed on rounding errors alone, where neither the noise nor A's least eigenvalue tops them. */
static bool factorise(rfb_matrix a, double noise, double trace)
{
    const double rounding = 1e-14;
    for (size_t i = 0; i < a.rows; i++)
        rfb_matrix_row(a, i)[i] += noise;
    if (!rfb_cholesky(a))
        return false;
    double reciprocal_condition = noise / trace;
    if (reciprocal_condition < rounding)
        LAPACKE_dpocon(LAPACK_COL_MAJOR, 'U', (int)a.rows, a.data, (int)a.stride, trace, &reciprocal_condition);
    return reciprocal_condition >= rounding;
}

void gp_solve(const sweep_stage *stage, gp_system *system, gp_result *result)
{
    gp_form form = gp_form_of(stage, system);
    result->noise = option_number(stage->options, GP_NOISE);
    if (isnan(result->noise))
        result->noise = likeliest_noise(&form, rfb_as_view(system->a), system->c.data);
    double explained = NAN, log_determinant = 0;
    if (!isnan(result->noise) && factorise(system->a, result->noise, form.trace)) {
        cblas_dtrsv(CblasRowMajor, CblasLower, CblasNoTrans, CblasNonUnit, (int)form.size, system->a.data,
                    (int)system->a.stride, system->c.data, 1);
        explained = rfb_squared_norm(rfb_as_view(system->c), 0);
        for (size_t i = 0; i < form.size; i++)
            log_determinant += 2 * log(rfb_matrix_row(system->a, i)[i]);
    }
    gp_finish_fit(stage, &form, explained, log_determinant, result);
}

void gp_system_clear(gp_system *system)
{
    owned_matrix_clear(&system->a);
    owned_matrix_clear(&system->c);
}

void gp_predict(const gp_system *solved, double noise, rfb_matrix basis, double *means, double *variances)
{
    cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, (int)basis.rows, (int)basis.cols, 1,
                solved->a.data, (int)solved->a.stride, basis.data, (int)basis.stride);
    for (size_t i = 0; i < basis.rows; i++) {
        double squares = rfb_squared_norm(rfb_as_view(basis), i);
        means[i] = cblas_ddot((int)basis.cols, rfb_matrix_row(basis, i), 1, solved->c.data, 1);
        variances[i] = solved->is_primal ? noise * squares : fdim(variances[i], squares);
    }
}

/* A process with too few features is most overconfident outside the data, so the points go a quarter further. */
void gp_band_x(const sweep_stage *stage, double *points)
{
    rfb_view x = stage->split->x_train;
    double low, high;
    gsl_stats_minmax(&low, &high, x.data, x.stride, x.rows);
    for (size_t i = 0; i < BAND_POINTS; i++)
        points[i] = low + (high - low) * (1.5 * (double)i / (BAND_POINTS - 1) - 0.25);
}

bool gp_has_band(const sweep_pass *pass)
{
    return pass->is_first && pass->stage->split->x_train.cols == 1;
}

typedef struct {
    const sweep_stage *stage;
    gp_predictor predictor;
    gp_result *results;
    rfb_view x;
    double target_mean;
} scoring;

typedef struct {
    rfb_matrix means, variances, sums;
} block_predictions;

static block_predictions take_block(const scoring *job, size_t rows, void *scratch)
{
    block_predictions block;
    block.means = buffer_take(&scratch, job->predictor.count, rows, RFB_FLOAT64);
    block.variances = buffer_take(&scratch, job->predictor.count, rows, RFB_FLOAT64);
    block.sums = buffer_take(&scratch, 1, job->predictor.sum_count, RFB_FLOAT64);
    return block;
}

static void predict_block(void *context, size_t piece, void *scratch)
{
    const scoring *job = context;
    piece_range rows = piece_of(job->x.rows, job->predictor.block_rows, piece);
    block_predictions block = take_block(job, rows.size, scratch);
    memset(block.sums.data, 0, block.sums.cols * sizeof(double));
    job->predictor.predict(job->predictor.context, rfb_view_block(job->x, rows.first, 0, rows.size, job->x.cols),
                           block.means, block.variances, block.sums.data);
}

static void add_test_block(void *context, size_t piece, void *scratch)
{
    const scoring *job = context;
    piece_range rows = piece_of(job->x.rows, job->predictor.block_rows, piece);
    block_predictions block = take_block(job, rows.size, scratch);
    const double *targets = job->stage->split->y_test + rows.first;
    for (size_t m = 0; m < job->predictor.count; m++) {
        gp_result *result = &job->results[m];
        for (size_t i = 0; i < rows.size && !result->failure; i++) {
            double latent = rfb_matrix_row(block.variances, m)[i];
            double variance = result->amplitude * (latent + result->noise);
            double gap = targets[i] / job->stage->target_unit - job->target_mean - rfb_matrix_row(block.means, m)[i];
            result->nll += (log(2 * G_PI * variance) + gap * gap / variance) / 2;
            result->mean_variance += latent;
        }
    }
    for (size_t j = 0; j < block.sums.cols; j++)
        job->predictor.totals[j] += rfb_matrix_row(block.sums, 0)[j];
}

static void keep_band_block(void *context, size_t piece, void *scratch)
{
    const scoring *job = context;
    piece_range rows = piece_of(job->x.rows, job->predictor.block_rows, piece);
    block_predictions block = take_block(job, rows.size, scratch);
    double unit = job->stage->target_unit;
    for (size_t m = 0; m < job->predictor.count; m++) {
        gp_result *result = &job->results[m];
        for (size_t i = 0; i < rows.size && !result->failure; i++) {
            double variance = result->amplitude * (rfb_matrix_row(block.variances, m)[i] + result->noise);
            result->band_means[rows.first + i] = unit * (job->target_mean + rfb_matrix_row(block.means, m)[i]);
            result->band_deviations[rows.first + i] = unit * sqrt(variance);
        }
    }
}

static void predict_rows(scoring job, rfb_view x, void (*merge)(void *context, size_t piece, void *scratch))
{
    job.x = x;
    parallel_run((parallel_loop){
        .count = piece_count(x.rows, job.predictor.block_rows),
        .context = &job,
        .scratch_bytes = 2 * buffer_matrix_bytes(job.predictor.count, job.predictor.block_rows, RFB_FLOAT64) +
                         buffer_matrix_bytes(1, job.predictor.sum_count, RFB_FLOAT64),
        .compute = predict_block,
        .merge = merge,
    });
}

void gp_score(const sweep_stage *stage, gp_predictor predictor, bool with_band, gp_result *results)
{
    scoring job = {stage, predictor, results, .target_mean = gp_target_mean(stage)};
    rfb_view tests = stage->split->x_test;
    predict_rows(job, tests, add_test_block);
    for (gp_result *result = results; result < results + predictor.count; result++) {
        result->nll = result->nll / (double)tests.rows + log(stage->target_unit);
        result->mean_variance /= (double)tests.rows;
        if (!result->failure && !isfinite(result->nll))
            result->failure = "the test rows' features or targets give a log-likelihood that is not finite";
    }
    if (with_band) {
        double points[BAND_POINTS];
        gp_band_x(stage, points);
        predict_rows(job, rfb_view_of(points, BAND_POINTS, 1, RFB_FLOAT64), keep_band_block);
    }
}
