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
        worst = fmax(worst, column_loss(column, final_mean(series, column)));
    }
    return column_loss(column, worst);
}

static bool is_under_floor(const study_series *series, column_id column, double target)
{
    return fabs(target) <= cell_floor(series->cells->pdata[0], column);
}

double panel_target(const study *self, const study_panel *panel, column_id column)
{
    if (panel_is_unranked(panel, column))
        return NAN;
    if (self->options.targets && !isnan(self->options.targets[column]))
        return self->options.targets[column];
    double target = default_target(self, panel, column);
    for (guint i = 0; i < panel->series->len; i++)
        if (is_under_floor(panel->series->pdata[i], column, target))
            return NAN;
    return target;
}

/* What a series' curves share. They and the target are losses, so a curve falls as it improves. */
typedef struct {
    const double *widths;
    size_t count;
    double target;
    bool is_signed;
} loss_curves;

/* Where a curve falls to the target between points i - 1 and i, rounded up to a whole D. Between them it is taken as
 * straight on log-log axes, or against log D for a signed column. */
static double crossing(const loss_curves *curves, const double *curve, size_t i)
{
    if (i == 0 || i == curves->count)
        return NAN;
    const double *widths = curves->widths;
    double from = curve[i - 1], to = curve[i];
    double share =
        curves->is_signed ? (from - curves->target) / (from - to) : log(from / curves->target) / log(from / to);
    if (!(share < 1) || (!curves->is_signed && to == 0))
        return widths[i];
    return ceil(widths[i - 1] * pow(widths[i] / widths[i - 1], share) * (1 - 1e-12));
}

/* The first point from which the curve stays at or under the target. */
static size_t settles_at(const loss_curves *curves, const double *curve)
{
    size_t at = curves->count;
    while (at > 0 && curve[at - 1] <= curves->target)
        at--;
    return at;
}

width_need series_need(const study_series *series, column_id column, double target)
{
    size_t room = series->cells->len, count = 0;
    g_autofree double *widths = g_new0(double, 4 * room);
    double *means = widths + room, *lows = means + room, *highs = lows + room;
    bool rises = column_at(column)->higher_is_better;
    for (size_t i = 0; i < room; i++) {
        const result_cell *cell = series->cells->pdata[i];
        interval mean = cell_estimate(cell, column).mean;
        widths[count] = (double)cell->key.width;
        means[count] = column_loss(column, mean.value);
        lows[count] = column_loss(column, rises ? mean.high : mean.low);
        highs[count] = column_loss(column, rises ? mean.low : mean.high);
        count += cell_is_estimable(cell, column);
    }
    if (count == 0 || isnan(target) || is_under_floor(series, column, target))
        return (width_need){NEED_UNKNOWN, NO_INTERVAL};
    loss_curves curves = {widths, count, column_loss(column, target), column_is_signed(column)};
    size_t mean_at = settles_at(&curves, means), low_at = 0;
    while (low_at < count && lows[low_at] > curves.target)
        low_at++;

    width_need need = {NEED_INTERPOLATED,
                       {crossing(&curves, means, mean_at), crossing(&curves, lows, low_at),
                        crossing(&curves, highs, settles_at(&curves, highs))}};
    /* An error's interval that reaches zero has no place on a log axis, so only the point before it is ruled out. */
    if (low_at > 0 && low_at < count && !rises && !curves.is_signed && !(lows[low_at] > 0))
        need.width.low = widths[low_at - 1];
    if (mean_at == 0 || mean_at == count) {
        need.kind = mean_at == 0 ? NEED_AT_MOST : NEED_MORE_THAN;
        need.width.value = widths[mean_at == 0 ? 0 : count - 1];
    }
    return need;
}
