/* Leverage-weighted Fourier features (Li, Ton, Oglic and Sejdinovic, 2019).
 * A pool of s frequencies is scored on the training rows; m are drawn from it with probabilities pi in proportion to
 * the scores, and weighted by 1 / (s pi). `ball` needs no pool: it bounds the scores by a constant on a ball (Avron,
 * Kapralov, Musco, Musco, Velingker and Zandieh, 2017). O(dD) memory, and O(dD) time per row. */
#include <rffbench/rffbench.h>

#include <cblas.h>
#include <math.h>
#include <sys/param.h>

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
    [FORM] = RFB_FOURIER_FORM_PARAM,
    {NULL},
};

enum { POOL_RUN = 256 };

/* The sampled rows, whose features are made for a run of the pool at a time. */
typedef struct {
    const size_t *indices;
    rfb_matrix rows, angles, features;
} pool_sample;

/* Samples among the first `among` training rows. Returns false if scratch memory runs out. */
static bool pool_sample_new(const rfb_problem *problem, rfb_context *context, size_t among, size_t rows,
                            pool_sample *sample)
{
    *sample =
        (pool_sample){rfb_sample_indices(context, among, rows), rfb_scratch_matrix(context, rows, problem->dim),
                      rfb_scratch_matrix(context, rows, POOL_RUN), rfb_scratch_matrix(context, rows, 2 * POOL_RUN)};
    if (!sample->indices || !sample->rows.data || !sample->angles.data || !sample->features.data)
        return false;
    rfb_rows_gather(&problem->train, sample->indices, sample->rows);
    return true;
}

/* Interleaved cosines and sines, unscaled, for up to POOL_RUN frequencies from `first` on. */
static rfb_matrix pool_features(const pool_sample *sample, rfb_view pool, size_t first)
{
    size_t count = MIN(POOL_RUN, pool.rows - first), rows = sample->rows.rows;
    rfb_matrix angles = rfb_matrix_block(sample->angles, 0, 0, rows, count);
    rfb_matrix features = rfb_matrix_block(sample->features, 0, 0, rows, 2 * count);
    rfb_view run = rfb_view_block(pool, first, 0, count, pool.cols);
    rfb_gemm(1, rfb_as_view(sample->rows), RFB_PLAIN, run, RFB_TRANSPOSED, 0, angles);
    rfb_cos_sin(rfb_as_view(angles), NULL, features);
    return features;
}

/* Adds the squares in each pair of columns to that pair's score. */
static void add_pair_squares(rfb_view columns, double *scores)
{
    for (size_t i = 0; i < columns.rows; i++) {
        const double *row = rfb_view_row(columns, i);
        for (size_t j = 0; j < columns.cols / 2; j++)
            scores[j] += row[2 * j] * row[2 * j] + row[2 * j + 1] * row[2 * j + 1];
    }
}

/* Ridge leverage scores are the diagonal of Z'Z (Z'Z + n lambda I)^-1, computed as that of Z'(ZZ' + n lambda I)^-1 Z,
 * since the sample has fewer rows than the pool has columns. Scores are left multiplied by the pool's size. */

enum { BISECTIONS = 40 };

/* As a share of the trace. Below this, rounding would decide the scores. */
static const double LEAST_PENALTY = 1e-12;

static double penalty_for(const double *eigenvalues, size_t count, double effective_dimension)
{
    /* The trace is `count`, so at `high` the dimension is at most the target. */
    double low = LEAST_PENALTY * (double)count, high = (double)count / effective_dimension;
    for (int step = 0; step < BISECTIONS; step++) {
        double middle = sqrt(low * high), dimension = 0;
        for (size_t i = 0; i < count; i++)
            dimension += eigenvalues[i] / (eigenvalues[i] + middle);
        if (dimension > effective_dimension)
            low = middle;
        else
            high = middle;
    }
    return high;
}

static rfb_status choose_penalty(rfb_context *context, rfb_view gram, double effective_dimension, double *penalty,
                                 rfb_error *error)
{
    rfb_matrix copy = rfb_scratch_matrix(context, gram.rows, gram.rows);
    double *eigenvalues = rfb_scratch(context, gram.rows, sizeof *eigenvalues);
    void *work = rfb_scratch(context, rfb_eigen_bytes(gram.rows, false), 1);
    if (!copy.data || !eigenvalues || !work)
        return rfb_out_of_memory(error);
    rfb_copy_scaled(gram, 1, copy);
    if (!rfb_eigen(copy, false, eigenvalues, work))
        return rfb_fail(error, RFB_FAILED, "the eigenvalues of the pool's Gram matrix did not converge");
    *penalty = penalty_for(eigenvalues, gram.rows, effective_dimension);
    return RFB_OK;
}

