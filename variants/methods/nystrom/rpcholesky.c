/* Randomly pivoted Cholesky (Chen, Epperly, Tropp and Webber, 2022): each landmark is drawn in proportion to the
 * residual diagonal, k(x, x) less what the earlier landmarks explain.
 *
 * Residuals only fall, so a stale one is an upper bound. A block of rows is proposed in proportion to the bounds, and
 * each is accepted with probability residual / bound. That is exactly the law of one pivot at a time, yet it runs on
 * BLAS-3, never holds the n x D factor, and spends little on rows that are already explained. */
#include "methods/nystrom/landmarks.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { BLOCK = 128 };

typedef struct {
    const rfb_problem *problem;
    rfb_rng rng;
    double *diagonal;
    rfb_urn bounds; /* 0 for a landmark */
    size_t chosen;
    rfb_matrix landmarks, factor; /* the first `chosen`, and the Cholesky factor of their kernel matrix */
    /* The block: its rows, their bounds when proposed, their rows of the factor and their own kernel matrix. */
    size_t proposed[BLOCK], accepted[BLOCK]; /* training rows; places in the block */
    double proposed_bounds[BLOCK];
    rfb_matrix rows, explained, within;
    void *scratch;
} pivoting;

static size_t bytes(size_t train_rows, size_t count, size_t dim)
{
    size_t values = 3 * train_rows + count * count + BLOCK * (dim + count + BLOCK) + dim;
    return values * sizeof(double) + rfb_kernel_scratch_bytes(BLOCK, MAX(BLOCK, count), dim);
}

/* The jitter is float64's in both precisions, so that they choose alike. */
static double least_residual(const pivoting *state, size_t row)
{
    return fmax(landmark_jitter(RFB_FLOAT64) * state->diagonal[row], DBL_MIN);
}

static void propose(pivoting *state)
{
    for (size_t i = 0; i < BLOCK; i++) {
        state->proposed[i] = rfb_urn_draw(&state->bounds, &state->rng);
        state->proposed_bounds[i] = rfb_urn_weight(&state->bounds, state->proposed[i]);
    }
    rfb_rows_gather(&state->problem->train, state->proposed, state->rows);
    rfb_view rows = rfb_as_view(state->rows);
    rfb_kernel_matrix(state->problem->kernel, rows, rows, state->within, state->scratch);
    if (state->chosen == 0)
        return;
    rfb_matrix columns = rfb_matrix_block(state->explained, 0, 0, BLOCK, state->chosen);
    rfb_view landmarks = rfb_as_view(rfb_matrix_block(state->landmarks, 0, 0, state->chosen, state->rows.cols));
    rfb_kernel_matrix(state->problem->kernel, rows, landmarks, columns, state->scratch);
    cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, BLOCK, (int)state->chosen, 1,
                state->factor.data, (int)state->factor.stride, columns.data, (int)columns.stride);
}

/* Updates proposal i's row of the factor for the landmarks accepted since `fresh`, and gives its residual. */
static double residual_of(const pivoting *state, size_t i, size_t fresh)
{
    double *explained = rfb_matrix_row(state->explained, i);
    for (size_t k = fresh; k < state->chosen; k++) {
        const double *pivot = rfb_matrix_row(state->factor, k);
        double value = rfb_matrix_row(state->within, i)[state->accepted[k - fresh]];
        explained[k] = (value - cblas_ddot((int)k, explained, 1, pivot, 1)) / pivot[k];
    }
    size_t row = state->proposed[i];
    double rest = state->diagonal[row] - cblas_ddot((int)state->chosen, explained, 1, explained, 1);
    return fmax(rest, 0) + least_residual(state, row);
}

static void judge(pivoting *state)
{
    size_t fresh = state->chosen;
    for (size_t i = 0; i < BLOCK && state->chosen < state->landmarks.rows; i++) {
        size_t row = state->proposed[i];
        if (rfb_urn_weight(&state->bounds, row) == 0)
            continue;
        double residual = residual_of(state, i, fresh);
        bool accepted = rfb_rng_uniform(&state->rng) < residual / state->proposed_bounds[i];
        rfb_urn_set(&state->bounds, row, accepted ? 0 : residual);
        if (!accepted)
            continue;
        size_t k = state->chosen++;
        state->accepted[k - fresh] = i;
        memcpy(rfb_matrix_row(state->landmarks, k), rfb_matrix_row(state->rows, i), state->rows.cols * sizeof(double));
        memcpy(rfb_matrix_row(state->factor, k), rfb_matrix_row(state->explained, i), k * sizeof(double));
        rfb_matrix_row(state->factor, k)[k] = sqrt(residual);
    }
}

static rfb_status choose(const rfb_problem *problem, rfb_context *context, rfb_matrix landmarks, rfb_error *error)
{
    size_t count = landmarks.rows, total = problem->train.raw.rows;
    pivoting state = {
        .problem = problem,
        .rng = rfb_stream(context, "pivots"),
        .bounds = rfb_urn_new(context, total),
        .landmarks = landmarks,
        .factor = rfb_scratch_matrix(context, count, count),
        .rows = rfb_scratch_matrix(context, BLOCK, problem->dim),
        .explained = rfb_scratch_matrix(context, BLOCK, count),
        .within = rfb_scratch_matrix(context, BLOCK, BLOCK),
        .scratch = rfb_scratch(context, rfb_kernel_scratch_bytes(BLOCK, MAX(BLOCK, count), problem->dim), 1),
    };
    if (!state.bounds.sums || !state.factor.data || !state.rows.data || !state.explained.data || !state.within.data ||
        !state.scratch)
        return rfb_out_of_memory(error);
    rfb_status status = landmark_diagonal(problem, context, &state.diagonal, error);
    if (status != RFB_OK)
        return status;

    for (size_t row = 0; row < total; row++)
        rfb_urn_set(&state.bounds, row, state.diagonal[row] + least_residual(&state, row));
    while (state.chosen < count) {
        propose(&state);
        judge(&state);
    }
    return RFB_OK;
}

static double cost(const rfb_problem *problem)
{
    /* How many rows are proposed depends on how fast the spectrum falls. Between D and all of them is usual. */
    double total = (double)problem->train.raw.rows, count = (double)problem->width;
    double proposed = BLOCK + sqrt(total * count), entry = rfb_kernel_cost(problem->kernel, problem->dim);
    return proposed * ((BLOCK + count / 2) * entry + count * (count + 1000)) + total * 4 * RFB_COST_DRAW;
}

const landmark_method rpcholesky_landmarks = {true, bytes, choose, cost};
