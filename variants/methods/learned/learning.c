/* Fits frequencies to the targets: a search for their common scale, a descent on one scale per input column, and then a
 * descent on the frequencies themselves. The descents are in float32, whose rounding the batches' noise dwarfs. */
#include "methods/learned/learned.h"

#include <cblas.h>
#include <gsl/gsl_statistics_double.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    LEAST_EXAMPLES = 10,
    LEAST_POWER = -4, /* of 2, for the typical angle at the start */
    MOST_POWER = 6,
    ENOUGH_HELD = 600, /* examples on which to choose that angle */
    MOST_MOVED = 128,  /* frequencies in one step */
    LAST_JUDGED = 10,  /* checkpoint k comes after the share (k / CHECKPOINTS)^2 of the steps */
    CHECKPOINTS = 12,
    PATIENCE = 3,
};

/* The size of a step, as a share of a direction's starting size, and in the logarithm of a scale. */
static const double DIRECTION_RATE = 0.2;
static const double SCALE_RATE = 0.04;
/* What the running mean square of each scale's gradient keeps at a step. */
static const float SQUARE_MEMORY = 0.98F;
/* A batch's Gram matrix is float32, which supports no smaller lambda. */
static const double LEAST_LAMBDA = 1e-6;
/* In standard errors of the held loss: a gain that counts, and a loss that is still a tie, or a sign of overfitting. */
static const double GAIN = 0.5;
static const double TIE = -1;
static const double OVERFIT = -2.5;

typedef struct {
    example_set examples;
    holdout judge;
    /* Frequency j, in the examples' unit, is row j of `directions` times `scales`, column by column. */
    momentum directions, log_scales;
    rfb_matrix scales, scale_squares;
    rfb_matrix kept;                    /* the caller's frequencies: the best so far */
    double *start_losses, *kept_losses; /* of the held examples */
    double lambda;

    rfb_rng rng;
    size_t *pool, pool_size; /* the examples that batches are drawn from */
    size_t *chosen;          /* all the frequencies, with a step's own first */
    ridge_fit batch;
    class_loss classes;
    rfb_matrix inverse, pulls, gradient; /* the last two by the batch's features, and by its frequencies */
} learning;

static size_t batch_rows(size_t count, size_t examples)
{
    return MIN(MAX(512, 6 * ridge_capacity(count, examples, MOST_MOVED)), examples * (FOLDS - 1) / FOLDS);
}

static size_t scale_folds(size_t examples)
{
    return MIN(FOLDS, (ENOUGH_HELD * FOLDS + examples - 1) / examples);
}

static size_t scale_steps(size_t steps)
{
    return steps / 10;
}

size_t learning_bytes(const rfb_problem *problem)
{
    size_t count = rfb_frequency_count(RFB_FORM_PAIRED, problem->width);
    size_t examples = MIN(problem->targets.rows, MOST_SAMPLED), moved = ridge_capacity(count, examples, MOST_MOVED),
           rows = batch_rows(count, examples);
    size_t floats =
        (3 * count + moved + 5) * problem->dim + (2 * moved + 1 + problem->targets.cols) * (rows + 2 * moved + 1);
    return floats * sizeof(float) + (examples + count + problem->dim + problem->targets.cols) * sizeof(double) +
           row_sample_bytes(problem) + holdout_bytes(problem, examples, count) +
           ridge_bytes(problem, rows, moved, RFB_FLOAT32);
}

double learning_cost(const rfb_problem *problem, size_t steps)
{
    size_t count = rfb_frequency_count(RFB_FORM_PAIRED, problem->width);
    size_t examples = MIN(problem->targets.rows, MOST_SAMPLED), moved = ridge_capacity(count, examples, MOST_MOVED);
    if (examples < LEAST_EXAMPLES)
        return 0;
    double order = 2 * (double)moved;
    double per_row = 1.5 * ridge_row_cost(problem, moved) + (double)problem->targets.cols * (6 * order + 400);
    double step = (double)batch_rows(count, examples) * per_row + order * order * (2 * order + 300) +
                  60 * (double)count * (double)problem->dim;
    size_t verdicts = (MOST_POWER - LEAST_POWER + 1) * scale_folds(examples) + MIN(steps, CHECKPOINTS);
    return (double)(steps + scale_steps(steps)) * step + (double)verdicts * holdout_cost(problem, examples, count);
}

