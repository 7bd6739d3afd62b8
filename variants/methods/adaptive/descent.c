/* Fits frequencies and their weights to the exact kernel, by stochastic descent on batches of training rows. */
#include "methods/adaptive/adaptive.h"

#include <cblas.h>
#include <gsl/gsl_statistics_double.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

/* The kernel error of a weighted set of frequencies on a batch of rows, and its gradient.
 * All of it is float32, whatever the map's precision: the batch's sampling noise dwarfs that rounding. */

typedef struct {
    /* `x`, the kernel and the frequencies are in this unit of length: a power of 2 near sigma, so that squares stay
     * within float32's range. */
    double unit;
    rfb_kernel kernel;
    /* The caller's: d x m and 1 x m. Frequency j's features are amplitudes[j] times its cosine and sine. */
    rfb_matrix frequencies, amplitudes;
    rfb_matrix rows, x; /* the caller fills the float64 `rows` */
    rfb_matrix angles, features, errors, pulls;
    double *sizes, *sorted; /* one number per row */
    void *scratch;
} batch;

/* The diagonal is given the share of the error that it has among this many rows, however small the batch. */
static const double NOMINAL_ROWS = 1000;
/* A row counts less once its squared error, or its squared distance from the mean, is this many times the median. */
static const double ERROR_CAP = 2;
static const double DISTANCE_CAP = 1;

static size_t batch_bytes(size_t rows, size_t count, size_t dim)
{
    return rows * (3 * dim + 5 * count + rows + 4) * sizeof(float) + rfb_kernel_scratch_bytes(rows, rows, dim);
}

/* Returns false if scratch memory runs out. */
static bool batch_new(const rfb_kernel *kernel, rfb_context *context, rfb_matrix frequencies, rfb_matrix amplitudes,
                      size_t rows, batch *work)
{
    size_t dim = frequencies.rows, count = frequencies.cols;
    double unit = ldexp(1, ilogb(kernel->sigma));
    *work = (batch){
        .unit = unit,
        .kernel = {kernel->type, kernel->sigma / unit, kernel->settings, kernel->tables},
        .frequencies = frequencies,
        .amplitudes = amplitudes,
        .rows = rfb_scratch_matrix(context, rows, dim),
        .x = float_matrix(context, rows, dim),
        .angles = float_matrix(context, rows, count),
        .features = float_matrix(context, rows, 2 * count),
        .errors = float_matrix(context, rows, rows),
        .pulls = float_matrix(context, rows, 2 * count),
        .sizes = rfb_scratch(context, rows, sizeof(double)),
        .sorted = rfb_scratch(context, rows, sizeof(double)),
        .scratch = rfb_scratch(context, rfb_kernel_scratch_bytes(rows, rows, dim), 1),
    };
    return work->rows.data && work->x.data && work->angles.data && work->features.data && work->errors.data &&
           work->pulls.data && work->sizes && work->sorted && work->scratch;
}

/* Fills `x` and `features` from `rows`. */
static void batch_load(const batch *work)
{
    rfb_copy_scaled(rfb_as_view(work->rows), 1 / work->unit, work->x);
    rfb_gemm(1, rfb_as_view(work->x), RFB_PLAIN, rfb_as_view(work->frequencies), RFB_PLAIN, 0, work->angles);
    rfb_cos_sin(rfb_as_view(work->angles), work->amplitudes.data, work->features);
}

/* Then fills `errors`, the approximate kernel matrix less the exact one, and returns their sum of squares. */
static double batch_errors(const batch *work)
{
    size_t rows = work->x.rows;
    rfb_kernel_matrix(&work->kernel, rfb_as_view(work->x), rfb_as_view(work->x), work->errors, work->scratch);
    rfb_syrk(1, rfb_as_view(work->features), RFB_PLAIN, -1, work->errors);

    double sum = 0, diagonal_share = (double)(rows - 1) / NOMINAL_ROWS;
    for (size_t i = 0; i < rows; i++) {
        float *row = float_row(work->errors, i);
        for (size_t j = 0; j < i; j++) {
            float_row(work->errors, j)[i] = row[j];
            sum += 2 * row[j] * row[j];
        }
        sum += diagonal_share * row[i] * row[i];
        row[i] *= (float)diagonal_share;
    }
    return sum;
}

/* Sets each row's size to 1, or to less by as much as its squared norm is over `cap` times the median. */
static void cap_rows(const batch *work, rfb_matrix rows, double cap)
{
    for (size_t i = 0; i < rows.rows; i++) {
        double square = cblas_sdot((int)rows.cols, float_row(rows, i), 1, float_row(rows, i), 1);
        work->sorted[i] = work->sizes[i] = fmin(square, HUGE_VAL); /* no NaN to sort */
    }
    double limit = cap * gsl_stats_median(work->sorted, 1, rows.rows);
    for (size_t i = 0; i < rows.rows; i++)
        work->sizes[i] = work->sizes[i] > limit ? limit / work->sizes[i] : 1;
}

