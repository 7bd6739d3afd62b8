/* Judges the values of matched cells: by their means, or one by one. */
#include "stats/cell.h"
#include "stats/compare.h"

#include <float.h>
#include <gsl/gsl_cdf.h>
#include <math.h>

/* Two rows can agree by chance too easily for their spread to mean anything. */
enum { FEWEST_ROWS = 3 };
/* The chance that a rise which must be ruled out passes. It needs no correction, since a run passes only if each of its
 * means does. It is well under the 5% that is promised, because Student's t is inexact for skewed errors, and a user
 * who is told to add seeds looks twice. */
static const double MISS_LEVEL = 0.01;
static const double MOST_REPLICATES = 1e9;

typedef struct {
    double absolute, relative; /* for errors in the kernel's own units */
    double solved;             /* relative, for what comes out of a linear system */
} rounding;

static rounding rounding_of(const result_cell *cell)
{
    return cell_is_float32(cell) ? (rounding){1e-5, 1e-4, 1e-2} : (rounding){1e-10, 1e-9, 1e-6};
}

/* Means below this count as equal to it, so that an exact method is not judged by ratios of rounding errors or zeros.
 */
static double least_error(const result_cell *cell, column_id column)
{
    const result_row *row = cell->rows[0];
    if (column_at(column)->range == VALUES_TEST_ERROR && g_str_equal(row->task, "classification") && row->n_test > 0)
        return 1 / row->n_test;
    if (column_at(column)->tolerance == TOLERANCE_SOLVED)
        return DBL_MIN; /* in the targets' units, which may be tiny */
    return pow(rounding_of(cell).absolute, column_at(column)->is_squared ? 2 : 1);
}

static size_t count_values(const result_cell *cell, column_id column)
{
    size_t count = 0;
    for (size_t i = 0; i < cell->row_count; i++)
        count += !isnan(cell->rows[i]->values[column]);
    return count;
}

static bool same_value(double a, double b, column_id column, rounding slack)
{
    if (column_at(column)->is_squared) {
        a = sqrt(a);
        b = sqrt(b);
    }
    double allowed = column_at(column)->tolerance != TOLERANCE_DIRECT ? slack.solved * fabs(a)
                                                                      : slack.absolute + slack.relative * fabs(a);
    if (column_at(column)->tolerance == TOLERANCE_SOLVED_NEAR_ZERO)
        allowed += slack.solved;
    return a == b || (isfinite(a) && fabs(a - b) <= allowed);
}

/* Whether the cells share a row, and every value that both have in such rows is the same up to rounding. All columns
 * count, since an error rate alone may agree by chance. */
static bool have_same_draws(cell_pair cells)
{
    bool shares_a_value = false;
    for (size_t i = 0; i < cells.before->row_count; i++) {
        const result_row *old = cells.before->rows[i], *row = result_cell_find(cells.after, old->split, old->seed);
        for (column_id column = 0; row && column < column_count(); column++) {
            if (column_at(column)->role == ROLE_COST || isnan(old->values[column]) || isnan(row->values[column]))
                continue;
            if (!same_value(old->values[column], row->values[column], column, rounding_of(cells.before)))
                return false;
            shares_a_value |= column_at(column)->role == ROLE_SCORE;
        }
    }
    return shares_a_value;
}

/* A change on the scale where it is judged: the logarithm of a ratio, or a difference. More is worse. */
typedef struct {
    double loss, tolerated, ruled_out;
    double factor, unit; /* the standard error is that of (after - factor x before) / unit */
} scaled_change;

static scaled_change scale_ratio(const mean_comparison *mean, compare_limits limits)
{
    double after = MAX(mean->pair.mean_a, least_error(mean->cells.after, mean->column));
    double before = MAX(mean->pair.mean_b, least_error(mean->cells.before, mean->column));
    double ratio = after == before ? 1 : after / before;
    return (scaled_change){column_loss(mean->column, log(ratio)), log1p(limits.tolerance), log1p(limits.rule_out),
                           ratio, after};
}

