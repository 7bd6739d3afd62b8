#include "datasets/prepare/flattening.h"

#include <glib.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { LEAST_CELLS = 20, LEAST_TAIL = 2, CELLS_PER_TAIL_CELL = 200, LEAST_REPEATS = 3 };

/* In units of the central 99% range: the largest deviation, which real heavy tails keep below 0.5; the largest beside a
 * repeated value; and how far out that value must then be, so that a design's top level is not taken for a code. */
static const double MOST_DEVIATION = 2, MOST_WITH_CODE = 1, LEAST_CODE_DISTANCE = 5;

column_moments column_moments_new(size_t count, const double *first_row)
{
    double *all = g_new0(double, 6 * count + 1);
    column_moments self = {count, all, all + count, all + 2 * count, all + 3 * count, all + 4 * count, all + 5 * count};
    for (size_t j = 0; j < count; j++) {
        self.low[j] = INFINITY;
        self.high[j] = -INFINITY;
        self.origin[j] = isnan(first_row[j]) ? 0 : first_row[j];
    }
    return self;
}

static void add_cells(size_t count, const double *row, const double *origin, double *restrict low,
                      double *restrict high, double *restrict cells, double *restrict sums, double *restrict squares)
{
    for (size_t j = 0; j < count; j++) {
        double gap = row[j] - origin[j], known = isnan(gap) ? 0 : gap;
        low[j] = MIN(row[j], low[j]);
        high[j] = MAX(row[j], high[j]);
        cells[j] += isnan(gap) ? 0.0 : 1.0;
        sums[j] += known;
        squares[j] += known * known;
    }
}

void column_moments_add(column_moments *self, const double *row)
{
    add_cells(self->count, row, self->origin, self->low, self->high, self->cells, self->sums, self->squares);
}

void column_moments_clear(column_moments *self)
{
    g_free(self->low);
}

/* Where the squares overflow or vanish, the least deviation that the range allows stands in. */
static double deviation_of(const column_moments *self, size_t j)
{
    double variance = self->squares[j] / self->cells[j] - pow(self->sums[j] / self->cells[j], 2);
    return isnormal(variance) && variance > 0 ? sqrt(variance)
                                              : (self->high[j] / 2 - self->low[j] / 2) * sqrt(2 / self->cells[j]);
}

static size_t tail_of(size_t count)
{
    return MAX(LEAST_TAIL, count / CELLS_PER_TAIL_CELL + 1);
}

/* Clears most columns without ordering them: more pairs lie far apart than the two tails could explain. */
static bool is_spread_out(const double *values, size_t count, double deviation)
{
    size_t far_pairs = 0;
    for (size_t i = 0; i < count / 2; i++)
        far_pairs += fabs(values[i] - values[i + count / 2]) > deviation;
    return far_pairs > 2 * tail_of(count);
}

/* The tails are shares of the cells that differ from the median, so that a rare pixel's ink is no spike. */
static double central_range(double *values, size_t count)
{
    double median = gsl_stats_select(values, 1, count, count / 2);
    size_t others = 0;
    for (size_t i = 0; i < count; i++)
        others += values[i] != median;
    if (others < LEAST_CELLS)
        return INFINITY;
    double low = gsl_stats_select(values, 1, count, tail_of(others));
    return gsl_stats_select(values, 1, count, count - 1 - tail_of(others)) - low;
}

/* Surveys have several codes, such as 97, 98 and 99, which hide each other; so repeated ends are taken off in turn. */
bool column_is_flattened(const column_moments *moments, size_t column, double *sample, size_t count, wild_cells *wild)
{
    double low = moments->low[column], high = moments->high[column], deviation = deviation_of(moments, column);
    for (wild->count = 0; wild->count < MOST_CODES;) {
        size_t inner = 0, lows = 0, highs = 0;
        for (size_t i = 0; i < count; i++) {
            lows += sample[i] == low;
            highs += sample[i] == high;
            if (sample[i] > low && sample[i] < high)
                sample[inner++] = sample[i];
        }
        if (inner < LEAST_CELLS || (MAX(lows, highs) < LEAST_REPEATS && is_spread_out(sample, inner, deviation)))
            return false;

        /* However often the farther end occurs, it stays out of the central range. */
        double median = gsl_stats_select(sample, 1, inner, inner / 2);
        bool is_high = median < low / 2 + high / 2;
        size_t repeats = is_high ? highs : lows, rest = inner;
        double end = wild->values[wild->count++] = is_high ? high : low;
        wild->repeats = repeats >= LEAST_REPEATS;
        if (end == 0 && 2 * repeats > count)
            return false;
        while (rest < inner + (is_high ? lows : highs))
            sample[rest++] = is_high ? low : high;
        double range = central_range(sample, rest);
        bool is_code = wild->repeats && fabs(end - median) > LEAST_CODE_DISTANCE * range;
        if (is_code ? deviation > MOST_WITH_CODE * range : wild->count == 1 && deviation > MOST_DEVIATION * range)
            return true;
        if (!wild->repeats)
            return false;
        count = rest;
        gsl_stats_minmax(&low, &high, sample, 1, count);
    }
    return false;
}
