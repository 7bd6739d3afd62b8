/* The figures with a panel for each data set: a metric against D, and its ratio to the baseline. */
#include "report/layout.h"
#include "report/wording.h"

enum { MOST_PANELS = 20 };

static bool some_panel_draws(const figure *self, const study_variant *variant)
{
    for (guint i = 0; i < self->panels->len; i++)
        if (figure_find_trace(self->panels->pdata[i], variant) >= 0)
            return true;
    return false;
}

/* The first few variants, which always include the highlighted ones. */
static void add_key(figure *self, const overview *view)
{
    g_autoptr(GPtrArray) drawn = g_ptr_array_new();
    for (guint i = 0; i < view->variants->len; i++)
        if (some_panel_draws(self, view->variants->pdata[i]))
            g_ptr_array_add(drawn, view->variants->pdata[i]);
    if (drawn->len > FIGURE_MOST_TRACES)
        g_string_append_printf(self->caption,
                               " Shown are %d of %u variants; the config's report block can choose them.",
                               FIGURE_MOST_TRACES, drawn->len);
    for (guint i = drawn->len; i-- > 0 && drawn->len > FIGURE_MOST_TRACES;)
        if (!((const study_variant *)drawn->pdata[i])->highlighted)
            g_ptr_array_remove_index(drawn, i);
    for (guint i = 0; i < MIN(drawn->len, FIGURE_MOST_TRACES); i++) {
        const study_variant *variant = drawn->pdata[i];
        figure_add_trace(self, text_keep(study_series_label(view->study, &variant->key)), variant);
    }
}

/* NULL if no panel has anything to draw. */
static figure *with_panels(const overview *view, const char *kind, const char *y_label,
                           figure *(*panel_figure)(const study *, const study_panel *, column_id))
{
    figure *self =
        figure_new(SHOW_PANELS, wording_file_name(view, kind), wording_overview(view), WIDTH_AXIS_LABEL, y_label);
    for (guint i = 0; i < MIN(view->panels->len, MOST_PANELS); i++) {
        figure *panel = panel_figure(view->study, view->panels->pdata[i], view->column);
        panel->title = wording_dataset(view, view->panels->pdata[i]);
        if (figure_tidy(panel))
            g_ptr_array_add(self->panels, panel);
        else
            figure_free(panel);
    }
    if (view->panels->len > MOST_PANELS)
        g_string_append_printf(self->caption, " Shown are %d of %u data sets.", MOST_PANELS, view->panels->len);
    add_key(self, view);
    for (guint i = 0; i < self->panels->len; i++) {
        figure *panel = self->panels->pdata[i];
        for (guint j = panel->traces->len; j-- > 0;)
            if (figure_find_trace(self, ((const figure_trace *)panel->traces->pdata[j])->variant) < 0)
                g_ptr_array_remove_index(panel->traces, j);
        if (panel->guide && !self->guide)
            figure_add_guide(self, panel->guide->label);
        if (strstr(panel->caption->str, HEAVY_TAIL_REASON))
            metric_figure_note_heavy_tail(self);
        self->theory_label = panel->theory_label;
    }
    for (guint i = self->panels->len; i-- > 0;)
        if (((const figure *)self->panels->pdata[i])->traces->len == 0)
            g_ptr_array_remove_index(self->panels, i);
    if (self->panels->len == 0)
        g_clear_pointer(&self, figure_free);
    return self;
}

static figure *means_panel(G_GNUC_UNUSED const study *source, const study_panel *panel, column_id column)
{
    return metric_figure_against_width(panel, column);
}

figure *figure_of_overview(const overview *view)
{
    figure *self = with_panels(view, "main", wording_overview_metric(view), means_panel);
    if (self)
        g_string_prepend(self->caption,
                         text_format("%s: %s.%s%s", wording_overview(view), wording_overview_means(view),
                                     column_at(view->column)->higher_is_better ? " Higher is better." : "",
                                     wording_overview_caveats(view)));
    return self;
}

static figure *ratios_panel(const study *source, const study_panel *panel, column_id column)
{
    bool is_signed = column_is_signed(column);
    figure *self = figure_new(SHOW_BANDS, "", "", WIDTH_AXIS_LABEL, "");
    self->x.scale = SCALE_SETTINGS;
    self->y.scale = is_signed ? SCALE_SIGNED : SCALE_LOG;
    GArray *level = figure_add_guide(self, text_keep(study_variant_label(source, panel->baseline)))->points;
    for (guint i = 0; i < panel->series->len; i++) {
        const study_series *series = panel->series->pdata[i];
        if (series == study_baseline(source, &series->key, column))
            continue;
        GArray *points = figure_add_series(self, series)->points;
        for (guint j = 0; j < series->cells->len; j++) {
            const result_cell *cell = series->cells->pdata[j];
            if (cell_has_values(cell, column))
                points_add(points, (double)cell->key.width, study_change(source, cell, column));
        }
        if (points->len && level->len == 0)
            points_add_exact(level, g_array_index(points, figure_point, 0).x, is_signed ? 0 : 1);
    }
    return self;
}

figure *figure_of_ratios(const overview *view)
{
    for (guint i = 0; i < view->panels->len; i++)
        if (!((const study_panel *)view->panels->pdata[i])->baseline)
            return NULL;
    const char *baseline = wording_overview_baseline(view);
    bool is_signed = column_is_signed(view->column);
    figure *self = with_panels(view, "ratio",
                               text_format("%s, %s", wording_overview_metric(view), is_signed ? "difference" : "ratio"),
                               ratios_panel);
    if (self)
        g_string_prepend(
            self->caption,
            text_format("%s, as %s %s at the same D, with 95%% intervals.%s%s", wording_overview(view),
                        is_signed ? "a difference from" : "a ratio to", baseline,
                        view->study->several_splits
                            ? " The two are paired by split, so the intervals leave out how hard each split is."
                            : "",
                        wording_overview_caveats(view)));
    return self;
}
