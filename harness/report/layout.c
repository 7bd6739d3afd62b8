/* Shares the limit among the kinds of figure, and makes those that one panel's rows give: a metric against D or time,
 * and the spread of the uniform error. */
#include "report/layout.h"
#include "common/params.h"
#include "learners/learner.h"
#include "measure/metric.h"
#include "report/wording.h"
#include "stats/selection.h"

#include <math.h>

bool layout_has_room(figure_layout *layout)
{
    bool room = layout->figures->len < layout->limit;
    layout->left_out += !room;
    return room;
}

static int compare_traces(gconstpointer a, gconstpointer b)
{
    return (*(const figure_trace *const *)a)->variant->place - (*(const figure_trace *const *)b)->variant->place;
}

void layout_add(figure_layout *layout, figure *whole)
{
    g_ptr_array_sort(whole->traces, compare_traces);
    size_t parts = figure_tidy(whole);
    for (size_t i = 0; i < parts; i++)
        if (layout_has_room(layout))
            g_ptr_array_add(layout->figures, figure_take_part(whole, i, parts));
    figure_free(whole);
}

figure *metric_figure_new(const study_panel *panel, const GPtrArray *series, column_id column, figure_form form,
                          const char *name, const char *title, const char *against)
{
    const char *label = wording_metric(panel, column);
    figure *self = figure_new(form, name, title, against, label);
    self->y.scale = column_is_signed(column) ? SCALE_SIGNED : SCALE_LOG;
    if (column_at(column)->reference && column_at(column_named(column_at(column)->reference))->is_bound)
        self->theory_label = column_at(column_named(column_at(column)->reference))->label;
    g_string_printf(self->caption, "%s on %s: %s.%s", label, title, wording_means(series, column),
                    column_at(column)->higher_is_better ? " Higher is better." : "");
    return self;
}

void metric_figure_note_heavy_tail(figure *self)
{
    if (!strstr(self->caption->str, HEAVY_TAIL_REASON))
        g_string_append(self->caption, " Some markers have no interval: " HEAVY_TAIL_REASON ".");
}

void metric_figure_add(figure *self, figure_trace *trace, double x, const study_series *series, const result_cell *cell,
                       column_id column)
{
    points_add(trace->points, x, cell_estimate(cell, column).mean);
    if (cell_is_heavy_tailed(cell, column))
        metric_figure_note_heavy_tail(self);
    const column_info *info = column_at(column);
    if (info->reference && info->compares != COMPARES_PREDICTIONS)
        points_add_exact(trace->theory, x, cell_mean(cell, column_named(info->reference)));
    if (isnan(series->panel->exact[column]))
        return;
    GArray *exact = (self->guide ? self->guide : figure_add_guide(self, "exact kernel"))->points;
    if (exact->len == 0 || g_array_index(exact, figure_point, exact->len - 1).x < x)
        points_add_exact(exact, x, series->panel->exact[column]);
}

enum { LEAST_FOR_DISTRIBUTION = 5, MOST_STEPS = 100 };

const char *metric_figure_name(const study_panel *panel, column_id column)
{
    return text_format("%s vs D %s", column_at(column)->name, panel->name);
}

figure *metric_figure_against_width(const study_panel *panel, column_id column)
{
    g_autoptr(GArray) widths = series_widths(panel->series, column);
    bool one_width = widths->len == 1;
    figure *self = metric_figure_new(panel, panel->series, column, one_width ? SHOW_BARS : SHOW_BANDS,
                                     metric_figure_name(panel, column), panel->label, WIDTH_AXIS_LABEL);
    self->x.scale = SCALE_SETTINGS;
    if (one_width)
        g_ptr_array_add(self->x.categories,
                        (gpointer)text_format("%" G_GUINT64_FORMAT, g_array_index(widths, uint64_t, 0)));
    for (guint i = 0; i < panel->series->len; i++) {
        const study_series *series = panel->series->pdata[i];
        figure_trace *trace = figure_add_series(self, series);
        for (guint j = 0; j < series->cells->len; j++) {
            const result_cell *cell = series->cells->pdata[j];
            if (cell_has_values(cell, column))
                metric_figure_add(self, trace, one_width ? 0 : (double)cell->key.width, series, cell, column);
        }
    }
    if (self->guide && strstr(panel->key.text[KEY_KERNEL_PARAMS], "=" PARAMS_SELECTED))
        g_string_append(self->caption, " The exact kernel's parameters were selected by its own validation error.");
    g_string_append(self->caption, wording_caveat(panel, column));
    return self;
}

