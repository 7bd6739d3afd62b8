/* Projected gradient ascent with the step of Barzilai and Borwein (1988). Many climbers take a few steps, and after
 * each round only the highest go on. */
#include "common/parallel.h"
#include "metrics/supremum/search.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum { FEWEST_CLIMBERS = 16, CLIMBERS_PER_VARIABLE = 1536, MOST_COORDINATES = 1 << 19, THINNING = 4 };

static const size_t ROUND_STEPS[] = {8, 12, 24, 48, 100, 200};
/* What those come to for each climber that starts, and the most that all may cost. */
static const double STEPS_PER_CLIMBER = 15, MOST_COST = 2e10;

typedef struct {
    double height, rate; /* a step is `rate` times the gradient; 0 before the first */
    double *point, *gradient;
} climber;

typedef struct {
    const error_surface *surface;
    climber *climbers;
    size_t count, steps;
} ascent_round;

static size_t random_climbers(size_t variables, double point_cost)
{
    double most = MIN((double)(CLIMBERS_PER_VARIABLE * variables), MOST_COORDINATES / (double)variables);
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

static void propose(const error_surface *surface, const climber *self, double *trial)
{
    for (size_t k = 0; k < surface->variables; k++) {
        double moved = self->point[k] + self->rate * self->gradient[k];
        trial[k] = isnan(moved) ? self->point[k] : CLAMP(moved, surface->low[k], surface->high[k]);
    }
}

/* Moves to the trial point if that is higher, and otherwise shortens the step. */
static void consider(const error_surface *surface, climber *self, const double *trial, double error,
                     const double *gradient)
{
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
        self->rate = surface->kernel->sigma / cblas_dnrm2((int)surface->variables, gradient, 1);
    else
        self->rate = bend > 0 ? MIN(squared_step / bend, 4 * self->rate) : 4 * self->rate;
}

static void climb_block(void *context, size_t piece, void *scratch)
{
    const ascent_round *round = context;
    const error_surface *surface = round->surface;
    piece_range rows = piece_of(round->count, surface->block_rows, piece);
    climber *block = round->climbers + rows.first;
    rfb_matrix trials = buffer_take(&scratch, rows.size, surface->variables, RFB_FLOAT64);
    rfb_matrix gradients = buffer_take(&scratch, rows.size, surface->variables, RFB_FLOAT64);
    double *errors = buffer_take(&scratch, 1, rows.size, RFB_FLOAT64).data;
    for (size_t step = 0; step < round->steps; step++) {
        for (size_t i = 0; i < rows.size; i++)
            propose(surface, &block[i], rfb_matrix_row(trials, i));
        surface_evaluate(surface, rfb_as_view(trials), errors, gradients, scratch);
        for (size_t i = 0; i < rows.size; i++)
            consider(surface, &block[i], rfb_matrix_row(trials, i), errors[i], rfb_matrix_row(gradients, i));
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

void ascend(const error_surface *surface, rfb_view starts, rfb_rng rng, summit *best)
{
    size_t variables = surface->variables, count = starts.rows + random_climbers(variables, surface_cost(surface));
    g_auto(owned_matrix) points = owned_matrix_new(count, variables), gradients = owned_matrix_new(count, variables);
    g_autofree climber *climbers = g_new(climber, count);
    for (size_t i = 0; i < count; i++) {
        climbers[i] = (climber){-1, 0, rfb_matrix_row(points, i), rfb_matrix_row(gradients, i)};
        for (size_t k = 0; k < variables; k++)
            climbers[i].point[k] = i < starts.rows
                                       ? rfb_get(starts, i, k)
                                       : surface->low[k] + rfb_rng_uniform(&rng) * (surface->high[k] - surface->low[k]);
    }

    for (size_t i = 0; i < G_N_ELEMENTS(ROUND_STEPS); i++) {
        parallel_run((parallel_loop){
            .count = piece_count(count, surface->block_rows),
            .context = &(ascent_round){surface, climbers, count, ROUND_STEPS[i]},
            .scratch_bytes = 2 * buffer_matrix_bytes(surface->block_rows, variables, RFB_FLOAT64) +
                             buffer_matrix_bytes(1, surface->block_rows, RFB_FLOAT64) +
                             surface_scratch_bytes(surface->width, surface->dim),
            .compute = climb_block,
        });
        qsort(climbers, count, sizeof *climbers, highest_first);
        count = MAX(count / THINNING, FEWEST_CLIMBERS);
    }
    best->height = climbers->height;
    memcpy(best->point, climbers->point, variables * sizeof(double));
}
