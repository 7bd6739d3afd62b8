/* For each variant, the ways to measure its largest kernel error, side by side against D. */
#include "report/layout.h"
#include "report/wording.h"

#include <math.h>

static const struct {
    const char *column, *label, *meaning;
    line_style style;
} MEASURES[] = {
    {"uniform_error",
     "sampled maximum",
     " The sampled maximum is over the pairs of evaluation points.",
     {"#0072b2", 7}},
    {"supremum_low",
     "found by search",
     " The search covers the whole domain, and gives a lower bound.",
     {"#d55e00", 9}},
    {"supremum_high", "proven upper bound", " The proven bound is shown where every run has one.", {"#000000", 10}},
};

/* A mean of only some runs' bounds would not bound the mean of all runs. */
static bool every_search_has(const result_cell *cell, column_id column)
{
    for (size_t i = 0; i < cell->row_count; i++)
        if (isnan(cell->rows[i]->values[column]) && !isnan(cell->rows[i]->values[column_named("supremum_low")]))
            return false;
    return true;
}

static figure *measures_of(const study_series *series)
{
    const study_panel *panel = series->panel;
    column_id found = column_named("supremum_low");
    const char *title = text_format("%s, %s", series->label, panel->label);
    const char *name = text_format("supremum %s %s %s", series->key.text[KEY_VARIANT],
                                   series->key.text[KEY_VARIANT_PARAMS], panel->name);
    figure *self = figure_new(SHOW_BANDS, name, title, WIDTH_AXIS_LABEL, "Largest kernel error");
    self->x.scale = SCALE_SETTINGS;
    self->y.scale = SCALE_LOG;
    g_string_printf(self->caption, "The largest kernel error of %s on %s: %s.", series->label, panel->label,
                    wording_means(panel->series, found));
    for (size_t i = 0; i < G_N_ELEMENTS(MEASURES); i++) {
        column_id column = column_named(MEASURES[i].column);
        figure_trace *trace = figure_add_trace(self, MEASURES[i].label, series->variant);
        trace->style = &MEASURES[i].style;
        for (guint j = 0; j < series->cells->len; j++) {
            const result_cell *cell = series->cells->pdata[j];
            if (cell_has_values(cell, column) && every_search_has(cell, column))
                points_add(trace->points, (double)cell->key.width, cell_estimate(cell, column).mean);
        }
        if (trace->points->len)
            g_string_append(self->caption, MEASURES[i].meaning);
    }

    column_id theory = column_named("theory_uniform_bound");
    GArray *bound = figure_add_guide(self, column_at(theory)->label)->points;
    for (guint j = 0; j < series->cells->len; j++) {
        const result_cell *cell = series->cells->pdata[j];
        points_add_exact(bound, (double)cell->key.width, cell_mean(cell, theory));
    }
    if (bound->len)
        g_string_append(self->caption, " Sutherland and Schneider's bound is on the expected supremum over any set as "
                                       "wide as the evaluation points.");
    return self;
}

void lay_out_suprema(figure_layout *layout)
{
    column_id found = column_named("supremum_low");
    for (guint i = 0; i < layout->study->panels->len; i++) {
        const study_panel *panel = layout->study->panels->pdata[i];
        for (guint j = 0; panel->has_values[found] && j < panel->series->len; j++)
            if (((const study_series *)panel->series->pdata[j])->has_values[found] && layout_has_room(layout))
                layout_add(layout, measures_of(panel->series->pdata[j]));
    }
}
