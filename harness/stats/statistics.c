#include "stats/statistics.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_fit.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

const interval NO_INTERVAL = {NAN, NAN, NAN};

/* A quantile takes a root search, and most cells of a run have the same count. */
static double student_quantile(double degrees)
{
    static _Thread_local double whole[64];
    if (degrees >= (double)G_N_ELEMENTS(whole) || degrees != floor(degrees))
        return gsl_cdf_tdist_Pinv(0.975, degrees);
    double *known = &whole[(size_t)degrees];
    if (*known == 0)
        *known = gsl_cdf_tdist_Pinv(0.975, degrees);
    return *known;
}

interval student_interval(double value, double standard_error, double degrees)
{
    if (!(degrees >= 1) || !isfinite(degrees) || !isfinite(standard_error) || !isfinite(value))
        return (interval){value, NAN, NAN};
    double half = standard_error > 0 ? student_quantile(degrees) * standard_error : 0;
    return (interval){value, value - half, value + half};
}

static double mean_of(const double *values, size_t count)
{
    /* GSL's running mean turns an infinite value into NaN. */
    for (size_t i = 0; i < count; i++)
        if (isinf(values[i]))
            return values[i];
    return count ? gsl_stats_mean(values, 1, count) : NAN;
}

/* GSL's functions return a double, which cannot hold the square of an RMSE on very large or small targets. */
static long double covariance_of(const double *a, const double *b, size_t count, long double mean_a, long double mean_b)
{
    long double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (a[i] - mean_a) * (b[i] - mean_b);
    return count > 1 ? sum / (count - 1) : NAN;
}

static long double variance_of(const double *values, size_t count, double mean)
{
    return covariance_of(values, values, count, mean, mean);
}

/* Cox's interval for a lognormal mean, with Student's t (Olsson, 2005), around the plain mean. Errors are nearer to a
 * gamma law, whose few small values would inflate the variance of the logarithms. The larger of the gamma law's two
 * estimates of dispersion stands in for it: Pearson's, and the deviance's, which a zero rules out. */
static interval positive_interval(const double *values, size_t count, double mean, double sd)
{
    /* A cap on the logarithm of the factor, which could otherwise overflow. */
    static const double WIDEST = 50;
    double n = (double)count, deviance = 0;
    for (size_t i = 0; i < count; i++)
        deviance += 2 * (values[i] / mean - 1 - log(values[i] / mean));
    double dispersion = fmax(sd / mean * (sd / mean), isfinite(deviance) ? deviance / (n - 1) : 0);
    double half = student_quantile(n - 1) * sqrt(dispersion / n + dispersion * dispersion / (2 * (n - 1)));
    double factor = exp(fmin(half, WIDEST));
    return (interval){mean, mean / factor, mean * factor};
}

/* Student's interval for the logarithm of the odds, by the delta method. */
static interval rate_interval(interval plain)
{
    double rate = plain.value, factor = exp((plain.high - rate) / (rate * (1 - rate)));
    return (interval){rate, rate / (rate + (1 - rate) * factor), rate / (rate + (1 - rate) / factor)};
}

static interval mean_interval(const double *values, size_t count, double mean, double sd, value_range range)
{
    interval plain = student_interval(mean, sd / sqrt((double)count), (double)count - 1);
    if (range == RANGE_ANY || !(plain.high > mean) || gsl_stats_min(values, 1, count) < 0)
        return plain;
    if (range == RANGE_RATE && mean < 1 && gsl_stats_max(values, 1, count) <= 1)
        return rate_interval(plain);
    return positive_interval(values, count, mean, sd);
}

estimate estimate_of(const double *values, size_t count, value_range range)
{
    if (count == 0)
        return (estimate){0, NO_INTERVAL, NAN, NAN};
    double mean = mean_of(values, count), sd = (double)sqrtl(variance_of(values, count, mean));
    g_autofree double *shuffled = g_memdup2(values, count * sizeof *values);
    return (estimate){count, mean_interval(values, count, mean, sd, range), sd, gsl_stats_median(shuffled, 1, count)};
}

contrast contrast_independent(const double *a, size_t count_a, const double *b, size_t count_b)
{
    contrast pair = {mean_of(a, count_a), mean_of(b, count_b), .count_a = count_a, .count_b = count_b};
    pair.variance_a = variance_of(a, count_a, pair.mean_a) / (double)count_a;
    pair.variance_b = variance_of(b, count_b, pair.mean_b) / (double)count_b;
    return pair;
}

