/* Recursive ridge leverage score sampling (Musco and Musco, 2017), in its fixed-size form.
 * The rows are shuffled, and ever longer prefixes are scored: a weighted sample of one prefix estimates the scores of
 * the next, which is twice as long. The last scores, of all rows, choose the landmarks. O(nD^2) time at most. */
#include "methods/nystrom/landmarks.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <sys/param.h>

enum { BLOCK = 256 };

typedef struct {
    const rfb_problem *problem;
    rfb_rng rng;
    size_t *order;
    double *diagonal;
    rfb_urn scores; /* by place in `order` */
    /* The sample: at most D rows, each kept with a known probability. */
    size_t kept;
    rfb_matrix sample;
    double *probabilities;
    double lambda;
    rfb_matrix gram, rows, columns;
    double *eigenvalues;
    void *eigen_work, *scratch;
} recursion;

static size_t bytes(size_t train_rows, size_t count, size_t dim)
{
    size_t values = 4 * train_rows + count * (count + 2) + BLOCK * (dim + count) + dim;
    return values * sizeof(double) + rfb_eigen_bytes(count, false) +
           rfb_kernel_scratch_bytes(MAX(BLOCK, count), count, dim);
}

static rfb_view kept_rows(const recursion *state)
{
    return rfb_as_view(rfb_matrix_block(state->sample, 0, 0, state->kept, state->sample.cols));
}

static rfb_matrix kept_gram(const recursion *state)
{
    rfb_matrix gram = rfb_matrix_block(state->gram, 0, 0, state->kept, state->kept);
    rfb_kernel_matrix(state->problem->kernel, kept_rows(state), kept_rows(state), gram, state->scratch);
    return gram;
}

/* Lambda is the weighted sample's spectrum beyond `rank`, over `rank`, so the scores sum to about 2 rank at most. */
static bool choose_lambda(recursion *state, size_t rank)
{
    rfb_matrix gram = kept_gram(state);
    for (size_t i = 0; i < gram.rows; i++)
        for (size_t j = 0; j <= i; j++)
            rfb_matrix_row(gram, i)[j] /= sqrt(state->probabilities[i] * state->probabilities[j]);
    if (!rfb_eigen(gram, false, state->eigenvalues, state->eigen_work))
        return false;

    double tail = 0, largest = state->eigenvalues[gram.rows - 1];
    for (size_t i = 0; i + rank < gram.rows; i++)
        tail += state->eigenvalues[i];
    double least = largest > 0 ? landmark_jitter(RFB_FLOAT64) * largest : 1;
    state->lambda = fmax(tail / (double)rank, least);
    return true;
}

/* Scores the first `length` rows by (k(x, x) - k(x, S) (k(S, S) + lambda diag p)^-1 k(S, x)) / lambda. */
static bool score(recursion *state, size_t length)
{
    rfb_matrix inverse = kept_gram(state);
    for (size_t i = 0; i < state->kept; i++)
        rfb_matrix_row(inverse, i)[i] += state->lambda * state->probabilities[i];
    if (!rfb_inverse_factor(inverse))
        return false;

    for (size_t first = 0; first < length; first += BLOCK) {
        size_t height = MIN(BLOCK, length - first);
        rfb_matrix rows = rfb_matrix_block(state->rows, 0, 0, height, state->rows.cols);
        rfb_matrix columns = rfb_matrix_block(state->columns, 0, 0, height, state->kept);
        rfb_rows_gather(&state->problem->train, state->order + first, rows);
        rfb_kernel_matrix(state->problem->kernel, rfb_as_view(rows), kept_rows(state), columns, state->scratch);
        rfb_trmm(columns, rfb_as_view(inverse), RFB_TRANSPOSED);
        for (size_t i = 0; i < height; i++) {
            const double *column = rfb_matrix_row(columns, i);
            double rest = state->diagonal[state->order[first + i]] - cblas_ddot((int)state->kept, column, 1, column, 1);
            rfb_urn_set(&state->scores, first + i, fmin(1, fmax(rest / state->lambda, DBL_EPSILON)));
        }
    }
    return true;
}

