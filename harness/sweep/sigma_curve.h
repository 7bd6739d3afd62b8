/* The validation error as a function of sigma, as far as it is known, and where to look next. Sigma lies on a lattice:
 * step k is 2^(k/2) times the median distance. */
#ifndef SWEEP_SIGMA_CURVE_H
#define SWEEP_SIGMA_CURVE_H

#include <stdbool.h>

enum { SIGMA_MOST_STEPS = 24, SIGMA_STEP_COUNT = 2 * SIGMA_MOST_STEPS + 1 };

typedef struct {
    double errors[SIGMA_STEP_COUNT]; /* private */
} sigma_curve;

double sigma_step_factor(int step);

void sigma_curve_init(sigma_curve *curve);
/* Adds one seed's root mean squared error at this step. NaN, for a fit that failed, is worse than any other. */
void sigma_curve_add(sigma_curve *curve, int step, double error);
/* Whether the step is one of those to probe next. The search has ended when there is none. */
bool sigma_curve_wants(const sigma_curve *curve, int step);
/* The factor of the best step so far, or 0 if no step has a finite error. */
double sigma_curve_factor(const sigma_curve *curve);

#endif
