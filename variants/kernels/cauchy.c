/* The Cauchy kernel, with k(x, x) = 1. Each coordinate of w follows Laplace's law. */
#include "kernels/hooks.h"

#include <math.h>

static double quantile(double u)
{
    return copysign(log(2 * (u < 1 - u ? u : 1 - u)), u - 0.5);
}

static double draw(rfb_rng *rng)
{
    return quantile(rfb_rng_uniform(rng));
}

static double log_density(const rfb_kernel *kernel, const double *frequency, size_t dim)
{
    double sum = 0;
    for (size_t i = 0; i < dim; i++)
        sum -= M_LN2 + fabs(kernel->sigma * frequency[i]);
    return sum;
}

static const struct rfb_kernel_hooks hooks = {
    .rule = PAIR_CAUCHY,
    .draw_coordinate = draw,
    .coordinate_quantile = quantile,
    .coordinate_variance = 2,
    .log_density = log_density,
};

const rfb_kernel_type cauchy_kernel = {
    .name = "cauchy",
    .summary = "the product over coordinates of 1 / (1 + (x_i - y_i)^2 / sigma^2)",
    .traits = RFB_KERNEL_SHIFT_INVARIANT | RFB_KERNEL_SPECTRAL | RFB_KERNEL_PRODUCT,
    .hooks = &hooks,
};
