#include "stats/cell.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <rffbench/variant.h>

bool column_is_kernel_error(column_id column)
{
    return column_at(column)->compares == COMPARES_KERNELS;
}

bool column_needs_one_sigma(column_id column)
{
    return column_is_kernel_error(column) || column == column_named("prediction_gap");
}

bool column_is_signed(column_id column)
{
    return column_at(column)->range == VALUES_SIGNED;
}

double column_loss(column_id column, double value)
{
    return column_at(column)->higher_is_better ? -value : value;
}

/* Values in ascending order of their ids, which are splits or seeds. */
typedef struct {
    uint64_t *ids;
    double *values;
    size_t count;
} replicate_list;

static replicate_list replicate_list_new(size_t room)
{
    return (replicate_list){g_new(uint64_t, room), g_new(double, room), 0};
}

static void replicate_list_clear(replicate_list *list)
{
    g_free(list->ids);
    g_free(list->values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(replicate_list, replicate_list_clear)

static replicate_list split_means(const result_cell *cell, column_id column)
{
    replicate_list list = replicate_list_new(cell->row_count);
    for (size_t i = 0, seeds = 0; i < cell->row_count; i++) {
        double value = cell->rows[i]->values[column];
        if (isnan(value))
            continue;
        if (list.count == 0 || list.ids[list.count - 1] != cell->rows[i]->split) {
            list.ids[list.count] = cell->rows[i]->split;
            list.values[list.count++] = 0;
            seeds = 0;
        }
        double *mean = &list.values[list.count - 1];
        seeds++;
        if (!isinf(*mean))
            *mean += (value - *mean) / (double)seeds;
    }
    return list;
}

static replicate_list seed_values(const result_cell *cell, column_id column, uint64_t split)
{
    replicate_list list = replicate_list_new(cell->row_count);
    for (size_t i = 0; i < cell->row_count; i++) {
        if (cell->rows[i]->split == split && !isnan(cell->rows[i]->values[column])) {
            list.ids[list.count] = cell->rows[i]->seed;
            list.values[list.count++] = cell->rows[i]->values[column];
        }
    }
    return list;
}

static void keep_shared(replicate_list *list, const replicate_list *other)
{
    size_t kept = 0;
    for (size_t i = 0, j = 0; i < list->count; i++) {
        while (j < other->count && other->ids[j] < list->ids[i])
            j++;
        if (j < other->count && other->ids[j] == list->ids[i]) {
            list->ids[kept] = list->ids[i];
            list->values[kept++] = list->values[i];
        }
    }
    list->count = kept;
}

static void keep_shared_by_all(replicate_list *lists, size_t count)
{
    for (size_t i = 1; i < count; i++)
        keep_shared(&lists[0], &lists[i]);
    for (size_t i = 1; i < count; i++)
        keep_shared(&lists[i], &lists[0]);
}

/* Fills a list for each cell with its means on the splits that all the cells share, and returns true. If they share
 * exactly one split, each list gets the cell's seeds on it instead, and the result is false. */
static bool gather_replicates(const result_cell *const *cells, size_t count, column_id column, replicate_list *lists)
{
    for (size_t i = 0; i < count; i++)
        lists[i] = split_means(cells[i], column);
    keep_shared_by_all(lists, count);
    if (lists[0].count != 1)
        return true;
    uint64_t split = lists[0].ids[0];
    for (size_t i = 0; i < count; i++) {
        replicate_list_clear(&lists[i]);
        lists[i] = seed_values(cells[i], column, split);
    }
    return false;
}

bool cell_has_values(const result_cell *cell, column_id column)
{
    for (size_t i = 0; i < cell->row_count; i++)
        if (!isnan(cell->rows[i]->values[column]))
            return true;
    return false;
}

bool cell_has_status(const result_cell *cell, row_status status)
{
    for (size_t i = 0; i < cell->row_count; i++)
        if (cell->rows[i]->status == status)
            return true;
    return false;
}

bool cell_is_float32(const result_cell *cell)
{
    return g_str_equal(cell->key.text[KEY_PRECISION], "float32");
}

bool cell_has_several_splits(const result_cell *cell)
{
    return cell->rows[0]->split != cell->rows[cell->row_count - 1]->split;
}

size_t cell_replicates(const result_cell *cell, column_id column, bool *are_splits)
{
    g_auto(replicate_list) replicates = {0};
    *are_splits = gather_replicates(&cell, 1, column, &replicates);
    return replicates.count;
}

static bool is_classification(const result_cell *cell)
{
    for (size_t i = 0; i < cell->row_count; i++)
        if (*cell->rows[i]->task)
            return g_str_equal(cell->rows[i]->task, "classification");
    return false;
}

static value_range range_of(const result_cell *cell, column_id column)
{
    column_range range = column_at(column)->range;
    if (range == VALUES_RATE || (range == VALUES_TEST_ERROR && is_classification(cell)))
        return RANGE_RATE;
    return range == VALUES_SIGNED ? RANGE_ANY : RANGE_POSITIVE;
}

estimate cell_estimate(const result_cell *cell, column_id column)
{
    g_auto(replicate_list) replicates = {0};
    gather_replicates(&cell, 1, column, &replicates);
    estimate found = estimate_of(replicates.values, replicates.count, range_of(cell, column));
    if (cell_is_heavy_tailed(cell, column))
        found.mean.low = found.mean.high = NAN;
    return found;
}

double cell_mean(const result_cell *cell, column_id column)
{
    return cell_estimate(cell, column).mean.value;
}

static bool same_ids(const replicate_list *a, const replicate_list *b)
{
    return a->count == b->count && memcmp(a->ids, b->ids, a->count * sizeof *a->ids) == 0;
}

contrast cell_contrast(const result_cell *a, const result_cell *b, column_id column)
{
    replicate_list lists[2];
    bool paired = gather_replicates((const result_cell *[]){a, b}, 2, column, lists) ||
                  (a->key.text[KEY_VARIANT] == b->key.text[KEY_VARIANT] && same_ids(&lists[0], &lists[1]));
    contrast pair = paired ? contrast_paired(lists[0].values, lists[1].values, lists[0].count)
                           : contrast_independent(lists[0].values, lists[0].count, lists[1].values, lists[1].count);
    pair.is_signed = column_is_signed(column);
    replicate_list_clear(&lists[0]);
    replicate_list_clear(&lists[1]);
    return pair;
}

/* Each replicate's part in the logarithm of a ratio, to first order, summed over the data sets that have the same
 * replicates. Those are not independent, since a seed gives the same draws on every data set. */
typedef struct {
    replicate_list parts;
    bool are_splits;
} shared_replicates;

static void shared_replicates_clear(gpointer data)
{
    replicate_list_clear(&((shared_replicates *)data)->parts);
}

/* Takes over the list. */
static void add_parts(GArray *groups, shared_replicates added)
{
    for (guint i = 0; i < groups->len; i++) {
        shared_replicates *group = &g_array_index(groups, shared_replicates, i);
        if (group->are_splits != added.are_splits || !same_ids(&group->parts, &added.parts))
            continue;
        for (size_t j = 0; j < added.parts.count; j++)
            group->parts.values[j] += added.parts.values[j];
        replicate_list_clear(&added.parts);
        return;
    }
    g_array_append_val(groups, added);
}

interval cells_geometric_ratio(const result_cell *const *a, const result_cell *const *b, size_t count, column_id column)
{
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(shared_replicates));
    g_array_set_clear_func(groups, shared_replicates_clear);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        contrast pair = cell_contrast(a[i], b[i], column);
        sum += log(pair.mean_a / pair.mean_b);
        replicate_list lists[2];
        bool are_splits = gather_replicates((const result_cell *[]){a[i], b[i]}, 2, column, lists);
        keep_shared_by_all(lists, 2);
        for (size_t j = 0; j < lists[0].count; j++)
            lists[0].values[j] = lists[0].values[j] / pair.mean_a - lists[1].values[j] / pair.mean_b;
        replicate_list_clear(&lists[1]);
        add_parts(groups, (shared_replicates){lists[0], are_splits});
    }
    if (!isfinite(sum))
        return NO_INTERVAL;
    /* The groups count as independent, with Satterthwaite's degrees of freedom. */
    double variance = 0, spread = 0;
    for (guint i = 0; i < groups->len; i++) {
        const replicate_list *parts = &g_array_index(groups, shared_replicates, i).parts;
        double sd = estimate_of(parts->values, parts->count, RANGE_ANY).sd, own = sd * sd / (double)parts->count;
        variance += own;
        spread += own * own / ((double)parts->count - 1);
    }
    double degrees = spread > 0 ? fmax(variance * variance / spread, 1) : 1;
    interval logarithm = student_interval(sum / (double)count, sqrt(variance) / (double)count, degrees);
    return (interval){exp(logarithm.value), exp(logarithm.low), exp(logarithm.high)};
}