static void lay_out_against_width(figure_layout *layout)
{
    for (guint i = 0; i < layout->study->panels->len; i++) {
        const study_panel *panel = layout->study->panels->pdata[i];
        for (column_id column = 0; column < column_count(); column++)
            if (column_is_ranked(column) && panel->has_values[column] && layout_has_room(layout))
                layout_add(layout, metric_figure_against_width(panel, column));
    }
}

/* `timing` clocks ridge, and no other model that a metric fits. */
static bool is_timed(column_id column)
{
    for (metric_list metric = metrics_all(); *metric; metric++) {
        const metric_method *method = (*metric)->method;
        bool fits_own_model = method->borrows || (method->needs && method->needs != &ridge_learner.work);
        for (const column_info *own = metric_columns(*metric); fits_own_model && own->name; own++)
            if (own == column_at(column))
                return false;
    }
    return true;
}

static figure *variance_starvation(const study_panel *panel, column_id column)
{
    figure *self = metric_figure_against_width(panel, column);
    g_string_append(self->caption, " The best value is 1. Well below it, the features starve the process of variance.");
    g_autoptr(GArray) points = figure_points(self);
    if (points->len)
        points_add_exact(figure_add_guide(self, "exact kernel")->points, g_array_index(points, figure_point, 0).x, 1);
    return self;
}

static void lay_out_variance_starvation(figure_layout *layout)
{
    column_id column = column_named("gp_variance_ratio");
    for (guint i = 0; i < layout->study->panels->len; i++) {
        const study_panel *panel = layout->study->panels->pdata[i];
        if (panel->has_values[column] && layout_has_room(layout))
            layout_add(layout, variance_starvation(panel, column));
    }
}

static double cell_seconds(const result_cell *cell, column_id column)
{
    double fit = cell_mean(cell, column_named("fit_seconds"));
    if (selection_covers(column))
        return fit + cell_mean(cell, column_named("ridge_seconds"));
    return fit + 1e-9 * cell_mean(cell, column_named("transform_ns_per_row")) * cell->rows[0]->n_train;
}

/* A staircase through the best mean reached by each time. Gains within the rounding floor do not count. */
static void add_pareto_front(figure *self, column_id column, double rounding)
{
    g_autoptr(GArray) points = figure_points(self);
    points_sort(points);
    GArray *front = figure_add_guide(self, "Pareto front")->points;
    double least = INFINITY;
    for (guint i = 0; i < points->len; i++) {
        const figure_point *point = &g_array_index(points, figure_point, i);
        double loss = column_loss(column, point->y.value);
        bool improves = loss < least && !(fabs(least) <= rounding);
        if (improves || i + 1 == points->len) {
            points_add_exact(front, point->x, column_loss(column, least));
            least = improves ? loss : least;
            points_add_exact(front, point->x, column_loss(column, least));
        }
    }
}

static figure *against_time(const study_panel *panel, column_id column)
{
    figure *self = metric_figure_new(panel, panel->series, column, SHOW_JOINED_BARS,
                                     text_format("%s vs time %s", column_at(column)->name, panel->name), panel->label,
                                     selection_covers(column) ? "Time to fit the map and ridge (s)"
                                                              : "Time to fit and map the training rows (s)");
    self->x.scale = SCALE_LOG;
    g_string_append_printf(
        self->caption, " Each marker is one D. No mean lies %s and to the left of the Pareto front, rounding aside.",
        column_at(column)->higher_is_better ? "above" : "below");
    double rounding = NAN;
    for (guint i = 0; i < panel->series->len; i++) {
        const study_series *series = panel->series->pdata[i];
        figure_trace *trace = figure_add_series(self, series);
        rounding = fmin(rounding, cell_floor(series->cells->pdata[0], column));
        for (guint j = 0; j < series->cells->len; j++)
            if (cell_is_estimable(series->cells->pdata[j], column))
                points_add(trace->points, cell_seconds(series->cells->pdata[j], column),
                           cell_estimate(series->cells->pdata[j], column).mean);
    }
    add_pareto_front(self, column, rounding);
    g_string_append(self->caption, wording_caveat(panel, column));
    return self;
}