static bool learning_new(rfb_context *context, learning *state)
{
    size_t count = state->kept.rows, dim = state->kept.cols,
           moved = ridge_capacity(count, state->examples.count, MOST_MOVED);
    size_t rows = batch_rows(count, state->examples.count);
    if (!holdout_new(&state->examples, context, count, &state->judge))
        return false;
    state->scales = float_matrix(context, 1, dim);
    state->scale_squares = float_matrix(context, 1, dim);
    state->start_losses = rfb_scratch(context, state->judge.held, sizeof(double));
    state->kept_losses = rfb_scratch(context, state->judge.held, sizeof(double));
    state->rng = rfb_stream(context, "batches");
    state->pool = state->judge.order + state->judge.held;
    state->pool_size = state->examples.count - state->judge.held;
    state->chosen = rfb_scratch(context, count, sizeof(size_t));
    state->inverse = float_matrix(context, 2 * moved + 1, 2 * moved + 1);
    state->pulls = float_matrix(context, rows, 2 * moved + 1);
    state->gradient = float_matrix(context, moved, dim);
    for (size_t j = 0; state->chosen && j < count; j++)
        state->chosen[j] = j;
    return state->scales.data && state->scale_squares.data && state->start_losses && state->kept_losses &&
           state->chosen && state->inverse.data && state->pulls.data && state->gradient.data &&
           momentum_new(context, count, dim, &state->directions) && momentum_new(context, 1, dim, &state->log_scales) &&
           ridge_new(&state->examples, context, rows, moved, RFB_FLOAT32, &state->batch) &&
           class_loss_new(&state->batch, context, &state->classes);
}

static void update_scales(const learning *state)
{
    rfb_copy_scaled(rfb_as_view(state->log_scales.values), 1, state->scales);
    rfb_exp(state->scales);
}

static float coordinate(const learning *state, size_t frequency, size_t column)
{
    return float_row(state->directions.values, frequency)[column] * float_row(state->scales, 0)[column];
}

/* Gives a ridge the frequencies that `chosen` names, or the first ones if that is NULL. */
static void lend_frequencies(const learning *state, const size_t *chosen, const ridge_fit *ridge)
{
    for (size_t k = 0; k < ridge->frequencies.rows; k++)
        for (size_t j = 0; j < ridge->frequencies.cols; j++)
            rfb_set(ridge->frequencies, k, j, coordinate(state, chosen ? chosen[j] : j, k));
}

static void keep_frequencies(const learning *state)
{
    for (size_t j = 0; j < state->kept.rows; j++)
        for (size_t k = 0; k < state->kept.cols; k++)
            rfb_matrix_row(state->kept, j)[k] = coordinate(state, j, k) / state->examples.unit;
}

static verdict judge(learning *state, size_t folds)
{
    lend_frequencies(state, NULL, &state->judge.ridge);
    return holdout_judge(&state->judge, folds);
}

/* The start. */

/* Takes the directions from the kernel's draws, scaled so that a typical row has angles of about 1. */
static void set_directions(const learning *state)
{
    double lengths[MOST_JUDGED];
    size_t count = MIN(state->kept.rows, MOST_JUDGED), dim = state->kept.cols;
    for (size_t j = 0; j < count; j++)
        lengths[j] = cblas_dnrm2((int)dim, rfb_matrix_row(state->kept, j), 1);
    rfb_copy_scaled(rfb_as_view(state->kept), sqrt((double)dim) / gsl_stats_median(lengths, 1, count),
                    state->directions.values);
}

static void set_common_scale(const learning *state, int power)
{
    for (size_t k = 0; k < state->scales.cols; k++)
        rfb_set(state->log_scales.values, 0, k, power * M_LN2);
    update_scales(state);
}