/* Adds a score for each row of `pool`, from a uniform sample of `rows` training rows. A NaN `lambda` is chosen to give
 * the pool `effective_dimension`, or as near as its rank allows. */
static rfb_status ridge_scores(const rfb_problem *problem, rfb_context *context, rfb_view pool, size_t rows,
                               double lambda, double effective_dimension, double *scores, rfb_error *error)
{
    pool_sample sample;
    rfb_matrix gram = rfb_scratch_matrix(context, rows, rows);
    if (!gram.data || !pool_sample_new(problem, context, problem->train.raw.rows, rows, &sample))
        return rfb_out_of_memory(error);
    for (size_t first = 0; first < pool.rows; first += POOL_RUN)
        rfb_syrk(1 / (double)pool.rows, rfb_as_view(pool_features(&sample, pool, first)), RFB_PLAIN, 1, gram);

    double penalty = (double)rows * fmax(lambda, LEAST_PENALTY);
    if (isnan(lambda)) {
        rfb_status status = choose_penalty(context, rfb_as_view(gram), effective_dimension, &penalty, error);
        if (status != RFB_OK)
            return status;
    }
    for (size_t i = 0; i < rows; i++)
        rfb_matrix_row(gram, i)[i] += penalty;
    if (!rfb_inverse_factor(gram))
        return rfb_fail(error, RFB_FAILED, "the pool's Gram matrix could not be factored");

    for (size_t first = 0; first < pool.rows; first += POOL_RUN) {
        rfb_matrix features = pool_features(&sample, pool, first);
        cblas_dtrmm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, (int)rows, (int)features.cols, 1,
                    gram.data, (int)gram.stride, features.data, (int)features.stride);
        add_pair_squares(rfb_as_view(features), scores + first);
    }
    return RFB_OK;
}

/* Surrogate leverage scores (Liu, Huang, Chen, Yang and Suykens, 2020): |y'z|^2 for a frequency's features z, which
 * needs no inverse. The targets y are centred, since the intercept takes their mean. */

/* An alignment can be nearly 0 by chance, and would then get an enormous weight. Every score gains this share of the
 * mean, which bounds the weights. */
static const double FLOOR = 0.1;

/* Each row of `out` gets one column of the targets, less its mean. */
static void gather_centred(rfb_view targets, const size_t *indices, rfb_matrix out)
{
    for (size_t target = 0; target < out.rows; target++) {
        double *values = rfb_matrix_row(out, target), mean = 0;
        for (size_t i = 0; i < out.cols; i++) {
            values[i] = rfb_view_row(targets, indices[i])[target];
            mean += values[i];
        }
        for (size_t i = 0; i < out.cols; i++)
            values[i] -= mean / (double)out.cols;
    }
}

static rfb_status surrogate_scores(const rfb_problem *problem, rfb_context *context, rfb_view pool, size_t rows,
                                   double *scores, rfb_error *error)
{
    pool_sample sample;
    rfb_matrix targets = rfb_scratch_matrix(context, problem->targets.cols, rows);
    rfb_matrix products = rfb_scratch_matrix(context, problem->targets.cols, 2 * POOL_RUN);
    if (!targets.data || !products.data || !pool_sample_new(problem, context, problem->targets.rows, rows, &sample))
        return rfb_out_of_memory(error);
    gather_centred(problem->targets, sample.indices, targets);

    for (size_t first = 0; first < pool.rows; first += POOL_RUN) {
        rfb_view features = rfb_as_view(pool_features(&sample, pool, first));
        products.cols = features.cols;
        rfb_gemm(1, rfb_as_view(targets), RFB_PLAIN, features, RFB_PLAIN, 0, products);
        add_pair_squares(rfb_as_view(products), scores + first);
    }

    double mean = 0;
    for (size_t j = 0; j < pool.rows; j++)
        mean += scores[j] / (double)pool.rows;
    for (size_t j = 0; j < pool.rows; j++)
        scores[j] += mean > 0 ? FLOOR * mean : 1;
    return RFB_OK;
}

/* The variant. */

static size_t scored_rows(const rfb_problem *problem, size_t count)
{
    bool surrogate = rfb_choice_setting(problem, SCORES) == SURROGATE;
    size_t usual = surrogate ? SURROGATE_ROWS : MAX(count, LEAST_RIDGE_ROWS);
    size_t asked = rfb_is_set(problem, ROWS) ? rfb_count_setting(problem, ROWS) : usual;
    return MIN(asked, surrogate ? problem->targets.rows : problem->train.raw.rows);
}

