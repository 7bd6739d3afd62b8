#include "methods/adaptive/descent.h"

#include "methods/adaptive/curvature.h"
#include "methods/adaptive/momentum.h"
#include "numerics/loops.h"

#include <cblas.h>
#include <math.h>

enum { LEAST_BATCH = 4, PROBE_ROWS = 16, WARM_UP_STEPS = 3, LEAST_CURVATURE_ROWS = 128 };

/* A step of this size in a random direction would add this share of the starting error. */
static const double MOVE_RATE = 0.2;
static const double WEIGHT_RATE = 0.1;
/* Of an angle, as a share of the typical sine. */
static const double LARGEST_MOVE = 0.07;

typedef struct {
    const descent_plan *plan;
    row_picker picker;
    batch work;
    curvature inverses;
    momentum frequencies, log_weights; /* d x m and 1 x m */
    rfb_matrix amplitudes, gram, by_weights;
    rfb_matrix partial;       /* the first two factors of the moves' direction */
    rfb_matrix probe, effect; /* some rows of the typical length, and how a direction changes their angles */
} descent;

/* A batch's pairs cost the square of its height, and its rows cost d each. So narrow maps, whose ridge fits are cheap,
 * get small batches, and wide data gets large ones. */
static size_t batch_rows(size_t count, size_t dim)
{
    size_t rows = min_size(96, count / 4) + min_size(dim, count) / 4;
    return min_size(LARGEST_BATCH, max_size(16, rows / 16 * 16));
}

size_t descent_bytes(size_t count, size_t dim)
{
    size_t values = count * (3 * dim + 6 * count + LARGEST_BATCH + PROBE_ROWS + 5) + PROBE_ROWS * dim;
    return values * sizeof(float) + batch_bytes(batch_rows(count, dim), count, dim);
}

static bool descent_new(const rfb_problem *problem, rfb_context *context, size_t count, size_t rows, descent *state)
{
    size_t dim = problem->dim, probed = min_size(PROBE_ROWS, rows);
    state->inverses = (curvature){float_matrix(context, count, count), float_matrix(context, count, count)};
    state->amplitudes = float_matrix(context, 1, count);
    state->gram = float_matrix(context, 2 * count, 2 * count);
    state->by_weights = float_matrix(context, 1, count);
    state->partial = float_matrix(context, min_size(rows, dim), count);
    state->probe = float_matrix(context, probed, dim);
    state->effect = float_matrix(context, probed, count);
    return state->inverses.of_moves.data && state->inverses.of_weights.data && state->amplitudes.data &&
           state->gram.data && state->by_weights.data && state->partial.data && state->probe.data &&
           state->effect.data && momentum_new(context, dim, count, &state->frequencies) &&
           momentum_new(context, 1, count, &state->log_weights) &&
           batch_new(problem->kernel, context, state->frequencies.values, state->amplitudes, rows, &state->work) &&
           row_picker_new(state->plan->rows, context, rows * max_size(state->plan->steps / 2, 1), &state->picker);
}

static void set_amplitudes(const descent *state)
{
    rfb_copy_scaled(rfb_as_view(state->log_weights.values), 1, state->amplitudes);
    loops_for(RFB_FLOAT32)->exp(state->amplitudes, 0.5, -0.5 * log((double)state->amplitudes.cols));
}

static void set_probe(const descent *state)
{
    rfb_matrix probe = state->probe, rows = state->work.rows;
    row_sample_gather(state->plan->rows, state->plan->rows->held, rows);
    for (size_t i = 0; i < probe.rows; i++) {
        double norm = cblas_dnrm2((int)rows.cols, rfb_matrix_row(rows, i), 1);
        rfb_copy_scaled(rfb_as_view(rfb_matrix_block(rows, i, 0, 1, rows.cols)),
                        norm > 0 ? state->picker.typical_norm / state->work.unit / norm : 0,
                        rfb_matrix_block(probe, i, 0, 1, rows.cols));
    }
}

static void load_random_batch(descent *state)
{
    row_picker_draw(&state->picker, state->work.rows);
    batch_load(&state->work);
}

/* The mean squared error on the held rows. */
static double held_error(const descent *state)
{
    const row_sample *rows = state->plan->rows;
    size_t height = state->work.x.rows, first = 0;
    double sum = 0;
    for (; first + height <= rows->held_count; first += height) {
        row_sample_gather(rows, rows->held + first, state->work.rows);
        batch_load(&state->work);
        sum += batch_errors(&state->work);
    }
    return sum / (double)(first * (height - 1));
}

static void set_frequencies(const descent *state, rfb_view frequencies)
{
    for (size_t k = 0; k < frequencies.cols; k++)
        for (size_t j = 0; j < frequencies.rows; j++)
            float_row(state->frequencies.values, k)[j] = (float)(state->work.unit * rfb_view_row(frequencies, j)[k]);
}