/* One row's part of the gradient: by its angles, times `size`, and added to that by the weights. The features carry
 * their amplitudes, which neither gradient should. */
static void differentiate(const batch *work, size_t row, float size, float *restrict by_weights)
{
    const float *features = float_row(work->features, row), *pulls = float_row(work->pulls, row);
    const float *amplitudes = work->amplitudes.data;
    float *by_angles = float_row(work->angles, row);
    for (size_t j = 0; j < work->angles.cols; j++) {
        float scale = 1 / (amplitudes[j] * amplitudes[j]);
        float cosine = scale * features[2 * j], sine = scale * features[2 * j + 1];
        by_angles[j] = size * (cosine * pulls[2 * j + 1] - sine * pulls[2 * j]);
        by_weights[j] += cosine * pulls[2 * j] + sine * pulls[2 * j + 1];
    }
}

/* Then gives the gradient of that sum, up to a factor: by the weights, and by the angles, whose place it takes. The
 * influence of outlying rows is capped. */
static void batch_gradient(const batch *work, float *by_weights)
{
    size_t rows = work->x.rows;
    cap_rows(work, work->errors, ERROR_CAP);
    for (size_t i = 0; i < rows; i++)
        work->sizes[i] = sqrt(work->sizes[i]);
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < rows; j++)
            float_row(work->errors, i)[j] *= (float)(work->sizes[i] < work->sizes[j] ? work->sizes[i] : work->sizes[j]);
    rfb_gemm(1, rfb_as_view(work->errors), RFB_PLAIN, rfb_as_view(work->features), RFB_PLAIN, 0, work->pulls);

    cap_rows(work, work->x, DISTANCE_CAP);
    memset(by_weights, 0, work->angles.cols * sizeof *by_weights);
    for (size_t i = 0; i < rows; i++)
        differentiate(work, i, (float)work->sizes[i], by_weights);
}

/* Preconditioners for the descent: the damped inverses of two m x m Gauss-Newton matrices, in float32.
 * Over pairs of rows, they average sin(w_j.Delta) sin(w_k.Delta) for the moves, and the same with cosines for the
 * weights. Both follow from the features' Gram matrix, with no loop over pairs. */

typedef struct {
    rfb_matrix of_moves, of_weights;
    double typical_sine; /* the root mean square of sin(w.Delta) */
} curvature;

/* Added to each diagonal, as a share of its mean. */
static const double MOVE_DAMPING = 0.2;
static const double WEIGHT_DAMPING = 3;

static double mean_diagonal(rfb_matrix matrix)
{
    double sum = 0;
    for (size_t j = 0; j < matrix.rows; j++)
        sum += float_row(matrix, j)[j];
    return sum / (double)matrix.rows;
}

/* Takes a lower triangle, and leaves the whole inverse of the matrix scaled to a mean diagonal of 1. */
static bool invert(rfb_matrix matrix, double damping)
{
    double mean = mean_diagonal(matrix);
    if (!(mean > 0))
        return false;
    for (size_t j = 0; j < matrix.rows; j++) {
        for (size_t k = 0; k <= j; k++)
            float_row(matrix, j)[k] /= (float)mean;
        float_row(matrix, j)[j] += (float)damping;
    }
    int order = (int)matrix.rows;
    if (LAPACKE_spotrf_work(LAPACK_COL_MAJOR, 'U', order, matrix.data, order) != 0 ||
        LAPACKE_spotri_work(LAPACK_COL_MAJOR, 'U', order, matrix.data, order) != 0)
        return false;
    for (size_t j = 0; j < matrix.rows; j++)
        for (size_t k = 0; k < j; k++)
            float_row(matrix, k)[j] = float_row(matrix, j)[k];
    return true;
}

/* From the lower triangle of Z'Z / rows, for unscaled cosines and sines. Returns false if the rows do not differ. */
static bool curvature_invert(rfb_matrix gram, curvature *inverses)
{
    for (size_t j = 0; j < gram.rows / 2; j++) {
        float *cosines = float_row(gram, 2 * j), *sines = float_row(gram, 2 * j + 1);
        float *moves = float_row(inverses->of_moves, j), *weights = float_row(inverses->of_weights, j);
        cosines[2 * j + 1] = sines[2 * j];
        for (size_t k = 0; k <= j; k++) {
            float cc = cosines[2 * k], cs = cosines[2 * k + 1], sc = sines[2 * k], ss = sines[2 * k + 1];
            moves[k] = 2 * (cc * ss - cs * sc);
            weights[k] = cc * cc + cs * cs + sc * sc + ss * ss;
        }
    }
    inverses->typical_sine = sqrt(mean_diagonal(inverses->of_moves));
    return invert(inverses->of_moves, MOVE_DAMPING) && invert(inverses->of_weights, WEIGHT_DAMPING);
}