interval cells_slope(const result_cell *const *cells, size_t count, column_id column, size_t *widths,
                     size_t *replicates)
{
    g_autofree const result_cell **measured = g_new(const result_cell *, count);
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (cell_is_estimable(cells[i], column))
            measured[used++] = cells[i];
    *widths = used;
    *replicates = 0;
    if (used < 2)
        return NO_INTERVAL;

    g_autofree replicate_list *lists = g_new(replicate_list, used);
    gather_replicates(measured, used, column, lists);
    keep_shared_by_all(lists, used);
    *replicates = lists[0].count;
    g_autofree double *x = g_new(double, used), *values = g_new(double, used *lists[0].count);
    for (size_t i = 0; i < used; i++) {
        x[i] = (double)measured[i]->key.width;
        for (size_t replicate = 0; replicate < *replicates; replicate++)
            values[replicate * used + i] = lists[i].values[replicate];
        replicate_list_clear(&lists[i]);
    }
    return log_log_slope(x, used, values, *replicates);
}

/* Heavy tails. Seeds that all missed the rare draws look well behaved, so the spread between them cannot reveal every
 * heavy tail. A variant that declares a heavy tail, as positive features do, is therefore judged by the size of its
 * errors. */

/* A positive feature's estimate of a kernel value is lognormal. sqrt(D) x the uniform error is about its deviation at
 * the worst pair of points, and D x the kernel MSE its variance over all pairs. Beyond these limits the intervals stop
 * holding theory's value, as tools/studies/report_coverage.py shows. */
