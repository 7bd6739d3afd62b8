/* rfb_fit, as another program calls it. */
#include "../trial.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static rfb_map *fit(const char *kernel, const char *variant, size_t width, rfb_view train)
{
    rfb_error error = {0};
    rfb_view targets = rfb_view_of((const double[]){1}, 1, 1, RFB_FLOAT64);
    rfb_map *map = rfb_fit_with_targets(kernel, variant, width, 5, train, targets, &error);
    cr_assert(map, "%s, %s: %s", kernel, variant, error.message);
    return map;
}

static double sigma_of(const char *kernel, rfb_view train)
{
    rfb_map *map = fit(kernel, "rff-paired", 2, train);
    double sigma = rfb_map_problem(map)->kernel->sigma;
    rfb_map_free(map);
    return sigma;
}

Test(by_name, parameters_reach_the_kernel_and_the_variant)
{
    enum { ROWS = 3, DIM = 2, WIDTH = 9 };
    rfb_matrix x = normal_rows(ROWS, DIM, 1, 1, 0), z = zeros(ROWS, WIDTH);
    rfb_map *map =
        fit("matern: sigma = 3;nu=0.7", "qmc:sequence=halton", WIDTH, rfb_view_of(NULL, 0, DIM, RFB_FLOAT64));
    cr_assert_eq(rfb_map_transform(map, rfb_as_view(x), z, NULL), RFB_OK);
    rfb_matrix expected =
        trial_features((trial){"qmc", "sequence=halton", "matern", "nu=0.7", 3, DIM, WIDTH, .seed = 5}, x);
    cr_expect_eq(rfb_measure_gap(rfb_as_view(z), 1, rfb_as_view(expected)).sum_squares, 0);
    rfb_map_free(map);
    free(expected.data);
    free(x.data);
    free(z.data);
}

Test(by_name, sigma_is_the_median_positive_distance_in_the_kernels_norm)
{
    const float repeated[][2] = {{0, 0}, {0, 0}, {0, 0}, {0, 0}, {3, 4}};
    rfb_view rows = rfb_view_of(repeated, 5, 2, RFB_FLOAT32);
    cr_expect_eq(sigma_of("gaussian", rows), 5);
    cr_expect_eq(sigma_of("laplacian:sigma_factor=2", rows), 14);

    /* Sorted rows, whose first thousand would give a tenth of this. Its standard error is about 0.005. */
    rfb_matrix line = grid_rows(10000, 0, 1);
    cr_expect_float_eq(sigma_of("gaussian", rfb_as_view(line)), 1 - M_SQRT1_2, 0.025);
    free(line.data);
}

Test(by_name, the_median_distance_counts_each_pair_once)
{
    /* Among the points 0 to n - 1, n - k pairs are k apart. The medians follow from counting them. */
    const size_t cases[][2] = {{2, 1}, {65, 19}, {257, 76}, {1000, 293}};
    for (size_t i = 0; i < 4; i++) {
        size_t rows = cases[i][0];
        double line[1000];
        for (size_t j = 0; j < rows; j++)
            line[j] = (double)j;
        cr_expect_eq(sigma_of("gaussian", rfb_view_of(line, rows, 1, RFB_FLOAT64)), (double)cases[i][1], "%zu", rows);
    }
}

Test(by_name, float32_rows_far_from_the_origin_give_the_features_of_near_ones)
{
    enum { ROWS = 4, WIDTH = 4 };
    const float x[2][ROWS] = {{0, 1, 2, 5}, {1e6F, 1e6F + 1, 1e6F + 2, 1e6F + 5}};
    const rfb_variant *variant;
    for (size_t i = 0; (variant = rfb_variant_at(i)); i++) {
        float z[2][ROWS * WIDTH];
        bool invariant = true;
        for (size_t k = 0; k < 2; k++) {
            rfb_view rows = rfb_view_of(x[k], ROWS, 1, RFB_FLOAT32);
            rfb_map *map = fit(first_kernel_for(variant->name), variant->name, WIDTH, rows);
            cr_assert_eq(rfb_map_transform(map, rows, rfb_matrix_of(z[k], ROWS, WIDTH, RFB_FLOAT32), NULL), RFB_OK);
            invariant = rfb_map_description(map)->traits & RFB_SHIFT_INVARIANT;
            rfb_map_free(map);
        }
        if (invariant)
            cr_expect_arr_eq(z[0], z[1], sizeof z[0], "%s", variant->name);
    }
}

