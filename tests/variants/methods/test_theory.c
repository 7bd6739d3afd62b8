#include <criterion/criterion.h>
#include <math.h>
#include <rffbench/theory.h>
#include <stdlib.h>

/* Replaces each s with the orthogonal term at |t|^2 / 2 = s. */
static void covariances_at(size_t dim, double *values, size_t count)
{
    rfb_kernel *kernel = rfb_kernel_by_name("gaussian", 1, NULL, NULL);
    double *points = calloc((count + 1) * dim, sizeof *points);
    void *scratch = aligned_alloc(64, (rfb_theory_scratch_bytes(1, count, dim) / 64 + 1) * 64);
    for (size_t i = 0; i < count; i++)
        points[(i + 1) * dim] = sqrt(2 * values[i]);
    rfb_theory_term_matrix(RFB_TERM_ORTHOGONAL, kernel, rfb_view_of(points, 1, dim, RFB_FLOAT64),
                           rfb_view_of(points + dim, count, dim, RFB_FLOAT64),
                           rfb_matrix_of(values, 1, count, RFB_FLOAT64), scratch);
    free(scratch);
    free(points);
    rfb_kernel_free(kernel);
}

Test(theory, orthogonal_covariance_matches_the_series_summed_to_400_digits)
{
    const struct {
        size_t dim;
        double s, covariance;
    } cases[] = {
        {2, 0.5, -0.064614111315125608},        {2, 100.82, -1.6354900264162645e-42},
        {3, 1e-8, -3.999999942857143e-17},      {3, 71.9, 1.125586139772016e-06},
        {3, 72.1, 1.1158890339207592e-06},      {3, 300, 1.4244421254085337e-08},
        {5, 20, -1.6285788146050155e-06},       {11, 73, 4.7849081050356101e-17},
        {13, 73, -5.1105155323519823e-19},      {16, 2, -0.01056303244155876},
        {64, 10, -2.0448446974399765e-09},      {145, 73, -2.0897365701278608e-54},
        {3072, 0.125, -7.9184637746105216e-06}, {3072, 40, -1.2036906322586602e-35},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double tolerance = cases[i].s < 1 ? 1e-13 * fabs(cases[i].covariance) : 1e-15;
        /* Alone, and beside values that need more terms or none. */
        double values[] = {cases[i].s, 0, 70, cases[i].s, 1e300};
        covariances_at(cases[i].dim, values, 1);
        covariances_at(cases[i].dim, values + 1, 4);
        cr_expect_float_eq(values[0], cases[i].covariance, tolerance, "d = %zu, s = %g", cases[i].dim, cases[i].s);
        cr_expect_float_eq(values[3], cases[i].covariance, tolerance, "d = %zu, s = %g", cases[i].dim, cases[i].s);
        cr_expect(values[1] == 0 && fabs(values[4]) < 1e-15);
    }
}

static rfb_problem problem_for(const rfb_variant *variant, const char *params, const rfb_kernel *kernel, size_t width)
{
    rfb_problem problem = {.kernel = kernel, .dim = 1, .width = width};
    cr_assert_eq(rfb_settings_parse(variant->params, params, &problem.settings, NULL), RFB_OK);
    return problem;
}

Test(theory, formulas_cover_only_what_they_were_derived_for)
{
    const struct {
        const char *variant, *params, *kernel;
        size_t width;
        bool has_variance, has_bound;
    } cases[] = {
        {"rff-paired", "", "gaussian", 10, true, true},
        {"rff-paired", "", "gaussian", 11, true, false},
        {"rff-paired", "", "laplacian", 10, true, false},
        {"rff-paired", "", "softmax", 10, true, false},
        {"rff-paired", "", "polynomial", 10, false, false},
        {"rff-offset", "", "matern", 11, true, true},
        {"rff-offset", "phase=false", "gaussian", 10, false, false},
        {"orf", "", "gaussian", 10, true, false},
        {"orf", "form=offset", "gaussian", 10, true, false},
        {"orf", "norms=coupled", "gaussian", 10, false, false},
        {"orf", "", "matern", 10, false, false},
        {"positive", "orthogonal=false", "softmax", 10, true, false},
        {"positive", "", "softmax", 10, false, false},
        {"qmc", "", "gaussian", 10, false, false},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const rfb_variant *variant = rfb_variant_find(cases[i].variant);
        rfb_kernel *kernel = rfb_kernel_by_name(cases[i].kernel, 1, NULL, NULL);
        cr_assert(variant && kernel, "case %zu", i);
        rfb_problem problem = problem_for(variant, cases[i].params, kernel, cases[i].width);
        double weights[RFB_TERM_COUNT];
        cr_expect_eq(rfb_theory_weights(variant, &problem, weights), cases[i].has_variance, "case %zu", i);
        cr_expect_eq(rfb_theory_uniform_bound(variant, &problem, 6, 0.5) > 0, cases[i].has_bound, "case %zu", i);

        rfb_variant namesake = {.name = variant->name, .params = variant->params};
        cr_expect_not(rfb_theory_weights(&namesake, &problem, weights));
        cr_expect(isnan(rfb_theory_uniform_bound(&namesake, &problem, 6, 0.5)));
        rfb_kernel_free(kernel);
    }
}

Test(theory, the_bound_covers_the_error_of_offset_features_at_a_single_point)
{
    const rfb_variant *variant = rfb_variant_find("rff-offset");
    rfb_kernel *kernel = rfb_kernel_by_name("gaussian", 1, NULL, NULL);
    rfb_problem problem = problem_for(variant, "", kernel, 500);
    cr_expect_gt(rfb_theory_uniform_bound(variant, &problem, 0, 0), sqrt(0.5 / 500));
    rfb_kernel_free(kernel);
}