static const double MOST_DEVIATION = 4.5, MOST_VARIANCE = 0.4;
/* At a point so far out that no draw comes near it, the estimate of k(x, x) = 1 is 0, whatever D is. */
static const double LOST_POINT_ERROR = 0.95;
/* D x the kernel MSE that cosine features stay under on average, and the level of Cochran's test. */
static const double BOUNDED_VARIANCE = 2, OUTLIER_LEVEL = 1e-3;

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
        if (seeds > 0)
            worst = fmax(worst, exp(sum / seeds));
    }
    return worst;
}

static bool points_are_too_far_out(const result_cell *cell)
{
    double width = (double)cell->key.width, uniform = typical_on_worst_split(cell, column_named("uniform_error"));
    if (!isnan(uniform))
        return uniform > fmin(MOST_DEVIATION / sqrt(width), LOST_POINT_ERROR);
    /* Without either error, nothing shows that the points are near the origin. */
    return !(width * typical_on_worst_split(cell, column_named("kernel_mse")) <= MOST_VARIANCE);
}

/* Cochran's test of the largest kernel MSE's share of the sum. It is set against chi-square with one degree of
 * freedom, the most skewed law that a mean of squared normal errors can have. */
static bool one_draw_dominates(const result_cell *cell)
{
    column_id mse = column_named("kernel_mse");
    double largest = 0, sum = 0, count = 0;
    for (size_t i = 0; i < cell->row_count; i++) {
        double error = cell->rows[i]->values[mse];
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
    if (!column_at(column)->grows_with_entries || !cell_has_values(cell, column))
        return false;
    const rfb_variant *variant = rfb_variant_find(cell->key.text[KEY_VARIANT]);
    return (variant && variant->heavy_tailed && points_are_too_far_out(cell)) || one_draw_dominates(cell);
}

bool cell_is_estimable(const result_cell *cell, column_id column)
{
    return cell_has_values(cell, column) && !cell_is_heavy_tailed(cell, column);
}

/* Random features have a variance near 1/D where k is near 0. So under this size of entry, zeros are the better
 * estimate up to D = 1,000. */
static const double LEAST_OFF_DIAGONAL = 0.03;
/* The Gaussian kernel comes under this at about 8 times the median distance. */
static const double LEAST_VARIATION = 0.01;

/* The error of an entry of K, relative to K's entries. These are well over the machine's epsilon, since a variant that
 * inverts a matrix adds a jitter, and levels off there. */
static const double ENTRY_FLOOR_FLOAT32 = 1e-5, ENTRY_FLOOR_FLOAT64 = 1e-8;

const char *trivial_kernel(double off_diagonal, double variation)
{
    if (off_diagonal < LEAST_OFF_DIAGONAL)
        return "nearly the identity";
    return variation < LEAST_VARIATION ? "nearly constant" : NULL;
}

double rounding_floor(column_id column, bool in_float32, double kernel_rms)
{
    const column_info *info = column_at(column);
    double entry = in_float32 ? ENTRY_FLOOR_FLOAT32 : ENTRY_FLOOR_FLOAT64;
    if (info->in_kernel_units && !isnan(kernel_rms))
        entry *= kernel_rms;
    double limit = info->floor > 0 ? info->floor * entry : NAN;
    return info->is_squared ? limit * limit : limit;
}

double cell_floor(const result_cell *cell, column_id column)
{
    if (column_at(column)->floor == 0)
        return NAN;
    return rounding_floor(column, cell_is_float32(cell), cell_mean(cell, column_named("kernel_rms")));
}

static bool is_within(const result_cell *cell, column_id column, double limit)
{
    return !isnan(limit) && fabs(cell_mean(cell, column)) <= limit;
}

bool cell_is_at_floor(const result_cell *cell, column_id column)
{
    return is_within(cell, column, cell_floor(cell, column));
}

bool cells_tie_at_floor(const result_cell *a, const result_cell *b, column_id column)
{
    if (!cell_is_at_floor(a, column))
        return false;
    double lower = fmin(cell_floor(a, column), cell_floor(b, column));
    return is_within(a, column, lower) && is_within(b, column, lower);
}
