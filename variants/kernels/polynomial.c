/* The polynomial kernel. It has no spectral law. */
#include "kernels/hooks.h"

#include <math.h>

static const rfb_param params[] = {
    [KERNEL_DEGREE] = {"degree", RFB_PARAM_INTEGER, "2", .low = 1, .high = 100, .summary = "the power"},
    [KERNEL_OFFSET] = {"offset", RFB_PARAM_REAL, "1", .low = 0, .high = INFINITY, .summary = "added before the power"},
    {0},
};

static double value(const rfb_kernel *kernel, double product)
{
    return pow(product + kernel->settings.values[KERNEL_OFFSET], kernel->settings.values[KERNEL_DEGREE]);
}

static double slope(const rfb_kernel *kernel, double product)
{
    double degree = kernel->settings.values[KERNEL_DEGREE];
    return degree * pow(product + kernel->settings.values[KERNEL_OFFSET], degree - 1);
}

static void profile(const rfb_kernel *kernel, rfb_matrix values)
{
    const double *settings = kernel->settings.values;
    double scale = 1 / (kernel->sigma * kernel->sigma);
    loops_for(values.precision)->power(values, scale, settings[KERNEL_OFFSET], (unsigned)settings[KERNEL_DEGREE]);
}

static const struct rfb_kernel_hooks hooks = {.value = value, .slope = slope, .rule = PAIR_DOT, .profile = profile};

const rfb_kernel_type polynomial_kernel = {
    .name = "polynomial",
    .summary = "(x.y / sigma^2 + offset)^degree",
    .params = params,
    .traits = RFB_KERNEL_POLYNOMIAL,
    .hooks = &hooks,
};