static void keep(recursion *state, size_t place, double probability)
{
    rfb_matrix row = rfb_matrix_block(state->sample, state->kept, 0, 1, state->sample.cols);
    rfb_rows_gather(&state->problem->train, state->order + place, row);
    state->probabilities[state->kept++] = probability;
}

/* Keeps each of the first `length` rows with probability min(1, oversampling x score). A sample that is empty or
 * has more than D rows is drawn again, more or less densely. */
static void resample(recursion *state, size_t length, double oversampling)
{
    for (;;) {
        size_t drawn = state->kept = 0;
        for (size_t place = 0; place < length; place++) {
            double probability = fmin(1, oversampling * rfb_urn_weight(&state->scores, place));
            if (rfb_rng_uniform(&state->rng) < probability && drawn++ < state->sample.rows)
                keep(state, place, probability);
        }
        if (drawn > 0 && drawn <= state->sample.rows)
            return;
        oversampling *= drawn == 0 ? 2 : 0.9 * (double)state->sample.rows / (double)drawn;
    }
}

static bool recurse(recursion *state)
{
    size_t total = state->scores.count, count = state->sample.rows;
    double oversampling = fmax(1, log((double)count));
    size_t rank = (size_t)ceil((double)count / (4 * oversampling));
    int level = 0;
    while (total >> level > count)
        level++;
    for (size_t place = 0; place < total >> level; place++)
        keep(state, place, 1);

    for (; level > 0; level--) {
        size_t length = total >> (level - 1);
        if (!choose_lambda(state, rank) || !score(state, length))
            return false;
        if (level > 1)
            resample(state, length, oversampling);
    }
    if (total > count)
        for (state->kept = 0; state->kept < count;) {
            size_t place = rfb_urn_draw(&state->scores, &state->rng);
            rfb_urn_set(&state->scores, place, 0);
            keep(state, place, 1);
        }
    return true;
}

static rfb_status choose(const rfb_problem *problem, rfb_context *context, rfb_matrix landmarks, rfb_error *error)
{
    size_t count = landmarks.rows, total = problem->train.raw.rows;
    recursion state = {
        .problem = problem,
        .rng = rfb_stream(context, "levels"),
        .order = rfb_sample_indices(context, total, total),
        .scores = rfb_urn_new(context, total),
        .sample = landmarks,
        .probabilities = rfb_scratch(context, count, sizeof(double)),
        .gram = rfb_scratch_matrix(context, count, count),
        .rows = rfb_scratch_matrix(context, BLOCK, problem->dim),
        .columns = rfb_scratch_matrix(context, BLOCK, count),
        .eigenvalues = rfb_scratch(context, count, sizeof(double)),
        .eigen_work = rfb_scratch(context, rfb_eigen_bytes(count, false), 1),
        .scratch = rfb_scratch(context, rfb_kernel_scratch_bytes(MAX(BLOCK, count), count, problem->dim), 1),
    };
    if (!state.order || !state.scores.sums || !state.probabilities || !state.gram.data || !state.rows.data ||
        !state.columns.data || !state.eigenvalues || !state.eigen_work || !state.scratch)
        return rfb_out_of_memory(error);
    rfb_status status = landmark_diagonal(problem, context, &state.diagonal, error);
    if (status != RFB_OK)
        return status;
    return recurse(&state) ? RFB_OK : rfb_fail(error, RFB_FAILED, "a sample's kernel matrix could not be factored");
}

static double cost(const rfb_problem *problem)
{
    /* Each level solves for the sample's spectrum, and all levels together score every row about twice. The first
     * sample has over D/2 rows, and later ones fewer. */
    double total = (double)problem->train.raw.rows, count = (double)problem->width, kept = 0.6 * count;
    double levels = ceil(log2(total / count)), entry = rfb_kernel_cost(problem->kernel, problem->dim);
    double per_row = kept * (entry + kept) + 100 * (double)problem->dim + 8 * RFB_COST_DRAW;
    return levels * kept * kept * (6 * kept + 2 * entry + 2000) + 2 * (total - count) * per_row;
}

const landmark_method rls_landmarks = {false, bytes, choose, cost};
