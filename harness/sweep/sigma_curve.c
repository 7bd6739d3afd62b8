#include "sweep/sigma_curve.h"

#include <math.h>
#include <stdlib.h>

/* The steps in a factor of two, by which the range widens. */
enum { OCTAVE = 2 };

/* Each step away from the median must gain this share of the error, so flat curves end near the median. */
static const double GAIN_PER_STEP = 0.001;
/* Errors within the first ratio are level. Fitting noise can raise an error by a few percent, but not by the second. */
static const double LEVEL = 1.01, CLEARLY_WORSE = 1.05;

double sigma_step_factor(int step)
{
    int odd = step % OCTAVE != 0;
    return ldexp(odd ? M_SQRT2 : 1, (step - odd) / OCTAVE);
}

/* NaN where it is not known. */
static double error_at(const sigma_curve *curve, int step)
{
    return abs(step) <= SIGMA_MOST_STEPS ? curve->errors[step + SIGMA_MOST_STEPS] : NAN;
}

void sigma_curve_init(sigma_curve *curve)
{
    for (int i = 0; i < SIGMA_STEP_COUNT; i++)
        curve->errors[i] = NAN;
}

void sigma_curve_add(sigma_curve *curve, int step, double error)
{
    double *sum = &curve->errors[step + SIGMA_MOST_STEPS];
    *sum = (isnan(*sum) ? 0 : *sum) + (isnan(error) ? INFINITY : error);
}

static double score_at(const sigma_curve *curve, int step)
{
    return error_at(curve, step) * (1 + GAIN_PER_STEP * abs(step));
}

static int best_step(const sigma_curve *curve)
{
    int best = 0;
    for (int distance = 1; distance <= SIGMA_MOST_STEPS; distance++)
        for (int step = distance; step >= -distance; step -= 2 * distance)
            if (score_at(curve, step) < score_at(curve, best))
                best = step;
    return best;
}

static int last_octave(const sigma_curve *curve, int stride)
{
    int step = 0;
    while (!isnan(error_at(curve, step + stride)))
        step += stride;
    return step;
}

bool sigma_curve_wants(const sigma_curve *curve, int step)
{
    if (!isnan(error_at(curve, step)))
        return false;
    if (isnan(error_at(curve, 0)))
        return step == 0 || abs(step) == OCTAVE;
    int best = best_step(curve), narrowest = last_octave(curve, -OCTAVE), widest = last_octave(curve, OCTAVE);
    double least = error_at(curve, best);
    if (least == 0 || isinf(least) || best % OCTAVE != 0)
        return false;

    /* Wide kernels tend to a polynomial fit, so a curve that is level there stays level. But fine detail in the targets
     * shows only at a sigma that resolves it, so the narrow side goes on until the error has clearly risen. */
    bool goes_wider = best == widest && widest < SIGMA_MOST_STEPS;
    bool goes_narrower = error_at(curve, narrowest) < CLEARLY_WORSE * least && narrowest > -SIGMA_MOST_STEPS;
    if (goes_wider || goes_narrower)
        return (goes_wider && step == widest + OCTAVE) || (goes_narrower && step == narrowest - OCTAVE);

    /* The minimum is bracketed. Half an octave towards the better neighbour is worth a look, unless all is level. */
    double below = error_at(curve, best - OCTAVE), above = error_at(curve, best + OCTAVE);
    return fmax(below, above) > LEVEL * least && !isnan(below + above) && step == best + (below < above ? -1 : 1);
}

double sigma_curve_factor(const sigma_curve *curve)
{
    int best = best_step(curve);
    return isfinite(error_at(curve, best)) ? sigma_step_factor(best) : 0;
}
