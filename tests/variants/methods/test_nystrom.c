#include "../trial.h"

#include <stdlib.h>
#include <string.h>

static const char *const methods[] = {"landmarks=uniform", "landmarks=kmeans", "landmarks=rls", "landmarks=rpcholesky"};
enum { METHODS = 4 };

Test(nystrom, repeated_landmarks_stay_exact)
{
    double values[] = {0, 0, 1, 1};
    rfb_matrix x = rfb_matrix_of(values, 4, 1, RFB_FLOAT64);
    for (size_t k = 0; k < METHODS; k++) {
        trial setup = {"nystrom", methods[k], .width = 4, .train = x};
        cr_expect_lt(trial_error(setup, x).largest, 1e-9, "%s", methods[k]);
        setup.precision = RFB_FLOAT32;
        cr_expect_lt(trial_error(setup, x).largest, 1e-4, "%s", methods[k]);
    }
}

Test(nystrom, far_more_landmarks_than_the_rank_stay_accurate)
{
    rfb_matrix x = grid_rows(1000, -3, 3);
    for (size_t k = 0; k < METHODS; k++) {
        trial setup = {"nystrom", methods[k], .width = 500, .train = x};
        cr_expect_lt(trial_error(setup, x).largest, 1e-6, "%s", methods[k]);
        setup.precision = RFB_FLOAT32;
        cr_expect_lt(trial_error(setup, x).largest, 1e-4, "%s", methods[k]);
    }
    free(x.data);
}

Test(nystrom, every_kernel_is_exact_when_every_row_is_a_landmark)
{
    rfb_matrix x = normal_rows(30, 3, 0.5, 1, 0);
    for (size_t type = 0; rfb_kernel_type_at(type); type++)
        for (size_t k = 0; k < METHODS; k++) {
            trial setup = {"nystrom", methods[k], rfb_kernel_type_at(type)->name, .width = 30, .train = x};
            cr_expect_lt(trial_error(setup, x).largest, 1e-7, "%s %s", methods[k], setup.kernel);
        }
    free(x.data);
}

Test(nystrom, identical_rows_and_a_zero_kernel_do_no_harm)
{
    rfb_matrix x = zeros(40, 2);
    for (size_t k = 0; k < METHODS; k++) {
        trial setup = {"nystrom", methods[k], .width = 8, .train = x};
        cr_expect_lt(trial_error(setup, x).largest, 1e-9);
        setup.kernel = "polynomial";
        setup.kernel_params = "offset=0";
        cr_expect_eq(trial_error(setup, x).largest, 0);
    }
    free(x.data);
}

Test(nystrom, declines_more_landmarks_than_rows)
{
    rfb_matrix x = zeros(10, 2);
    cr_expect(strstr(trial_describe((trial){"nystrom", .width = 11, .train = x}).declined, "10 training rows"));
    free(x.data);
}

Test(nystrom, rpcholesky_draws_pivots_in_proportion_to_the_residual)
{
    /* The first pivot is uniform, and after x the second is y in proportion to 1 - k(x, y)^2. */
    double values[] = {0, 0.3, 1, 3}, counts[4][4] = {0};
    enum { SEEDS = 4000 };
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        fitted model = trial_fit((trial){"nystrom", "landmarks=rpcholesky", .width = 2, .seed = seed,
                                         .train = rfb_matrix_of(values, 4, 1, RFB_FLOAT64)});
        rfb_view landmarks = rfb_map_array(model.map, "landmarks");
        for (size_t i = 0; i < 4; i++)
            for (size_t j = 0; j < 4; j++)
                counts[i][j] += rfb_get(landmarks, 0, 0) == values[i] && rfb_get(landmarks, 1, 0) == values[j];
        fitted_free(model);
    }
    for (size_t i = 0; i < 4; i++) {
        double residuals[4], total = 0;
        for (size_t j = 0; j < 4; j++)
            total += residuals[j] = 1 - exp(-pow(values[i] - values[j], 2));
        for (size_t j = 0; j < 4; j++) {
            double p = residuals[j] / total / 4;
            cr_expect_leq(fabs(counts[i][j] - SEEDS * p), 4.5 * sqrt(SEEDS * p * (1 - p)), "%zu then %zu", i, j);
        }
    }
}