static void choose_common_scale(learning *state)
{
    verdict best = {.loss = HUGE_VAL};
    int best_power = 0;
    for (int power = LEAST_POWER; power <= MOST_POWER; power++) {
        set_common_scale(state, power);
        verdict found = judge(state, scale_folds(state->examples.count));
        if (found.loss < best.loss) {
            best = found;
            best_power = power;
        }
    }
    set_common_scale(state, best_power);
    state->lambda = best.lambda;
}

/* One step. */

/* Fills `pulls` with the gradient of the batch's ridge loss, to which it adds that of log det(Z'Z + n lambda I) as in
 * the marginal likelihood. That term keeps the frequencies from fitting noise. It counts once for the whole pool. */
static void pull_features(learning *state)
{
    ridge_fit *ridge = &state->batch;
    int rows = (int)ridge->x.rows, order = (int)ridge->factor.rows;
    ridge_predict(ridge, rfb_as_view(ridge->weights));
    rfb_gemm(1, rfb_as_view(ridge->residuals), RFB_PLAIN, rfb_as_view(ridge->weights), RFB_PLAIN, 0, state->pulls);
    if (ridge->y.cols > 2)
        class_loss_pull(&state->classes, ridge, state->pulls);

    double penalised_loss = -cblas_dsdot(rows * (int)ridge->y.cols, ridge->residuals.data, 1, ridge->y.data, 1);
    rfb_invert_lower(ridge->factor);
    rfb_copy_scaled(rfb_as_view(ridge->factor), 1, state->inverse);
    LAPACKE_slauum_work(LAPACK_COL_MAJOR, 'U', order, state->inverse.data, order);
    cblas_ssymm(CblasRowMajor, CblasRight, CblasLower, rows, order, (float)(penalised_loss / (double)state->pool_size),
                state->inverse.data, order, ridge->features.data, order, 1, state->pulls.data, order);
}

/* Fills `gradient` for a new batch and a new choice of frequencies. False if the batch gives none. */
static bool differentiate(learning *state)
{
    ridge_fit *ridge = &state->batch;
    rfb_rng_shuffle(&state->rng, state->pool, state->pool_size, ridge->most_rows);
    rfb_rng_shuffle(&state->rng, state->chosen, state->kept.rows, ridge->frequencies.cols);
    lend_frequencies(state, state->chosen, ridge);
    ridge_load(ridge, state->pool, ridge->most_rows);
    ridge_add(ridge, true);
    if (!ridge_solve(ridge, fmax(state->lambda, LEAST_LAMBDA)))
        return false;
    pull_features(state);
    for (size_t i = 0; i < ridge->x.rows; i++) {
        const float *features = float_row(ridge->features, i), *pulls = float_row(state->pulls, i);
        float *restrict by_angles = float_row(ridge->angles, i);
        for (size_t j = 0; j < ridge->angles.cols; j++)
            by_angles[j] = features[2 * j] * pulls[2 * j + 1] - features[2 * j + 1] * pulls[2 * j];
    }
    rfb_gemm(1, rfb_as_view(ridge->angles), RFB_TRANSPOSED, rfb_as_view(ridge->x), RFB_PLAIN, 0, state->gradient);
    return rfb_all_finite(rfb_as_view(state->gradient));
}

/* Divides each scale's gradient by its own running size, so that a narrow column's scale moves as fast as a wide one's.
 */
static void even_out(const learning *state)
{
    float *by_scales = state->log_scales.direction.data, *squares = state->scale_squares.data;
    for (size_t k = 0; k < state->scales.cols; k++) {
        squares[k] += (squares[k] > 0 ? 1 - SQUARE_MEMORY : 1) * (by_scales[k] * by_scales[k] - squares[k]);
        by_scales[k] = squares[k] > 0 ? by_scales[k] / sqrtf(squares[k]) : 0;
    }
}