contrast contrast_paired(const double *a, const double *b, size_t count)
{
    contrast pair = contrast_independent(a, count, b, count);
    pair.paired = true;
    if (count > 1)
        pair.covariance = covariance_of(a, b, count, pair.mean_a, pair.mean_b) / (double)count;
    return pair;
}

double contrast_standard_error(const contrast *pair, double factor, double *degrees)
{
    long double a = pair->variance_a, b = factor * (factor * pair->variance_b);
    double free_a = (double)pair->count_a - 1, free_b = (double)pair->count_b - 1;
    *degrees = fmin(free_a, free_b);
    if (!pair->paired && a + b > 0) {
        double share = (double)(a / (a + b));
        *degrees = fmax(*degrees, 1 / (share * share / free_a + (1 - share) * (1 - share) / free_b));
    }
    long double variance = a + b - 2 * factor * pair->covariance;
    return variance < 0 ? 0 : (double)sqrtl(variance);
}

static interval contrast_difference(const contrast *pair)
{
    double degrees = 0, error = contrast_standard_error(pair, 1, &degrees);
    return student_interval(pair->mean_a - pair->mean_b, error, degrees);
}

/* mean_a / mean_b, with the interval formed for its logarithm (the delta method). It needs a positive mean_b. */
static interval contrast_ratio(const contrast *pair)
{
    if (!(pair->mean_b > 0))
        return NO_INTERVAL;
    double ratio = pair->mean_a / pair->mean_b;
    if (!(ratio > 0))
        return (interval){ratio, NAN, NAN};
    double degrees = 0, error = contrast_standard_error(pair, ratio, &degrees);
    interval spread = student_interval(0, error / pair->mean_a, degrees);
    return (interval){ratio, ratio * exp(spread.low), ratio * exp(spread.high)};
}

interval contrast_change(const contrast *pair)
{
    return pair->is_signed ? contrast_difference(pair) : contrast_ratio(pair);
}

contrast_order contrast_verdict(const contrast *pair)
{
    bool by_ratio = !pair->is_signed && pair->mean_a > 0 && pair->mean_b > 0;
    interval range = by_ratio ? contrast_ratio(pair) : contrast_difference(pair);
    double level = by_ratio ? 1 : 0;
    if (isnan(range.low))
        return ORDER_UNKNOWN;
    if (range.high < level)
        return ORDER_LOWER;
    return range.low > level ? ORDER_HIGHER : ORDER_TIED;
}

/* Overwrites `sums`. The slope of their logarithms is that of the means'. */
static double slope_of_sums(const double *log_x, double *sums, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!(sums[i] > 0) || isinf(sums[i]))
            return NAN;
        sums[i] = log(sums[i]);
    }
    double intercept, slope, unused[4];
    gsl_fit_linear(log_x, 1, sums, 1, count, &intercept, &slope, unused, unused + 1, unused + 2, unused + 3);
    return slope;
}

interval log_log_slope(const double *x, size_t x_count, const double *values, size_t replicates)
{
    if (x_count < 2 || replicates == 0)
        return NO_INTERVAL;
    /* A leave-one-out sum is the sum of the replicates before it and of those after it. Subtracting a dominant
     * replicate from the total would cancel. Row r of `from` sums the replicates from r on. */
    g_autofree double *log_x = g_new(double, x_count), *sums = g_new(double, x_count),
                      *slopes = g_new(double, replicates);
    g_autofree double *before = g_new0(double, x_count), *from = g_new0(double, (replicates + 1) * x_count);
    for (size_t at = replicates * x_count; at-- > 0;)
        from[at] = from[at + x_count] + values[at];
    for (size_t i = 0; i < x_count; i++) {
        log_x[i] = log(x[i]);
        sums[i] = from[i];
    }
    double slope = slope_of_sums(log_x, sums, x_count);
    for (size_t replicate = 0; replicate < replicates; replicate++) {
        for (size_t i = 0; i < x_count; i++) {
            sums[i] = before[i] + from[(replicate + 1) * x_count + i];
            before[i] += values[replicate * x_count + i];
        }
        slopes[replicate] = slope_of_sums(log_x, sums, x_count);
    }
    double n = (double)replicates, spread = (double)sqrtl(variance_of(slopes, replicates, mean_of(slopes, replicates)));
    return student_interval(slope, spread * (n - 1) / sqrt(n), n - 1);
}
