/* Figures of a metric against a swept parameter of the data set, the kernel or the variant. */
#include "common/params.h"
#include "report/layout.h"
#include "report/wording.h"

#include <math.h>

/* The series that one figure shows: they differ in the parameter and in the variant, and in nothing else. */
typedef struct {
    cell_key panel; /* without the parameter; first, so that cell_key_hash serves for the whole */
    key_id scope;   /* whose parameter it is */
    const char *parameter, *first_value;
    bool varies;
    GPtrArray *series;
} swept_series;

static gboolean same_group(gconstpointer a, gconstpointer b)
{
    const swept_series *first = a, *second = b;
    return first->scope == second->scope && first->parameter == second->parameter &&
           cell_key_equal(&first->panel, &second->panel);
}

static void group_free(gpointer data)
{
    g_ptr_array_unref(((swept_series *)data)->series);
    g_free(data);
}

static cell_key key_without(const cell_key *key, key_id scope, const char *parameter)
{
    cell_key rest = *key;
    rest.text[scope] = params_replace(key->text[scope], parameter, NULL);
    return rest;
}

/* `constants` maps each parameter's name to its value, or to NULL once it has had a second one. */
static void note_values(GHashTable *constants, const char *params)
{
    for (const char *parameter, *value; params_next(&params, &parameter, &value);) {
        bool varies = g_hash_table_contains(constants, parameter) && g_hash_table_lookup(constants, parameter) != value;
        g_hash_table_insert(constants, (gpointer)parameter, varies ? NULL : (gpointer)value);
    }
}

static void join_groups(GPtrArray *groups, GHashTable *index, GHashTable *constants, const study_series *series,
                        key_id scope)
{
    for (const char *at = series->key.text[scope], *parameter, *value; params_next(&at, &parameter, &value);) {
        if (g_hash_table_lookup(constants, parameter) || g_str_equal(value, PARAMS_SELECTED))
            continue;
        cell_key rest = key_without(&series->key, scope, parameter);
        swept_series wanted = {study_panel_key(&rest), scope, parameter, value};
        swept_series *found = g_hash_table_lookup(index, &wanted);
        if (!found) {
            found = g_memdup2(&wanted, sizeof wanted);
            found->series = g_ptr_array_new();
            g_hash_table_add(index, found);
            g_ptr_array_add(groups, found);
        }
        found->varies |= value != found->first_value;
        g_ptr_array_add(found->series, (gpointer)series);
    }
}

static const char *swept_value(const swept_series *group, const study_series *series)
{
    return params_value(series->key.text[group->scope], group->parameter);
}

static GPtrArray *swept_groups(const study *source)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    g_autoptr(GHashTable) index = g_hash_table_new(cell_key_hash, same_group), constants = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < source->variants->len; i++)
        note_values(constants, ((const study_variant *)source->variants->pdata[i])->key.text[KEY_VARIANT_PARAMS]);
    for (guint i = 0; i < source->panels->len; i++) {
        const study_panel *panel = source->panels->pdata[i];
        note_values(constants, panel->key.text[KEY_DATASET_PARAMS]);
        note_values(constants, panel->key.text[KEY_KERNEL_PARAMS]);
    }
    for (key_id scope = KEY_DATASET_PARAMS; scope <= KEY_VARIANT_PARAMS; scope += 2) {
        for (guint i = 0; i < source->panels->len; i++) {
            const study_panel *panel = source->panels->pdata[i];
            for (guint j = 0; j < panel->series->len; j++)
                join_groups(groups, index, constants, panel->series->pdata[j], scope);
        }
    }
    return groups;
}

enum { MOST_CATEGORIES = 12, MOST_UNSWEPT = 3 };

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
    g_ptr_array_add(self->x.categories, (gpointer)value);
    return self->x.categories->len - 1;
}

static void add_points(figure *self, const study *source, const swept_series *group, column_id column, uint64_t width)
{
    g_autoptr(GHashTable) traces = g_hash_table_new_full(cell_key_hash, cell_key_equal, g_free, NULL);
    const char *first_value = NULL;
    const study_panel *mixed = NULL;
    bool crowded = false, varies = false, trivial = false;
    for (guint i = 0; i < group->series->len; i++) {
        const study_series *series = group->series->pdata[i];
        const result_cell *cell = study_cell(source, series, width);
        if (!cell || !cell_has_values(cell, column))
            continue;
        cell_key rest = key_without(&series->key, group->scope, group->parameter);
        figure_trace *trace = g_hash_table_lookup(traces, &rest);
        if (!trace) {
            g_autofree char *label = study_series_label(source, &rest);
            trace = figure_add_trace(self, label, series->variant);
            g_hash_table_insert(traces, g_memdup2(&rest, sizeof rest), trace);
        }
        const char *value = swept_value(group, series);
        first_value = first_value ? first_value : value;
        varies |= value != first_value;
        double x = place(self, value);
        trivial |= panel_is_unranked(series->panel, column) && series->panel->trivial_kernel;
        mixed = panel_is_unranked(series->panel, column) && series->panel->mixes_sigmas ? series->panel : mixed;
        crowded |= isnan(x);
        metric_figure_add(self, trace, x, series, cell, column);
    }
    /* Where D is a multiple of a swept d, the values may have no D in common. */
    if (!varies)
        g_ptr_array_set_size(self->traces, 0);
    if (trivial)
        g_string_append(self->caption,
                        " Where K is nearly the identity or nearly constant, these errors rank nothing.");
    if (mixed)
        g_string_append(self->caption, wording_caveat(mixed, column));
    if (crowded)
        g_string_append_printf(self->caption, " Only the first %d values are shown.", MOST_CATEGORIES);
}

