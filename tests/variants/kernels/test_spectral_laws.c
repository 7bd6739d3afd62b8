/* Each kernel describes its law in several ways: draws, quantiles, radii, moments and a density. They must agree. */
#include "../trial.h"

#include <stdlib.h>

enum { DRAWS = 20000, DIM = 3 };

static void for_each_law(void (*check)(const rfb_kernel *kernel))
{
    static const char *const laws[][2] = {{"gaussian"},         {"laplacian"},      {"cauchy"},         {"softmax"},
                                          {"matern", "nu=0.1"}, {"matern", "nu=3"}, {"matern", "nu=80"}};
    for (size_t i = 0; i < sizeof laws / sizeof *laws; i++) {
        rfb_kernel *kernel = rfb_kernel_by_name(laws[i][0], 1.7, laws[i][1], NULL);
        check(kernel);
        rfb_kernel_free(kernel);
    }
}

static rfb_matrix draws_of(const rfb_kernel *kernel, size_t dim)
{
    rfb_matrix frequencies = zeros(DRAWS, dim);
    rfb_rng rng = rfb_rng_stream(0, 0, "test", kernel->type->name);
    rfb_kernel_draw(kernel, &rng, frequencies);
    return frequencies;
}

static void check_mean_cosine(const rfb_kernel *kernel)
{
    const double x[DIM] = {0.5, -0.4, 0.9}, y[DIM] = {-0.3, 0.6, 0.2};
    double envelope = exp(rfb_kernel_log_envelope(kernel, dot(x, x, DIM) + dot(y, y, DIM)));
    rfb_matrix draws = draws_of(kernel, DIM);
    rfb_rng rng = rfb_rng_stream(0, 0, "test", "uniforms");
    tally drawn = {0}, inverted = {0};
    for (size_t i = 0; i < DRAWS; i++) {
        double mixing = rfb_kernel_mixing_quantile(kernel, rfb_rng_uniform(&rng)), angle = 0;
        for (size_t j = 0; j < DIM; j++)
            angle += mixing * rfb_kernel_coordinate_quantile(kernel, rfb_rng_uniform(&rng)) * (x[j] - y[j]);
        tally_add(&inverted, envelope * cos(angle));
        tally_add(&drawn,
                  envelope * cos(dot(rfb_matrix_row(draws, i), x, DIM) - dot(rfb_matrix_row(draws, i), y, DIM)));
    }
    expect_mean(drawn, rfb_kernel_value(kernel, x, y, DIM), 0.007, kernel->type->name);
    expect_mean(inverted, rfb_kernel_value(kernel, x, y, DIM), 0.007, kernel->type->name);
    free(draws.data);
}

Test(spectral_laws, draws_and_quantiles_give_the_kernel)
{
    for_each_law(check_mean_cosine);
}

static void check_radii(const rfb_kernel *kernel)
{
    if (!rfb_kernel_has(kernel, RFB_KERNEL_RADIAL))
        return;
    static const double shares[] = {0.044125, 0.5, 0.9};
    rfb_matrix draws = draws_of(kernel, DIM);
    rfb_rng rng = rfb_rng_stream(0, 0, "test", "radii");
    for (size_t k = 0; k < sizeof shares / sizeof *shares; k++) {
        double small = rfb_kernel_radius_quantile(kernel, shares[k], DIM);
        double large = rfb_kernel_radius_quantile(kernel, shares[k], 3072);
        tally lengths = {0}, radii = {0};
        for (size_t i = 0; i < DRAWS; i++) {
            tally_add(&lengths, dot(rfb_matrix_row(draws, i), rfb_matrix_row(draws, i), DIM) < small * small);
            tally_add(&radii, rfb_kernel_draw_radius(kernel, &rng, 3072) < large);
        }
        expect_mean(lengths, shares[k], 0.004, kernel->type->name);
        expect_mean(radii, shares[k], 0.004, kernel->type->name);
    }
    free(draws.data);
}

Test(spectral_laws, radii_are_the_lengths_of_draws)
{
    for_each_law(check_radii);
}

static void check_density_and_moment(const rfb_kernel *kernel)
{
    enum { SIDE = 200 };
    double mass = 0, step = 1.0 / SIDE;
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            mass +=
                step * step * exp(rfb_kernel_log_density(kernel, (double[]){(i + 0.5) * step, (j + 0.5) * step}, 2));
    rfb_matrix draws = draws_of(kernel, 2);
    tally inside = {0}, squares = {0};
    for (size_t i = 0; i < DRAWS; i++) {
        const double *w = rfb_matrix_row(draws, i);
        tally_add(&inside, fabs(w[0]) < 1 && fabs(w[1]) < 1);
        tally_add(&squares, dot(w, w, 2));
    }
    expect_mean(inside, 4 * mass, 0.004, kernel->type->name);
    if (isfinite(rfb_kernel_second_moment(kernel, 2)))
        expect_mean(squares, rfb_kernel_second_moment(kernel, 2), 0.02, kernel->type->name);
    else
        cr_expect_gt(squares.mean, 100, "%s", kernel->type->name);
    free(draws.data);
}

Test(spectral_laws, densities_and_second_moments_are_those_of_draws)
{
    for_each_law(check_density_and_moment);
}

/* GSL's error handler is on, so any argument that it dislikes aborts this test. */
static void check_extreme_quantiles(const rfb_kernel *kernel)
{
    static const double shares[] = {0x1p-53, 1e-9, 0.01, 0.3, 0.5, 0.99, 1 - 1e-9, 1 - 0x1p-53};
    double last[4] = {-INFINITY, 0, 0, 0};
    bool radial = rfb_kernel_has(kernel, RFB_KERNEL_RADIAL);
    for (size_t i = 0; i < sizeof shares / sizeof *shares; i++) {
        double values[] = {rfb_kernel_coordinate_quantile(kernel, shares[i]),
                           rfb_kernel_mixing_quantile(kernel, shares[i]),
                           radial ? rfb_kernel_radius_quantile(kernel, shares[i], 1) : 0,
                           radial ? rfb_kernel_radius_quantile(kernel, shares[i], 1 << 20) : 0};
        for (size_t k = 0; k < 4; k++) {
            cr_expect(isfinite(values[k]) && values[k] >= last[k], "%s: quantile %zu at %g is %g", kernel->type->name,
                      k, shares[i], values[k]);
            last[k] = values[k];
        }
    }
}

Test(spectral_laws, quantiles_stay_finite_and_in_order_at_the_ends)
{
    for_each_law(check_extreme_quantiles);
}
