/* What each kernel supplies. The hooks of a spectral law describe it at sigma = 1. */
#ifndef KERNELS_HOOKS_H
#define KERNELS_HOOKS_H

#include "numerics/loops.h"

#include <rffbench/kernel.h>

struct rfb_kernel_hooks {
    /* Optional: sets `tables` to one allocation. Returns false when memory runs out. */
    bool (*prepare)(rfb_kernel *kernel);
    /* Two points, in units of sigma, combine by `rule` into a number c. The kernel is exp(exponent_rate c) if that rate
     * is not 0, and otherwise value(c), or c itself if there is no such hook. */
    pair_rule rule;
    double exponent_rate;
    double (*value)(const rfb_kernel *kernel, double combined);
    double (*slope)(const rfb_kernel *kernel, double combined);   /* the derivative of `value` */
    void (*profile)(const rfb_kernel *kernel, rfb_matrix values); /* `value` in place, before the division by sigma */
    /* A kernel that no rule covers has these three instead. `matrix` gets rows, and scratch memory that is aligned. */
    double (*pair)(const rfb_kernel *kernel, const double *x, const double *y, size_t dim);
    void (*matrix)(const rfb_kernel *kernel, rfb_view x, rfb_view y, rfb_matrix out, void *scratch);
    void (*add_gradient)(const rfb_kernel *kernel, const double *x, const double *y, size_t dim, double weight,
                         double *gradient);

    double envelope_rate; /* log e(x) = envelope_rate |x|^2 */
    double (*draw_coordinate)(rfb_rng *rng);
    double (*coordinate_quantile)(double u);
    double coordinate_variance;                                                           /* before any mixing factor */
    double (*log_density)(const rfb_kernel *kernel, const double *frequency, size_t dim); /* of sigma frequency */
    /* Only for a scale mixture of normals, w = g sqrt(n / u) with u chi-squared: its degrees of freedom n. */
    double (*mixing_degrees)(const rfb_kernel *kernel);
};

extern const rfb_kernel_type gaussian_kernel, laplacian_kernel, cauchy_kernel, matern_kernel, softmax_kernel,
    polynomial_kernel, arccos_kernel;

/* Where rectified and polynomial kernels keep these settings. */
enum { KERNEL_DEGREE, KERNEL_OFFSET };

/* rfb_kernel_scratch_bytes has room for a copy of y and of this many rows of x, with their norms. */
enum { PRODUCT_ROWS = 512 };

double normal_log_density(const rfb_kernel *kernel, const double *frequency, size_t dim);

/* The plain form of one entry of a pairwise matrix, for the points scale x and scale y. */
double combine_points(pair_rule rule, double scale, const double *x, const double *y, size_t dim);

#endif
