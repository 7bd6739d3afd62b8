/* Frequencies as quantiles of scrambled low-discrepancy points. */
#include "numerics/sizes.h"
#include "steps/sequences/points.h"

#include <cblas.h>
#include <float.h>
#include <rffbench/linalg.h>

const char *const rfb_sequence_names[] = {"sobol", "halton", NULL};

/* Owen's nested uniform scramble, in any base b and in O(1) time a value.
 * Points b^k to b^(k+1) - 1 each share a cell of width b^-k with one earlier point. Scrambling moves such a point into
 * that point's scrambled cell, and there to a uniform place in one of the b parts that is still empty. */

typedef struct {
    double raw;    /* the unscrambled value */
    size_t part;   /* the scrambled value, in units of the current parts, is part + offset */
    double offset; /* in [0, 1) */
} point_state;

typedef struct {
    point_state *states;
    size_t *image;   /* where each unscrambled cell went */
    uint64_t *taken; /* a bit for each part; all clear between levels */
} workspace;

/* Marks a part, and says whether it was empty. */
static bool take(uint64_t *taken, size_t part)
{
    uint64_t bit = (uint64_t)1 << part % 64;
    bool was_empty = !(taken[part / 64] & bit);
    taken[part / 64] |= bit;
    return was_empty;
}

static void enter_part(point_state *state, size_t cell, size_t base, double place)
{
    double scaled = place * (double)base;
    size_t digit = (size_t)scaled;
    state->part = cell * base + digit;
    state->offset = scaled - (double)digit;
}

static void enter_empty_part(point_state *state, size_t cell, size_t base, uint64_t *taken, rfb_rng *rng)
{
    if (base == 2) {
        /* One half is empty, so there is nothing to try. */
        *state = (point_state){state->raw, 2 * cell + (taken[cell / 32] >> 2 * cell % 64 & 1), rfb_rng_uniform(rng)};
        return;
    }
    do
        enter_part(state, cell, base, rfb_rng_uniform(rng));
    while (!take(taken, state->part));
}

/* Half a part's width keeps rounding from moving a value across a cell's edge. */
static size_t raw_cell(const point_state *state, size_t cells, size_t base)
{
    return (size_t)(state->raw * (double)cells + 0.5 / (double)base);
}

static double inside_unit_interval(double value)
{
    return value < DBL_EPSILON ? DBL_EPSILON : value > 1 - DBL_EPSILON ? 1 - DBL_EPSILON : value;
}

/* Works in place. For every k, the first b^k values must be the multiples of b^-k. */
static void scramble_column(rfb_rng *rng, size_t base, const workspace *work, rfb_matrix column)
{
    point_state *states = work->states;
    states[0] = (point_state){0, 0, rfb_rng_uniform(rng)};
    *rfb_matrix_row(column, 0) = states[0].offset;

    for (size_t cells = 1; cells < column.rows; cells *= base) {
        size_t parts = cells * base, end = parts < column.rows ? parts : column.rows;
        for (size_t i = 0; i < cells; i++) {
            work->image[raw_cell(&states[i], cells, base)] = states[i].part;
            enter_part(&states[i], states[i].part, base, states[i].offset);
            take(work->taken, states[i].part);
        }
        for (size_t i = cells; i < end; i++) {
            double *value = rfb_matrix_row(column, i);
            states[i].raw = *value;
            enter_empty_part(&states[i], work->image[raw_cell(&states[i], cells, base)], base, work->taken, rng);
            *value = inside_unit_interval(((double)states[i].part + states[i].offset) / (double)parts);
        }
        for (size_t i = 0; i < end; i++)
            work->taken[states[i].part / 64] = 0;
    }
}

