/* Fitting one variant on given rows, and scoring the map. Any failure fails the test. */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include <criterion/criterion.h>
#include <math.h>
#include <rffbench/rffbench.h>

/* The kernel is the Gaussian and sigma is 1 unless given. Without `train`, `dim` gives d. A variant that learns
 * its kernel gets the first column as its targets, unless others are given. */
typedef struct {
    const char *variant, *params, *kernel, *kernel_params;
    double sigma;
    size_t dim, width;
    rfb_precision precision;
    uint64_t seed;
    rfb_matrix train, targets;
} trial;

typedef struct {
    rfb_kernel *kernel;
    rfb_map *map;
} fitted;

rfb_description trial_describe(trial setup);
/* The first kernel that the variant accepts. */
const char *first_kernel_for(const char *variant);
fitted trial_fit(trial setup);
void fitted_free(fitted model);

/* Matrices are float64, with data for free(). */
rfb_matrix zeros(size_t rows, size_t cols);
/* Column j is normal with deviation scale decay^j. */
rfb_matrix normal_rows(size_t rows, size_t cols, double scale, double decay, uint64_t seed);
rfb_matrix grid_rows(size_t rows, double low, double high);
/* One frequency a row. */
rfb_matrix trial_frequencies(trial setup);
rfb_matrix trial_features(trial setup, rfb_matrix x);

/* The errors over all pairs of rows, with `sum_squares` divided by their number. */
rfb_gap trial_error(trial setup, rfb_matrix x);

/* The estimates of k(x, y) and of k(x, x) + k(y, y), for the two rows of `pair`. */
typedef struct {
    double across, diagonal;
} pair_estimate;
pair_estimate trial_estimate(trial setup, rfb_matrix pair);

double dot(const double *a, const double *b, size_t count);

typedef struct {
    double count, mean, squares;
} tally;

void tally_add(tally *values, double value);
double standard_error(tally values);
/* Within 4.5 standard errors, which must be small enough to mean something. */
void expect_mean(tally values, double expected, double largest_standard_error, const char *what);
/* By over 3 standard errors. */
void expect_below(tally lower, double factor, tally higher, const char *what);

/* Over seeds from 0: z(x).z(y) for the two rows of `pair`, and the kernel MSE on x. */
tally estimates(trial setup, rfb_matrix pair, size_t seeds);
tally mean_squared_errors(trial setup, rfb_matrix x, size_t seeds);

#endif
