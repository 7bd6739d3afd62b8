/* The figures that one panel's rows give: a metric against D or time, and the spread of the uniform error. */
#include "common/params.h"
#include "report/plan.h"
#include "report/wording.h"
#include "stats/heavy_tail.h"
#include "stats/selection.h"

#include <math.h>

enum { LEAST_FOR_DISTRIBUTION = 5, MOST_STEPS = 100 };

static void add_caveat(figure *self, const study_panel *panel, column_id column)
{
    g_autofree char *caveat = wording_caveat(panel, column);
    g_string_append(self->caption, caveat);
}

static figure *against_width(const study_panel *panel, column_id column)
{
    uint64_t common = 0;
    g_autoptr(GArray) widths = series_widths(panel->series, column, &common);
    bool one_width = widths->len == 1;
    figure *self = metric_figure_new(panel, panel->series, column, one_width ? SHOW_BARS : SHOW_BANDS,
                                     g_strdup_printf("%s vs D %s", column_table[column].name, panel->label),
                                     panel->label, "Number of features, D");
    self->x.scale = SCALE_SETTINGS;
    if (one_width)
        g_ptr_array_add(self->x.categories, g_strdup_printf("%" G_GUINT64_FORMAT, common));
    for (guint i = 0; i < panel->series->len; i++) {
        const study_series *series = panel->series->pdata[i];
        figure_trace *trace = figure_add_trace(self, series->label, series->variant->style);
        for (guint j = 0; j < series->cells->len; j++) {
            const result_cell *cell = series->cells->pdata[j];
            if (cell_has_values(cell, column))
                metric_figure_add(self, trace, one_width ? 0 : (double)cell->key.width, series, cell, column);
        }
    }
    if (self->guide && strstr(panel->key.text[KEY_KERNEL_PARAMS], "=" PARAMS_SELECTED))
        g_string_append(self->caption, " The exact kernel's parameters were selected by its own validation error.");
    add_caveat(self, panel, column);
    return self;
}

bool plan_against_width(figure_plan *plan, GError **error G_GNUC_UNUSED)
{
    for (guint i = 0; i < plan->study->panels->len; i++) {
        const study_panel *panel = plan->study->panels->pdata[i];
        for (column_id column = 0; column < COLUMN_COUNT; column++)
            if (column_is_ranked(column) && panel->has_values[column] && plan_has_room(plan))
                plan_add(plan, against_width(panel, column));
    }
    return true;
}

static double cell_seconds(const result_cell *cell, column_id column)
{
    double fit = cell_estimate(cell, COLUMN_FIT_SECONDS).mean.value;
    if (selection_covers(column))
        return fit + cell_estimate(cell, COLUMN_RIDGE_SECONDS).mean.value;
    return fit + 1e-9 * cell_estimate(cell, COLUMN_TRANSFORM_NS_PER_ROW).mean.value * cell->rows[0]->n_train;
}

/* Once the front is down to `rounding`, it falls no further. */
static void add_pareto_front(figure *self, double rounding)
{
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(figure_point));
    for (guint i = 0; i < self->traces->len; i++) {
        const GArray *own = ((const figure_trace *)self->traces->pdata[i])->points;
        g_array_append_vals(points, own->data, own->len);
    }
    points_sort(points);
    GArray *front = figure_add_guide(self, "Pareto front")->points;
    double least = INFINITY;
    for (guint i = 0; i < points->len; i++) {
        const figure_point *point = &g_array_index(points, figure_point, i);
        bool improves = point->y.value < least && !(fabs(least) <= rounding);
        if (improves || i + 1 == points->len) {
            points_add_exact(front, point->x, least);
            least = improves ? point->y.value : least;
            points_add_exact(front, point->x, least);
        }
    }
}

