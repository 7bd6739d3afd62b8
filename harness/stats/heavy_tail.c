/* Seeds that all missed the rare draws look well behaved, so the spread between them cannot reveal every heavy tail.
 * Positive features, whose tail is known, are therefore judged by the size of their errors. */
#include "stats/heavy_tail.h"
#include "stats/units.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* A positive feature's estimate of a kernel value is lognormal. sqrt(D) x the uniform error is about its deviation at
 * the worst pair of points, and D x the kernel MSE its variance over all pairs. Beyond these limits the intervals stop
 * holding theory's value, as tests/cli/report_coverage.py shows. */
static const double MOST_DEVIATION = 4.5, MOST_VARIANCE = 0.4;
/* At a point so far out that no draw comes near it, the estimate of k(x, x) = 1 is 0, whatever D is. */
static const double LOST_POINT_ERROR = 0.95;
/* D x the kernel MSE that cosine features stay under on average, and the level of Cochran's test. */
static const double BOUNDED_VARIANCE = 2, OUTLIER_LEVEL = 1e-3;

/* The errors that grow without bound with the approximate kernel's entries. */
static bool follows_kernel_error(column_id column)
{
    return column == COLUMN_KERNEL_MSE || column == COLUMN_UNIFORM_ERROR || column == COLUMN_FROBENIUS_ERROR ||
           column == COLUMN_SPECTRAL_ERROR || column == COLUMN_DELTA2 || column == COLUMN_MMD_ERROR;
}

/* The geometric mean over seeds, on the split where it is greatest: each split has its own farthest point. NaN
 * without values. */
static double typical_on_worst_split(const result_cell *cell, column_id column)
{
    double worst = NAN;
    for (size_t first = 0, end = 0; first < cell->row_count; first = end) {
        double sum = 0, seeds = 0;
        for (; end < cell->row_count && cell->rows[end]->split == cell->rows[first]->split; end++) {
            if (cell->rows[end]->values[column] > 0) {
                sum += log(cell->rows[end]->values[column]);
                seeds++;
            }
        }
        worst = seeds > 0 ? fmax(worst, exp(sum / seeds)) : worst;
    }
    return worst;
}

static bool points_are_too_far_out(const result_cell *cell)
{
    double width = (double)cell->key.width, uniform = typical_on_worst_split(cell, COLUMN_UNIFORM_ERROR);
    if (!isnan(uniform))
        return uniform > fmin(MOST_DEVIATION / sqrt(width), LOST_POINT_ERROR);
    /* Without either error, nothing shows that the points are near the origin. */
    return !(width * typical_on_worst_split(cell, COLUMN_KERNEL_MSE) <= MOST_VARIANCE);
}

/* Cochran's test of the largest kernel MSE's share of the sum. It is set against chi-square with one degree of
 * freedom, the most skewed law that a mean of squared normal errors can have. */
static bool one_draw_dominates(const result_cell *cell)
{
    double largest = 0, sum = 0, count = 0;
    for (size_t i = 0; i < cell->row_count; i++) {
        double error = cell->rows[i]->values[COLUMN_KERNEL_MSE];
        if (error >= 0 && isfinite(error)) {
            largest = fmax(largest, error);
            sum += error;
            count++;
        }
    }
    return count > 2 && (double)cell->key.width * largest > BOUNDED_VARIANCE &&
           count * gsl_cdf_beta_Q(largest / sum, 0.5, (count - 1) / 2) < OUTLIER_LEVEL;
}

bool cell_is_heavy_tailed(const result_cell *cell, column_id column)
{
    if (!follows_kernel_error(column) || !cell_has_values(cell, column))
        return false;
    return (g_str_equal(cell->key.text[KEY_VARIANT], "positive") && points_are_too_far_out(cell)) ||
           one_draw_dominates(cell);
}

bool cell_is_estimable(const result_cell *cell, column_id column)
{
    return cell_has_values(cell, column) && !cell_is_heavy_tailed(cell, column);
}
