/* Exact kernel values: the plain path against formulas, and the tuned path against the plain one. */
#include "../trial.h"

#include <stdlib.h>

/* The tuned path's matrix in float64, from rows that are first rounded, in place, to `precision`. */
static rfb_matrix tuned_matrix(const rfb_kernel *kernel, rfb_matrix x, rfb_matrix y, rfb_precision precision)
{
    rfb_matrix left = zeros(x.rows, x.cols), right = zeros(y.rows, y.cols), out = zeros(x.rows, y.rows);
    rfb_matrix wide = zeros(x.rows, y.rows);
    left.precision = right.precision = out.precision = precision;
    rfb_copy_scaled(rfb_as_view(x), 1, left);
    rfb_copy_scaled(rfb_as_view(left), 1, x);
    rfb_copy_scaled(rfb_as_view(y), 1, right);
    rfb_copy_scaled(rfb_as_view(right), 1, y);
    void *scratch = malloc(rfb_kernel_scratch_bytes(x.rows, y.rows, x.cols));
    rfb_kernel_matrix(kernel, rfb_as_view(left), rfb_as_view(right), out, scratch);
    rfb_copy_scaled(rfb_as_view(out), 1, wide);
    free(scratch);
    free(left.data);
    free(right.data);
    free(out.data);
    return wide;
}

static void expect_tuned_is_plain(const rfb_kernel *kernel, rfb_matrix x, rfb_matrix y, rfb_precision precision)
{
    rfb_matrix tuned = tuned_matrix(kernel, x, y, precision);
    double worst = 0;
    for (size_t i = 0; i < x.rows; i++)
        for (size_t j = 0; j < y.rows; j++) {
            double plain = rfb_kernel_value(kernel, rfb_matrix_row(x, i), rfb_matrix_row(y, j), x.cols);
            double gap = fabs(rfb_matrix_row(tuned, i)[j] - plain) / fmax(1, fabs(plain));
            worst = isnan(gap) ? INFINITY : fmax(worst, gap);
        }
    cr_expect_leq(worst, precision == RFB_FLOAT64 ? 1e-12 : 1e-5, "%s (%g), d = %zu, %s: off by %g", kernel->type->name,
                  kernel->settings.values[0], x.cols, rfb_precision_name(precision), worst);
    free(tuned.data);
}

Test(kernels, each_is_its_formula)
{
    const double x[] = {4, 2}, y[] = {1, -2};
    const struct {
        const char *name, *params;
        double value;
    } cases[] = {
        {"gaussian", NULL, exp(-0.5)},
        {"laplacian", NULL, exp(-7.0 / 5)},
        {"cauchy", NULL, 1 / (1.36 * 1.64)},
        {"matern", "nu=0.5", exp(-1)},
        {"matern", NULL, (1 + sqrt(3)) * exp(-sqrt(3))},
        {"matern", "nu=2.5", (1 + sqrt(5) + 5.0 / 3) * exp(-sqrt(5))},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        rfb_kernel *kernel = rfb_kernel_by_name(cases[i].name, 5, cases[i].params, NULL);
        cr_expect_float_eq(rfb_kernel_value(kernel, x, y, 2), cases[i].value, 1e-14, "%s", cases[i].name);
        cr_expect_eq(rfb_kernel_value(kernel, x, x, 2), 1, "%s", cases[i].name);
        rfb_kernel_free(kernel);
    }
    rfb_kernel *softmax = rfb_kernel_by_name("softmax", 5, NULL, NULL);
    rfb_kernel *cubic = rfb_kernel_by_name("polynomial", 5, "degree=3;offset=2", NULL);
    cr_expect_float_eq(rfb_kernel_value(softmax, x, x, 2), exp(0.8), 1e-14);
    cr_expect_float_eq(rfb_kernel_value(cubic, x, x, 2), 2.8 * 2.8 * 2.8, 1e-13);
    rfb_kernel_free(softmax);
    rfb_kernel_free(cubic);
}

