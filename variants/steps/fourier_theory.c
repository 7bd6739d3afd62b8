/* The variance of Fourier features, and a bound on their uniform error. */
#include <math.h>
#include <rffbench/theory.h>

/* The tight tail bounds of Sutherland and Schneider (2015) on the uniform error of independent Fourier features,
 *   P(sup >= eps) <= beta (s l / eps)^power exp(-D eps^2 / (spread min(1, base + slope eps))),
 * integrated over eps to bound its mean. Here l is the set's diameter and s^2 = E |w|^2. */
typedef struct {
    double beta, power, spread, base, slope;
    double reach, width; /* s l, and D */
} tail_bound;

/* The proof covers the set with balls, and even the smallest set takes one. So past eps = s l, the bound is that of a
 * set with diameter eps / s, and does not vanish with l. */
static double log_tail(const tail_bound *bound, double eps)
{
    double variance = fmin(1, bound->base + bound->slope * eps);
    return log(bound->beta) + bound->power * log(fmax(1, bound->reach / eps)) -
           bound->width * eps * eps / (bound->spread * variance);
}

/* The eps at which the bound, which only falls, has this logarithm. */
static double solve_tail(const tail_bound *bound, double level)
{
    double low = 0, high = 1;
    while (log_tail(bound, high) > level)
        high *= 2;
    for (int step = 0; step < 40; step++) {
        double middle = (low + high) / 2;
        if (log_tail(bound, middle) > level)
            low = middle;
        else
            high = middle;
    }
    return high;
}

/* The integral of min(1, bound), by Simpson's rule from where the bound is 1 to where it is negligible. */
static double integrate_tail(const tail_bound *bound)
{
    enum { INTERVALS = 256 };
    double first = solve_tail(bound, 0), step = (solve_tail(bound, -25) - first) / INTERVALS, sum = 1;
    for (int i = 1; i < INTERVALS; i++)
        sum += (i % 2 ? 4 : 2) * exp(log_tail(bound, first + i * step));
    return first + sum * step / 3;
}

static double mean_bound(const rfb_problem *problem, tail_bound bound, double diameter)
{
    bound.reach = sqrt(rfb_kernel_second_moment(problem->kernel, problem->dim)) * diameter;
    bound.width = (double)problem->width;
    return isfinite(bound.reach) ? integrate_tail(&bound) : NAN;
}

static double paired_bound(const rfb_problem *problem, double diameter, double cosine_variance)
{
    /* At an odd D the pairs are joined by a lone cosine, which neither bound covers. */
    if (problem->width % 2 != 0)
        return NAN;
    double d = (double)problem->dim;
    double beta = (pow(d / 2, -d / (d + 2)) + pow(d / 2, 2 / (d + 2))) * pow(2, (6 * d + 2) / (d + 2));
    tail_bound bound = {beta, 2 * d / (d + 2), 8 * (d + 2), cosine_variance, 1.0 / 3};
    return mean_bound(problem, bound, diameter);
}

static double offset_bound(const rfb_problem *problem, double diameter, double cosine_variance)
{
    double d = (double)problem->dim;
    double beta = (pow(d, -d / (d + 1)) + pow(d, 1 / (d + 1))) * pow(2, (5 * d + 1) / (d + 1)) * pow(3, d / (d + 1));
    tail_bound bound = {beta, 2 * d / (d + 1), 32 * (d + 1), 1.0 / 8 + cosine_variance / 4, 1.0 / 6};
    return mean_bound(problem, bound, diameter);
}

/* The estimate is the sum of a_j cos(w_j.t), with a_j = 2/D for a pair and 1/D for a lone cosine, and each lone cosine
 * adds the noise of its phase. Returns the sum of (D a_j)^2. */
static double weigh_cosines(rfb_fourier_form form, size_t width, rfb_theory *theory)
{
    size_t count = rfb_frequency_count(form, width), pairs = width - count;
    double lone = (double)(count - pairs), square = (double)width * (double)width;
    double own = 4 * (double)pairs + lone;
    theory->weights[RFB_TERM_COSINE] = own / square;
    theory->weights[RFB_TERM_PHASE] = lone / square;
    return own;
}

bool rfb_independent_theory(const rfb_problem *problem, rfb_fourier_form form, rfb_theory *theory)
{
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_SPECTRAL))
        return false;
    weigh_cosines(form, problem->width, theory);
    if (rfb_kernel_has(problem->kernel, RFB_KERNEL_SHIFT_INVARIANT))
        theory->uniform_bound = form == RFB_FORM_PAIRED ? paired_bound : offset_bound;
    return true;
}

bool rfb_orthogonal_theory(const rfb_problem *problem, rfb_fourier_form form, rfb_theory *theory)
{
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_NORMAL_LAW))
        return false;
    size_t width = problem->width;
    double own = weigh_cosines(form, width, theory);
    /* Frequencies covary only within a block of d, and the last block may be short. */
    size_t block_columns = form == RFB_FORM_PAIRED ? 2 * problem->dim : problem->dim, rest = width % block_columns;
    double by_block = (double)(width - rest) * (double)block_columns + (double)rest * (double)rest;
    theory->weights[RFB_TERM_ORTHOGONAL] = (by_block - own) / ((double)width * (double)width);
    return true;
}
