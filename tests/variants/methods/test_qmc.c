#include "../trial.h"
#include "steps/sequences/points.h"

#include <gsl/gsl_cdf.h>
#include <stdlib.h>
#include <string.h>

/* The points in the unit cube behind the frequencies. */
static rfb_matrix points_of(const char *params, size_t count, size_t dim, uint64_t seed)
{
    rfb_matrix points = trial_frequencies((trial){"qmc", params, .dim = dim, .width = 2 * count, .seed = seed});
    for (double *value = points.data; value < rfb_matrix_row(points, count); value++)
        *value = gsl_cdf_ugaussian_P(*value);
    return points;
}

/* Whether the first rows x cols points fall one in each box of a grid on two coordinates. */
static bool fills_grid(rfb_matrix points, size_t first, size_t rows, size_t second, size_t cols)
{
    bool *seen = calloc(rows * cols, sizeof *seen), distinct = true;
    for (size_t i = 0; i < rows * cols; i++) {
        const double *point = rfb_matrix_row(points, i);
        size_t box = (size_t)(point[first] * (double)rows) * cols + (size_t)(point[second] * (double)cols);
        distinct &= !seen[box];
        seen[box] = true;
    }
    free(seen);
    return distinct;
}

Test(qmc, eight_sobol_points_fall_one_in_each_eighth_of_every_coordinate)
{
    const size_t dims[] = {1, 40, 41, 21200};
    for (size_t k = 0; k < 4; k++) {
        rfb_matrix points = points_of(NULL, 8, dims[k], k);
        size_t balanced = 0;
        for (size_t j = 0; j < points.cols; j++)
            balanced += fills_grid(points, j, 8, j, 1);
        cr_expect_eq(balanced, dims[k]);
        free(points.data);
    }
}

Test(qmc, scrambled_sobol_points_are_a_net_in_the_first_two_coordinates)
{
    for (size_t dim = 40; dim <= 41; dim++) {
        rfb_matrix points = points_of(NULL, 1024, dim, 3);
        for (size_t rows = 1; rows <= 1024; rows *= 2)
            cr_expect(fills_grid(points, 0, rows, 1, 1024 / rows));
        cr_expect(fills_grid(points, dim - 1, 1024, 0, 1));
        free(points.data);
    }
}

Test(qmc, scrambled_halton_points_fill_the_grids_of_their_primes)
{
    const size_t dims[] = {30, 1230};
    for (size_t k = 0; k < 2; k++) {
        rfb_matrix points = points_of("sequence=halton", 250, dims[k], k);
        cr_expect(fills_grid(points, 0, 8, 1, 27));
        cr_expect(fills_grid(points, 2, 25, 3, 7));
        cr_expect(fills_grid(points, 1, 243, 0, 1));
        cr_expect(fills_grid(points, 29, 113, 0, 2));
        free(points.data);
    }
}

Test(qmc, direction_numbers_give_scipys_points)
{
    const size_t rows[] = {5, 37, 63}, cols[] = {0, 2, 40, 1000, 21200};
    const double expected[3][5] = {{56, 8, 24, 24, 8}, {59, 37, 5, 41, 17}, {1, 23, 43, 43, 7}};
    rfb_matrix points = zeros(64, RFB_SEQUENCE_MAX_COORDINATES);
    joe_kuo_points(points);
    for (size_t i = 0; i < 3; i++)
        for (size_t j = 0; j < 5; j++)
            cr_expect_eq(rfb_matrix_row(points, rows[i])[cols[j]], expected[i][j] / 64);
    free(points.data);

    /* Far enough along that the recurrence has taken over from the table. */
    const double later[] = {1921, 3119, 2217, 2617, 2259};
    points = zeros(4096, 45);
    joe_kuo_points(points);
    for (size_t j = 0; j < 5; j++)
        cr_expect_eq(rfb_matrix_row(points, 3001)[10 * j + 4], later[j] / 4096);
    free(points.data);
}

Test(qmc, each_scrambled_point_is_uniform)
{
    const char *sequences[] = {"sequence=sobol", "sequence=halton"};
    for (size_t k = 0; k < 2; k++) {
        tally moments[6 * 3][2] = {0};
        for (uint64_t seed = 0; seed < 2000; seed++) {
            rfb_matrix points = points_of(sequences[k], 6, 3, seed);
            for (size_t i = 0; i < 6 * 3; i++) {
                double value = ((double *)points.data)[i];
                tally_add(&moments[i][0], value);
                tally_add(&moments[i][1], (value - 0.5) * (value - 0.5));
            }
            free(points.data);
        }
        for (size_t i = 0; i < 6 * 3; i++) {
            expect_mean(moments[i][0], 0.5, 0.01, sequences[k]);
            expect_mean(moments[i][1], 1.0 / 12, 0.002, sequences[k]);
        }
    }
}

Test(qmc, frequencies_are_finite_at_the_edges)
{
    const trial setups[] = {{"qmc", NULL, "laplacian", .dim = 64, .width = 131072, .seed = 0},
                            {"qmc", NULL, "gaussian", .dim = 64, .width = 131072, .seed = 1},
                            {"qmc", NULL, "matern", "nu=0.1", .dim = 3, .width = 8192}};
    for (size_t k = 0; k < 3; k++) {
        fitted model = trial_fit(setups[k]);
        cr_expect(rfb_all_finite(rfb_map_array(model.map, "frequencies")));
        fitted_free(model);
    }
}

Test(qmc, matern_shares_one_radius_among_the_coordinates)
{
    double pair[] = {0, 0, 1, 1};
    trial setup = {"qmc", NULL, "matern", .dim = 2, .width = 128};
    expect_mean(estimates(setup, rfb_matrix_of(pair, 2, 2, RFB_FLOAT64), 200), 0.297821, 0.005, "sobol");
}

Test(qmc, has_a_tenth_of_the_error_of_independent_draws_in_two_dimensions)
{
    rfb_matrix x = normal_rows(50, 2, 0.5, 1, 0);
    tally independent = mean_squared_errors((trial){"rff-paired", .dim = 2, .width = 1024}, x, 100);
    const char *sequences[] = {"sequence=sobol", "sequence=halton"};
    for (size_t k = 0; k < 2; k++)
        expect_below(mean_squared_errors((trial){"qmc", sequences[k], .dim = 2, .width = 1024}, x, 20), 0.1,
                     independent, sequences[k]);
    free(x.data);
}

Test(qmc, names_its_dimension_limit)
{
    cr_expect_str_empty(trial_describe((trial){"qmc", NULL, "matern", .dim = 21200, .width = 8}).declined);
    cr_expect(strstr(trial_describe((trial){"qmc", .dim = 21201, .width = 8}).declined, "21200"));
}
