#include "../trial.h"

#include <stdlib.h>
#include <string.h>

static const char *const unbiased = "whiten=false;weights=false";

/* Training rows, and others from the same law, at a median distance near 1. */
typedef struct {
    rfb_matrix all, train, test;
} rows;

static rows decaying_rows(size_t count, size_t dim, double decay)
{
    rfb_matrix all = normal_rows(count + 100, dim, sqrt((1 - decay * decay) / 2), decay, 1);
    return (rows){all, rfb_matrix_block(all, 100, 0, count, dim), rfb_matrix_block(all, 0, 0, 100, dim)};
}

Test(adaptive, without_whitening_and_weights_is_unbiased_on_every_kernel)
{
    double pair[] = {0, 0, 0, 0, 0, 0.5, -0.4, 0.3, 0.6, -0.7};
    rows data = decaying_rows(30, 5, 0.6);
    for (size_t type = 0; rfb_kernel_type_at(type); type++) {
        const char *name = rfb_kernel_type_at(type)->name;
        /* With 3 frequencies the axes leave two directions out. */
        for (size_t width = 5; width <= 32; width += 27) {
            trial setup = {"adaptive", unbiased, name, .width = width, .train = data.train};
            rfb_description description = trial_describe(setup);
            cr_assert_eq(!*description.declined, !!(rfb_kernel_type_at(type)->traits & RFB_KERNEL_SHIFT_INVARIANT));
            if (*description.declined)
                continue;
            cr_expect(description.traits & RFB_UNBIASED);
            rfb_kernel *kernel = rfb_kernel_by_name(name, 1, NULL, NULL);
            expect_mean(estimates(setup, rfb_matrix_of(pair, 2, 5, RFB_FLOAT64), 1500),
                        rfb_kernel_value(kernel, pair, pair + 5, 5), 0.015, name);
            rfb_kernel_free(kernel);
        }
    }
    cr_expect_not(trial_describe((trial){"adaptive", "whiten=false", .width = 8, .train = data.train}).traits &
                  RFB_UNBIASED);
    cr_expect_not(trial_describe((trial){"adaptive", "weights=false", .width = 8, .train = data.train}).traits &
                  RFB_UNBIASED);
    free(data.all.data);
}

Test(adaptive, whitening_makes_the_second_moment_exact)
{
    rows data = decaying_rows(50, 6, 0.7);
    const char *kernels[] = {"gaussian", "cauchy"};
    for (size_t k = 0; k < 2; k++) {
        trial setup = {"adaptive", "weights=false", kernels[k], .sigma = 2, .width = 40, .train = data.train};
        rfb_matrix w = trial_frequencies(setup), moment = zeros(6, 6);
        rfb_gemm(1.0 / 20, rfb_as_view(w), RFB_TRANSPOSED, rfb_as_view(w), RFB_PLAIN, 0, moment);
        for (size_t i = 0; i < 6; i++)
            for (size_t j = 0; j < 6; j++)
                cr_expect_float_eq(rfb_matrix_row(moment, i)[j], i == j ? (double)(k + 1) / 4 : 0, 1e-10);
        free(w.data);
        free(moment.data);
    }
    free(data.all.data);
}

Test(adaptive, the_first_coordinate_lies_along_the_leading_axis)
{
    /* Rows on one line, along which the frequencies then fall one in each 64th of the law. */
    const double line[] = {0.6, 0, -0.8};
    rfb_matrix x = normal_rows(40, 3, 1, 1, 0);
    for (size_t i = 0; i < x.rows; i++)
        for (size_t j = 3; j-- > 0;)
            rfb_set(x, i, j, 5 + rfb_matrix_row(x, i)[0] * line[j]);
    rfb_matrix w = trial_frequencies((trial){"adaptive", unbiased, .width = 128, .train = x});
    bool seen[64] = {false};
    for (size_t i = 0; i < 64; i++) {
        size_t stratum = (size_t)(32 * erfc(dot(rfb_matrix_row(w, i), line, 3) * M_SQRT1_2));
        cr_expect_not(seen[stratum]);
        seen[stratum] = true;
    }
    free(w.data);
    free(x.data);
}

static double mean_square(rfb_matrix values, size_t column)
{
    double sum = 0;
    for (size_t i = 0; i < values.rows; i++)
        sum += pow(rfb_matrix_row(values, i)[column], 2);
    return sum / (double)values.rows;
}

static void expect_gain(rows data, const char *with, const char *without)
{
    trial setup = {"adaptive", with, .width = 128, .train = data.train};
    tally errors = mean_squared_errors(setup, data.test, 60);
    setup.params = without;
    expect_below(errors, 1, mean_squared_errors(setup, data.test, 60), with);
}

Test(adaptive, axes_weights_and_moves_each_lower_the_error_on_new_rows)
{
    /* Random walks, whose principal axes are none of the columns. */
    rows data = decaying_rows(1000, 24, 0.998);
    for (size_t i = 0; i < data.all.rows; i++)
        for (size_t j = 1; j < data.all.cols; j++)
            rfb_matrix_row(data.all, i)[j] += rfb_matrix_row(data.all, i)[j - 1];
    expect_gain(data, unbiased, "axes=false;whiten=false;weights=false");
    expect_gain(data, "move=false", "weights=false");
    expect_gain(data, "move=true", "move=false");
    free(data.all.data);
}

Test(adaptive, whitening_lowers_the_error_when_the_variance_is_spread_widely)
{
    rows data = decaying_rows(300, 60, 0.98);
    expect_gain(data, "weights=false", unbiased);
    free(data.all.data);
}

