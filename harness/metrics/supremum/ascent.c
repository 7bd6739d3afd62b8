/* The search for the highest |error|. Many climbers first roam with momentum, which carries them over low peaks. The
 * highest then go on by projected gradient ascent with the step of Barzilai and Borwein (1988), fewer in each round. */
#include "common/parallel.h"
#include "metrics/supremum/search.h"

#include <cblas.h>
#include <math.h>
#include <rffbench/linalg.h>
#include <string.h>

enum { FEWEST_CLIMBERS = 16, MOST_COORDINATES = 1 << 20, ROAMING_STEPS = 14, FIRST_THINNING = 16, THINNING = 4 };

static const size_t CLIMBING_STEPS[] = {12, 24, 48, 100, 200};
/* What all the steps come to for each climber that starts, and the most that they may cost. */
static const double STEPS_PER_CLIMBER = 17, MOST_COST = 1.7e10;
/* A roaming step keeps this share of the last one, and adds a stride of this many sigmas up the slope. */
static const double MOMENTUM = 0.7, STRIDE = 0.7;

typedef struct {
    double height, rate; /* a step is `rate` times the gradient; 0 before the first */
    double *point, *gradient;
} climber;

typedef struct {
    const error_surface *surface;
    climber *climbers;
    size_t count, steps;
    double stride;
} ascent_round;

static size_t random_climbers(size_t variables, double point_cost)
{
    /* Few variables make few peaks. */
    double count = (double)variables, most = MIN(256 * count * count, MOST_COORDINATES / count);
    return (size_t)MAX(MIN(most, MOST_COST / (STEPS_PER_CLIMBER * point_cost)), 4 * FEWEST_CLIMBERS);
}

double ascent_bytes(size_t variables)
{
    return (double)random_climbers(variables, 1) * (double)(2 * variables * sizeof(double) + 2 * sizeof(climber));
}

double ascent_cost(size_t variables, double point_cost)
{
    return (double)random_climbers(variables, point_cost) * STEPS_PER_CLIMBER * point_cost;
}

static double within_box(const error_surface *surface, size_t k, double from, double step)
{
    return isnan(step) ? from : CLAMP(from + step, surface->low[k], surface->high[k]);
}

typedef struct {
    climber *climbers;
    rfb_matrix trials, gradients;
    double *errors;
} climber_block;

static climber_block take_block(const ascent_round *round, size_t piece, void **scratch)
{
    piece_range rows = piece_of(round->count, round->surface->block_rows, piece);
    climber_block block = {round->climbers + rows.first};
    block.trials = buffer_take(scratch, rows.size, round->surface->variables, RFB_FLOAT64);
    block.gradients = buffer_take(scratch, rows.size, round->surface->variables, RFB_FLOAT64);
    block.errors = buffer_take(scratch, 1, rows.size, RFB_FLOAT64).data;
    return block;
}

/* Leaves each climber at the highest point that it passed. Meanwhile its `gradient` holds its last step. */
static void roam_block(void *context, size_t piece, void *scratch)
{
    const ascent_round *round = context;
    const error_surface *surface = round->surface;
    size_t variables = surface->variables;
    climber_block block = take_block(round, piece, &scratch);
    for (size_t i = 0; i < block.trials.rows; i++)
        memcpy(rfb_matrix_row(block.trials, i), block.climbers[i].point, variables * sizeof(double));
    for (size_t step = 0; step < round->steps; step++) {
        surface_evaluate(surface, RFB_FLOAT32, rfb_as_view(block.trials), block.errors, block.gradients, scratch);
        for (size_t i = 0; i < block.trials.rows; i++) {
            climber *self = &block.climbers[i];
            double *at = rfb_matrix_row(block.trials, i), *gradient = rfb_matrix_row(block.gradients, i);
            if (fabs(block.errors[i]) > self->height) {
                self->height = fabs(block.errors[i]);
                memcpy(self->point, at, variables * sizeof(double));
            }
            double rate =
                copysign(round->stride, block.errors[i]) / sqrt(rfb_squared_norm(rfb_as_view(block.gradients), i));
            for (size_t k = 0; k < variables; k++) {
                double next = within_box(surface, k, at[k], MOMENTUM * self->gradient[k] + rate * gradient[k]);
                self->gradient[k] = next - at[k];
                at[k] = next;
            }
        }
    }
}

static void propose(const error_surface *surface, const climber *self, double *trial)
{
    for (size_t k = 0; k < surface->variables; k++)
        trial[k] = within_box(surface, k, self->point[k], self->rate * self->gradient[k]);
}