static figure *against_time(const study_panel *panel, column_id column)
{
    figure *self = metric_figure_new(
        panel, panel->series, column, SHOW_JOINED_BARS,
        g_strdup_printf("%s vs time %s", column_table[column].name, panel->label), panel->label,
        selection_covers(column) ? "Time to fit the map and ridge (s)" : "Time to fit and map the training rows (s)");
    self->x.scale = SCALE_LOG;
    g_string_append(self->caption,
                    " Each marker is one D. No mean lies below and to the left of the Pareto front, rounding aside.");
    double rounding = NAN;
    for (guint i = 0; i < panel->series->len; i++) {
        const study_series *series = panel->series->pdata[i];
        figure_trace *trace = figure_add_trace(self, series->label, series->variant->style);
        rounding = fmin(rounding, cell_floor(series->cells->pdata[0], column));
        for (guint j = 0; j < series->cells->len; j++)
            if (cell_is_estimable(series->cells->pdata[j], column))
                points_add(trace->points, cell_seconds(series->cells->pdata[j], column),
                           cell_estimate(series->cells->pdata[j], column).mean);
    }
    add_pareto_front(self, rounding);
    add_caveat(self, panel, column);
    return self;
}

bool plan_against_time(figure_plan *plan, GError **error G_GNUC_UNUSED)
{
    for (guint i = 0; i < plan->study->panels->len; i++) {
        const study_panel *panel = plan->study->panels->pdata[i];
        for (column_id column = 0; column < COLUMN_COUNT && panel->has_values[COLUMN_FIT_SECONDS]; column++)
            if (column_table[column].kind == KIND_ERROR && panel->has_values[column] &&
                !panel_is_trivial(panel, column) && plan_has_room(plan))
                plan_add(plan, against_time(panel, column));
    }
    return true;
}

static void add_survival(GArray *curve, const result_cell *cell)
{
    g_autoptr(GArray) errors = g_array_new(false, false, sizeof(figure_point));
    for (size_t i = 0; i < cell->row_count; i++)
        points_add_exact(errors, cell->rows[i]->values[COLUMN_UNIFORM_ERROR], 0);
    points_sort(errors);
    size_t count = errors->len, steps = MIN(count, MOST_STEPS);
    for (size_t step = 0; step < steps && count >= LEAST_FOR_DISTRIBUTION; step++) {
        size_t i = step * (count - 1) / (steps - 1);
        double error = g_array_index(errors, figure_point, i).x;
        points_add_exact(curve, error, (double)(count - i) / (double)count);
        points_add_exact(curve, error, (double)(count - i - 1) / (double)count);
        if (steps == count && i + 1 < count)
            points_add_exact(curve, g_array_index(errors, figure_point, i + 1).x,
                             (double)(count - i - 1) / (double)count);
    }
}

static figure *distribution(const study *source, const study_panel *panel)
{
    uint64_t width = 0;
    g_array_unref(series_widths(panel->series, COLUMN_UNIFORM_ERROR, &width));
    g_autofree char *title = g_strdup_printf("%s, D = %" G_GUINT64_FORMAT, panel->label, width);
    figure *self = figure_new(SHOW_CURVES, g_strdup_printf("uniform_error distribution %s", panel->label), title,
                              "Uniform error", "Share of runs with a larger error");
    self->x.scale = SCALE_LOG;
    g_string_printf(self->caption, "The survival function of the uniform error on %s, over %s.", title,
                    source->several_splits ? "all seeds and splits" : "seeds");
    add_caveat(self, panel, COLUMN_UNIFORM_ERROR);
    for (guint i = 0; i < panel->series->len; i++) {
        const study_series *series = panel->series->pdata[i];
        const result_cell *cell = study_cell(source, series, width);
        if (cell)
            add_survival(figure_add_trace(self, series->label, series->variant->style)->points, cell);
    }
    return self;
}

bool plan_distributions(figure_plan *plan, GError **error G_GNUC_UNUSED)
{
    for (guint i = 0; i < plan->study->panels->len; i++) {
        const study_panel *panel = plan->study->panels->pdata[i];
        if (panel->has_values[COLUMN_UNIFORM_ERROR] && plan_has_room(plan))
            plan_add(plan, distribution(plan->study, panel));
    }
    return true;
}