rfb_status rfb_sequence_fill(rfb_sequence_kind kind, rfb_context *context, rfb_matrix points, rfb_error *error)
{
    size_t *bases = rfb_scratch(context, points.cols, sizeof *bases); /* the last is the largest */
    if (!bases || !unscrambled_points(kind, bases, points))
        return rfb_out_of_memory(error);
    workspace work = {rfb_scratch(context, points.rows, sizeof *work.states),
                      rfb_scratch(context, points.rows, sizeof *work.image),
                      rfb_scratch(context, points.rows * bases[points.cols - 1] / 64 + 1, sizeof *work.taken)};
    rfb_matrix strip = rfb_scratch_matrix(context, points.rows, SEQUENCE_STRIP);
    if (!strip.data || !work.states || !work.image || !work.taken)
        return rfb_out_of_memory(error);

    rfb_rng stream = rfb_stream(context, "scramble");
    for (size_t first = 0; first < points.cols; first += SEQUENCE_STRIP) {
        strip.cols = min_size(SEQUENCE_STRIP, points.cols - first);
        rfb_matrix columns = rfb_matrix_block(points, 0, first, points.rows, strip.cols);
        rfb_copy_scaled(rfb_as_view(columns), 1, strip);
        for (size_t j = 0; j < strip.cols; j++) {
            rfb_rng rng = rfb_rng_branch(&stream, first + j);
            scramble_column(&rng, bases[first + j], &work, rfb_matrix_block(strip, 0, j, strip.rows, 1));
        }
        rfb_copy_scaled(rfb_as_view(strip), 1, columns);
    }
    return RFB_OK;
}

size_t rfb_sequence_bytes(size_t count, size_t coordinates)
{
    /* The scrambler has a bit for each point and digit, and the j-th prime is below 16 j. */
    return count * (32 + SEQUENCE_STRIP * sizeof(double) + 2 * coordinates) + coordinates * sizeof(size_t) + 512;
}

rfb_description rfb_quasi_describe(const rfb_problem *problem, rfb_fourier_form form, unsigned traits)
{
    size_t count = rfb_projection_count(problem, form), coordinates = problem->dim + 1;
    if (coordinates > RFB_SEQUENCE_MAX_COORDINATES)
        return rfb_decline("d = %zu is past the sequences' limit of %d dimensions", problem->dim,
                           RFB_SEQUENCE_MAX_COORDINATES - 1);

    rfb_description description = rfb_dense_describe(problem, form, traits);
    description.fit_bytes += rfb_sequence_bytes(count, coordinates) + 2 * count * sizeof(double);
    return description;
}

rfb_cost rfb_quasi_cost(const rfb_problem *problem, rfb_fourier_form form)
{
    /* Scrambling and inverting take longer than a draw, and a mixing factor is found by Newton's method. */
    rfb_cost cost = rfb_dense_cost(problem, form);
    cost.fit *= 2;
    if (rfb_kernel_is_mixture(problem->kernel))
        cost.fit += 25.0 * RFB_COST_DRAW * (double)rfb_projection_count(problem, form);
    return cost;
}

rfb_status rfb_quasi_draw_new(const rfb_problem *problem, rfb_context *context, rfb_sequence_kind kind, size_t count,
                              rfb_quasi_draw *draw, rfb_error *error)
{
    /* The mixing factor matters more than any one coordinate, so it gets the sequence's first. */
    size_t first = rfb_kernel_is_mixture(problem->kernel) ? 1 : 0;
    rfb_matrix points = rfb_scratch_matrix(context, count, first + problem->dim);
    draw->mixing = rfb_scratch(context, count, sizeof *draw->mixing);
    if (!points.data || !draw->mixing)
        return rfb_out_of_memory(error);
    rfb_status status = rfb_sequence_fill(kind, context, points, error);
    if (status != RFB_OK)
        return status;

    for (size_t i = 0; i < count; i++) {
        double *point = rfb_matrix_row(points, i);
        draw->mixing[i] = first ? rfb_kernel_mixing_quantile(problem->kernel, point[0]) : 1;
        for (size_t j = first; j < points.cols; j++)
            point[j] = rfb_kernel_coordinate_quantile(problem->kernel, point[j]);
    }
    draw->coordinates = rfb_matrix_block(points, 0, first, count, problem->dim);
    return RFB_OK;
}

rfb_matrix rfb_quasi_draw_mix(const rfb_quasi_draw *draw)
{
    for (size_t i = 0; i < draw->coordinates.rows; i++)
        cblas_dscal((int)draw->coordinates.cols, draw->mixing[i], rfb_matrix_row(draw->coordinates, i), 1);
    return draw->coordinates;
}
