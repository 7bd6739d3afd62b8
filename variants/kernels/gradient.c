/* A kernel's gradient, by the chain rule through the number that its two points combine into. */
#include <rffbench/gradient.h>

#include "kernels/hooks.h"

#include <math.h>

/* The derivative of `combined` in x, one coordinate of the first point. Both are in units of sigma. */
static double combined_slope(pair_rule rule, double combined, double x, double y)
{
    if (rule == PAIR_DOT)
        return y;
    if (rule == PAIR_SQUARED_DISTANCE)
        return 2 * (x - y);
    if (rule == PAIR_L1_DISTANCE)
        return (x > y) - (x < y);
    return -2 * (x - y) * combined / (1 + (x - y) * (x - y));
}

void rfb_kernel_add_gradient(const rfb_kernel *kernel, const double *x, const double *y, size_t dim, double weight,
                             double *gradient)
{
    const struct rfb_kernel_hooks *hooks = kernel->type->hooks;
    if (hooks->add_gradient) {
        hooks->add_gradient(kernel, x, y, dim, weight, gradient);
        return;
    }
    pair_rule rule = hooks->rule;
    double scale = 1 / kernel->sigma, combined = combine_points(rule, scale, x, y, dim);
    if (hooks->exponent_rate != 0)
        weight *= hooks->exponent_rate * exp(hooks->exponent_rate * combined);
    else if (hooks->slope)
        weight *= hooks->slope(kernel, combined);
    for (size_t k = 0; k < dim; k++)
        gradient[k] += weight * scale * combined_slope(rule, combined, scale * x[k], scale * y[k]);
}
