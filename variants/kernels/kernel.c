/* The kernel table, the life of a kernel, and its spectral law at any sigma. */
#include "kernels/hooks.h"
#include "numerics/quantiles.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const rfb_kernel_type *const types[] = {
    &gaussian_kernel, &laplacian_kernel,  &cauchy_kernel, &matern_kernel,
    &softmax_kernel,  &polynomial_kernel, &arccos_kernel,
};

const rfb_kernel_type *rfb_kernel_type_at(size_t index)
{
    return index < sizeof types / sizeof(const rfb_kernel_type *) ? types[index] : NULL;
}

const rfb_kernel_type *rfb_kernel_type_find(const char *name)
{
    for (size_t i = 0; name && rfb_kernel_type_at(i); i++)
        if (strcmp(types[i]->name, name) == 0)
            return types[i];
    return NULL;
}

rfb_kernel *rfb_kernel_new(const rfb_kernel_type *type, double sigma, const rfb_settings *settings, rfb_error *error)
{
    if (!type) {
        rfb_fail(error, RFB_INVALID, "no kernel was given");
        return NULL;
    }
    /* Within these, sigma^2 and its inverse are ordinary numbers. */
    if (!(sigma >= 1e-150 && sigma <= 1e150)) {
        rfb_fail(error, RFB_INVALID, "sigma must be a positive number from 1e-150 to 1e150, not %g", sigma);
        return NULL;
    }
    rfb_kernel *kernel = malloc(sizeof *kernel);
    if (kernel) {
        *kernel = (rfb_kernel){type, sigma, settings ? *settings : rfb_settings_default(type->params), NULL};
        if (!type->hooks->prepare || type->hooks->prepare(kernel))
            return kernel;
    }
    free(kernel);
    rfb_out_of_memory(error);
    return NULL;
}

rfb_kernel *rfb_kernel_by_name(const char *name, double sigma, const char *params, rfb_error *error)
{
    const rfb_kernel_type *type = rfb_kernel_type_find(name);
    if (!type) {
        rfb_fail(error, RFB_INVALID, "unknown kernel \"%.60s\"", name ? name : "");
        return NULL;
    }
    rfb_settings settings;
    if (rfb_settings_parse(type->params, params, &settings, error) != RFB_OK)
        return NULL;
    return rfb_kernel_new(type, sigma, &settings, error);
}

void rfb_kernel_free(rfb_kernel *kernel)
{
    if (kernel)
        free(kernel->tables);
    free(kernel);
}

unsigned rfb_kernel_degree(const rfb_kernel *kernel)
{
    return (unsigned)kernel->settings.values[KERNEL_DEGREE];
}

double rfb_kernel_offset(const rfb_kernel *kernel)
{
    return kernel->settings.values[KERNEL_OFFSET];
}

double rfb_kernel_value(const rfb_kernel *kernel, const double *x, const double *y, size_t dim)
{
    const struct rfb_kernel_hooks *hooks = kernel->type->hooks;
    if (hooks->pair)
        return hooks->pair(kernel, x, y, dim);
    double combined = combine_points(hooks->rule, 1 / kernel->sigma, x, y, dim);
    if (hooks->exponent_rate != 0)
        return exp(hooks->exponent_rate * combined);
    return hooks->value ? hooks->value(kernel, combined) : combined;
}

/* A mixture with few degrees of freedom gives factors that overflow. Capping them changes the kernel only between
 * points closer than about 1e-15 sigma. */
static const double LARGEST_MIXING = 1e16;

static double mixing_degrees(const rfb_kernel *kernel)
{
    return kernel->type->hooks->mixing_degrees(kernel);
}

static double mixing_factor(const rfb_kernel *kernel, double chi_squared)
{
    return fmin(sqrt(mixing_degrees(kernel) / chi_squared), LARGEST_MIXING);
}

static double draw_mixing(const rfb_kernel *kernel, rfb_rng *rng)
{
    return rfb_kernel_is_mixture(kernel) ? mixing_factor(kernel, rfb_rng_chi_squared(rng, mixing_degrees(kernel))) : 1;
}

double rfb_kernel_log_envelope(const rfb_kernel *kernel, double squared_norm)
{
    double rate = kernel->type->hooks->envelope_rate;
    return rate == 0 ? 0 : rate * squared_norm / (kernel->sigma * kernel->sigma);
}

void rfb_kernel_draw(const rfb_kernel *kernel, rfb_rng *rng, rfb_matrix frequencies)
{
    double (*draw)(rfb_rng *) = kernel->type->hooks->draw_coordinate;
    for (size_t i = 0; i < frequencies.rows; i++) {
        double *frequency = rfb_matrix_row(frequencies, i), scale = draw_mixing(kernel, rng) / kernel->sigma;
        for (size_t j = 0; j < frequencies.cols; j++)
            frequency[j] = scale * draw(rng);
    }
}

double rfb_kernel_second_moment(const rfb_kernel *kernel, size_t dim)
{
    double variance = kernel->type->hooks->coordinate_variance;
    if (rfb_kernel_is_mixture(kernel))
        variance *= mixing_degrees(kernel) > 2 ? mixing_degrees(kernel) / (mixing_degrees(kernel) - 2) : INFINITY;
    return (double)dim * variance / (kernel->sigma * kernel->sigma);
}

double rfb_kernel_log_density(const rfb_kernel *kernel, const double *frequency, size_t dim)
{
    return kernel->type->hooks->log_density(kernel, frequency, dim) + (double)dim * log(kernel->sigma);
}

bool rfb_kernel_is_mixture(const rfb_kernel *kernel)
{
    return kernel->type->hooks->mixing_degrees != NULL;
}

double rfb_kernel_mixing_quantile(const rfb_kernel *kernel, double u)
{
    if (!rfb_kernel_is_mixture(kernel))
        return 1;
    /* The factor falls as the chi-squared variable grows. */
    return mixing_factor(kernel, chi_squared_quantile(fmin(1 - u, 1 - 0x1p-53), mixing_degrees(kernel)));
}

double rfb_kernel_coordinate_quantile(const rfb_kernel *kernel, double u)
{
    return kernel->type->hooks->coordinate_quantile(u) / kernel->sigma;
}

double rfb_kernel_draw_radius(const rfb_kernel *kernel, rfb_rng *rng, size_t dim)
{
    double mixing = draw_mixing(kernel, rng);
    return mixing * sqrt(rfb_rng_chi_squared(rng, (double)dim)) / kernel->sigma;
}

double rfb_kernel_radius_quantile(const rfb_kernel *kernel, double u, size_t dim)
{
    if (!rfb_kernel_is_mixture(kernel))
        return sqrt(chi_squared_quantile(u, (double)dim)) / kernel->sigma;
    double degrees = mixing_degrees(kernel);
    double radius = sqrt(degrees * chi_squared_ratio_quantile(u, (double)dim, degrees));
    return fmin(radius, LARGEST_MIXING * sqrt((double)dim)) / kernel->sigma;
}

double rfb_kernel_fixed_radius(const rfb_kernel *kernel, size_t dim)
{
    /* A rectified kernel sees the radii only through E |w|^(2 degree). */
    if (rfb_kernel_has(kernel, RFB_KERNEL_RECTIFIED) && rfb_kernel_degree(kernel) == 2)
        return pow((double)dim * (double)(dim + 2), 0.25) / kernel->sigma;
    return sqrt(rfb_kernel_second_moment(kernel, dim));
}