static void take_step(learning *state, double direction_rate, double scale_rate)
{
    if (!differentiate(state))
        return;
    size_t dim = state->scales.cols;
    const float *scales = state->scales.data;
    float *restrict by_scales = memset(state->log_scales.direction.data, 0, dim * sizeof(float));
    memset(state->directions.direction.data, 0, state->kept.rows * dim * sizeof(float));
    for (size_t j = 0; j < state->gradient.rows; j++) {
        const float *by_frequency = float_row(state->gradient, j);
        const float *direction = float_row(state->directions.values, state->chosen[j]);
        float *restrict by_direction = float_row(state->directions.direction, state->chosen[j]);
        for (size_t k = 0; k < dim; k++) {
            by_direction[k] = by_frequency[k] * scales[k];
            by_scales[k] += by_direction[k] * direction[k];
        }
    }
    even_out(state);
    if (direction_rate > 0)
        momentum_step(&state->directions, state->directions.direction, direction_rate * DIRECTION_RATE);
    momentum_step(&state->log_scales, state->log_scales.direction, scale_rate * SCALE_RATE);
    update_scales(state);
}

/* Early stopping. */

/* By how many standard errors the mean of `losses` is below that of `others`. NaN if they are the same. */
static double lead_over(const learning *state, const double *losses, const double *others)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < state->judge.held; i++) {
        sum += others[i] - losses[i];
        squares += (others[i] - losses[i]) * (others[i] - losses[i]);
    }
    return sum / sqrt(fmax(squares - sum * sum / (double)state->judge.held, 0));
}

/* A few held examples hide overfitting, and chance often favours one of the checkpoints, so they must show more. */
static double least_gain(const learning *state)
{
    return fmax(GAIN, 3.5 - (double)state->judge.held / 45);
}

/* Keeps the frequencies if they gain on those kept so far, and returns their lead on those. */
static double check(learning *state, bool *beats_start)
{
    verdict found = judge(state, 1);
    state->lambda = found.lambda;
    *beats_start = lead_over(state, found.losses, state->start_losses) > least_gain(state);
    double lead = lead_over(state, found.losses, state->kept_losses);
    if (lead > least_gain(state)) {
        memcpy(state->kept_losses, found.losses, state->judge.held * sizeof(double));
        keep_frequencies(state);
    }
    return lead;
}

static void take_steps(learning *state, size_t first, size_t end, size_t steps)
{
    for (size_t step = first; step < end; step++)
        take_step(state, descent_rate(step, steps), descent_rate(step, steps));
}

static void descend(learning *state, size_t steps)
{
    size_t bytes = state->judge.held * sizeof(double);
    memcpy(state->kept_losses, memcpy(state->start_losses, judge(state, 1).losses, bytes), bytes);
    for (size_t step = 0; step < scale_steps(steps); step++)
        take_step(state, 0, 2 * descent_rate(step, scale_steps(steps)));

    size_t done = 0, misses = 0;
    bool beats_start;
    double lead = check(state, &beats_start);
    for (size_t k = 1; k <= LAST_JUDGED && misses < PATIENCE; k++) {
        size_t end = steps * k * k / (CHECKPOINTS * CHECKPOINTS);
        if (end == done)
            continue;
        take_steps(state, done, end, steps);
        done = end;
        lead = check(state, &beats_start);
        misses = lead < OVERFIT ? misses + 1 : 0;
    }
    /* With no sign of overfitting so far, the last and smallest steps may use the held examples too. */
    if (beats_start && lead > TIE) {
        state->pool = state->judge.order;
        state->pool_size = state->examples.count;
        take_steps(state, done, steps, steps);
        keep_frequencies(state);
    }
}

rfb_status learning_run(const rfb_problem *problem, rfb_context *context, size_t steps, rfb_matrix frequencies,
                        rfb_error *error)
{
    rfb_problem labelled = *problem;
    labelled.train.raw.rows = problem->targets.rows;
    if (labelled.train.raw.rows < LEAST_EXAMPLES)
        return RFB_OK;
    if (!rfb_all_finite(problem->targets))
        return rfb_fail(error, RFB_INVALID, "a target is not finite");
    learning state = {.kept = frequencies};
    if (!example_set_new(&labelled, context, &state.examples) || !learning_new(context, &state))
        return rfb_out_of_memory(error);
    if (!isnormal(state.examples.unit) || !isnormal(state.examples.target_spread))
        return RFB_OK;
    set_directions(&state);
    choose_common_scale(&state);
    keep_frequencies(&state);
    if (steps > 0)
        descend(&state, steps);
    return RFB_OK;
}