static void lay_out_against_time(figure_layout *layout)
{
    for (guint i = 0; i < layout->study->panels->len; i++) {
        const study_panel *panel = layout->study->panels->pdata[i];
        for (column_id column = 0; column < column_count() && panel->has_values[column_named("fit_seconds")]; column++)
            if (column_at(column)->role == ROLE_SCORE && panel->has_values[column] && is_timed(column) &&
                !panel_is_unranked(panel, column) && layout_has_room(layout))
                layout_add(layout, against_time(panel, column));
    }
}

static void add_survival(GArray *curve, const result_cell *cell)
{
    g_autoptr(GArray) errors = g_array_new(false, false, sizeof(figure_point));
    for (size_t i = 0; i < cell->row_count; i++)
        points_add_exact(errors, cell->rows[i]->values[column_named("uniform_error")], 0);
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
    uint64_t width = panel_main_width(source, panel, column_named("uniform_error"));
    const char *title = text_format("%s, D = %" G_GUINT64_FORMAT, panel->label, width);
    figure *self = figure_new(SHOW_CURVES, text_format("uniform_error distribution %s", panel->name), title,
                              column_at(column_named("uniform_error"))->label, "Share of runs with a larger error");
    self->x.scale = SCALE_LOG;
    g_string_printf(self->caption, "The survival function of the uniform error on %s, over %s.", title,
                    source->several_splits ? "all seeds and splits" : "seeds");
    g_string_append(self->caption, wording_caveat(panel, column_named("uniform_error")));
    for (guint i = 0; i < panel->series->len; i++) {
        const study_series *series = panel->series->pdata[i];
        const result_cell *cell = study_cell(source, series, width);
        if (cell)
            add_survival(figure_add_series(self, series)->points, cell);
    }
    return self;
}

static void lay_out_distributions(figure_layout *layout)
{
    for (guint i = 0; i < layout->study->panels->len; i++) {
        const study_panel *panel = layout->study->panels->pdata[i];
        if (panel->has_values[column_named("uniform_error")] && layout_has_room(layout))
            layout_add(layout, distribution(layout->study, panel));
    }
}

static const struct {
    const char *section;
    void (*lay_out)(figure_layout *layout);
} KINDS[] = {
    {"Against the number of features", lay_out_against_width},
    {"Against swept parameters", lay_out_against_parameters},
    {"Error against time", lay_out_against_time},
    {"Variance and bias against distance", lay_out_profiles},
    {"Distribution of the uniform error", lay_out_distributions},
    {"Variance starvation", lay_out_variance_starvation},
    {"Predictive bands", lay_out_predictive_bands},
    {"The supremum, sampled and bounded", lay_out_suprema},
    {"The kernel and its approximations", lay_out_kernels},
};

/* The kinds take one figure each in turn, until the limit is reached or none has any left. */
static GPtrArray *take_in_turn(figure_layout *layouts, size_t limit, size_t *left_out)
{
    guint taken[G_N_ELEMENTS(KINDS)] = {0};
    for (size_t total = 0, before = SIZE_MAX; total != before;) {
        before = total;
        for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++) {
            if (total < limit && taken[kind] < layouts[kind].figures->len) {
                taken[kind]++;
                total++;
            }
        }
    }
    GPtrArray *figures = g_ptr_array_new_with_free_func((GDestroyNotify)figure_free);
    *left_out = 0;
    for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++) {
        *left_out += layouts[kind].left_out + layouts[kind].figures->len - taken[kind];
        for (guint i = 0; i < taken[kind]; i++) {
            figure *chosen = g_ptr_array_steal_index(layouts[kind].figures, 0);
            chosen->section = KINDS[kind].section;
            g_ptr_array_add(figures, chosen);
        }
    }
    return figures;
}

GPtrArray *layout_figures(const study *source, const char *folder, size_t limit, size_t *left_out, GError **error)
{
    figure_layout layouts[G_N_ELEMENTS(KINDS)];
    GError *failure = NULL;
    for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++) {
        layouts[kind] = (figure_layout){
            source, folder, limit, 0, g_ptr_array_new_with_free_func((GDestroyNotify)figure_free), &failure};
        KINDS[kind].lay_out(&layouts[kind]);
    }
    GPtrArray *figures = failure ? NULL : take_in_turn(layouts, limit, left_out);
    if (failure)
        g_propagate_error(error, failure);
    for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++)
        g_ptr_array_unref(layouts[kind].figures);
    return figures;
}
