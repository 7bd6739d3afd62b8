#include "report/figure.h"
#include "common/params.h"
#include "report/text.h"

#include <math.h>

enum { MOST_POINTS = 250 };
/* Leaves room to pad an axis without overflow. */
static const double LARGEST_VALUE = 1e250;

static figure_trace *trace_new(const char *label, const study_variant *variant)
{
    figure_trace trace = {intern_text(label), variant, g_array_new(false, false, sizeof(figure_point)),
                          g_array_new(false, false, sizeof(figure_point))};
    return g_memdup2(&trace, sizeof trace);
}

static void trace_free(gpointer data)
{
    figure_trace *trace = data;
    if (!trace)
        return;
    g_array_unref(trace->points);
    g_array_unref(trace->theory);
    g_free(trace);
}

figure *figure_new(figure_form form, const char *name, const char *title, const char *x_label, const char *y_label)
{
    figure *self = g_new(figure, 1);
    *self = (figure){name,
                     title,
                     g_string_new(NULL),
                     form,
                     .x = {x_label, SCALE_LINEAR, g_ptr_array_new()},
                     .y = {y_label},
                     .traces = g_ptr_array_new_with_free_func(trace_free),
                     .theory_label = "theory",
                     .panels = g_ptr_array_new_with_free_func((GDestroyNotify)figure_free)};
    return self;
}

void figure_free(figure *self)
{
    g_string_free(self->caption, true);
    g_ptr_array_unref(self->x.categories);
    g_ptr_array_unref(self->traces);
    trace_free(self->guide);
    g_ptr_array_unref(self->panels);
    g_free(self);
}

figure_trace *figure_add_trace(figure *self, const char *label, const study_variant *variant)
{
    figure_trace *trace = trace_new(label, variant);
    g_ptr_array_add(self->traces, trace);
    return trace;
}

figure_trace *figure_add_series(figure *self, const study_series *series)
{
    return figure_add_trace(self, series->label, series->variant);
}

figure_trace *figure_add_guide(figure *self, const char *label)
{
    self->guide = trace_new(label, NULL);
    return self->guide;
}

int figure_find_trace(const figure *self, const study_variant *variant)
{
    for (guint i = 0; i < self->traces->len; i++)
        if (((const figure_trace *)self->traces->pdata[i])->variant == variant)
            return (int)i;
    return -1;
}

void points_add(GArray *points, double x, interval y)
{
    if (fabs(x) < LARGEST_VALUE && fabs(y.value) < LARGEST_VALUE)
        g_array_append_vals(points, &(figure_point){x, y}, 1);
}

void points_add_exact(GArray *points, double x, double y)
{
    points_add(points, x, (interval){y, NAN, NAN});
}

static int compare_points(gconstpointer a, gconstpointer b)
{
    const figure_point *first = a, *second = b;
    if (first->x != second->x)
        return first->x < second->x ? -1 : 1;
    return (first->y.value > second->y.value) - (first->y.value < second->y.value);
}

void points_sort(GArray *points)
{
    g_array_sort(points, compare_points);
}

static bool thin(GArray *points)
{
    size_t count = points->len;
    if (count <= MOST_POINTS)
        return false;
    for (size_t i = 0; i < MOST_POINTS; i++)
        g_array_index(points, figure_point, i) =
            g_array_index(points, figure_point, i * (count - 1) / (MOST_POINTS - 1));
    g_array_set_size(points, MOST_POINTS);
    return true;
}

size_t figure_tidy(figure *self)
{
    if (self->guide && self->guide->points->len == 0)
        g_clear_pointer(&self->guide, trace_free);
    bool thins = self->form != SHOW_TILES, thinned = thins && self->guide && thin(self->guide->points);
    for (guint i = self->traces->len; i-- > 0;) {
        figure_trace *trace = self->traces->pdata[i];
        if (thins) {
            thinned |= thin(trace->points);
            thin(trace->theory);
        }
        if (trace->points->len == 0)
            g_ptr_array_remove_index(self->traces, i);
    }
    if (thinned)
        g_string_append_printf(self->caption, " Long curves are drawn through %d of their points.", MOST_POINTS);
    return (self->traces->len + FIGURE_MOST_TRACES - 1) / FIGURE_MOST_TRACES;
}

figure *figure_take_part(figure *self, size_t part, size_t parts)
{
    figure *copy = g_memdup2(self, sizeof *self);
    copy->caption = g_string_new(self->caption->str);
    if (parts > 1) {
        copy->name = text_format("%s part %zu", self->name, part + 1);
        g_string_append_printf(copy->caption, " Part %zu of %zu.", part + 1, parts);
    }
    g_ptr_array_ref(copy->x.categories);
    g_ptr_array_ref(copy->panels);
    if (self->guide) {
        GArray *points = figure_add_guide(copy, self->guide->label)->points;
        g_array_append_vals(points, self->guide->points->data, self->guide->points->len);
    }
    copy->traces = g_ptr_array_new_with_free_func(trace_free);
    while (self->traces->len && copy->traces->len < FIGURE_MOST_TRACES)
        g_ptr_array_add(copy->traces, g_ptr_array_steal_index(self->traces, 0));
    return copy;
}

GArray *figure_points(const figure *self)
{
    GArray *points = g_array_new(false, false, sizeof(figure_point));
    for (guint i = 0; i < self->traces->len; i++) {
        const figure_trace *trace = self->traces->pdata[i];
        g_array_append_vals(points, trace->points->data, trace->points->len);
        g_array_append_vals(points, trace->theory->data, trace->theory->len);
    }
    if (self->guide)
        g_array_append_vals(points, self->guide->points->data, self->guide->points->len);
    return points;
}

const char *figure_file_name(const figure *self)
{
    return strchr(self->stem, '/') + 1;
}

bool figure_has_theory(const figure *self)
{
    for (guint i = 0; i < self->panels->len; i++)
        if (figure_has_theory(self->panels->pdata[i]))
            return true;
    for (guint i = 0; i < self->traces->len; i++)
        if (((const figure_trace *)self->traces->pdata[i])->theory->len)
            return true;
    return false;
}
