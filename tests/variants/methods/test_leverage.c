#include "../trial.h"

#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

Test(leverage, weights_undo_the_resampling_among_skewed_rows)
{
    double values[] = {0, 1};
    rfb_matrix x = normal_rows(40, 1, 1, 1, 0), y = zeros(40, 1);
    for (size_t i = 0; i < 40; i++) {
        rfb_set(x, i, 0, exp(rfb_matrix_row(x, i)[0]));
        rfb_set(y, i, 0, sin(2 * rfb_matrix_row(x, i)[0]));
    }
    const char *options[] = {"scores=ridge", "lambda=1e-3;pool=2", "form=offset", "scores=surrogate",
                             "scores=ball;radius=6"};
    for (size_t k = 0; k < 5; k++) {
        trial setup = {"leverage", options[k], .width = 32, .train = x, .targets = y};
        expect_mean(estimates(setup, rfb_matrix_of(values, 2, 1, RFB_FLOAT64), 1000), 0.606531, 0.015, options[k]);
    }
    free(x.data);
    free(y.data);
}

/* Z'Z (Z'Z + n lambda I)^-1 in the primal form, for the pairs of the given frequencies. */
static void plain_scores(rfb_matrix x, const double *pool, size_t size, double lambda, double *scores)
{
    rfb_matrix z = zeros(x.rows, 2 * size), gram = zeros(2 * size, 2 * size), shifted = zeros(2 * size, 2 * size);
    for (size_t i = 0; i < x.rows; i++)
        for (size_t j = 0; j < size; j++) {
            rfb_set(z, i, 2 * j, cos(pool[j] * rfb_matrix_row(x, i)[0]) / sqrt((double)size));
            rfb_set(z, i, 2 * j + 1, sin(pool[j] * rfb_matrix_row(x, i)[0]) / sqrt((double)size));
        }
    rfb_gemm(1, rfb_as_view(z), RFB_TRANSPOSED, rfb_as_view(z), RFB_PLAIN, 0, gram);
    rfb_copy_scaled(rfb_as_view(gram), 1, shifted);
    for (size_t j = 0; j < 2 * size; j++)
        rfb_matrix_row(shifted, j)[j] += (double)x.rows * lambda;
    int order = (int)gram.rows;
    cr_assert_eq(LAPACKE_dposv(LAPACK_ROW_MAJOR, 'L', order, order, shifted.data, order, gram.data, order), 0);
    for (size_t j = 0; j < size; j++)
        scores[j] = rfb_matrix_row(gram, 2 * j)[2 * j] + rfb_matrix_row(gram, 2 * j + 1)[2 * j + 1];
    free(z.data);
    free(gram.data);
    free(shifted.data);
}

/* Each kept frequency must come from the pool, with the weight mean(score) / score. */
static void expect_weights(fitted model, const double *pool, const double *scores, size_t size, double tolerance)
{
    rfb_view kept = rfb_map_array(model.map, "frequencies"), amplitudes = rfb_map_array(model.map, "amplitudes");
    double mean = 0;
    for (size_t j = 0; j < size; j++)
        mean += scores[j] / (double)size;
    for (size_t i = 0; i < kept.cols; i++) {
        size_t j = 0;
        while (j < size && pool[j] != rfb_get(kept, 0, i))
            j++;
        cr_assert_lt(j, size);
        cr_expect_float_eq(pow(rfb_get(amplitudes, 0, i), 2) * (double)kept.cols * scores[j] / mean, 1, tolerance);
    }
}

Test(leverage, ridge_scores_agree_with_the_primal_formula)
{
    enum { KEPT = 70, SIZE = 4 * KEPT };
    double pool[SIZE], scores[SIZE], low = 1e-9, high = 1e3;
    rfb_matrix x = normal_rows(100, 1, 30, 1, 0);
    fitted given = trial_fit((trial){"leverage", "lambda=0.01", .width = 2 * KEPT, .train = x});
    rfb_rng rng = rfb_rng_stream(0, 0, "leverage", "frequencies");
    rfb_kernel_draw(given.kernel, &rng, rfb_matrix_of(pool, SIZE, 1, RFB_FLOAT64));
    plain_scores(x, pool, SIZE, 0.01, scores);
    expect_weights(given, pool, scores, SIZE, 1e-9);

    /* The default lambda is the one at which the scores sum to m / 2. */
    for (int step = 0; step < 18; step++) {
        double middle = sqrt(low * high), dimension = 0;
        plain_scores(x, pool, SIZE, middle, scores);
        for (size_t j = 0; j < SIZE; j++)
            dimension += scores[j];
        *(dimension > KEPT / 2.0 ? &low : &high) = middle;
    }
    fitted chosen = trial_fit((trial){"leverage", .width = 2 * KEPT, .train = x});
    expect_weights(chosen, pool, scores, SIZE, 1e-3);
    fitted_free(given);
    fitted_free(chosen);
    free(x.data);
}

static tally magnitudes(trial setup)
{
    tally values = {0};
    rfb_matrix w = trial_frequencies(setup);
    for (size_t i = 0; i < w.rows; i++)
        tally_add(&values, fabs(rfb_matrix_row(w, i)[0]));
    free(w.data);
    return values;
}

Test(leverage, surrogate_scores_favour_the_targets_frequency_whatever_their_mean)
{
    rfb_matrix x = grid_rows(300, -15, 15), y = zeros(300, 1);
    for (size_t i = 0; i < 300; i++)
        rfb_set(y, i, 0, 100 + sin(2 * rfb_matrix_row(x, i)[0]));
    /* The spectral law's own mean |w| is 0.8, and one draw in eleven is uniform. */
    tally found = magnitudes((trial){"leverage", "scores=surrogate", .width = 1000, .train = x, .targets = y});
    cr_expect(found.mean > 1.7 && found.mean < 2, "%g", found.mean);
    cr_expect(
        strstr(trial_describe((trial){"leverage", "scores=surrogate", .width = 8, .train = x}).declined, "targets"));
    free(x.data);
    free(y.data);
}

Test(leverage, the_ball_is_uniform_and_weighted_by_the_density)
{
    expect_mean(magnitudes((trial){"leverage", "scores=ball", .sigma = 0.5, .dim = 1, .width = 8000}), 4, 0.05, "|w|");
    double pair[] = {0, 0, 0, 1, 1, 1};
    trial setup = {"leverage", "scores=ball;radius=6", .sigma = 2, .dim = 3, .width = 1024};
    expect_mean(estimates(setup, rfb_matrix_of(pair, 2, 3, RFB_FLOAT64), 300), exp(-3.0 / 8), 0.01, "d = 3");
}

Test(leverage, the_ball_declines_what_it_cannot_cover)
{
    cr_expect(strstr(trial_describe((trial){"leverage", "scores=ball", .dim = 17, .width = 8}).declined, "d = 17"));
    cr_expect(strstr(trial_describe((trial){"leverage", "scores=ball", "laplacian", .dim = 1, .width = 8}).declined,
                     "infinite"));
}

Test(leverage, constant_rows_and_targets_give_equal_weights)
{
    rfb_matrix x = zeros(20, 2), y = zeros(20, 1);
    cr_expect_lt(trial_error((trial){"leverage", .width = 16, .train = x}, x).largest, 1e-6);
    cr_expect_lt(trial_error((trial){"leverage", "scores=surrogate", .width = 16, .train = x, .targets = y}, x).largest,
                 1e-12);
    free(x.data);
    free(y.data);
}
