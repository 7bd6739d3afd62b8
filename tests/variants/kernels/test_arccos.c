/* The arc-cosine kernels where they are hard to compute, and the variance of their features. */
#include "../trial.h"

#include <stdlib.h>

static rfb_kernel *arccos(unsigned order)
{
    return rfb_kernel_new(rfb_kernel_type_find("arccos"), 1, &(rfb_settings){{order}}, NULL);
}

/* Holds the plain path, and the tuned one in each precision, to the value at two rows of three columns. */
static void expect_value(unsigned order, const double rows[6], double expected, double tolerance, bool in_float32)
{
    rfb_kernel *kernel = arccos(order);
    cr_expect_float_eq(rfb_kernel_value(kernel, rows, rows + 3, 3), expected, tolerance, "order %u", order);
    void *scratch = malloc(rfb_kernel_scratch_bytes(2, 2, 3));
    for (int narrow = 0; narrow <= in_float32; narrow++) {
        double room[6], values[4];
        rfb_precision precision = narrow ? RFB_FLOAT32 : RFB_FLOAT64;
        rfb_matrix x = rfb_matrix_of(room, 2, 3, precision), out = rfb_matrix_of(values, 2, 2, precision);
        rfb_copy_scaled(rfb_view_of(rows, 2, 3, RFB_FLOAT64), 1, x);
        rfb_kernel_matrix(kernel, rfb_as_view(x), rfb_as_view(x), out, scratch);
        double found = rfb_get(rfb_as_view(out), 0, 1);
        cr_expect_float_eq(found, expected, narrow ? 2e-6 : tolerance, "order %u, %s: %.17g, not %.17g", order,
                           rfb_precision_name(precision), found, expected);
    }
    free(scratch);
    rfb_kernel_free(kernel);
}

static double reference_rows[] = {0.6, -0.3, 0.5, 0.2, 0.7, 0.4};

Test(arccos, each_order_is_its_formula)
{
    expect_value(0, reference_rows, 0.550594, 1e-6, true);
    expect_value(1, reference_rows, 0.278996, 1e-6, true);
    expect_value(2, reference_rows, 0.351344, 1e-6, true);
}

Test(arccos, nearly_parallel_and_opposite_rows_keep_their_digits)
{
    static const double small_angles[] = {0, 1e-12, 1e-8, 1e-6, 1e-4, 3e-3, 5e-3, 0.1, 0.13};
    for (size_t i = 0; i < 2 * sizeof small_angles / sizeof *small_angles; i++) {
        double t = i % 2 ? M_PI - small_angles[i / 2] : small_angles[i / 2], c = cos(t), s = sin(t);
        const double rows[] = {0.6, 0.8, 0, 0.6 * c, 0.8 * c, s};
        expect_value(0, rows, 1 - t / M_PI, 3e-14, true);
        expect_value(1, rows, (s + (M_PI - t) * c) / M_PI, 3e-15, true);
        expect_value(2, rows, (3 * s * c + (M_PI - t) * (1 + 2 * c * c)) / M_PI, 1e-14, true);
    }
}

Test(arccos, only_a_zero_row_has_no_direction)
{
    for (unsigned order = 0; order <= 2; order++) {
        expect_value(order, (double[]){0, 0, 0, 1, 2, 3}, 0, 0, true);
        expect_value(order, (double[6]){0}, 0, 0, true);
    }
    expect_value(0, (double[]){1e-30, 0, 0, 1e30, 1e30, 0}, 0.75, 1e-15, true);
    expect_value(0, (double[]){1e-200, 0, 0, 1e200, 1e200, 0}, 0.75, 1e-15, false);
}

Test(arccos, a_zero_row_has_zero_features)
{
    static const char *const variants[] = {"iid", "orf", "sorf", "fastfood", "circulant", "qmc", "nystrom"};
    rfb_matrix train = normal_rows(9, 3, 1, 1, 0), origin = zeros(1, 3);
    for (size_t i = 0; i < sizeof variants / sizeof *variants; i++) {
        rfb_matrix z =
            trial_features((trial){variants[i], "", "arccos", "order=0", .width = 9, .train = train}, origin);
        cr_expect_eq(dot(z.data, z.data, z.cols), 0, "%s", variants[i]);
        free(z.data);
    }
    free(train.data);
    free(origin.data);
}

Test(arccos, independent_features_have_the_variance_of_theory)
{
    enum { WIDTH = 400000 };
    static const char *const orders[] = {"order=0", "order=1", "order=2"};
    static const double by_formula[] = {0.798034, 0.624848};
    rfb_matrix pair = rfb_matrix_of(reference_rows, 2, 3, RFB_FLOAT64);
    for (unsigned order = 0; order <= 2; order++) {
        rfb_kernel *kernel = arccos(order);
        void *scratch = aligned_alloc(64, (rfb_theory_scratch_bytes(2, 2, 3) / 64 + 1) * 64);
        double terms[4], exact = rfb_kernel_value(kernel, reference_rows, reference_rows + 3, 3);
        rfb_theory_term_matrix(RFB_TERM_RECTIFIED, kernel, rfb_as_view(pair), rfb_as_view(pair),
                               rfb_matrix_of(terms, 2, 2, RFB_FLOAT64), scratch);
        if (order < 2)
            cr_expect_float_eq(terms[1], by_formula[order], 2e-6);

        rfb_matrix z = trial_features((trial){"iid", "", "arccos", orders[order], .dim = 3, .width = WIDTH}, pair);
        tally squares = {0};
        for (size_t j = 0; j < WIDTH; j++)
            tally_add(&squares, pow(WIDTH * rfb_matrix_row(z, 0)[j] * rfb_matrix_row(z, 1)[j] - exact, 2));
        expect_mean(squares, terms[1], 0.05 * terms[1], orders[order]);
        free(z.data);
        free(scratch);
        rfb_kernel_free(kernel);
    }
}
