/* Leverage-weighted Fourier features (Li, Ton, Oglic and Sejdinovic, 2019).
 * A pool of s frequencies is scored on the training rows; m are drawn from it with probabilities pi in proportion to
 * the scores, and weighted by 1 / (s pi). `ball` needs no pool: it bounds the scores by a constant on a ball (Avron,
 * Kapralov, Musco, Musco, Velingker and Zandieh, 2017). O(dD) memory, and O(dD) time a row. */
#include "methods/leverage/scores.h"
#include "numerics/quantiles.h"
#include "steps/fourier.h"

#include <cblas.h>
#include <math.h>

enum { SCORES, POOL, LAMBDA, ROWS, RADIUS, FORM };
typedef enum { RIDGE, SURROGATE, BALL } score_kind;
enum { LEAST_RIDGE_ROWS = 256, SURROGATE_ROWS = 4096 };

static const char *const score_names[] = {[RIDGE] = "ridge", [SURROGATE] = "surrogate", [BALL] = "ball", NULL};

static const rfb_param params[] = {
    [SCORES] = {"scores", RFB_PARAM_CHOICE, "ridge", .choices = score_names,
                .summary = "ridge leverage scores, alignment with the targets, or uniform draws in a ball (low d)"},
    [POOL] = {"pool", RFB_PARAM_INTEGER, "4", 1, 1024, .summary = "frequencies scored for each one kept"},
    [LAMBDA] = {"lambda", RFB_PARAM_REAL, NULL, 1e-12, 1e12,
                .summary = "the ridge scores' penalty; by default it gives an effective dimension of m/2"},
    [ROWS] = {"rows", RFB_PARAM_INTEGER, NULL, 1, 1e9,
              .summary = "training rows that the scores use; by default max(m, 256), or 4096 for surrogate"},
    [RADIUS] = {"radius", RFB_PARAM_REAL, "4", 1, 1000, .summary = "of the ball, in deviations of one coordinate of w"},
    [FORM] = FOURIER_FORM_PARAM,
    {NULL},
};

static size_t scored_rows(const rfb_problem *problem, size_t count)
{
    double asked = problem->settings.values[ROWS];
    if ((score_kind)problem->settings.values[SCORES] == SURROGATE)
        return min_size(problem->targets.rows, isnan(asked) ? SURROGATE_ROWS : (size_t)asked);
    return min_size(problem->train.raw.rows, isnan(asked) ? max_size(count, LEAST_RIDGE_ROWS) : (size_t)asked);
}

static rfb_description describe_ball(const rfb_problem *problem, rfb_fourier_form form)
{
    double radius = problem->settings.values[RADIUS];
    if (!isfinite(rfb_kernel_second_moment(problem->kernel, problem->dim)))
        return rfb_decline("the ball is measured in deviations of the frequencies, which are infinite for this kernel");
    if (radius * radius < (double)problem->dim)
        return rfb_decline(
            "a ball of radius %g misses most frequencies at d = %zu; it serves d up to the radius squared", radius,
            problem->dim);
    rfb_description description = rfb_fourier_describe(problem, form, RFB_NESTED);
    description.fit_bytes += rfb_frequency_count(form, problem->width) * sizeof(double);
    return description;
}

static rfb_description describe(const rfb_problem *problem)
{
    rfb_fourier_form form = (rfb_fourier_form)problem->settings.values[FORM];
    score_kind kind = (score_kind)problem->settings.values[SCORES];
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_SHIFT_INVARIANT))
        return rfb_decline("leverage scores of frequencies need a shift-invariant kernel");
    if (kind == BALL)
        return describe_ball(problem, form);

    size_t count = rfb_frequency_count(form, problem->width), rows = scored_rows(problem, count);
    if (kind == SURROGATE && (rows == 0 || problem->targets.cols == 0))
        return rfb_decline("surrogate scores need targets");
    if (rows == 0)
        return rfb_decline("ridge scores need training rows");
    unsigned traits = RFB_USES_DATA | RFB_UNBIASED | (kind == SURROGATE ? RFB_USES_TARGETS : 0);
    rfb_description description = rfb_fourier_describe(problem, form, traits);
    size_t pool_size = (size_t)problem->settings.values[POOL] * count;
    description.fit_bytes += (count + pool_size * (problem->dim + 3)) * sizeof(double) +
                             (kind == RIDGE ? ridge_scores_bytes : surrogate_scores_bytes)(problem, rows);
    return description;
}

