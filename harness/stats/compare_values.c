/* Judges the values of matched cells: by their means, or one by one. */
#include "stats/cell.h"
#include "stats/compare.h"

#include <float.h>
#include <gsl/gsl_cdf.h>
#include <math.h>

/* Two rows can agree by chance too easily for their spread to mean anything. */
enum { FEWEST_ROWS = 3 };
/* The chance that a doubled error passes. It needs no correction, since a run passes only if each of its means does. */
static const double MISS_LEVEL = 0.05;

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

/* The factor from a ratio to the end of its interval. */
static double reach_of(double log_error, double degrees, double level)
{
    return log_error < 1e-7 ? 1 : exp(log_error * gsl_cdf_tdist_Qinv(level, degrees));
}

static bool has_enough_rows(const mean_comparison *mean)
{
    return MIN(count_values(mean->cells.before, mean->column), count_values(mean->cells.after, mean->column)) >=
           FEWEST_ROWS;
}

static void judge_ratio(mean_comparison *out, contrast pair, double tolerance, double level)
{
    cell_pair cells = out->cells;
    pair.mean_a = MAX(pair.mean_a, least_error(cells.after, out->column));
    pair.mean_b = MAX(pair.mean_b, least_error(cells.before, out->column));
    double ratio = pair.mean_a == pair.mean_b ? 1 : pair.mean_a / pair.mean_b, degrees;
    double reach = NAN, miss_reach = NAN;
    double log_error = contrast_standard_error(&pair, ratio, &degrees) / pair.mean_a;
    if (has_enough_rows(out) && degrees >= 1 && isfinite(log_error)) {
        reach = reach_of(log_error, degrees, level);
        miss_reach = reach_of(log_error, degrees, MISS_LEVEL);
    } else if (has_enough_rows(out) && (isinf(pair.mean_a) || isinf(pair.mean_b))) {
        reach = miss_reach = 1;
    }
    out->change = (interval){ratio, ratio / reach, ratio * reach};

    /* A gross change is a doubling, or a halving where higher is better. A large tolerance moves it further out. */
    double worse_by = column_at(out->column)->higher_is_better ? 1 / ratio : ratio;
    double allowed = 1 + tolerance, gross = fmax(2, allowed * allowed), slack = 1 + rounding_of(cells.after).solved;
    bool rules_out_gross = worse_by * reach < gross || (gross / reach > allowed && worse_by * miss_reach < gross);
    if (worse_by / reach > allowed * slack)
        out->verdict = VERDICT_WORSE;
    else if (worse_by * reach * slack < 1)
        out->verdict = VERDICT_BETTER;
    else
        out->verdict = rules_out_gross ? VERDICT_SAME : VERDICT_UNSURE;
}

/* The tolerance is a share of the old mean's size, and a gross change is that whole size. Since a signed mean may be
 * near 0, a gross change is never less than the old deviation between replicates. */
static void judge_difference(mean_comparison *out, contrast pair, double tolerance, double level)
{
    double difference = pair.mean_a - pair.mean_b, degrees, error = contrast_standard_error(&pair, 1, &degrees);
    double reach = has_enough_rows(out) && degrees >= 1 ? error * gsl_cdf_tdist_Qinv(level, degrees) : NAN;
    out->change = (interval){difference, difference - reach, difference + reach};

    double worse_by = column_loss(out->column, difference), size = fabs(pair.mean_b);
    double deviation = (double)sqrtl(pair.variance_b * (double)pair.count_b);
    double gross = fmax(size * fmax(1, 2 * tolerance), deviation), slack = rounding_of(out->cells.after).solved * gross;
    if (worse_by - reach > tolerance * size + slack)
        out->verdict = VERDICT_WORSE;
    else if (worse_by + reach + slack < 0)
        out->verdict = VERDICT_BETTER;
    else
        out->verdict = worse_by + reach <= gross ? VERDICT_SAME : VERDICT_UNSURE;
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
static void prefer_seeds(cell_pair cells, column_id column, contrast *pair)
{
    size_t old_seeds = seeds_of(cells.before), new_seeds = seeds_of(cells.after);
    if (MIN(old_seeds, new_seeds) <= MIN(pair->count_a, pair->count_b))
        return;
    g_autofree double *before = seed_means(cells.before, cells.before, column, old_seeds);
    g_autofree double *after = seed_means(cells.after, cells.before, column, new_seeds);
    bool paired = old_seeds == new_seeds;
    for (size_t i = 0; paired && i < old_seeds; i++)
        paired = cells.before->rows[i]->seed == cells.after->rows[i]->seed;
    if (before && after)
        *pair = paired ? contrast_paired(after, before, old_seeds)
                       : contrast_independent(after, new_seeds, before, old_seeds);
}

static bool has_trivial_kernel(const result_cell *cell)
{
    return trivial_kernel(cell_mean(cell, column_named("kernel_off_diagonal")),
                          cell_mean(cell, column_named("kernel_variation"))) != NULL;
}

/* Two variants are ranked no further than a report ranks them. Above the rounding floor a failing verdict stands, so
 * that a broken variant cannot pass because of its sigma or its wild draws. */
static void withhold_rank(mean_comparison *mean)
{
    cell_pair cells = mean->cells;
    bool passes = mean->verdict == VERDICT_BETTER || mean->verdict == VERDICT_SAME;
    bool trivial = column_is_kernel_error(mean->column) && has_trivial_kernel(cells.after);
    if (cells_tie_at_floor(cells.before, cells.after, mean->column))
        mean->verdict = VERDICT_SAME;
    else if (passes && (trivial || cell_is_heavy_tailed(cells.after, mean->column)))
        mean->verdict = VERDICT_UNRANKED;
}

void compare_means(comparison *self, double tolerance)
{
    for (size_t i = 0; i < self->pairs->len; i++) {
        cell_pair cells = g_array_index(self->pairs, cell_pair, i);
        for (column_id column = 0; column < column_count(); column++) {
            if (column_at(column)->role != ROLE_SCORE || !count_values(cells.before, column))
                continue;
            if (count_values(cells.after, column))
                g_array_append_vals(self->means, &(mean_comparison){cells, column}, 1);
            else if (!cell_has_status(cells.after, ROW_FAILED) && !cell_has_status(cells.after, ROW_SKIPPED))
                comparison_note(self, cells.after, "missing %s", column_at(column)->name);
        }
    }
    /* Bonferroni's correction, which holds however the metrics and widths are correlated. */
    double level = COMPARE_LEVEL / MAX(self->means->len, 1);
    for (size_t i = 0; i < self->means->len; i++) {
        mean_comparison *mean = &g_array_index(self->means, mean_comparison, i);
        cell_pair cells = mean->cells;
        contrast pair = cell_contrast(cells.after, cells.before, mean->column);
        if (!self->within_run)
            prefer_seeds(cells, mean->column, &pair);
        mean->before = pair.mean_b;
        mean->after = pair.mean_a;
        if (column_is_signed(mean->column))
            judge_difference(mean, pair, tolerance, level);
        else
            judge_ratio(mean, pair, tolerance, level);
        if (self->within_run)
            withhold_rank(mean);
    }
    if (!self->means->len)
        comparison_note(self, NULL, "nothing matched: no cell has values of an error metric on both sides");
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