/* The limits are shares of the old mean's size. Since a signed mean may be near 0, the rise to rule out is a share of
 * the old deviation between replicates where that is larger. */
static scaled_change scale_difference(const mean_comparison *mean, compare_limits limits)
{
    const contrast *pair = &mean->pair;
    double size = fabs(pair->mean_b), deviation = (double)sqrtl(pair->variance_b * (double)pair->count_b);
    return (scaled_change){column_loss(mean->column, pair->mean_a - pair->mean_b), limits.tolerance * size,
                           limits.rule_out * fmax(size, deviation), 1, 1};
}

/* From a change to the end of its one-sided interval. NaN if the replicates cannot tell. */
static double reach_of(const contrast *pair, scaled_change change, double level)
{
    if (!pair->is_signed && (isinf(pair->mean_a) || isinf(pair->mean_b)))
        return 0;
    double degrees, error = contrast_standard_error(pair, change.factor, &degrees) / change.unit;
    if (!(degrees >= 1) || !isfinite(error))
        return NAN;
    return error > 0 ? error * gsl_cdf_tdist_Qinv(level, degrees) : 0;
}

/* The replicates on each side at which no change could be UNSURE, if their spread stays as it is: a change that is too
 * high to rule the rise out is then high enough to be WORSE. It is rounded up to two digits. */
static double replicates_to_settle(const contrast *pair, scaled_change change, double level)
{
    for (double count = (double)MIN(pair->count_a, pair->count_b); count < MOST_REPLICATES;) {
        double step = pow(10, fmax(0, floor(log10(count)) - 1));
        count = step * ceil(1.1 * count / step);
        contrast larger = *pair;
        larger.variance_a *= (double)pair->count_a / count;
        larger.variance_b *= (double)pair->count_b / count;
        larger.covariance *= (double)pair->count_a / count;
        larger.count_a = larger.count_b = (size_t)count;
        double reaches = reach_of(&larger, change, level) + reach_of(&larger, change, MISS_LEVEL);
        if (!(reaches > change.ruled_out - change.tolerated))
            return isnan(reaches) ? NAN : count;
    }
    return NAN;
}

static double unscale(const mean_comparison *mean, double loss)
{
    double change = column_loss(mean->column, loss);
    return column_is_signed(mean->column) ? change : exp(change);
}

static void judge(mean_comparison *mean, compare_limits limits, double level)
{
    bool is_signed = mean->pair.is_signed = column_is_signed(mean->column);
    scaled_change change = is_signed ? scale_difference(mean, limits) : scale_ratio(mean, limits);
    double reach = mean->has_enough_rows ? reach_of(&mean->pair, change, level) : NAN;
    double worst = mean->has_enough_rows ? change.loss + reach_of(&mean->pair, change, MISS_LEVEL) : NAN;
    double ends[] = {unscale(mean, change.loss - reach), unscale(mean, change.loss + reach)};
    mean->change = (interval){unscale(mean, change.loss), MIN(ends[0], ends[1]), MAX(ends[0], ends[1])};
    mean->bound = unscale(mean, worst);

    double size = is_signed ? fabs(mean->pair.mean_b) : 1, slack = rounding_of(mean->cells.after).solved * size;
    mean->is_unchanged |= fabs(change.loss) + reach < rounding_of(mean->cells.after).relative * size;
    if (change.loss - reach > change.tolerated + slack)
        mean->verdict = VERDICT_WORSE;
    else if (mean->is_unchanged)
        mean->verdict = VERDICT_SAME;
    else if (!(worst < change.ruled_out || worst <= 0))
        mean->verdict = VERDICT_UNSURE;
    else if (mean->has_no_rank)
        mean->verdict = VERDICT_UNRANKED;
    else if (change.loss + reach < 0)
        mean->verdict = VERDICT_BETTER;
    else
        mean->verdict = change.loss - reach > 0 ? VERDICT_ALLOWED : VERDICT_SAME;
    if (mean->verdict == VERDICT_UNSURE)
        mean->replicates_needed = mean->has_enough_rows ? replicates_to_settle(&mean->pair, change, level) : NAN;
}

