#include "stats/target.h"

#include <math.h>

static double final_mean(const study_series *series, column_id column)
{
    for (guint i = series->cells->len; i-- > 0;)
        if (cell_is_estimable(series->cells->pdata[i], column))
            return cell_mean(series->cells->pdata[i], column);
    return NAN;
}

static double default_target(const study *self, const study_panel *panel, column_id column)
{
    double worst = NAN;
    for (guint i = 0; i < panel->series->len; i++) {
        const study_series *series = panel->series->pdata[i], *baseline = study_baseline(self, &series->key, column);
        if (baseline && !isnan(final_mean(baseline, column)))
            return final_mean(baseline, column);
        worst = fmax(worst, final_mean(series, column));
    }
    return worst;
}

static bool is_under_floor(const study_series *series, column_id column, double target)
{
    return fabs(target) <= cell_floor(series->cells->pdata[0], column);
}

double panel_target(const study *self, const study_panel *panel, column_id column)
{
    if (panel_is_trivial(panel, column))
        return NAN;
    if (self->options.targets && self->options.targets[column] > 0)
        return self->options.targets[column];
    double target = default_target(self, panel, column);
    for (guint i = 0; i < panel->series->len; i++)
        if (is_under_floor(panel->series->pdata[i], column, target))
            return NAN;
    return target;
}

/* Where the curve falls to the target between points i - 1 and i, on log-log axes, rounded up to a whole D. */
static double crossing(const double *widths, const double *curve, size_t count, size_t i, double target)
{
    if (i == 0 || i == count)
        return NAN;
    double share = log(curve[i - 1] / target) / log(curve[i - 1] / curve[i]);
    if (!(curve[i] > 0 && share < 1))
        return widths[i];
    return ceil(widths[i - 1] * pow(widths[i] / widths[i - 1], share) * (1 - 1e-12));
}

/* The first point from which the curve stays at or under the target. */
static size_t settles_at(const double *curve, size_t count, double target)
{
    while (count > 0 && curve[count - 1] <= target)
        count--;
    return count;
}

width_need series_need(const study_series *series, column_id column, double target)
{
    size_t room = series->cells->len, count = 0;
    g_autofree double *widths = g_new0(double, 4 * room);
    double *means = widths + room, *lows = means + room, *highs = lows + room;
    for (size_t i = 0; i < room; i++) {
        const result_cell *cell = series->cells->pdata[i];
        estimate found = cell_estimate(cell, column);
        widths[count] = (double)cell->key.width;
        means[count] = found.mean.value;
        lows[count] = found.mean.low;
        highs[count] = found.mean.high;
        count += cell_is_estimable(cell, column);
    }
    if (count == 0 || isnan(target) || is_under_floor(series, column, target))
        return (width_need){NEED_UNKNOWN, NO_INTERVAL};
    size_t mean_at = settles_at(means, count, target), low_at = 0;
    while (low_at < count && lows[low_at] > target)
        low_at++;

    width_need need = {NEED_INTERPOLATED,
                       {crossing(widths, means, count, mean_at, target), NAN,
                        crossing(widths, highs, count, settles_at(highs, count, target), target)}};
    /* An interval that reaches zero has no place on a log axis, so only the point before it is ruled out. */
    if (low_at > 0 && low_at < count)
        need.width.low = lows[low_at] > 0 ? crossing(widths, lows, count, low_at, target) : widths[low_at - 1];
    if (mean_at == 0 || mean_at == count) {
        need.kind = mean_at == 0 ? NEED_AT_MOST : NEED_MORE_THAN;
        need.width.value = widths[mean_at == 0 ? 0 : count - 1];
    }
    return need;
}
