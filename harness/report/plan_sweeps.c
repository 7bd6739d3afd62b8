/* A metric against a parameter of the data set, the kernel or the variant. */
#include "common/params.h"
#include "report/plan.h"
#include "report/sweeps.h"

#include <math.h>

enum { MOST_CATEGORIES = 12, MOST_COMPANIONS = 3 };

/* The series' place on the x axis, which gains a category if need be. NaN if there is no room for one more. */
static double place(figure *self, const char *value)
{
    if (self->form != SHOW_BARS)
        return params_number(value);
    guint index = self->x.categories->len;
    if (g_ptr_array_find_with_equal_func(self->x.categories, value, g_str_equal, &index))
        return index;
    if (self->x.categories->len == MOST_CATEGORIES)
        return NAN;
    g_ptr_array_add(self->x.categories, g_strdup(value));
    return self->x.categories->len - 1;
}

static void add_points(figure *self, const study *source, const sweep *group, column_id column, uint64_t width)
{
    g_autoptr(GHashTable) traces = g_hash_table_new_full(cell_key_hash, cell_key_equal, g_free, NULL);
    const char *first_value = NULL;
    bool crowded = false, varies = false, trivial = false;
    for (guint i = 0; i < group->series->len; i++) {
        const study_series *series = group->series->pdata[i];
        const result_cell *cell = study_cell(source, series, width);
        if (!cell || !cell_has_values(cell, column))
            continue;
        cell_key rest = sweep_key_without(&series->key, group->scope, group->parameter);
        figure_trace *trace = g_hash_table_lookup(traces, &rest);
        if (!trace) {
            g_autofree char *label = study_series_label(source, &rest);
            trace = figure_add_trace(self, label, series->variant->style);
            g_hash_table_insert(traces, g_memdup2(&rest, sizeof rest), trace);
        }
        const char *value = sweep_value(group, series);
        first_value = first_value ? first_value : value;
        varies |= value != first_value;
        double x = place(self, value);
        trivial |= panel_is_trivial(series->panel, column);
        crowded |= isnan(x);
        metric_figure_add(self, trace, x, series, cell, column);
    }
    /* Where D is a multiple of a swept d, the values may have no D in common. */
    if (!varies)
        g_ptr_array_set_size(self->traces, 0);
    if (trivial)
        g_string_append(self->caption,
                        " Where K is nearly the identity or nearly constant, these errors rank nothing.");
    if (crowded)
        g_string_append_printf(self->caption, " Only the first %d values are shown.", MOST_CATEGORIES);
}

/* The variants without the parameter, or only the baseline if they are many, each repeated at every value. */
static void add_companions(figure *self, const study *source, const sweep *group, column_id column, uint64_t width)
{
    const GPtrArray *all = study_find_panel(source, &((const study_series *)group->series->pdata[0])->key)->series;
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        const result_cell *cell = study_cell(source, all->pdata[i], width);
        if (cell && cell_has_values(cell, column) && !sweep_value(group, all->pdata[i]))
            g_ptr_array_add(others, all->pdata[i]);
    }
    const GArray *places = ((const figure_trace *)self->traces->pdata[0])->points;
    guint before = self->traces->len;
    for (guint i = 0; i < others->len; i++) {
        const study_series *series = others->pdata[i];
        if (others->len > MOST_COMPANIONS && series != study_baseline(source, &series->key, column))
            continue;
        figure_trace *trace = figure_add_trace(self, series->label, series->variant->style);
        for (guint j = 0; j < places->len; j++)
            metric_figure_add(self, trace, g_array_index(places, figure_point, j).x, series,
                              study_cell(source, series, width), column);
    }
    if (self->traces->len > before)
        g_string_append(self->caption, " A variant without the parameter is repeated at each value.");
}

static int compare_values(gconstpointer a, gconstpointer b, gpointer group)
{
    double first = params_number(sweep_value(group, *(const study_series *const *)a));
    double second = params_number(sweep_value(group, *(const study_series *const *)b));
    return (first > second) - (first < second);
}

static figure *against_parameter(const study *source, const sweep *group, figure_form form, column_id column)
{
    uint64_t width = 0;
    g_array_unref(series_widths(group->series, column, &width));
    g_autofree char *panel = study_panel_label(source, &group->panel);
    g_autofree char *title = g_strdup_printf("%s, D = %" G_GUINT64_FORMAT, panel, width);
    const study_series *first = group->series->pdata[0];
    /* File names are in lower case, where d would read as D. */
    bool is_dimension = group->scope == KEY_DATASET_PARAMS && g_str_equal(group->parameter, "d");
    figure *self = metric_figure_new(
        study_find_panel(source, &first->key), group->series, column, form,
        g_strdup_printf("%s vs %s %s", column_table[column].name, is_dimension ? "dimension" : group->parameter, panel),
        title, is_dimension ? "Input dimension, d" : group->parameter);
    self->x.scale = SCALE_PARAMETER;
    add_points(self, source, group, column, width);
    if (group->scope == KEY_VARIANT_PARAMS && self->traces->len)
        add_companions(self, source, group, column, width);
    if (group->scope == KEY_KERNEL_PARAMS && column_table[column].kind == KIND_ERROR &&
        column != COLUMN_RIDGE_TEST_ERROR)
        g_string_append(self->caption, " Each value gives another kernel, so compare variants only at equal values.");
    return self;
}

static void plan_sweep(figure_plan *plan, sweep *group, column_kind kind)
{
    bool numeric = true, has_values[COLUMN_COUNT] = {false};
    for (guint i = 0; i < group->series->len; i++) {
        const study_series *series = group->series->pdata[i];
        numeric &= !isnan(params_number(sweep_value(group, series)));
        for (column_id column = 0; column < COLUMN_COUNT; column++)
            has_values[column] |= series->has_values[column];
    }
    if (numeric && plan->figures->len < plan->limit)
        g_ptr_array_sort_with_data(group->series, compare_values, group);
    for (column_id column = 0; column < COLUMN_COUNT; column++)
        if (column_table[column].kind == kind && has_values[column] && plan_has_room(plan))
            plan_add(plan, against_parameter(plan->study, group, numeric ? SHOW_BANDS : SHOW_BARS, column));
}

bool plan_against_parameters(figure_plan *plan, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) sweeps = sweeps_of(plan->study);
    /* Errors come first, since the limit cuts from the end. */
    for (column_kind kind = KIND_ERROR; kind <= KIND_COST; kind++)
        for (guint i = 0; i < sweeps->len; i++)
            if (((const sweep *)sweeps->pdata[i])->varies)
                plan_sweep(plan, sweeps->pdata[i], kind);
    return true;
}