static rfb_description describe_ball(const rfb_problem *problem, rfb_fourier_form form)
{
    double radius = rfb_real_setting(problem, RADIUS);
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
    rfb_fourier_form form = rfb_choice_setting(problem, FORM);
    score_kind kind = rfb_choice_setting(problem, SCORES);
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
    size_t pool_size = rfb_count_setting(problem, POOL) * count;
    size_t sample_values = rows * (problem->dim + 3 * POOL_RUN);
    size_t score_values = kind == RIDGE ? rows * (2 * rows + 1) : problem->targets.cols * (rows + 2 * POOL_RUN);
    description.fit_bytes += (count + pool_size * (problem->dim + 3) + sample_values + score_values) * sizeof(double) +
                             problem->train.raw.rows * sizeof(size_t) +
                             (kind == RIDGE ? rfb_eigen_bytes(rows, false) : 0);
    return description;
}

/* Uniform in the ball, each weighted by the spectral density times the ball's volume. */
static void draw_in_ball(const rfb_problem *problem, rfb_rng *rng, rfb_matrix frequencies, double *weights)
{
    double dim = (double)problem->dim;
    double deviation = sqrt(rfb_kernel_second_moment(problem->kernel, problem->dim) / dim);
    double radius = rfb_real_setting(problem, RADIUS) * deviation;
    int sign;
    double log_volume = dim * log(sqrt(M_PI) * radius) - lgamma_r(dim / 2 + 1, &sign);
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
    size_t count = frequencies.rows, size = rfb_count_setting(problem, POOL) * count;
    rfb_matrix pool = rfb_scratch_matrix(context, size, problem->dim);
    double *scores = rfb_scratch(context, size, sizeof *scores);
    rfb_urn urn = rfb_urn_new(context, size);
    if (!pool.data || !scores || !urn.sums)
        return rfb_out_of_memory(error);
    rfb_kernel_draw(problem->kernel, rng, pool);

    size_t rows = scored_rows(problem, count);
    double lambda = rfb_real_setting(problem, LAMBDA);
    rfb_view candidates = rfb_as_view(pool);
    rfb_status status = rfb_choice_setting(problem, SCORES) == RIDGE
                            ? ridge_scores(problem, context, candidates, rows, lambda, (double)count / 2, scores, error)
                            : surrogate_scores(problem, context, candidates, rows, scores, error);
    if (status != RFB_OK)
        return status;

    for (size_t j = 0; j < size; j++)
        rfb_urn_set(&urn, j, scores[j]);
    for (size_t i = 0; i < count; i++) {
        size_t j = rfb_urn_draw(&urn, rng);
        cblas_dcopy((int)problem->dim, rfb_matrix_row(pool, j), 1, rfb_matrix_row(frequencies, i), 1);
        weights[i] = rfb_urn_total(&urn) / ((double)size * scores[j]);
    }
    return RFB_OK;
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    rfb_fourier_form form = rfb_choice_setting(problem, FORM);
    rfb_matrix frequencies = rfb_scratch_matrix(context, rfb_frequency_count(form, problem->width), problem->dim);
    double *weights = rfb_scratch(context, frequencies.rows, sizeof *weights);
    if (!frequencies.data || !weights)
        return rfb_out_of_memory(error);

    rfb_rng rng = rfb_stream(context, "frequencies");
    rfb_status status = RFB_OK;
    if (rfb_choice_setting(problem, SCORES) == BALL)
        draw_in_ball(problem, &rng, frequencies, weights);
    else
        status = draw_from_pool(problem, context, &rng, frequencies, weights, error);
    if (status != RFB_OK)
        return status;
    return rfb_fourier_fit(problem, context, form, rfb_as_view(frequencies), weights, map, error);
}

static rfb_cost cost(const rfb_problem *problem)
{
    rfb_fourier_form form = rfb_choice_setting(problem, FORM);
    score_kind kind = rfb_choice_setting(problem, SCORES);
    rfb_cost total = rfb_fourier_cost(problem, form);
    size_t count = rfb_frequency_count(form, problem->width);
    if (kind == BALL) {
        total.fit += 10.0 * RFB_COST_DRAW * (double)count;
        return total;
    }
    double rows = (double)scored_rows(problem, count), ratio = rfb_real_setting(problem, POOL);
    double entries = rows * ratio * (double)count, features = 2 * (double)problem->dim + 2 * RFB_COST_FEATURE;
    total.fit *= 1 + ratio;
    if (kind == SURROGATE)
        total.fit += entries * (features + 40 + 4 * (double)problem->targets.cols);
    else
        total.fit += entries * (2 * features + 5 * rows) + (rfb_is_set(problem, LAMBDA) ? 1 : 6) * rows * rows * rows;
    return total;
}

const rfb_variant leverage_variant = {
    .name = "leverage",
    .summary = "Fourier features resampled by their leverage on the training rows",
    .citation = "Li, Ton, Oglic and Sejdinovic (2019), Towards a unified analysis of random Fourier features",
    .params = params,
    .describe = describe,
    .fit = fit,
    .transform = rfb_fourier_transform,
    .cost = cost,
};
