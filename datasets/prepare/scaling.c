#include "datasets/prepare/prepare.h"

#include <float.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <rffbench/pieces.h>
#include <rffbench/random.h>

enum { COLUMNS_PER_PIECE = 200, SAMPLED_ROWS = 63 };

/* The interquartile range of the standard normal law. */
static const double NORMAL_QUARTILES = 1.3489795003921634;

/* Sums run over differences from a value of the column, so that a huge offset costs no digits. */

void scaling_find_fills(rfb_view x, double *fills)
{
    g_autofree double *sums = g_new0(double, x.cols), *counts = g_new0(double, x.cols);
    for (size_t i = 0; i < x.rows; i++) {
        const double *row = rfb_view_row(x, i);
        for (size_t j = 0; j < x.cols; j++) {
            if (isnan(row[j]))
                continue;
            if (counts[j]++ == 0)
                fills[j] = row[j];
            sums[j] += row[j] - fills[j];
        }
    }
    for (size_t j = 0; j < x.cols; j++)
        fills[j] = counts[j] > 0 ? fills[j] + sums[j] / counts[j] : 0;
}

void scaling_fill(rfb_matrix x, const double *fills)
{
    for (size_t i = 0; i < x.rows; i++) {
        double *row = rfb_matrix_row(x, i);
        for (size_t j = 0; j < x.cols; j++)
            row[j] = isnan(row[j]) ? fills[j] : row[j];
    }
}

static void find_ranges(rfb_view x, double *restrict low, double *restrict high, double *restrict sums)
{
    const double *first = rfb_view_row(x, 0);
    for (size_t j = 0; j < x.cols; j++)
        low[j] = high[j] = first[j];
    for (size_t i = 0; i < x.rows; i++) {
        const double *row = rfb_view_row(x, i);
        for (size_t j = 0; j < x.cols; j++) {
            low[j] = MIN(row[j], low[j]);
            high[j] = MAX(row[j], high[j]);
            sums[j] += row[j] - first[j];
        }
    }
}

/* Turns ranges into deviations. Differences are squared in units of the range, which cannot overflow or vanish. */
static void find_deviations(rfb_view x, const double *shifts, double *restrict ranges)
{
    g_autofree double *units = g_new(double, x.cols), *squares = g_new0(double, x.cols);
    const double *first = rfb_view_row(x, 0);
    for (size_t j = 0; j < x.cols; j++)
        units[j] = 1 / ranges[j];
    for (size_t i = 0; i < x.rows; i++) {
        const double *row = rfb_view_row(x, i);
        for (size_t j = 0; j < x.cols; j++) {
            double gap = (row[j] - first[j] - shifts[j]) * units[j];
            squares[j] += gap * gap;
        }
    }
    for (size_t j = 0; j < x.cols; j++)
        if (isfinite(ranges[j]))
            ranges[j] *= sqrt(squares[j] / (double)x.rows);
}

/* 0.3 beside 0.1 + 0.2 is one value, and scaling must not blow its rounding up into a feature. */
static bool is_rounding(double difference, double value)
{
    return difference <= 2 * DBL_EPSILON * fabs(value) + DBL_MIN;
}

/* Interpolates between neighbours, and reorders the values. */
static double quantile(double *values, size_t count, double share)
{
    double place = share * (double)(count - 1), below = gsl_stats_select(values, 1, count, (size_t)place);
    return below + (place - floor(place)) * (gsl_stats_select(values, 1, count, (size_t)ceil(place)) - below);
}

/* Where the quartiles meet, as in a rare indicator, the spread is the median distance of the other values. */
static double robust_spread(double *values, size_t count, double median)
{
    double spread = quantile(values, count, 0.75) - quantile(values, count, 0.25);
    if (!is_rounding(spread, median))
        return spread / NORMAL_QUARTILES;
    size_t others = 0;
    for (size_t i = 0; i < count; i++)
        if (!is_rounding(fabs(values[i] - median), median))
            values[others++] = fabs(values[i] - median);
    return others ? quantile(values, others, 0.5) : INFINITY;
}

static void find_medians_and_spreads(rfb_view x, double *medians, double *spreads)
{
    g_autofree double *values = g_new(double, x.rows);
    for (size_t j = 0; j < x.cols; j++) {
        for (size_t i = 0; i < x.rows; i++)
            values[i] = ((const double *)rfb_view_row(x, i))[j];
        medians[j] = quantile(values, x.rows, 0.5);
        spreads[j] = robust_spread(values, x.rows, medians[j]);
    }
}