/* Moves to the trial point if that is higher, and otherwise shortens the step. */
static void consider(const ascent_round *round, climber *self, const double *trial, double error,
                     const double *gradient)
{
    const error_surface *surface = round->surface;
    if (!(fabs(error) > self->height)) {
        self->rate /= 4;
        return;
    }
    double sign = copysign(1, error), squared_step = 0, bend = 0;
    for (size_t k = 0; k < surface->variables; k++) {
        double step = trial[k] - self->point[k];
        squared_step += step * step;
        bend += step * (self->gradient[k] - sign * gradient[k]);
        self->point[k] = trial[k];
        self->gradient[k] = sign * gradient[k];
    }
    self->height = fabs(error);
    if (self->rate == 0)
        self->rate = round->stride / 2 / cblas_dnrm2((int)surface->variables, gradient, 1);
    else
        self->rate = bend > 0 ? MIN(squared_step / bend, 4 * self->rate) : 4 * self->rate;
}

static void climb_block(void *context, size_t piece, void *scratch)
{
    const ascent_round *round = context;
    climber_block block = take_block(round, piece, &scratch);
    for (size_t step = 0; step < round->steps; step++) {
        for (size_t i = 0; i < block.trials.rows; i++)
            propose(round->surface, &block.climbers[i], rfb_matrix_row(block.trials, i));
        surface_evaluate(round->surface, RFB_FLOAT64, rfb_as_view(block.trials), block.errors, block.gradients,
                         scratch);
        for (size_t i = 0; i < block.trials.rows; i++)
            consider(round, &block.climbers[i], rfb_matrix_row(block.trials, i), block.errors[i],
                     rfb_matrix_row(block.gradients, i));
    }
}

/* Ties keep the order of the starts. */
static int highest_first(const void *a, const void *b)
{
    const climber *first = a, *second = b;
    if (first->height != second->height)
        return first->height > second->height ? -1 : 1;
    return (first->point > second->point) - (first->point < second->point);
}

/* Then keeps one climber in `thinning`, with the highest first. */
static void run_round(ascent_round *round, void (*move)(void *context, size_t piece, void *scratch), size_t thinning)
{
    const error_surface *surface = round->surface;
    parallel_run((parallel_loop){
        .count = piece_count(round->count, surface->block_rows),
        .context = round,
        .scratch_bytes = 2 * buffer_matrix_bytes(surface->block_rows, surface->variables, RFB_FLOAT64) +
                         buffer_matrix_bytes(1, surface->block_rows, RFB_FLOAT64) +
                         surface_scratch_bytes(surface->width, surface->dim),
        .compute = move,
    });
    qsort(round->climbers, round->count, sizeof *round->climbers, highest_first);
    round->count = MAX(round->count / thinning, FEWEST_CLIMBERS);
}

/* In a box smaller than sigma, a whole stride would only bounce from wall to wall. */
static double stride_in(const error_surface *surface)
{
    double diagonal = 0;
    for (size_t k = 0; k < surface->variables; k++)
        diagonal = hypot(diagonal, surface->high[k] - surface->low[k]);
    return STRIDE * fmin(surface->kernel->sigma, diagonal / 4);
}

void ascend(const error_surface *surface, rfb_view starts, rfb_rng rng, summit *best)
{
    size_t variables = surface->variables;
    size_t count = starts.rows + random_climbers(variables, surface_cost(surface, RFB_FLOAT32));
    g_auto(owned_matrix) points = owned_matrix_new(count, variables), gradients = owned_matrix_new(count, variables);
    g_autofree climber *climbers = g_new(climber, count);
    for (size_t i = 0; i < count; i++) {
        climbers[i] = (climber){-1, 0, rfb_matrix_row(points, i), rfb_matrix_row(gradients, i)};
        for (size_t k = 0; k < variables; k++)
            climbers[i].point[k] = i < starts.rows
                                       ? rfb_get(starts, i, k)
                                       : surface->low[k] + rfb_rng_uniform(&rng) * (surface->high[k] - surface->low[k]);
    }

    /* The given starts do not roam, and all of them climb. */
    ascent_round round = {surface, climbers + starts.rows, count - starts.rows, ROAMING_STEPS, stride_in(surface)};
    run_round(&round, roam_block, FIRST_THINNING);
    round.climbers = climbers;
    round.count += starts.rows;
    for (size_t i = 0; i < round.count; i++)
        climbers[i].height = -1;
    for (size_t i = 0; i < G_N_ELEMENTS(CLIMBING_STEPS); i++) {
        round.steps = CLIMBING_STEPS[i];
        run_round(&round, climb_block, THINNING);
    }
    best->height = climbers->height;
    memcpy(best->point, climbers->point, variables * sizeof(double));
}
