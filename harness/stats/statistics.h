/* Means, contrasts and slopes with 95% intervals. What the values cannot give, such as one seed's interval, is NaN. */
#ifndef STATS_STATISTICS_H
#define STATS_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double value, low, high;
} interval;

extern const interval NO_INTERVAL; /* all NaN */

/* value +- t x standard_error, for Student's t with these degrees of freedom. */
interval student_interval(double value, double standard_error, double degrees);

typedef struct {
    size_t count;
    interval mean;
    double sd, median;
} estimate;

/* What a quantity can be. Its mean's interval stays within that. */
typedef enum { RANGE_ANY, RANGE_POSITIVE, RANGE_RATE /* from 0 to 1 */ } value_range;

/* Values that leave the range are taken as of the next wider one. */
estimate estimate_of(const double *values, size_t count, value_range range);

/* The mean of `a` set against the mean of `b`. */
typedef struct {
    double mean_a, mean_b;
    /* The variances of the two means, and their covariance: 0 unless paired. */
    long double variance_a, variance_b, covariance;
    size_t count_a, count_b;
    bool paired;
    bool is_signed; /* the quantity may be negative, so a ratio of its means says nothing */
} contrast;

contrast contrast_independent(const double *a, size_t count_a, const double *b, size_t count_b);
contrast contrast_paired(const double *a, const double *b, size_t count);

/* The standard error of mean_a - factor x mean_b, and its degrees of freedom (Welch's, unless paired). */
double contrast_standard_error(const contrast *pair, double factor, double *degrees);

/* The ratio, or the difference for a signed quantity. */
interval contrast_change(const contrast *pair);

typedef enum { ORDER_UNKNOWN, ORDER_LOWER, ORDER_TIED, ORDER_HIGHER } contrast_order;

/* Where a stands by the ratio's interval, or by the difference's if a mean is 0 or the quantity is signed. Unknown if
 * there is no interval. */
contrast_order contrast_verdict(const contrast *pair);

/* The least-squares slope of log(mean) in log(x). `values` has a row for each of `replicates` and a column for each x.
 * The interval comes from leaving out one whole row at a time (the jackknife), so columns may be correlated. */
interval log_log_slope(const double *x, size_t x_count, const double *values, size_t replicates);

#endif