/* The number of seeds on the cell's first split. */
static size_t seeds_of(const result_cell *cell)
{
    size_t count = 1;
    while (count < cell->row_count && cell->rows[count]->split == cell->rows[0]->split)
        count++;
    return count;
}

/* Each seed's mean over the splits of `old`, or NULL unless the cell has a value for every seed on each of them. */
static double *seed_means(const result_cell *cell, const result_cell *old, column_id column, size_t seeds)
{
    size_t step = seeds_of(old), splits = old->row_count / step;
    g_autofree double *means = g_new0(double, seeds);
    for (size_t split = 0; split < splits; split++)
        for (size_t i = 0; i < seeds; i++) {
            const result_row *row = result_cell_find(cell, old->rows[split * step]->split, cell->rows[i]->seed);
            if (!row || isnan(row->values[column]))
                return NULL;
            means[i] += row->values[column] / (double)splits;
        }
    return g_steal_pointer(&means);
}

/* Two runs share their splits, and a change that is worse on those very splits is a regression. So a seed's mean over
 * the splits is a replicate too, and these serve where there are more seeds than splits. */
static bool prefer_seeds(cell_pair cells, column_id column, contrast *pair)
{
    size_t old_seeds = seeds_of(cells.before), new_seeds = seeds_of(cells.after);
    if (MIN(old_seeds, new_seeds) <= MIN(pair->count_a, pair->count_b))
        return false;
    g_autofree double *before = seed_means(cells.before, cells.before, column, old_seeds);
    g_autofree double *after = seed_means(cells.after, cells.before, column, new_seeds);
    bool paired = old_seeds == new_seeds;
    for (size_t i = 0; paired && i < old_seeds; i++)
        paired = cells.before->rows[i]->seed == cells.after->rows[i]->seed;
    if (before && after)
        *pair = paired ? contrast_paired(after, before, old_seeds)
                       : contrast_independent(after, new_seeds, before, old_seeds);
    return before && after;
}

mean_comparison comparison_mean(const comparison *self, cell_pair cells, column_id column)
{
    mean_comparison mean = {cells, column, .pair = cell_contrast(cells.after, cells.before, column)};
    mean.by_splits = cell_has_several_splits(cells.before) && cell_has_several_splits(cells.after);
    if (!self->within_run && prefer_seeds(cells, column, &mean.pair))
        mean.by_splits = false;
    mean.has_enough_rows = MIN(count_values(cells.before, column), count_values(cells.after, column)) >= FEWEST_ROWS;
    return mean;
}

static bool has_trivial_kernel(const result_cell *cell)
{
    return trivial_kernel(cell_mean(cell, column_named("kernel_off_diagonal")),
                          cell_mean(cell, column_named("kernel_variation"))) != NULL;
}

/* Two variants are ranked no further than a report ranks them. A failing verdict still stands, so that a broken variant
 * cannot pass because of its sigma or its wild draws. */
static bool has_no_rank(cell_pair cells, column_id column)
{
    return (column_is_kernel_error(column) && has_trivial_kernel(cells.after)) ||
           cell_is_heavy_tailed(cells.after, column);
}

static void add_mean(comparison *self, cell_pair cells, column_id column, bool same_draws)
{
    mean_comparison mean = comparison_mean(self, cells, column);
    double least = least_error(cells.before, column), before = mean.pair.mean_b, after = mean.pair.mean_a;
    mean.is_unchanged = same_draws;
    if (self->within_run && cells_tie_at_floor(cells.before, cells.after, column)) {
        /* Without an interval, rounding cannot make it WORSE. */
        mean.is_unchanged = true;
        mean.has_enough_rows = false;
    }
    mean.has_no_rank = self->within_run && has_no_rank(cells, column);
    mean.joins_pool = !mean.is_unchanged && !mean.has_no_rank && !column_is_signed(column) && mean.has_enough_rows &&
                      before > least && after > least;
    g_array_append_val(self->means, mean);
}

