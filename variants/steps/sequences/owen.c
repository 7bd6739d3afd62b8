/* Owen's nested uniform scramble, in any base b and in O(1) time a value.
 * Points b^k to b^(k+1) - 1 each share a cell of width b^-k with one earlier point. Scrambling moves such a point into
 * that point's scrambled cell, and there to a uniform place in one of the b parts that is still empty. */
#include "steps/sequences/sequence.h"

#include "numerics/sizes.h"

#include <float.h>
#include <rffbench/linalg.h>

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

rfb_status owen_scramble(rfb_context *context, const size_t *bases, rfb_matrix points, rfb_error *error)
{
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
