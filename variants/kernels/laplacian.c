/* The Laplacian kernel in the 1-norm. Each coordinate of w follows Cauchy's law. */
#include "kernels/hooks.h"

#include <math.h>

static double quantile(double u)
{
    return tan(M_PI * (u - 0.5));
}

/* The slope of a uniform point in the disc, which costs less than a tangent. */
static double draw(rfb_rng *rng)
{
    for (;;) {
        double across = rfb_rng_uniform(rng), up = 2 * rfb_rng_uniform(rng) - 1;
        if (across * across + up * up < 1)
            return up / across;
    }
}

static double log_density(const rfb_kernel *kernel, const double *frequency, size_t dim)
{
    double sum = 0;
    for (size_t i = 0; i < dim; i++)
        sum -= log(M_PI) + log1p(pow(kernel->sigma * frequency[i], 2));
    return sum;
}

static const struct rfb_kernel_hooks hooks = {
    .rule = PAIR_L1_DISTANCE,
    .exponent_rate = -1,
    .draw_coordinate = draw,
    .coordinate_quantile = quantile,
    .coordinate_variance = INFINITY,
    .log_density = log_density,
};

const rfb_kernel_type laplacian_kernel = {
    .name = "laplacian",
    .summary = "exp(-|x - y|_1 / sigma); the Euclidean form is matern with nu = 0.5",
    .traits =
        RFB_KERNEL_SHIFT_INVARIANT | RFB_KERNEL_SPECTRAL | RFB_KERNEL_PRODUCT | RFB_KERNEL_L1_NORM | RFB_KERNEL_BINNED,
    .hooks = &hooks,
};
