/* Frequencies as quantiles of scrambled low-discrepancy points. */
#ifndef STEPS_QUASI_RANDOM_H
#define STEPS_QUASI_RANDOM_H

#include "steps/sequences/sequence.h"

#include <rffbench/steps.h>

/* Frequency j is mixing[j] times row j of `coordinates`. */
typedef struct {
    rfb_matrix coordinates;
    double *mixing;
} quasi_draw;

/* rfb_fourier_describe, with the sequences' limits and the memory of a draw. */
rfb_description quasi_describe(const rfb_problem *problem, rfb_fourier_form form, unsigned traits);
/* Draws `count` frequencies into scratch memory. Fewer give a prefix. */
rfb_status quasi_draw_new(const rfb_problem *problem, rfb_context *context, sequence_kind kind, size_t count,
                          quasi_draw *draw, rfb_error *error);
/* Multiplies the mixing factors into the coordinates, which become the frequencies. */
rfb_matrix quasi_draw_mix(const quasi_draw *draw);

#endif