Test(nystrom, rpcholesky_is_nested_across_its_blocks)
{
    rfb_matrix x = normal_rows(600, 6, 1, 1, 0);
    rfb_matrix narrow = trial_features((trial){"nystrom", "landmarks=rpcholesky", .width = 150, .train = x}, x);
    rfb_matrix wide = trial_features((trial){"nystrom", "landmarks=rpcholesky", .width = 400, .train = x}, x);
    rfb_view prefix = rfb_as_view(rfb_matrix_block(wide, 0, 0, 600, 150));
    cr_expect_lt(rfb_measure_gap(rfb_as_view(narrow), 1, prefix).largest, 1e-10);
    free(x.data);
    free(narrow.data);
    free(wide.data);
}

Test(nystrom, score_based_landmarks_find_the_isolated_rows_that_uniform_ones_miss)
{
    rfb_matrix x = normal_rows(600, 1, 0.3, 1, 0);
    for (size_t i = 0; i < 5; i++)
        rfb_set(x, 100 * i, 0, 10 * (double)(i + 1));
    cr_expect_gt(trial_error((trial){"nystrom", .width = 100, .train = x}, x).largest, 0.99);
    for (size_t k = 2; k < METHODS; k++) {
        tally errors = mean_squared_errors((trial){"nystrom", methods[k], .width = 100, .train = x}, x, 10);
        tally missing_one = {10, 1.0 / (600 * 600), 0};
        expect_below(errors, 1, missing_one, methods[k]);
    }
    free(x.data);
}

Test(nystrom, kmeans_landmarks_are_the_means_of_their_nearest_rows)
{
    rfb_matrix x = normal_rows(90, 1, 0.1, 1, 0);
    for (size_t i = 0; i < 90; i++)
        rfb_matrix_row(x, i)[0] += i % 3 == 0 ? 10 : 0;
    double means[2] = {0};
    for (size_t i = 0; i < 90; i++)
        means[i % 3 == 0] += rfb_matrix_row(x, i)[0] / (i % 3 == 0 ? 30 : 60);
    for (uint64_t seed = 0; seed < 10; seed++) {
        fitted model = trial_fit((trial){"nystrom", "landmarks=kmeans", .width = 2, .seed = seed, .train = x});
        rfb_view landmarks = rfb_map_array(model.map, "landmarks");
        cr_expect_float_eq(fmin(rfb_get(landmarks, 0, 0), rfb_get(landmarks, 1, 0)), means[0], 1e-12);
        cr_expect_float_eq(fmax(rfb_get(landmarks, 0, 0), rfb_get(landmarks, 1, 0)), means[1], 1e-12);
        fitted_free(model);
    }
    free(x.data);
}

Test(nystrom, an_overflowing_kernel_is_an_error)
{
    rfb_matrix x = normal_rows(20, 2, 1000, 1, 0);
    rfb_kernel *kernel = rfb_kernel_by_name("softmax", 1, NULL, NULL);
    const rfb_variant *nystrom = rfb_variant_find("nystrom");
    for (size_t k = 0; k < METHODS; k++) {
        rfb_problem problem = {kernel, .dim = 2, .width = 5, .train = {rfb_as_view(x)}};
        rfb_error error;
        rfb_settings_parse(nystrom->params, methods[k], &problem.settings, NULL);
        cr_assert_null(rfb_map_fit(nystrom, &problem, &error));
        cr_expect(strstr(error.message, "overflows"), "%s", error.message);
    }
    rfb_kernel_free(kernel);
    free(x.data);
}