Test(kernels, matrices_agree_with_single_values_across_every_block_size)
{
    static const size_t shapes[][3] = {{1, 1, 1}, {35, 261, 3}, {7, 19, 40}, {515, 5, 41}, {3, 67, 1025}};
    const rfb_kernel_type *type;
    for (size_t k = 0; (type = rfb_kernel_type_at(k)); k++)
        for (size_t i = 0; i < sizeof shapes / sizeof *shapes * 2; i++) {
            const size_t *shape = shapes[i / 2];
            double dim = (double)shape[2], sigma = 1.3 * (type->traits & RFB_KERNEL_L1_NORM ? dim : sqrt(dim));
            rfb_kernel *kernel = rfb_kernel_new(type, sigma, NULL, NULL);
            rfb_matrix x = normal_rows(shape[0], shape[2], 1, 1, 0), y = normal_rows(shape[1], shape[2], 1, 1, 1);
            /* A kernel with a kink at 0 magnifies any error in the distance of equal points. */
            rfb_copy_scaled(rfb_view_of(x.data, 1, x.cols, RFB_FLOAT64), 1, rfb_matrix_block(y, 0, 0, 1, y.cols));
            expect_tuned_is_plain(kernel, x, y, i % 2 ? RFB_FLOAT32 : RFB_FLOAT64);
            free(x.data);
            free(y.data);
            rfb_kernel_free(kernel);
        }
}

Test(kernels, points_far_from_the_origin_lose_nothing)
{
    rfb_kernel *kernel = rfb_kernel_by_name("gaussian", 1, NULL, NULL);
    for (size_t dim = 1; dim <= 100; dim *= 100)
        for (rfb_precision precision = RFB_FLOAT64; precision <= RFB_FLOAT32; precision++) {
            /* The last point, at the origin, keeps any common centre far from the first two. */
            rfb_matrix x = zeros(3, dim);
            for (size_t j = 0; j < 2 * dim; j++)
                rfb_set(x, j / dim, j % dim, (precision == RFB_FLOAT64 ? 1e8 : 1e4) + (j == dim));
            rfb_matrix tuned = tuned_matrix(kernel, x, x, precision);
            cr_expect_float_eq(rfb_matrix_row(tuned, 0)[1], 0.606531, 1e-6, "d = %zu", dim);
            free(tuned.data);
            free(x.data);
        }
    rfb_kernel_free(kernel);
}

Test(kernels, points_whose_squares_overflow_spoil_no_entry)
{
    rfb_kernel *kernel = rfb_kernel_by_name("gaussian", 10, NULL, NULL);
    for (rfb_precision precision = RFB_FLOAT64; precision <= RFB_FLOAT32; precision++) {
        rfb_matrix x = normal_rows(20, 50, 1, 1, 0);
        for (size_t j = 0; j < 2 * x.cols; j++)
            rfb_set(x, j / x.cols, j % x.cols, precision == RFB_FLOAT64 ? 1e200 : 1e30);
        expect_tuned_is_plain(kernel, x, x, precision);
        free(x.data);
    }
    rfb_kernel_free(kernel);
}

/* By K_nu(t) = the integral over all u of exp(nu u - t cosh u) / 2, which the code under test does not use. */
static double matern_by_integral(double nu, double distance)
{
    long double t = sqrtl(2.0L * nu) * distance, step = 0.25L / sqrtl(1 + hypotl(nu, t)), sum = 0;
    long double log_factor = nu * logl(t / 2) - lgammal(nu), peak = asinhl(nu / t);
    for (int i = -1000; i <= 1000; i++) {
        long double u = peak + i * step;
        sum += expl(log_factor + nu * u - t * coshl(u));
    }
    return (double)(sum * step);
}

Test(kernels, matern_is_right_at_any_order_and_distance)
{
    static const double orders[] = {0.01, 0.1, 0.5, 0.9999, 1, 1.5, 2, 2.5, 7.3, 30, 30.1, 200, 1e4};
    double distances[] = {1e-15, 1e-9, 3e-8, 1e-5, 1e-3, 0.1, 1, 2.5, 6, 30, 1000, 1e9};
    rfb_matrix points = rfb_matrix_of(distances, sizeof distances / sizeof *distances, 1, RFB_FLOAT64);
    rfb_matrix origin = zeros(1, 1);
    for (size_t k = 0; k < sizeof orders / sizeof *orders; k++) {
        rfb_kernel *kernel = rfb_kernel_new(rfb_kernel_type_find("matern"), 1, &(rfb_settings){{orders[k]}}, NULL);
        for (size_t i = 0; i < points.rows; i++) {
            double value = rfb_kernel_value(kernel, origin.data, &distances[i], 1);
            double truth = matern_by_integral(orders[k], distances[i]);
            cr_expect_float_eq(value, truth, 1e-12, "nu = %g at %g: %.17g, not %.17g", orders[k], distances[i], value,
                               truth);
        }
        expect_tuned_is_plain(kernel, origin, points, RFB_FLOAT64);
        expect_tuned_is_plain(kernel, origin, points, RFB_FLOAT32);
        expect_tuned_is_plain(kernel, origin, origin, RFB_FLOAT64);
        rfb_kernel_free(kernel);
    }
    free(origin.data);
}
