#include "report/figure.h"

#include <math.h>

enum { MOST_POINTS = 250 };
/* Leaves room to pad an axis without overflow. */
static const double LARGEST_VALUE = 1e250;

static figure_trace *trace_new(const char *label, size_t style)
{
    figure_trace *trace = g_new(figure_trace, 1);
    *trace = (figure_trace){g_strdup(label), style, g_array_new(false, false, sizeof(figure_point)),
                            g_array_new(false, false, sizeof(figure_point))};
    return trace;
}

static void trace_free(gpointer data)
{
    figure_trace *trace = data;
    if (!trace)
        return;
    g_free(trace->label);
    g_array_unref(trace->points);
    g_array_unref(trace->theory);
    g_free(trace);
}

static figure_trace *trace_copy(const figure_trace *trace)
{
    figure_trace *copy = g_new(figure_trace, 1);
    *copy =
        (figure_trace){g_strdup(trace->label), trace->style, g_array_ref(trace->points), g_array_ref(trace->theory)};
    return copy;
}

figure *figure_new(figure_form form, char *name, const char *title, const char *x_label, const char *y_label)
{
    figure *self = g_new(figure, 1);
    *self = (figure){name,
                     g_strdup(title),
                     g_string_new(NULL),
                     form,
                     {g_strdup(x_label), SCALE_LINEAR, g_ptr_array_new_with_free_func(g_free)},
                     {g_strdup(y_label)},
                     g_ptr_array_new_with_free_func(trace_free),
                     .theory_label = "theory"};
    return self;
}

void figure_free(figure *self)
{
    g_free(self->name);
    g_free(self->title);
    g_string_free(self->caption, true);
    g_free(self->x.label);
    g_ptr_array_unref(self->x.categories);
    g_free(self->y.label);
    g_ptr_array_unref(self->traces);
    trace_free(self->guide);
    g_free(self->stem);
    g_free(self);
}

figure_trace *figure_add_trace(figure *self, const char *label, size_t style)
{
    figure_trace *trace = trace_new(label, style);
    g_ptr_array_add(self->traces, trace);
    return trace;
}

figure_trace *figure_add_series(figure *self, const study_series *series)
{
    return figure_add_trace(self, series->label, series->variant->style);
}

figure_trace *figure_add_guide(figure *self, const char *label)
{
    trace_free(self->guide);
    self->guide = trace_new(label, 0);
    return self->guide;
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
    gsize count = 0;
    g_autofree figure_trace **traces = (figure_trace **)g_ptr_array_steal(self->traces, &count);
    for (size_t i = 0; i < count; i++) {
        if (thins) {
            thinned |= thin(traces[i]->points);
            thin(traces[i]->theory);
        }
        if (traces[i]->points->len)
            g_ptr_array_add(self->traces, traces[i]);
        else
            trace_free(traces[i]);
    }
    if (thinned)
        g_string_append_printf(self->caption, " Long curves are drawn through %d of their points.", MOST_POINTS);
    return (self->traces->len + FIGURE_MOST_TRACES - 1) / FIGURE_MOST_TRACES;
}

figure *figure_part(const figure *self, size_t part, size_t parts)
{
    char *name = parts > 1 ? g_strdup_printf("%s part %zu", self->name, part + 1) : g_strdup(self->name);
    figure *copy = figure_new(self->form, name, self->title, self->x.label, self->y.label);
    g_string_assign(copy->caption, self->caption->str);
    if (parts > 1)
        g_string_append_printf(copy->caption, " Part %zu of %zu.", part + 1, parts);
    copy->x.scale = self->x.scale;
    copy->y.scale = self->y.scale;
    g_ptr_array_unref(copy->x.categories);
    copy->x.categories = g_ptr_array_ref(self->x.categories);
    copy->guide = self->guide ? trace_copy(self->guide) : NULL;
    copy->theory_label = self->theory_label;
    for (size_t i = part * FIGURE_MOST_TRACES; i < MIN(self->traces->len, (part + 1) * FIGURE_MOST_TRACES); i++)
        g_ptr_array_add(copy->traces, trace_copy(self->traces->pdata[i]));
    return copy;
}

const char *figure_file_name(const figure *self)
{
    return strchr(self->stem, '/') + 1;
}

bool figure_has_theory(const figure *self)
{
    for (guint i = 0; i < self->traces->len; i++)
        if (((const figure_trace *)self->traces->pdata[i])->theory->len)
            return true;
    return false;
}