/* The descent. */

enum { LEAST_BATCH = 4, PROBE_ROWS = 16, LEAST_CURVATURE_ROWS = 128 };

/* A step of this size in a random direction would add this share of the starting error. */
static const double MOVE_RATE = 0.2;
static const double WEIGHT_RATE = 0.1;
/* Of an angle, as a share of the typical sine. */
static const double LARGEST_MOVE = 0.07;

typedef struct {
    const descent_options *options;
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
    size_t rows = MIN(96, count / 4) + MIN(dim, count) / 4;
    return MIN(LARGEST_BATCH, MAX(16, rows / 16 * 16));
}

size_t descent_bytes(size_t count, size_t dim)
{
    size_t values = count * (3 * dim + 6 * count + LARGEST_BATCH + PROBE_ROWS + 5) + PROBE_ROWS * dim;
    return values * sizeof(float) + batch_bytes(batch_rows(count, dim), count, dim);
}

double descent_cost(const rfb_problem *problem, size_t steps, bool move)
{
    double m = (double)problem->width / 2, d = (double)problem->dim;
    double rows = (double)batch_rows(problem->width / 2, problem->dim);
    /* Products are in float32, but small, so they run at about the speed of large ones in float64. */
    double errors = rows * (m * (2 * d + 2 * rows + 200) + rows * (d + 200) + 300 * d + 20 * RFB_COST_DRAW);
    double step = errors + rows * m * (4 * rows + 100) + 15 * m * m;
    if (move)
        step += m * (d * (2 * rows + 100) + 1.5 * m * fmin(rows, d));
    return (double)steps * step + 3 * 384 / rows * errors + m * m * (5 * m + 1000);
}

static bool descent_new(const rfb_problem *problem, rfb_context *context, size_t count, size_t rows, descent *state)
{
    size_t dim = problem->dim, probed = MIN(PROBE_ROWS, rows);
    state->inverses = (curvature){float_matrix(context, count, count), float_matrix(context, count, count)};
    state->amplitudes = float_matrix(context, 1, count);
    state->gram = float_matrix(context, 2 * count, 2 * count);
    state->by_weights = float_matrix(context, 1, count);
    state->partial = float_matrix(context, MIN(rows, dim), count);
    state->probe = float_matrix(context, probed, dim);
    state->effect = float_matrix(context, probed, count);
    return state->inverses.of_moves.data && state->inverses.of_weights.data && state->amplitudes.data &&
           state->gram.data && state->by_weights.data && state->partial.data && state->probe.data &&
           state->effect.data && momentum_new(context, dim, count, &state->frequencies) &&
           momentum_new(context, 1, count, &state->log_weights) &&
           batch_new(problem->kernel, context, state->frequencies.values, state->amplitudes, rows, &state->work) &&
           row_picker_new(state->options->rows, context, rows * MAX(state->options->steps / 2, 1), &state->picker);
}

static void set_amplitudes(const descent *state)
{
    rfb_copy_scaled(rfb_as_view(state->log_weights.values), 1, state->amplitudes);
    rfb_exp_affine(state->amplitudes, 0.5, -0.5 * log((double)state->amplitudes.cols));
}

static void set_probe(const descent *state)
{
    rfb_matrix probe = state->probe, rows = state->work.rows;
    row_sample_gather(state->options->rows, state->options->rows->held, rows);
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
    const row_sample *rows = state->options->rows;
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
    rfb_view rival = state->options->rival;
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
    size_t sampled = roundup(MIN(state->options->rows->fitted_count, MAX(count, LEAST_CURVATURE_ROWS)), rows);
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
    double sine = state->inverses.typical_sine;
    double noise = sqrt(starting_error * (double)state->amplitudes.cols);
    double move = fmin(MOVE_RATE * noise / sine, LARGEST_MOVE * sine);
    for (size_t step = 0; step < state->options->steps; step++) {
        load_random_batch(state);
        batch_errors(&state->work);
        batch_gradient(&state->work, state->by_weights.data);

        double rate = descent_rate(step, state->options->steps);
        if (state->options->move)
            move_frequencies(state, rate * move);
        move_weights(state, rate * WEIGHT_RATE * noise);
    }
}

rfb_status descent_run(const rfb_problem *problem, rfb_context *context, const descent_options *options,
                       rfb_matrix frequencies, double *weights, rfb_error *error)
{
    descent state = {.options = options};
    size_t rows = MIN(batch_rows(frequencies.rows, problem->dim), options->rows->held_count);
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
    if (options->move) {
        rfb_transpose(rfb_as_view(state.frequencies.values), frequencies);
        cblas_dscal((int)(frequencies.rows * frequencies.stride), 1 / state.work.unit, frequencies.data, 1);
    }
    for (size_t j = 0; j < frequencies.rows; j++)
        weights[j] = exp(rfb_get(rfb_as_view(state.log_weights.values), 0, j));
    return RFB_OK;
}
