#include "report/plan.h"
#include "report/wording.h"
#include "stats/heavy_tail.h"

#include <math.h>

static const struct {
    const char *section;
    bool (*plan)(figure_plan *plan, GError **error);
} KINDS[] = {
    {"Against the number of features", plan_against_width},
    {"Against swept parameters", plan_against_parameters},
    {"Error against time", plan_against_time},
    {"Variance and bias against distance", plan_profiles},
    {"Distribution of the uniform error", plan_distributions},
    {"The kernel and its approximations", plan_kernels},
};

bool plan_has_room(figure_plan *plan)
{
    bool room = plan->figures->len < plan->limit;
    plan->left_out += !room;
    return room;
}

/* A style belongs to one variant, so it gives the trace's place in the config. */
static int compare_traces(gconstpointer a, gconstpointer b, gpointer ranks)
{
    const figure_trace *first = *(const figure_trace *const *)a, *second = *(const figure_trace *const *)b;
    return ((const int *)ranks)[first->style] - ((const int *)ranks)[second->style];
}

static void order_traces(const study *source, figure *whole)
{
    g_autofree int *ranks = g_new0(int, STUDY_STYLES + source->variants->len);
    for (guint i = 0; i < source->variants->len; i++)
        ranks[((const study_variant *)source->variants->pdata[i])->style] = (int)i;
    g_ptr_array_sort_with_data(whole->traces, compare_traces, ranks);
}

void plan_add(figure_plan *plan, figure *whole)
{
    order_traces(plan->study, whole);
    size_t parts = figure_tidy(whole);
    for (size_t i = 0; i < parts; i++)
        if (plan_has_room(plan))
            g_ptr_array_add(plan->figures, figure_part(whole, i, parts));
    figure_free(whole);
}

static GPtrArray *take_in_turn(figure_plan *plans, size_t limit, size_t *left_out)
{
    guint taken[G_N_ELEMENTS(KINDS)] = {0};
    for (size_t total = 0, before = SIZE_MAX; total != before;) {
        before = total;
        for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++) {
            if (total < limit && taken[kind] < plans[kind].figures->len) {
                taken[kind]++;
                total++;
            }
        }
    }
    GPtrArray *figures = g_ptr_array_new_with_free_func((GDestroyNotify)figure_free);
    *left_out = 0;
    for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++) {
        *left_out += plans[kind].left_out + plans[kind].figures->len - taken[kind];
        for (guint i = 0; i < taken[kind]; i++) {
            figure *chosen = g_ptr_array_steal_index(plans[kind].figures, 0);
            chosen->section = KINDS[kind].section;
            g_ptr_array_add(figures, chosen);
        }
    }
    return figures;
}

GPtrArray *plan_figures(const study *source, const char *folder, size_t limit, size_t *left_out, GError **error)
{
    figure_plan plans[G_N_ELEMENTS(KINDS)];
    bool planned = true;
    for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++) {
        plans[kind] =
            (figure_plan){source, folder, limit, 0, g_ptr_array_new_with_free_func((GDestroyNotify)figure_free)};
        planned = planned && KINDS[kind].plan(&plans[kind], error);
    }
    GPtrArray *figures = planned ? take_in_turn(plans, limit, left_out) : NULL;
    for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++)
        g_ptr_array_unref(plans[kind].figures);
    return figures;
}

figure *metric_figure_new(const study_panel *panel, const GPtrArray *series, column_id column, figure_form form,
                          char *name, const char *title, const char *against)
{
    const char *label = wording_metric(panel, column);
    figure *self = figure_new(form, name, title, against, label);
    self->y.scale = SCALE_LOG;
    if (column == COLUMN_UNIFORM_ERROR)
        self->theory_label = "bound";
    g_autofree char *means = wording_means(series, column);
    g_string_printf(self->caption, "%s on %s: %s.", label, title, means);
    return self;
}

void metric_figure_add(figure *self, figure_trace *trace, double x, const study_series *series, const result_cell *cell,
                       column_id column)
{
    points_add(trace->points, x, cell_estimate(cell, column).mean);
    if (cell_is_heavy_tailed(cell, column) && !strstr(self->caption->str, HEAVY_TAIL_REASON))
        g_string_append(self->caption, " Some markers have no interval: " HEAVY_TAIL_REASON ".");
    if (column == COLUMN_KERNEL_MSE || column == COLUMN_UNIFORM_ERROR) {
        column_id theory = column == COLUMN_KERNEL_MSE ? COLUMN_THEORY_MSE : COLUMN_THEORY_UNIFORM_BOUND;
        points_add_exact(trace->theory, x, cell_estimate(cell, theory).mean.value);
    }
    if (column != COLUMN_RIDGE_TEST_ERROR || isnan(series->panel->exact_test_error))
        return;
    GArray *exact = (self->guide ? self->guide : figure_add_guide(self, "exact kernel"))->points;
    if (exact->len == 0 || g_array_index(exact, figure_point, exact->len - 1).x < x)
        points_add_exact(exact, x, series->panel->exact_test_error);
}