/* Whether the column measures the distance from the exact kernel, which is another one at each sigma. */
static bool needs_one_sigma(column_id column)
{
    return column_is_kernel_error(column) || column == column_named("prediction_gap");
}

/* Returns whether it left out a column because the two were tuned apart. */
static bool add_means(comparison *self, cell_pair cells)
{
    bool same_draws = !self->within_run && have_same_draws(cells), apart = cells_are_tuned_apart(cells);
    bool learns_kernel =
        self->within_run && (cell_key_learns_kernel(&cells.before->key) || cell_key_learns_kernel(&cells.after->key));
    bool left_out = false, passed_over = false;
    size_t earlier = self->means->len;
    for (column_id column = 0; column < column_count(); column++) {
        if (column_at(column)->role != ROLE_SCORE || !count_values(cells.before, column))
            continue;
        if (learns_kernel && column_is_kernel_error(column))
            passed_over = true;
        else if (count_values(cells.after, column) && apart && needs_one_sigma(column))
            left_out = true;
        else if (count_values(cells.after, column))
            add_mean(self, cells, column, same_draws);
        else if (!cell_has_status(cells.after, ROW_FAILED) && !cell_has_status(cells.after, ROW_SKIPPED))
            comparison_note(self, cells.after, "missing %s", column_at(column)->name);
    }
    if (passed_over && self->means->len == earlier)
        comparison_note(self, cells.after, "a learned kernel has no kernel error to compare; add ridge_test_error");
    else if (left_out && self->means->len == earlier)
        comparison_note(self, cells.after,
                        "tuning chose different sigmas, so kernel errors do not compare; add ridge_test_error");
    return left_out;
}

void compare_means(comparison *self, compare_limits limits)
{
    size_t apart = 0;
    for (size_t i = 0; i < self->pairs->len; i++)
        apart += add_means(self, g_array_index(self->pairs, cell_pair, i));
    if (apart)
        g_ptr_array_add(self->notices, g_strdup_printf("errors against the exact kernel are left out in %zu cell%s, "
                                                       "where tuning chose different sigmas",
                                                       apart, apart == 1 ? "" : "s"));
    comparison_add_pools(self);
    /* Bonferroni's correction, which holds however the metrics and widths are correlated. */
    double level = COMPARE_LEVEL / MAX(self->means->len, 1);
    for (size_t i = 0; i < self->means->len; i++)
        judge(&g_array_index(self->means, mean_comparison, i), limits, level);
    if (!self->means->len)
        comparison_note(self, NULL, "nothing matched: no cell has values of an error metric on both sides");
}

static bool same_row(comparison *self, cell_pair cells, const result_row *old)
{
    const result_row *row = result_cell_find(cells.after, old->split, old->seed);
    if (!row || row->status != old->status) {
        comparison_note(self, cells.before, "split %" G_GUINT64_FORMAT ", seed %" G_GUINT64_FORMAT " %s", old->split,
                        old->seed, row ? "has another status" : "is missing");
        return false;
    }
    for (column_id column = 0; column < column_count(); column++) {
        if (column_at(column)->role == ROLE_COST || isnan(old->values[column]))
            continue;
        self->exact_values++;
        if (!same_value(old->values[column], row->values[column], column, rounding_of(cells.before))) {
            comparison_note(self, cells.before,
                            "%s differs, %.12g against %.12g, at split %" G_GUINT64_FORMAT ", seed %" G_GUINT64_FORMAT,
                            column_at(column)->name, row->values[column], old->values[column], old->split, old->seed);
            return false;
        }
    }
    return true;
}

void compare_exactly(comparison *self)
{
    for (size_t i = 0; i < self->pairs->len; i++) {
        cell_pair cells = g_array_index(self->pairs, cell_pair, i);
        for (size_t row = 0; row < cells.before->row_count; row++)
            if (!same_row(self, cells, cells.before->rows[row]))
                break;
    }
    if (!self->exact_values)
        comparison_note(self, NULL, "nothing matched: no row has values on both sides");
}
