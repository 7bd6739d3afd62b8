/* The step that turns projections into features, for dense and structured maps. The kernel decides which it is. */
#ifndef STEPS_LAST_STEP_H
#define STEPS_LAST_STEP_H

#include "steps/fourier.h"

typedef struct {
    const vector_loops *loops;
    fourier_columns columns; /* of these, the rectified step has only the scales */
    bool rectifies;
    unsigned degree;
    double amplitude;
} last_step;

/* These three leave out the projection. The cost is that of one row in float64. */
rfb_description last_step_describe(const rfb_problem *problem, rfb_fourier_form form, unsigned traits);
double last_step_cost(const rfb_problem *problem, rfb_fourier_form form);
rfb_status last_step_fit(const rfb_problem *problem, rfb_context *context, rfb_fourier_form form, rfb_map *map,
                         rfb_error *error);

last_step last_step_of(const rfb_map *map);

/* Writes the part of z that belongs to the projections of the rows from `row` on the frequencies from `first`. */
static inline void last_step_write(const last_step *step, size_t row, size_t first, rfb_view projections,
                                   const double *envelopes, rfb_matrix z)
{
    rfb_matrix block = fourier_block(step->columns.form, z, row, projections.rows, first, projections.cols);
    const char *scales = step->columns.scales;
    if (step->rectifies)
        step->loops->rectify(step->degree, step->amplitude,
                             scales ? scales + first * rfb_element_size(z.precision) : NULL, projections, block);
    else
        step->loops->fourier(&step->columns, first, projections, envelopes, block);
}

#endif