Test(by_name, a_bad_request_says_why)
{
    const double values[] = {1, 1, 2, NAN};
    rfb_view same = rfb_view_of(values, 2, 1, RFB_FLOAT64), good = rfb_view_of(values, 3, 1, RFB_FLOAT64);
    const struct {
        const char *kernel, *variant;
        size_t width;
        rfb_view train;
        rfb_status status;
        const char *cause;
    } cases[] = {
        {"gauss", "orf", 2, good, RFB_INVALID, "unknown kernel \"gauss\""},
        {"gaussian", NULL, 2, good, RFB_INVALID, "unknown variant"},
        {"gaussian:nu=1", "orf", 2, good, RFB_INVALID, "the parameters are sigma, sigma_factor"},
        {"gaussian:sigma=0", "orf", 2, good, RFB_INVALID, "above 0"},
        {"gaussian:sigma=1,5", "orf", 2, good, RFB_INVALID, "not \"1,5\""},
        {"gaussian", "orf:norms=equal", 2, good, RFB_INVALID, "independent, fixed, coupled"},
        {"gaussian", "orf:norms", 2, good, RFB_INVALID, "has no value"},
        {"gaussian", "orf", 0, good, RFB_INVALID, "D must be"},
        {"gaussian", "orf", SIZE_MAX, good, RFB_INVALID, "D must be"},
        {"gaussian", "orf", 2, same, RFB_INVALID, "give sigma"},
        {"gaussian", "orf", 2, rfb_view_of(NULL, 0, 1, RFB_FLOAT64), RFB_INVALID, "give sigma"},
        {"gaussian", "orf", 2, rfb_view_of(NULL, 3, 1, RFB_FLOAT64), RFB_INVALID, "need data"},
        {"gaussian", "orf", 2, rfb_view_of(values, 4, 1, RFB_FLOAT64), RFB_INVALID, "not finite"},
        {"laplacian", "orf", 2, good, RFB_DECLINED, "radial"},
        {"gaussian", "nystrom", 4, good, RFB_DECLINED, "3 training rows"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        rfb_error error = {0};
        cr_expect_null(rfb_fit(cases[i].kernel, cases[i].variant, cases[i].width, 0, cases[i].train, &error));
        cr_expect(error.status == cases[i].status && strstr(error.message, cases[i].cause), "%zu: %s", i,
                  error.message);
        cr_expect_null(rfb_fit(cases[i].kernel, cases[i].variant, cases[i].width, 0, cases[i].train, NULL));
    }
}

enum { THREADS = 150, SHARED_WIDTH = 32 };

typedef struct {
    const char *variant;
    const rfb_map *shared;
    rfb_view x;
    pthread_barrier_t *start;
    double z[2][SHARED_WIDTH];
} caller;

static void *fit_and_transform(void *data)
{
    caller *self = data;
    pthread_barrier_wait(self->start);
    rfb_map *own = rfb_fit("gaussian", self->variant, SHARED_WIDTH, 5, self->x, NULL);
    for (size_t k = 0; k < 2; k++)
        rfb_map_transform(k ? own : self->shared, rfb_view_block(self->x, 0, 0, 1, self->x.cols),
                          rfb_matrix_of(self->z[k], 1, SHARED_WIDTH, RFB_FLOAT64), NULL);
    rfb_map_free(own);
    return NULL;
}

/* One variant plans with FFTW, and the other works in BLAS and LAPACK. */
Test(by_name, more_threads_than_blas_serves_may_fit_and_transform_at_once)
{
    static const char *const variants[] = {"circulant", "nystrom"};
    rfb_matrix x = normal_rows(40, 70, 1, 1, 0);
    rfb_map *maps[2];
    for (size_t k = 0; k < 2; k++)
        maps[k] = fit("gaussian", variants[k], SHARED_WIDTH, rfb_as_view(x));
    static caller callers[THREADS];
    pthread_t threads[THREADS];
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    for (size_t i = 0; i < THREADS; i++) {
        callers[i] = (caller){variants[i % 2], maps[i % 2], rfb_as_view(x), &start};
        cr_assert_eq(pthread_create(&threads[i], NULL, fit_and_transform, &callers[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        cr_expect_neq(callers[i].z[0][0], 0);
        for (size_t k = 0; k < 2; k++)
            cr_expect_arr_eq(callers[i].z[k], callers[i % 2].z[0], sizeof callers[i].z[k]);
    }
    pthread_barrier_destroy(&start);
    rfb_map_free(maps[0]);
    rfb_map_free(maps[1]);
    free(x.data);
}
