/* The Matern kernel of any order nu. Its law is Student's with 2 nu degrees of freedom: a normal vector times one
 * mixing factor. Below, s is the squared distance in units of sigma. */
#include "kernels/hooks.h"
#include "numerics/quantiles.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_bessel.h>
#include <math.h>

enum { NU };

static const rfb_param params[] = {
    [NU] = {"nu", RFB_PARAM_REAL, "1.5", .low = 0, .high = 1e6, .above_low = true,
            .summary = "smoothness: 0.5 is the exponential kernel, and large values approach the Gaussian"},
    {0},
};

/* Past this order the Bessel function overflows where the kernel is still short of 1. */
static const double LARGEST_BESSEL_ORDER = 30;

static double order(const rfb_kernel *kernel)
{
    return kernel->settings.values[NU];
}

/* k = E exp(-s / 2g) for g ~ Gamma(nu) / nu. In log g the trapezoid rule is exact to rounding at this spacing. */
static double by_mixture(double s, double nu)
{
    double spacing = 0.6 / sqrt(nu), sum = 0, total = 0;
    for (int i = -24; i <= 24; i++) {
        double log_g = i * spacing, excess = expm1(log_g), weight = exp(nu * (log_g - excess));
        sum += weight * exp(-0.5 * s / (1 + excess));
        total += weight;
    }
    return sum / total;
}

static double matern(double s, double nu)
{
    if (isnan(s))
        return s;
    if (nu > LARGEST_BESSEL_ORDER)
        return by_mixture(s, nu);
    /* GSL would report overflow or underflow at either end. */
    double t = sqrt(2 * nu * s);
    if (t > 1000)
        return 0;
    if (t < 1e-8)
        return nu >= 1 ? 1 : 1 + t * t / (4 * (1 - nu)) - tgamma(1 - nu) / tgamma(1 + nu) * pow(t / 2, 2 * nu);
    return 2 * pow(t / 2, nu) / tgamma(nu) * gsl_sf_bessel_Knu_scaled(nu, t) * exp(-t);
}

static bool prepare(rfb_kernel *kernel)
{
    double nu = order(kernel);
    if (nu == 0.5 || nu == 1.5 || nu == 2.5)
        return true;
    kernel->tables = octave_table_new(matern, nu);
    return kernel->tables != NULL;
}

static double value(const rfb_kernel *kernel, double s)
{
    return matern(s, order(kernel));
}

/* The derivative of t^nu K_nu(t) is -t^nu K_(nu - 1)(t). The usual orders have closed forms, which are much faster. */
static double slope(const rfb_kernel *kernel, double s)
{
    double nu = order(kernel), t = sqrt(2 * nu * s);
    if (!(t > 1e-100 && t < 1000))
        return 0;
    if (!kernel->tables)
        return -exp(-t) * (nu < 1 ? 0.5 / t : nu < 2 ? 1.5 : (1 + t) * 5 / 6);
    if (nu > 1)
        return -nu / (2 * (nu - 1)) * matern(s * nu / (nu - 1), nu - 1);
    return -nu * pow(t / 2, nu - 1) / tgamma(nu) * gsl_sf_bessel_Knu_scaled(1 - nu, t) * exp(-t);
}

static void profile(const rfb_kernel *kernel, rfb_matrix values)
{
    const vector_loops *loops = loops_for(values.precision);
    double nu = order(kernel), scale = 1 / (kernel->sigma * kernel->sigma);
    if (kernel->tables)
        loops->look_up(values, scale, kernel->tables);
    else
        loops->damped_quadratic(values, 2 * nu * scale, nu > 1 ? 1 : 0, nu > 2 ? 1.0 / 3 : 0);
}

static double log_density(const rfb_kernel *kernel, const double *frequency, size_t dim)
{
    double nu = order(kernel), half = (double)dim / 2;
    double square = combine_points(PAIR_DOT, kernel->sigma, frequency, frequency, dim);
    return log_gamma(nu + half) - log_gamma(nu) - half * log(2 * nu * M_PI) - (nu + half) * log1p(square / (2 * nu));
}

static double mixing_degrees(const rfb_kernel *kernel)
{
    return 2 * order(kernel);
}

static const struct rfb_kernel_hooks hooks = {
    .prepare = prepare,
    .value = value,
    .slope = slope,
    .rule = PAIR_SQUARED_DISTANCE,
    .profile = profile,
    .draw_coordinate = rfb_rng_normal,
    .coordinate_quantile = gsl_cdf_ugaussian_Pinv,
    .coordinate_variance = 1,
    .log_density = log_density,
    .mixing_degrees = mixing_degrees,
};

const rfb_kernel_type matern_kernel = {
    .name = "matern",
    .summary = "2^(1 - nu) / Gamma(nu) t^nu K_nu(t), with t = sqrt(2 nu) |x - y| / sigma",
    .params = params,
    .traits = RFB_KERNEL_SHIFT_INVARIANT | RFB_KERNEL_SPECTRAL | RFB_KERNEL_RADIAL,
    .hooks = &hooks,
};
