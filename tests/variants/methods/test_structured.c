#include "../trial.h"

#include <stdlib.h>
#include <string.h>

/* The frequencies that a paired map applies, one a row: each pair's angle at a small step along each axis. */
static rfb_matrix implied_frequencies(trial setup)
{
    const double step = 0x1p-10;
    rfb_matrix x = zeros(setup.dim + 1, setup.dim), w = zeros(setup.width / 2, setup.dim);
    for (size_t j = 0; j < setup.dim; j++)
        rfb_matrix_row(x, j + 1)[j] = step;
    rfb_matrix z = trial_features(setup, x);
    for (size_t i = 0; i < w.rows; i++)
        for (size_t j = 0; j < w.cols; j++) {
            const double *from = rfb_matrix_row(z, 0) + 2 * i, *to = rfb_matrix_row(z, j + 1) + 2 * i;
            rfb_matrix_row(w, i)[j] = atan2(from[0] * to[1] - from[1] * to[0], dot(from, to, 2)) / step;
        }
    free(x.data);
    free(z.data);
    return w;
}

Test(sorf, blocks_are_orthogonal_with_norms_of_root_p_over_sigma)
{
    const trial setups[] = {{"sorf", .dim = 64},
                            {"sorf", .dim = 512},
                            {"sorf", "min_pad=1;rounds=1", .dim = 8},
                            {"sorf", "transform=fft", .dim = 70},
                            {"sorf", "transform=fft;min_pad=1;rounds=2", .dim = 6}};
    for (size_t k = 0; k < sizeof setups / sizeof *setups; k++) {
        trial setup = setups[k];
        size_t p = setup.dim;
        setup.sigma = 2;
        setup.width = 2 * (p + 300);
        rfb_matrix w = implied_frequencies(setup);
        double worst = 0;
        for (size_t i = 0; i < w.rows; i++)
            for (size_t j = i / p * p; j <= i; j++)
                worst =
                    fmax(worst, fabs(dot(rfb_matrix_row(w, i), rfb_matrix_row(w, j), p) * 4 / (double)p - (i == j)));
        cr_expect_lt(worst, 1e-10, "set-up %zu", k);
        cr_expect_neq(memcmp(w.data, rfb_matrix_row(w, p), 2 * p * sizeof(double)), 0, "blocks repeat");
        free(w.data);
    }
}

Test(sorf, has_the_bias_of_fixed_norms_which_drawn_radii_reduce)
{
    tally fixed = {0}, drawn = {0};
    for (uint64_t seed = 0; seed < 300; seed++) {
        rfb_matrix pair = normal_rows(2, 16, 1, 1, seed);
        double *y = rfb_matrix_row(pair, 1), norm = sqrt(dot(y, y, 16));
        memset(pair.data, 0, 16 * sizeof *y);
        rfb_copy_scaled(rfb_as_view(pair), 2 / norm, pair);
        for (int i = 0; i < 2; i++) {
            trial setup = {"sorf", i ? "min_pad=16;norms=independent" : "min_pad=16", .dim = 16, .width = 2048,
                           .seed = seed};
            rfb_matrix z = trial_features(setup, pair);
            tally_add(i ? &drawn : &fixed, dot(z.data, rfb_matrix_row(z, 1), z.cols) - exp(-2));
            free(z.data);
        }
        free(pair.data);
    }
    /* Uniform directions of radius 4 give 7! (1/4)^7 J_7(8). */
    expect_mean(fixed, 5040 * pow(0.25, 7) * jn(7, 8) - exp(-2), 0.002, "fixed norms");
    expect_mean(drawn, 0, 0.002, "drawn radii");
}

Test(circulant, each_row_of_a_block_is_the_last_one_shifted_under_the_same_signs)
{
    const size_t dims[] = {2, 7, 12};
    for (size_t k = 0; k < 3; k++) {
        size_t p = dims[k];
        rfb_matrix w = implied_frequencies((trial){"circulant", .dim = p, .width = 700});
        double worst = 0;
        for (size_t i = 0; i < w.rows; i++)
            for (size_t j = 0; j < p; j++) {
                const double *first = rfb_matrix_row(w, i - i % p);
                worst = fmax(worst, fabs(fabs(rfb_matrix_row(w, i)[j]) - fabs(first[(j + p - i % p) % p])));
            }
        cr_expect_lt(worst, 1e-10, "p = %zu", p);
        free(w.data);
    }
}

Test(structured, unbiased_maps_are_right_off_the_axes)
{
    const char *const names[] = {"fastfood", "circulant"};
    const size_t dims[] = {1, 2, 3, 11, 16};
    for (size_t v = 0; v < 2; v++)
        for (size_t k = 0; k < 5; k++) {
            double points[32] = {0};
            for (size_t j = 0; j < dims[k]; j++)
                points[dims[k] + j] = sqrt(2 / (double)dims[k]);
            rfb_matrix pair = rfb_matrix_of(points, 2, dims[k], RFB_FLOAT64);
            trial setup = {names[v], .dim = dims[k], .width = 1001};
            expect_mean(estimates(setup, pair, 200), exp(-1), 0.004, names[v]);
            setup.kernel = "matern";
            if (v == 0)
                expect_mean(estimates(setup, pair, 200), 0.297821, 0.004, "fastfood on Matern");
        }
}

Test(structured, maps_hold_no_dense_matrix)
{
    const char *const names[] = {"sorf", "fastfood", "circulant"};
    for (size_t v = 0; v < 3; v++) {
        fitted model = trial_fit((trial){names[v], .dim = 4096, .width = 16384});
        cr_expect_lt(rfb_map_bytes(model.map), 4 * 16384 * sizeof(double), "%s", names[v]);
        fitted_free(model);
        cr_expect(*trial_describe((trial){names[v], NULL, "laplacian", .dim = 3, .width = 8}).declined);
    }
}

Test(positive, features_are_positive_and_unbiased_on_both_kernels)
{
    double points[] = {0.5, -0.2, 0.1, -0.1, 0.6, 0.3};
    rfb_matrix pair = rfb_matrix_of(points, 2, 3, RFB_FLOAT64);
    for (int orthogonal = 0; orthogonal < 2; orthogonal++) {
        trial setup = {"positive", orthogonal ? NULL : "orthogonal=false", .dim = 3, .width = 500};
        expect_mean(estimates(setup, pair, 200), exp(-0.52), 0.003, "the Gaussian");
        setup.kernel = "softmax";
        expect_mean(estimates(setup, pair, 200), exp(-0.14), 0.004, "the softmax");
        rfb_matrix z = trial_features(setup, pair);
        for (size_t i = 0; i < z.rows * z.cols; i++)
            cr_assert_gt(((double *)z.data)[i], 0);
        free(z.data);
    }
}
