/* Landmarks at k-means centres (Zhang, Tsang and Kwok, 2008): a few of Lloyd's steps from a uniform start, on a
 * sample of the training rows. O(dD^2) time. */
#include "methods/nystrom/landmarks.h"

#include <cblas.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_STEPS = 10, ROWS_PER_CENTRE = 16, LEAST_ROWS = 4096, BLOCK = 128 };

typedef struct {
    size_t *sample, sample_count;
    size_t *owners; /* each sampled row's centre */
    double *gaps;   /* and its squared distance from it */
    size_t *sizes;
    rfb_matrix sums, rows, distances;
    void *scratch;
} clustering;

static size_t sample_size(size_t train_rows, size_t count)
{
    return MIN(train_rows, MAX(ROWS_PER_CENTRE * count, LEAST_ROWS));
}

static size_t bytes(size_t train_rows, size_t count, size_t dim)
{
    size_t values = train_rows + 2 * sample_size(train_rows, count) + count * (1 + dim) + BLOCK * (dim + count);
    return values * sizeof(double) + rfb_kernel_scratch_bytes(BLOCK, count, dim);
}

/* Adds each of the rows from `first` on to its nearest centre's sum. Returns how many changed centre. */
static size_t assign_block(const clustering *state, const rfb_rows *train, rfb_matrix centres, size_t first)
{
    size_t height = MIN(BLOCK, state->sample_count - first), changed = 0;
    rfb_matrix rows = rfb_matrix_block(state->rows, 0, 0, height, centres.cols);
    rfb_matrix distances = rfb_matrix_block(state->distances, 0, 0, height, centres.rows);
    rfb_rows_gather(train, state->sample + first, rows);
    rfb_squared_distances(rfb_as_view(rows), rfb_as_view(centres), distances, state->scratch);

    for (size_t i = 0; i < height; i++) {
        const double *squares = rfb_matrix_row(distances, i);
        size_t nearest = cblas_idamin((int)centres.rows, squares, 1);
        changed += state->owners[first + i] != nearest;
        state->owners[first + i] = nearest;
        state->gaps[first + i] = squares[nearest];
        state->sizes[nearest]++;
        cblas_daxpy((int)rows.cols, 1, rfb_matrix_row(rows, i), 1, rfb_matrix_row(state->sums, nearest), 1);
    }
    return changed;
}

/* One of Lloyd's steps. Returns whether anything moved. */
static bool step(const clustering *state, const rfb_rows *train, rfb_matrix centres)
{
    memset(state->sums.data, 0, state->sums.rows * state->sums.stride * sizeof(double));
    memset(state->sizes, 0, centres.rows * sizeof *state->sizes);
    size_t changed = 0;
    for (size_t first = 0; first < state->sample_count; first += BLOCK)
        changed += assign_block(state, train, centres, first);

    for (size_t j = 0; j < centres.rows; j++) {
        rfb_matrix centre = rfb_matrix_block(centres, j, 0, 1, centres.cols);
        if (state->sizes[j] > 0) {
            rfb_view sum = rfb_as_view(rfb_matrix_block(state->sums, j, 0, 1, centres.cols));
            rfb_copy_scaled(sum, 1 / (double)state->sizes[j], centre);
        } else {
            /* Repeated rows leave centres empty. Such a centre moves to the row that is served worst. */
            size_t worst = cblas_idamax((int)state->sample_count, state->gaps, 1);
            rfb_rows_gather(train, state->sample + worst, centre);
            state->gaps[worst] = 0;
            changed++;
        }
    }
    return changed > 0;
}

static rfb_status choose(const rfb_problem *problem, rfb_context *context, rfb_matrix landmarks, rfb_error *error)
{
    size_t count = landmarks.rows, sampled = sample_size(problem->train.raw.rows, count);
    clustering state = {
        .sample = rfb_sample_indices(context, problem->train.raw.rows, sampled),
        .sample_count = sampled,
        .owners = rfb_scratch(context, sampled, sizeof(size_t)),
        .gaps = rfb_scratch(context, sampled, sizeof(double)),
        .sizes = rfb_scratch(context, count, sizeof(size_t)),
        .sums = rfb_scratch_matrix(context, count, problem->dim),
        .rows = rfb_scratch_matrix(context, BLOCK, problem->dim),
        .distances = rfb_scratch_matrix(context, BLOCK, count),
        .scratch = rfb_scratch(context, rfb_kernel_scratch_bytes(BLOCK, count, problem->dim), 1),
    };
    if (!state.sample || !state.owners || !state.gaps || !state.sizes || !state.scratch || !state.sums.data ||
        !state.rows.data || !state.distances.data)
        return rfb_out_of_memory(error);

    rfb_rows_gather(&problem->train, state.sample, landmarks);
    for (int steps = 0; steps < MAX_STEPS; steps++)
        if (!step(&state, &problem->train, landmarks))
            break;
    return RFB_OK;
}

static double cost(const rfb_problem *problem)
{
    double sampled = (double)sample_size(problem->train.raw.rows, problem->width), dim = (double)problem->dim;
    /* With little more than one row per centre, nothing moves after the first steps. */
    double steps = fmin(MAX_STEPS, 1 + sampled / (double)problem->width);
    return steps * sampled * ((double)problem->width * (2.5 * dim + 80) + 100 * dim + 2 * RFB_COST_DRAW);
}

const landmark_method kmeans_landmarks = {false, bytes, choose, cost};
