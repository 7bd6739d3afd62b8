/* tensorsketch, maclaurin and binning, against what their constructions imply. */
#include "../trial.h"

#include <stdlib.h>

static void add_term(const void *terms, size_t index, rfb_matrix row)
{
    rfb_add_scaled(rfb_view_block(*(const rfb_view *)terms, index, 0, 1, row.cols), 1, row);
}

static rfb_matrix convolve_directly(rfb_view terms)
{
    rfb_matrix result = zeros(1, terms.cols);
    rfb_set(result, 0, 0, 1);
    for (size_t k = 0; k < terms.rows; k++) {
        rfb_matrix next = zeros(1, terms.cols);
        for (size_t i = 0; i < terms.cols; i++)
            for (size_t j = 0; j < terms.cols; j++)
                rfb_matrix_row(next, 0)[(i + j) % terms.cols] += rfb_matrix_row(result, 0)[i] * rfb_get(terms, k, j);
        free(result.data);
        result = next;
    }
    return result;
}

Test(tensorsketch, convolution_is_circular_at_any_width)
{
    static const size_t widths[] = {1, 2, 3, 22, 64, 97, 105, 210};
    for (size_t i = 0; i < 2 * sizeof widths / sizeof *widths; i++)
        for (size_t count = 1; count <= 4; count++) {
            size_t width = widths[i / 2];
            rfb_matrix terms = normal_rows(count, width, 1 / sqrt((double)width), 1, i), out = zeros(1, width);
            out.precision = i % 2 ? RFB_FLOAT32 : RFB_FLOAT64;
            rfb_view view = rfb_as_view(terms);
            rfb_convolver *convolver = rfb_convolver_new(width, out.precision);
            void *scratch = aligned_alloc(64, rfb_convolver_bytes(width, out.precision));
            rfb_convolve(convolver, count, add_term, &view, out, scratch);
            rfb_matrix expected = convolve_directly(view);
            cr_expect_leq(rfb_measure_gap(rfb_as_view(out), 1, rfb_as_view(expected)).largest, i % 2 ? 1e-5 : 1e-13,
                          "%zu terms of %zu", count, width);
            rfb_convolver_free(convolver);
            free(scratch);
            free(terms.data);
            free(expected.data);
            free(out.data);
        }
}

Test(tensorsketch, summing_products_is_convolving_the_sketches)
{
    enum { DIM = 6, WIDTH = 11 };
    static const uint32_t columns[2][DIM + 1] = {{0, 10, 3, 3, 7, 1, 9}, {10, 0, 4, 8, 8, 1, 2}};
    rfb_matrix x = normal_rows(1, DIM, 1, 1, 0), weights = normal_rows(2, DIM + 1, 1, 1, 1);
    rfb_matrix sketches = zeros(2, WIDTH), out = normal_rows(1, WIDTH, 1, 1, 2);
    for (size_t k = 0; k < 2; k++) {
        rfb_set(sketches, k, columns[k][DIM], rfb_matrix_row(weights, k)[DIM]);
        rfb_scatter_add(rfb_as_view(x), rfb_matrix_row(weights, k), columns[k],
                        rfb_matrix_block(sketches, k, 0, 1, WIDTH));
    }
    double scratch[2 * (DIM + 1)];
    rfb_sketch_products(rfb_as_view(x), rfb_as_view(weights), (const uint32_t *)columns, out, scratch);
    rfb_matrix expected = convolve_directly(rfb_as_view(sketches));
    cr_expect_leq(rfb_measure_gap(rfb_as_view(out), 1, rfb_as_view(expected)).largest, 1e-14);
    free(x.data);
    free(weights.data);
    free(sketches.data);
    free(out.data);
    free(expected.data);
}

/* On one column, every factor of a feature is x or the offset's 1, up to its sign. */
Test(maclaurin, columns_take_each_power_as_often_as_its_coefficient_says)
{
    enum { WIDTH = 20000 };
    static const double chances[] = {8.0 / 27, 12.0 / 27, 6.0 / 27, 1.0 / 27};
    rfb_matrix x = rfb_matrix_of(&(double){2}, 1, 1, RFB_FLOAT64);
    rfb_matrix z = trial_features((trial){"maclaurin", "", "polynomial", "degree=3;offset=2", .dim = 1, WIDTH}, x);
    for (int power = 0; power <= 3; power++) {
        tally share = {0};
        for (size_t j = 0; j < WIDTH; j++)
            tally_add(&share, fabs(fabs(rfb_matrix_row(z, 0)[j]) / sqrt(27.0 / WIDTH) - pow(2, power)) < 1e-12);
        expect_mean(share, chances[power], 0.005, "a power's share");
    }
    free(z.data);
}

Test(maclaurin, a_map_with_no_projection_is_constant)
{
    rfb_matrix x = rfb_matrix_of(&(double){2}, 1, 1, RFB_FLOAT64);
    rfb_matrix z = trial_features((trial){"maclaurin", "", "polynomial", "offset=1e12", .dim = 1, 4}, x);
    cr_expect_float_eq(dot(z.data, z.data, 4) / 1e24, 1, 1e-11);
    free(z.data);
}

/* With G grids of D / G columns each, the variance is k (1 - k) / G from the bins, and (1 - k) / D from collisions. */
Test(binning, error_is_that_of_the_bins_and_their_collisions)
{
    static const char *const params[] = {"grids=1", "grids=6", "grids=48"};
    static const double grids[] = {1, 6, 48};
    rfb_matrix pair = rfb_matrix_of((double[]){-3.5, 7, -3, 6.5}, 2, 2, RFB_FLOAT64);
    double k = exp(-1);
    for (size_t i = 0; i < 3; i++) {
        double variance = k * (1 - k) / grids[i] + (1 - k) / 48;
        tally errors = mean_squared_errors((trial){"binning", params[i], "laplacian", .dim = 2, 48}, pair, 4000);
        expect_mean(errors, variance / 2, 0.03 * variance / 2, params[i]);
    }
}

Test(binning, more_grids_than_columns_are_unbiased)
{
    rfb_matrix pair = grid_rows(2, 0, 1);
    expect_mean(estimates((trial){"binning", "grids=300", "laplacian", .dim = 1, 7}, pair, 2000), exp(-1), 0.01, "");
    free(pair.data);
}

/* The bins of x and 2x then differ only in the exponents of their numbers. */
Test(binning, rows_very_many_bins_apart_share_none)
{
    rfb_matrix pair = grid_rows(2, 1e25, 2e25);
    for (rfb_precision precision = RFB_FLOAT64; precision <= RFB_FLOAT32; precision++)
        expect_mean(estimates((trial){"binning", "", "laplacian", .dim = 1, 256, precision}, pair, 200), 0, 0.01, "");
    free(pair.data);
}