/* Replaces each deviation by their root mean square, in which a constant column counts as 0. */
static void share_deviations(double *deviations, size_t count)
{
    double shared = 0;
    for (size_t j = 0; j < count; j++)
        shared = isfinite(deviations[j]) ? hypot(shared, deviations[j] / sqrt((double)count)) : shared;
    for (size_t j = 0; j < count && shared > 0; j++)
        deviations[j] = shared;
}

/* Wild values can move an offset so far that subtracting it would round away half the digits of the other values. A
 * median takes its place. */
static void keep_offsets_near(rfb_view x, double *offset)
{
    const double *rows[SAMPLED_ROWS];
    rfb_rng rng = rfb_rng_stream(0, 0, "scaling", "rows");
    for (size_t i = 0; i < SAMPLED_ROWS; i++)
        rows[i] = rfb_view_row(x, rfb_rng_below(&rng, x.rows));
    for (size_t j = 0; j < x.cols; j++) {
        double values[SAMPLED_ROWS];
        for (size_t i = 0; i < SAMPLED_ROWS; i++)
            values[i] = rows[i][j];
        double median = gsl_stats_median(values, 1, SAMPLED_ROWS);
        if (sqrt(DBL_EPSILON) * fabs(offset[j] - median) > robust_spread(values, SAMPLED_ROWS, median))
            offset[j] = median;
    }
}

static bool fit_columns(scaling_rule rule, rfb_view x, double *offset, double *divisor)
{
    g_autofree double *high = g_new(double, x.cols), *shifts = g_new0(double, x.cols);
    bool uses_moments = rule == SCALING_STANDARD || rule == SCALING_SHARED;
    find_ranges(x, offset, high, shifts);
    for (size_t j = 0; j < x.cols; j++) {
        double range = high[j] - offset[j];
        shifts[j] /= (double)x.rows;
        if (!isfinite(range) || !isfinite(shifts[j]))
            return false;
        divisor[j] = is_rounding(range, high[j]) ? INFINITY : range;
        if (uses_moments)
            offset[j] = rfb_view_row(x, 0)[j] + shifts[j];
    }
    if (uses_moments)
        find_deviations(x, shifts, divisor);
    if (rule == SCALING_ROBUST)
        find_medians_and_spreads(x, offset, divisor);
    else
        keep_offsets_near(x, offset);
    return true;
}

typedef struct {
    scaling_rule rule;
    rfb_view x;
    double *offset, *divisor;
    _Atomic bool overflows;
} fitting;

static void fit_piece(void *context, size_t piece)
{
    fitting *job = context;
    size_t first = piece * COLUMNS_PER_PIECE;
    rfb_view columns = rfb_view_block(job->x, 0, first, job->x.rows, MIN(COLUMNS_PER_PIECE, job->x.cols - first));
    if (!fit_columns(job->rule, columns, job->offset + first, job->divisor + first))
        job->overflows = true;
}

bool scaling_fit(scaling_rule rule, rfb_view x, double *offset, double *divisor)
{
    for (size_t j = 0; j < x.cols; j++) {
        offset[j] = 0;
        divisor[j] = 1;
    }
    fitting job = {rule, x, offset, divisor};
    if (rule != SCALING_NONE)
        rfb_run_pieces((x.cols + COLUMNS_PER_PIECE - 1) / COLUMNS_PER_PIECE, fit_piece, &job);
    if (rule == SCALING_SHARED)
        share_deviations(divisor, x.cols);
    return !job.overflows;
}

typedef struct {
    rfb_matrix x;
    const double *offset, *divisor;
} applying;

static void apply_piece(void *context, size_t piece)
{
    const applying job = *(applying *)context;
    size_t height = rows_per_piece(job.x.cols);
    for (size_t i = piece * height; i < MIN((piece + 1) * height, job.x.rows); i++) {
        double *restrict row = rfb_matrix_row(job.x, i);
        /* Adding zero turns -0 into 0. */
        for (size_t j = 0; j < job.x.cols; j++)
            row[j] = (row[j] - job.offset[j]) / job.divisor[j] + 0.0;
    }
}

void scaling_apply(rfb_matrix x, const double *offset, const double *divisor)
{
    rfb_run_pieces(x.rows / rows_per_piece(x.cols) + 1, apply_piece, &(applying){x, offset, divisor});
}