/* The variants without the parameter, or only the baseline if they are many, each repeated at every value. */
static void add_unswept_variants(figure *self, const study *source, const swept_series *group, column_id column,
                                 uint64_t width)
{
    const GPtrArray *all = study_find_panel(source, &((const study_series *)group->series->pdata[0])->key)->series;
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        const result_cell *cell = study_cell(source, all->pdata[i], width);
        if (cell && cell_has_values(cell, column) && !swept_value(group, all->pdata[i]))
            g_ptr_array_add(others, all->pdata[i]);
    }
    const GArray *places = ((const figure_trace *)self->traces->pdata[0])->points;
    guint before = self->traces->len;
    for (guint i = 0; i < others->len; i++) {
        const study_series *series = others->pdata[i];
        if (others->len > MOST_UNSWEPT && series != study_baseline(source, &series->key, column))
            continue;
        figure_trace *trace = figure_add_series(self, series);
        for (guint j = 0; j < places->len; j++)
            metric_figure_add(self, trace, g_array_index(places, figure_point, j).x, series,
                              study_cell(source, series, width), column);
    }
    if (self->traces->len > before)
        g_string_append(self->caption, " A variant without the parameter is repeated at each value.");
}

static int compare_values(gconstpointer a, gconstpointer b, gpointer group)
{
    double first = params_number(swept_value(group, *(const study_series *const *)a));
    double second = params_number(swept_value(group, *(const study_series *const *)b));
    return (first > second) - (first < second);
}

static figure *against_parameter(const study *source, const swept_series *group, figure_form form, column_id column)
{
    uint64_t width = series_common_width(group->series, column);
    g_autofree char *panel = study_panel_label(source, &group->panel);
    const study_series *first = group->series->pdata[0];
    /* File names are in lower case, where d would read as D. */
    bool is_dimension = group->scope == KEY_DATASET_PARAMS && g_str_equal(group->parameter, "d");
    figure *self = metric_figure_new(study_find_panel(source, &first->key), group->series, column, form,
                                     text_format("%s vs %s %s", column_at(column)->name,
                                                 is_dimension ? "dimension" : group->parameter,
                                                 text_keep(study_panel_name(source, &group->panel))),
                                     text_format("%s, D = %" G_GUINT64_FORMAT, panel, width),
                                     is_dimension ? "Input dimension, d" : group->parameter);
    self->x.scale = SCALE_PARAMETER;
    add_points(self, source, group, column, width);
    if (group->scope == KEY_VARIANT_PARAMS && self->traces->len)
        add_unswept_variants(self, source, group, column, width);
    if (group->scope == KEY_KERNEL_PARAMS && column_at(column)->role == ROLE_SCORE && !column_at(column)->validation)
        g_string_append(self->caption, " Each value gives another kernel, so compare variants only at equal values.");
    return self;
}

static void lay_out_group(figure_layout *layout, swept_series *group, column_role role)
{
    bool numeric = true;
    g_autofree bool *has_values = g_new0(bool, column_count());
    for (guint i = 0; i < group->series->len; i++) {
        const study_series *series = group->series->pdata[i];
        numeric &= !isnan(params_number(swept_value(group, series)));
        for (column_id column = 0; column < column_count(); column++)
            has_values[column] |= series->has_values[column] && series->panel->has_values[column];
    }
    if (numeric && layout->figures->len < layout->limit)
        g_ptr_array_sort_with_data(group->series, compare_values, group);
    for (column_id column = 0; column < column_count(); column++)
        if (column_at(column)->role == role && has_values[column] && layout_has_room(layout))
            layout_add(layout, against_parameter(layout->study, group, numeric ? SHOW_BANDS : SHOW_BARS, column));
}

void lay_out_against_parameters(figure_layout *layout)
{
    g_autoptr(GPtrArray) groups = swept_groups(layout->study);
    /* Scores come first, since the limit cuts from the end. */
    for (column_role role = ROLE_SCORE; role <= ROLE_COST; role++)
        for (guint i = 0; i < groups->len; i++)
            if (((const swept_series *)groups->pdata[i])->varies)
                lay_out_group(layout, groups->pdata[i], role);
}
