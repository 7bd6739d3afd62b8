/* The Gaussian and softmax kernels, which share the law w ~ N(0, I / sigma^2). */
#include "kernels/hooks.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { NORMAL_TRAITS = RFB_KERNEL_SPECTRAL | RFB_KERNEL_RADIAL | RFB_KERNEL_PRODUCT | RFB_KERNEL_NORMAL_LAW };

double normal_log_density(const rfb_kernel *kernel, const double *frequency, size_t dim)
{
    return -0.5 * (combine_points(PAIR_DOT, kernel->sigma, frequency, frequency, dim) + (double)dim * log(2 * M_PI));
}

static const struct rfb_kernel_hooks gaussian_hooks = {
    .rule = PAIR_SQUARED_DISTANCE,
    .exponent_rate = -0.5,
    .draw_coordinate = rfb_rng_normal,
    .coordinate_quantile = gsl_cdf_ugaussian_Pinv,
    .coordinate_variance = 1,
    .log_density = normal_log_density,
};

const rfb_kernel_type gaussian_kernel = {
    .name = "gaussian",
    .summary = "exp(-|x - y|^2 / (2 sigma^2))",
    .traits = NORMAL_TRAITS | RFB_KERNEL_SHIFT_INVARIANT,
    .hooks = &gaussian_hooks,
};

static const struct rfb_kernel_hooks softmax_hooks = {
    .rule = PAIR_DOT,
    .exponent_rate = 1,
    .envelope_rate = 0.5,
    .draw_coordinate = rfb_rng_normal,
    .coordinate_quantile = gsl_cdf_ugaussian_Pinv,
    .coordinate_variance = 1,
    .log_density = normal_log_density,
};

const rfb_kernel_type softmax_kernel = {
    .name = "softmax",
    .summary = "exp(x.y / sigma^2)",
    .traits = NORMAL_TRAITS,
    .hooks = &softmax_hooks,
};