/* Uniform in the ball, each weighted by the spectral density times the ball's volume. */
static void draw_in_ball(const rfb_problem *problem, rfb_rng *rng, rfb_matrix frequencies, double *weights)
{
    double dim = (double)problem->dim;
    double deviation = sqrt(rfb_kernel_second_moment(problem->kernel, problem->dim) / dim);
    double radius = problem->settings.values[RADIUS] * deviation;
    double log_volume = dim * log(sqrt(M_PI) * radius) - log_gamma(dim / 2 + 1);
    for (size_t i = 0; i < frequencies.rows; i++) {
        double *frequency = rfb_matrix_row(frequencies, i);
        for (size_t j = 0; j < problem->dim; j++)
            frequency[j] = rfb_rng_normal(rng);
        double length = radius * pow(rfb_rng_uniform(rng), 1 / dim);
        cblas_dscal((int)problem->dim, length / cblas_dnrm2((int)problem->dim, frequency, 1), frequency, 1);
        weights[i] = exp(log_volume + rfb_kernel_log_density(problem->kernel, frequency, problem->dim));
    }
}

static rfb_status draw_from_pool(const rfb_problem *problem, rfb_context *context, rfb_rng *rng, rfb_matrix frequencies,
                                 double *weights, rfb_error *error)
{
    size_t count = frequencies.rows, size = (size_t)problem->settings.values[POOL] * count;
    rfb_matrix pool = rfb_scratch_matrix(context, size, problem->dim);
    double *scores = rfb_scratch(context, size, sizeof *scores);
    urn balls = urn_new(context, size);
    if (!pool.data || !scores || !balls.sums)
        return rfb_out_of_memory(error);
    rfb_kernel_draw(problem->kernel, rng, pool);

    size_t rows = scored_rows(problem, count);
    double lambda = problem->settings.values[LAMBDA];
    rfb_view candidates = rfb_as_view(pool);
    rfb_status status = (score_kind)problem->settings.values[SCORES] == RIDGE
                            ? ridge_scores(problem, context, candidates, rows, lambda, (double)count / 2, scores, error)
                            : surrogate_scores(problem, context, candidates, rows, scores, error);
    if (status != RFB_OK)
        return status;

    for (size_t j = 0; j < size; j++)
        urn_set(&balls, j, scores[j]);
    for (size_t i = 0; i < count; i++) {
        size_t j = urn_draw(&balls, rng);
        cblas_dcopy((int)problem->dim, rfb_matrix_row(pool, j), 1, rfb_matrix_row(frequencies, i), 1);
        weights[i] = urn_total(&balls) / ((double)size * scores[j]);
    }
    return RFB_OK;
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    rfb_fourier_form form = (rfb_fourier_form)problem->settings.values[FORM];
    rfb_matrix frequencies = rfb_scratch_matrix(context, rfb_frequency_count(form, problem->width), problem->dim);
    double *weights = rfb_scratch(context, frequencies.rows, sizeof *weights);
    if (!frequencies.data || !weights)
        return rfb_out_of_memory(error);

    rfb_rng rng = rfb_stream(context, "frequencies");
    rfb_status status = RFB_OK;
    if ((score_kind)problem->settings.values[SCORES] == BALL)
        draw_in_ball(problem, &rng, frequencies, weights);
    else
        status = draw_from_pool(problem, context, &rng, frequencies, weights, error);
    if (status != RFB_OK)
        return status;
    return rfb_fourier_fit(problem, context, form, rfb_as_view(frequencies), weights, map, error);
}

const rfb_variant leverage_variant = {
    .name = "leverage",
    .summary = "Fourier features resampled by their leverage on the training rows",
    .citation = "Li, Ton, Oglic and Sejdinovic (2019), Towards a unified analysis of random Fourier features",
    .params = params,
    .describe = describe,
    .fit = fit,
    .transform = rfb_fourier_transform,
};