static double start_from(const descent *state, rfb_view frequencies)
{
    set_frequencies(state, frequencies);
    return held_error(state);
}

/* Leaves the better start in `frequencies`, and returns its error. */
static double choose_start(const descent *state, rfb_matrix frequencies)
{
    rfb_view rival = state->plan->rival;
    double other = rival.data ? start_from(state, rival) : INFINITY, own = start_from(state, rfb_as_view(frequencies));
    if (!(other < own))
        return own;
    rfb_copy_scaled(rival, 1, frequencies);
    set_frequencies(state, rival);
    return other;
}

static bool measure_curvature(descent *state)
{
    size_t count = state->amplitudes.cols, rows = state->work.x.rows;
    size_t sampled = round_up(min_size(state->plan->rows->fitted_count, max_size(count, LEAST_CURVATURE_ROWS)), rows);
    for (size_t done = 0; done < sampled; done += rows) {
        load_random_batch(state);
        rfb_syrk((double)count / (double)sampled, rfb_as_view(state->work.features), RFB_TRANSPOSED, 1, state->gram);
    }
    return curvature_invert(state->gram, &state->inverses);
}

/* The direction is x' (the gradient by the angles) (the inverse curvature), multiplied in the cheaper order. */
static void move_frequencies(descent *state, double rate)
{
    rfb_view x = rfb_as_view(state->work.x), by_angles = rfb_as_view(state->work.angles);
    rfb_view inverse = rfb_as_view(state->inverses.of_moves), partial = rfb_as_view(state->partial);
    rfb_matrix direction = state->frequencies.direction;
    if (x.cols < x.rows) {
        rfb_gemm(1, x, RFB_TRANSPOSED, by_angles, RFB_PLAIN, 0, state->partial);
        rfb_gemm(1, partial, RFB_PLAIN, inverse, RFB_PLAIN, 0, direction);
    } else {
        rfb_gemm(1, by_angles, RFB_PLAIN, inverse, RFB_PLAIN, 0, state->partial);
        rfb_gemm(1, x, RFB_TRANSPOSED, partial, RFB_PLAIN, 0, direction);
    }
    rfb_gemm(1, rfb_as_view(state->probe), RFB_PLAIN, rfb_as_view(direction), RFB_PLAIN, 0, state->effect);
    momentum_step(&state->frequencies, state->effect, rate);
}

static void move_weights(descent *state, double rate)
{
    int count = (int)state->amplitudes.cols;
    cblas_sgemv(CblasRowMajor, CblasNoTrans, count, count, 1, state->inverses.of_weights.data, count,
                state->by_weights.data, 1, 0, state->log_weights.direction.data, 1);
    momentum_step(&state->log_weights, state->log_weights.direction, rate);
    set_amplitudes(state);
}

static void descend(descent *state, double starting_error)
{
    double steps = (double)state->plan->steps, sine = state->inverses.typical_sine;
    double noise = sqrt(starting_error * (double)state->amplitudes.cols);
    double move = fmin(MOVE_RATE * noise / sine, LARGEST_MOVE * sine);
    for (size_t step = 0; step < state->plan->steps; step++) {
        load_random_batch(state);
        batch_errors(&state->work);
        batch_gradient(&state->work, state->by_weights.data);

        /* The rate warms up, and then falls to 0. */
        double rate = fmin(1, (double)(step + 1) / WARM_UP_STEPS) * (1 - (double)step / steps);
        if (state->plan->move)
            move_frequencies(state, rate * move);
        move_weights(state, rate * WEIGHT_RATE * noise);
    }
}

rfb_status descent_run(const rfb_problem *problem, rfb_context *context, const descent_plan *plan,
                       rfb_matrix frequencies, double *weights, rfb_error *error)
{
    descent state = {.plan = plan};
    size_t rows = min_size(batch_rows(frequencies.rows, problem->dim), plan->rows->held_count);
    if (rows < LEAST_BATCH)
        return RFB_OK;
    if (!descent_new(problem, context, frequencies.rows, rows, &state))
        return rfb_out_of_memory(error);
    set_amplitudes(&state);
    set_probe(&state);

    double before = choose_start(&state, frequencies);
    if (!isfinite(before) || !measure_curvature(&state))
        return RFB_OK;
    descend(&state, before);
    if (!(held_error(&state) < before))
        return RFB_OK;
    if (plan->move) {
        loops_for(RFB_FLOAT64)->transpose(rfb_as_view(state.frequencies.values), frequencies);
        cblas_dscal((int)(frequencies.rows * frequencies.stride), 1 / state.work.unit, frequencies.data, 1);
    }
    for (size_t j = 0; j < frequencies.rows; j++)
        weights[j] = exp(rfb_get(rfb_as_view(state.log_weights.values), 0, j));
    return RFB_OK;
}