Test(adaptive, has_a_quarter_of_the_error_of_qmc_at_even_and_odd_widths)
{
    const char *kernels[] = {"gaussian", "laplacian", "cauchy", "matern"};
    rows data = decaying_rows(1000, 6, 0.8);
    for (size_t k = 0; k < 4; k++) {
        trial setup = {"adaptive",         NULL, kernels[k], .sigma = k == 1 ? 2 : 1, .width = 255 + k % 2,
                       .train = data.train};
        tally own = mean_squared_errors(setup, data.test, 6);
        setup.variant = "qmc";
        expect_below(own, 0.25, mean_squared_errors(setup, data.test, 100), kernels[k]);
    }
    free(data.all.data);
}

Test(adaptive, with_fewer_frequencies_than_dimensions_it_finds_the_subspace)
{
    rows data = decaying_rows(600, 200, 0.9);
    trial setup = {"adaptive", .width = 64, .train = data.train};
    tally own = mean_squared_errors(setup, data.test, 6);
    setup.variant = "orf";
    expect_below(own, 0.25, mean_squared_errors(setup, data.test, 60), "d = 200");
    free(data.all.data);
}

Test(adaptive, with_fewer_frequencies_than_dimensions_the_second_moment_is_exact_on_average)
{
    /* The rows lie along the first column, which is then kept exactly. The last is left to the sketch. */
    rows data = decaying_rows(40, 12, 1e-3);
    tally leading = {0}, last = {0};
    for (uint64_t seed = 0; seed < 2000; seed++) {
        rfb_matrix w =
            trial_frequencies((trial){"adaptive", "weights=false", .width = 8, .seed = seed, .train = data.train});
        tally_add(&leading, mean_square(w, 0));
        tally_add(&last, mean_square(w, 11));
        free(w.data);
    }
    cr_expect_float_eq(leading.mean, 1, 1e-3);
    cr_expect_lt(standard_error(leading), 1e-4);
    expect_mean(last, 1, 0.025, "a direction that no row takes");
    free(data.all.data);
}

Test(adaptive, rounding_does_not_choose_the_axes_that_low_rank_leaves_open)
{
    rfb_matrix factors = normal_rows(60, 3, 0.3, 1, 1), mixing = normal_rows(3, 20, 1, 1, 2), x = zeros(60, 20);
    for (size_t width = 24; width <= 64; width += 40) {
        trial setup = {"adaptive", "weights=false", .width = width, .train = x};
        rfb_gemm(1, rfb_as_view(factors), RFB_PLAIN, rfb_as_view(mixing), RFB_PLAIN, 0, x);
        rfb_matrix first = trial_frequencies(setup);
        rfb_gemm(1 + 1e-15, rfb_as_view(factors), RFB_PLAIN, rfb_as_view(mixing), RFB_PLAIN, 0, x);
        rfb_matrix second = trial_frequencies(setup);
        cr_expect_lt(rfb_measure_gap(rfb_as_view(first), 1, rfb_as_view(second)).largest, 1e-5);
        free(first.data);
        free(second.data);
    }
    free(factors.data);
    free(mixing.data);
    free(x.data);
}

Test(adaptive, forty_rows_are_enough_to_halve_the_error_of_its_start)
{
    rows data = decaying_rows(40, 6, 0.8);
    trial setup = {"adaptive", .width = 256, .train = data.train};
    tally own = mean_squared_errors(setup, data.test, 12);
    setup.params = "weights=false";
    expect_below(own, 0.5, mean_squared_errors(setup, data.test, 60), "40 rows");
    free(data.all.data);
}

Test(adaptive, is_no_worse_than_orf_when_no_subspace_holds_the_rows)
{
    /* Each row lies along one of 100 axes, so 16 principal axes miss most rows altogether. */
    rfb_matrix x = zeros(700, 100);
    for (size_t i = 0; i < x.rows; i++)
        rfb_set(x, i, i % 100, 0.7);
    rfb_matrix test = rfb_matrix_block(x, 0, 0, 100, 100);
    tally own = mean_squared_errors((trial){"adaptive", .width = 32, .train = x}, test, 20);
    expect_below(own, 1.1, mean_squared_errors((trial){"orf", .width = 32, .train = x}, test, 100), "sparse rows");
    free(x.data);
}

Test(adaptive, a_far_origin_changes_nothing_much)
{
    rows data = decaying_rows(500, 4, 0.8);
    trial setup = {"adaptive", .width = 64, .train = data.train};
    double near = trial_error(setup, data.test).sum_squares;
    for (size_t i = 0; i < data.all.rows * 4; i++)
        ((double *)data.all.data)[i] += 1e6;
    cr_expect_float_eq(trial_error(setup, data.test).sum_squares / near, 1, 1e-3);
    free(data.all.data);
}

Test(adaptive, degenerate_rows_and_sizes_give_finite_features)
{
    const size_t counts[] = {1, 2, 16, 17, 60}, widths[] = {1, 2, 3, 40};
    const double scales[] = {0, 1e-30, 1, 1e30};
    for (size_t i = 0; i < 5; i++)
        for (size_t j = 0; j < 4; j++)
            for (size_t k = 0; k < 4; k++) {
                rfb_matrix x = normal_rows(counts[i], 7, scales[k], 1, 0);
                free(trial_features((trial){"adaptive", .width = widths[j], .train = x}, x).data);
                free(x.data);
            }
}
