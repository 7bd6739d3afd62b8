#include "../trial.h"

#include <gsl/gsl_cdf.h>
#include <stdlib.h>
#include <string.h>

Test(orf, directions_are_orthogonal_within_each_run_of_d)
{
    const size_t shapes[][2] = {{1, 6}, {5, 26}, {41, 20}, {150, 320}};
    for (size_t shape = 0; shape < 4; shape++) {
        size_t dim = shapes[shape][0];
        rfb_matrix w = trial_frequencies((trial){"orf", .dim = dim, .width = shapes[shape][1]});
        double within = 0, between = w.rows > dim ? fabs(dot(w.data, rfb_matrix_row(w, dim), dim)) : 1;
        for (size_t i = 0; i < w.rows; i++)
            for (size_t j = i / dim * dim; j < i; j++)
                within = fmax(within, fabs(dot(rfb_matrix_row(w, i), rfb_matrix_row(w, j), dim)));
        cr_expect_lt(within, 1e-12);
        cr_expect_gt(between, 1e-6);
        free(w.data);
    }
}

Test(orf, every_entry_of_a_block_has_mean_zero)
{
    tally entries[9] = {0};
    rfb_matrix w = trial_frequencies((trial){"orf", .dim = 3, .width = 6 * 4000});
    for (size_t i = 0; i < w.rows * 3; i++)
        tally_add(&entries[i % 9], ((double *)w.data)[i]);
    for (size_t i = 0; i < 9; i++)
        expect_mean(entries[i], 0, 0.02, "an entry");
    free(w.data);
}

Test(orf, is_unbiased_off_the_axes)
{
    double gaussian[] = {0, 0, M_SQRT2, M_SQRT2}, matern[] = {0, 0, 1, 1};
    const char *options[] = {"norms=independent", "norms=coupled", "form=offset"};
    for (size_t i = 0; i < 3; i++) {
        trial setup = {"orf", options[i], .dim = 2, .width = 63};
        expect_mean(estimates(setup, rfb_matrix_of(gaussian, 2, 2, RFB_FLOAT64), 400), 0.135335, 0.01, options[i]);
        setup.kernel = "matern";
        expect_mean(estimates(setup, rfb_matrix_of(matern, 2, 2, RFB_FLOAT64), 400), 0.297821, 0.01, options[i]);
    }
}

Test(orf, mse_has_the_derived_ratio_to_independent_frequencies)
{
    double points[32] = {0}, independent = pow(1 - exp(-1), 2) / 2 / 16;
    for (size_t j = 16; j < 32; j++)
        points[j] = 0.25;
    tally errors = {0};
    for (uint64_t seed = 0; seed < 4000; seed++) {
        trial setup = {"orf", .dim = 16, .width = 32, .seed = seed};
        tally_add(&errors, 2 * trial_error(setup, rfb_matrix_of(points, 2, 16, RFB_FLOAT64)).sum_squares / independent);
    }
    expect_mean(errors, 0.1577, 0.005, "the ratio at z = 1");
}

Test(orf, fixed_norms_are_root_d_over_sigma)
{
    rfb_matrix w = trial_frequencies((trial){"orf", "norms=fixed", .sigma = 2, .dim = 9, .width = 40});
    for (size_t i = 0; i < w.rows; i++)
        cr_expect_float_eq(dot(rfb_matrix_row(w, i), rfb_matrix_row(w, i), 9), 2.25, 1e-13);
    free(w.data);
}

Test(orf, coupled_norms_lie_at_opposite_quantiles)
{
    const size_t dims[] = {1, 7, 3072};
    for (size_t k = 0; k < 3; k++) {
        rfb_matrix w = trial_frequencies((trial){"orf", "norms=coupled", .dim = dims[k], .width = 80});
        for (size_t i = 0; i < w.rows; i += 2) {
            const double *first = rfb_matrix_row(w, i), *second = rfb_matrix_row(w, i + 1);
            double sum = gsl_cdf_chisq_P(dot(first, first, w.cols), (double)w.cols) +
                         gsl_cdf_chisq_P(dot(second, second, w.cols), (double)w.cols);
            cr_expect_float_eq(sum, 1, 1e-6);
        }
        free(w.data);
    }
}

Test(orf, a_part_of_a_block_is_a_prefix_of_the_whole)
{
    rfb_matrix part = trial_frequencies((trial){"orf", .dim = 200, .width = 60});
    rfb_matrix whole = trial_frequencies((trial){"orf", .dim = 200, .width = 500});
    rfb_view prefix = rfb_as_view(rfb_matrix_block(whole, 0, 0, part.rows, part.cols));
    cr_expect_lt(rfb_measure_gap(rfb_as_view(part), 1, prefix).largest, 1e-12);
    free(part.data);
    free(whole.data);
}

Test(orf, declines_kernels_on_which_it_would_be_wrong)
{
    cr_expect(strstr(trial_describe((trial){"orf", NULL, "laplacian", .dim = 3, .width = 8}).declined, "radial"));
    cr_expect(strstr(trial_describe((trial){"orf", "norms=fixed", "matern", .dim = 3, .width = 8}).declined, "fixed"));
    cr_expect_not(trial_describe((trial){"orf", "norms=fixed", .dim = 3, .width = 8}).traits & RFB_UNBIASED);
}
