/* The logarithm y of a gamma or beta-prime variable has a log-concave density, so Newton's method on the logarithm of
 * either tail converges from any start. The tails are the series and continued fractions of DLMF 8.7, 8.9 and 8.17. */
#include "numerics/quantiles.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

enum { MAX_TERMS = 1000000, MAX_STEPS = 200 };

/* The density of y, and whichever of its tails can be computed without cancellation. */
typedef struct {
    double log_density, log_tail;
    bool is_upper;
} law_point;

/* b0 + a1 / (b1 + a2 / (b2 + ...)), by Lentz's method. It starts as {b0, b0, 0}. */
typedef struct {
    double value, forward, backward;
} fraction;

/* Returns whether the value still moves. */
static bool fraction_extend(fraction *f, double a, double b)
{
    double denominator = b + a * f->backward, numerator = b + a / f->forward;
    f->backward = 1 / (denominator == 0 ? 1e-150 : denominator);
    f->forward = numerator == 0 ? 1e-150 : numerator;
    f->value *= f->forward * f->backward;
    return fabs(f->forward * f->backward - 1) > 2 * DBL_EPSILON;
}

double log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

static law_point gamma_point(double y, const double *shape)
{
    double a = shape[0], x = exp(y), log_density = a * y - x - log_gamma(a);
    if (x < a + 1) {
        double term = 1 / a, sum = term;
        for (int n = 1; n < MAX_TERMS && term > sum * DBL_EPSILON; n++) {
            term *= x / (a + n);
            sum += term;
        }
        return (law_point){log_density, log_density + log(sum), false};
    }
    fraction f = {x + 1 - a, x + 1 - a, 0};
    for (int n = 1; n < MAX_TERMS; n++)
        if (!fraction_extend(&f, n * (a - n), x + 2 * n + 1 - a))
            break;
    return (law_point){log_density, log_density - log(f.value), true};
}

static double log_logistic(double y)
{
    return fmin(y, 0) - log1p(exp(-fabs(y)));
}

static law_point beta_prime_point(double y, const double *shapes)
{
    bool is_upper = y > log((shapes[0] + 1) / (shapes[1] + 1));
    double a = shapes[is_upper], b = shapes[!is_upper];
    y = is_upper ? -y : y;

    double x = exp(log_logistic(y));
    double log_density = a * log_logistic(y) + b * log_logistic(-y) + log_gamma(a + b) - log_gamma(a) - log_gamma(b);
    fraction f = {1, 1, 0};
    for (int n = 1; n < MAX_TERMS; n++) {
        bool moved = fraction_extend(&f, -(a + n - 1) * (a + b + n - 1) * x / ((a + 2 * n - 2) * (a + 2 * n - 1)), 1);
        if (!fraction_extend(&f, n * (b - n) * x / ((a + 2 * n - 1) * (a + 2 * n)), 1) && !moved)
            break;
    }
    return (law_point){log_density, log_density - log(a * f.value), is_upper};
}

static double invert(law_point (*law)(double, const double *), const double *shapes, double y, double u)
{
    bool upper = u > 0.5;
    double target = upper ? log1p(-u) : log(u), reach = 1;
    for (int i = 0; i < MAX_STEPS; i++) {
        law_point point = law(y, shapes);
        double log_tail = point.is_upper == upper ? point.log_tail : log(-expm1(point.log_tail));
        double step = (upper ? log_tail - target : target - log_tail) * exp(log_tail - point.log_density);
        /* A long first step could land where exp(y) overflows. */
        y += fmax(-reach, fmin(step, reach));
        reach *= 2;
        if (fabs(step) < 1e-10)
            break;
    }
    return exp(y);
}

double chi_squared_quantile(double u, double degrees)
{
    double shape = degrees / 2;
    return 2 * invert(gamma_point, &shape, log(shape), u);
}

double chi_squared_ratio_quantile(double u, double above, double below)
{
    const double shapes[] = {above / 2, below / 2};
    return invert(beta_prime_point, shapes, log(above / below), u);
}
