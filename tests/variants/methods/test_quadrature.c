#include "../trial.h"

#include <stdlib.h>

static rfb_matrix reference_pair(void)
{
    static double values[] = {0.6, -0.3, 0.5, 0.2, 0.7, 0.4};
    return rfb_matrix_of(values, 2, 3, RFB_FLOAT64);
}

Test(quadrature, is_unbiased_at_every_width_up_to_two_blocks)
{
    for (size_t width = 1; width <= 18; width++)
        expect_mean(estimates((trial){"quadrature", .dim = 3, .width = width}, reference_pair(), 3000), 0.557106, 0.02,
                    "quadrature");
}

/* The 0.050 is from a simulation of the rule, per column of the blocks. Paired features have 0.476. */
Test(quadrature, full_blocks_have_the_variance_of_the_rule)
{
    tally squares = {0};
    for (uint64_t seed = 0; seed < 4000; seed++) {
        fitted model = trial_fit((trial){"quadrature", .dim = 3, .width = 33, .seed = seed});
        double z[2][33];
        rfb_map_transform(model.map, rfb_as_view(reference_pair()), rfb_matrix_of(z, 2, 33, RFB_FLOAT64), NULL);
        tally_add(&squares, 32 * pow(rfb_map_estimate(model.map, z[0], z[1], 33) - 0.557106, 2));
        cr_assert_float_eq(rfb_map_estimate(model.map, z[0], z[0], 33), 1, 1e-12);
        fitted_free(model);
    }
    expect_mean(squares, 0.050, 0.002, "D times the variance");
}

/* That is P(chi^2 with 5 degrees < 3). */
Test(quadrature, the_constant_of_one_block_is_negative_three_times_in_ten)
{
    tally negative = {0};
    for (uint64_t seed = 0; seed < 3000; seed++) {
        fitted model = trial_fit((trial){"quadrature", .dim = 3, .width = 9, .seed = seed});
        tally_add(&negative, rfb_get(rfb_map_signs(model.map), 0, 8) < 0);
        fitted_free(model);
    }
    expect_mean(negative, 0.300, 0.01, "the share of negative constants");
}

Test(quadrature, each_block_is_a_regular_simplex)
{
    enum { DIM = 6, PAIRS = 10 };
    rfb_matrix w = trial_frequencies((trial){"quadrature", .dim = DIM, .width = 2 * PAIRS + 1});
    for (size_t i = 0; i < PAIRS; i++)
        for (size_t j = i - i % (DIM + 1); j < i; j++) {
            const double *a = rfb_matrix_row(w, i), *b = rfb_matrix_row(w, j);
            cr_expect_float_eq(dot(a, b, DIM) / dot(a, a, DIM), -1.0 / DIM, 1e-12);
        }
    free(w.data);
}
