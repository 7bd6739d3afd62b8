/* The tables of one panel's means: a metric for each variant and D, and float32 against float64. */
#include "report/number.h"
#include "report/table.h"
#include "report/wording.h"
#include "stats/target.h"

#include <math.h>

enum { MOST_ROWS = 48, MOST_WIDTHS = 12 };

typedef struct {
    const study *study;
    const study_panel *panel;
    column_id column;
    uint64_t widths[MOST_WIDTHS], common;
    const result_cell *best[MOST_WIDTHS];
    double bold_limit[MOST_WIDTHS];
    size_t width_count;
    const study_series *baseline;
    bool with_exponent, has_slope, has_need, has_heavy_tail, reaches_floor;
    double target;
} table_layout;

static bool ties_with_best(const result_cell *cell, const result_cell *best, column_id column)
{
    return best && cell_is_estimable(cell, column) && order_against_best(cell, best, column) == ORDER_TIED;
}

/* A noisy cell may tie with the best although a better mean does not. Bold stops at the least loss that is no tie. */
static void survey_width(table_layout *layout, size_t index)
{
    layout->bold_limit[index] = INFINITY;
    for (guint i = 0; i < layout->panel->series->len; i++) {
        const result_cell *cell = study_cell(layout->study, layout->panel->series->pdata[i], layout->widths[index]);
        if (!cell || ties_with_best(cell, layout->best[index], layout->column))
            continue;
        layout->bold_limit[index] =
            fmin(layout->bold_limit[index], column_loss(layout->column, cell_mean(cell, layout->column)));
        layout->has_heavy_tail |= cell_is_heavy_tailed(cell, layout->column);
    }
}

static table_layout lay_out(const study *source, const study_panel *panel, column_id column, size_t *all_widths)
{
    table_layout layout = {source, panel, column, .common = series_common_width(panel->series, column)};
    g_autoptr(GArray) widths = series_widths(panel->series, column);
    *all_widths = widths->len;
    layout.width_count = MIN(widths->len, MOST_WIDTHS);
    for (size_t i = 0; i < layout.width_count; i++) {
        layout.widths[i] = g_array_index(widths, uint64_t, i ? i * (widths->len - 1) / (layout.width_count - 1) : 0);
        layout.best[i] = panel_best(source, panel, column, layout.widths[i]);
        survey_width(&layout, i);
        layout.with_exponent |= layout.best[i] && number_wants_exponent(cell_mean(layout.best[i], column));
    }
    if (panel_is_trivial(panel, column))
        return layout;
    for (guint i = 0; i < panel->series->len; i++) {
        const study_series *series = panel->series->pdata[i];
        layout.baseline = layout.baseline ? layout.baseline : study_baseline(source, &series->key, column);
        layout.reaches_floor |= series_reaches_floor(series, column);
    }
    layout.has_slope = widths->len > 1 && !column_is_signed(column);
    layout.target = panel_target(source, panel, column);
    layout.has_need = widths->len > 1 && column_at(column)->role == ROLE_SCORE && !isnan(layout.target);
    return layout;
}

static void add_mean(text_table *table, const table_layout *layout, const study_series *series, size_t index)
{
    const result_cell *cell = study_cell(layout->study, series, layout->widths[index]), *best = layout->best[index];
    if (!cell || !cell_has_values(cell, layout->column)) {
        table_add(table, cell && cell->rows[0]->status == ROW_FAILED ? "failed" : TABLE_ABSENT, false);
        return;
    }
    interval mean = cell_estimate(cell, layout->column).mean;
    const char *text = number_mean(mean, layout->with_exponent || number_wants_exponent(mean.value));
    table_add(table, text_format("%s%s", text, cell_is_heavy_tailed(cell, layout->column) ? " (?)" : ""),
              ties_with_best(cell, best, layout->column) &&
                  column_loss(layout->column, mean.value) <= layout->bold_limit[index]);
}

static void add_change(text_table *table, column_id column, interval change)
{
    table_add(table, isnan(change.value) ? TABLE_ABSENT : wording_change(column, change), false);
}

static const char *need_text(width_need need)
{
    if (need.kind == NEED_UNKNOWN)
        return TABLE_ABSENT;
    if (need.kind != NEED_INTERPOLATED)
        return text_format("%s %.0f", need.kind == NEED_AT_MOST ? "≤" : ">", need.width.value);
    if (isnan(need.width.low) && isnan(need.width.high))
        return text_format("%.0f", need.width.value);
    if (isnan(need.width.low))
        return text_format("%.0f (up to %.0f)", need.width.value, need.width.high);
    if (isnan(need.width.high))
        return text_format("%.0f (%.0f or more)", need.width.value, need.width.low);
    return text_format("%.0f (%.0f to %.0f)", need.width.value, need.width.low, need.width.high);
}

static void add_row(text_table *table, const table_layout *layout, const study_series *series)
{
    table_add(table, series->label, false);
    for (size_t i = 0; i < layout->width_count; i++)
        add_mean(table, layout, series, i);
    if (layout->baseline) {
        const result_cell *cell = study_cell(layout->study, series, layout->common);
        add_change(table, layout->column, cell ? study_change(layout->study, cell, layout->column) : NO_INTERVAL);
    }
    if (layout->has_slope) {
        size_t widths = 0, replicates = 0;
        interval slope = series_slope(series, layout->column, &widths, &replicates);
        table_add(table, isnan(slope.value) ? TABLE_ABSENT : number_slope(slope), false);
    }
    if (layout->has_need)
        table_add(table, need_text(series_need(series, layout->column, layout->target)), false);
}

static text_table *headed_table(const table_layout *layout, const char *title)
{
    bool is_signed = column_is_signed(layout->column);
    text_table *table = table_new(title, (const char *[]){"Variant", NULL});
    for (size_t i = 0; i < layout->width_count; i++)
        table_add_column(table, text_format("D = %" G_GUINT64_FORMAT, layout->widths[i]));
    if (layout->baseline)
        table_add_column(table, is_signed ? "Difference" : "Ratio");
    if (layout->has_slope)
        table_add_column(table, "Slope");
    if (layout->has_need)
        table_add_column(table, "D needed");
    table->numeric = true;
    table->derived_from = 1 + layout->width_count;

    g_string_printf(table->caption, "Entries are %s.%s", wording_means(layout->panel->series, layout->column),
                    wording_caveat(layout->panel, layout->column));
    if (panel_is_trivial(layout->panel, layout->column))
        return table;
    const char *best = wording_best(layout->column);
    g_string_append_printf(table->caption, " Bold marks the %s, and the next %s while they tie with it.", best, best);
    if (layout->reaches_floor)
        g_string_append(table->caption, " Errors at the rounding floor tie, and give no ratio or slope.");
    if (layout->has_heavy_tail)
        g_string_append(table->caption, " An entry with (?) is not ranked: " HEAVY_TAIL_REASON ".");
    if (layout->baseline) {
        g_autofree char *label = study_variant_label(layout->study, &layout->baseline->key);
        g_string_append_printf(table->caption, " The %s %s%s at D = %" G_GUINT64_FORMAT ".",
                               is_signed ? "difference is from" : "ratio is to", label,
                               layout->study->several_precisions ? " in the same precision" : "", layout->common);
    }
    if (layout->has_slope)
        g_string_append(table->caption, " The slope is in D, on log-log axes.");
    if (layout->has_need)
        g_string_append_printf(table->caption, " The D needed is for %s of %s.",
                               is_signed || column_at(layout->column)->higher_is_better ? "a value" : "an error",
                               number_text(layout->target, 3));
    return table;
}

text_table *table_of_metric(const study *source, const study_panel *panel, column_id column)
{
    size_t all_widths = 0, rows = 0;
    table_layout layout = lay_out(source, panel, column, &all_widths);
    const char *title = text_format("%s on %s", wording_metric(panel, column), panel->label);
    text_table *table = headed_table(&layout, title);
    table->name = text_format("%s %s", column_at(column)->name, panel->label);
    for (guint i = 0; i < panel->series->len; i++) {
        const study_series *series = panel->series->pdata[i];
        if (series->has_values[column] && rows++ < MOST_ROWS)
            add_row(table, &layout, series);
    }
    if (rows > MOST_ROWS || all_widths > MOST_WIDTHS)
        g_string_append_printf(table->caption,
                               " Shown are %zu of %zu variants and %zu of %zu values of D; summary.csv has all.",
                               table_rows(table), rows, layout.width_count, all_widths);
    return table;
}

/* The series' largest D with results in both precisions, or NULL. */
static const result_cell *compared_cell(const study *source, const study_series *series, const GArray *columns)
{
    for (guint i = series->cells->len; i-- > 0;)
        for (guint j = 0; j < columns->len; j++)
            if (study_float64_cell(source, series->cells->pdata[i], g_array_index(columns, column_id, j)))
                return series->cells->pdata[i];
    return NULL;
}

static void add_precision_row(text_table *table, const study *source, const result_cell *cell, const GArray *columns)
{
    table_add(table, text_keep(study_variant_label(source, &cell->key)), false);
    table_add(table, text_format("%" G_GUINT64_FORMAT, cell->key.width), false);
    for (guint i = 0; i < columns->len; i++) {
        column_id column = g_array_index(columns, column_id, i);
        const result_cell *other = study_float64_cell(source, cell, column);
        contrast pair = other ? cell_contrast(cell, other, column) : (contrast){0};
        add_change(table, column, contrast_change(&pair));
    }
}

text_table *table_of_precisions(const study *source, const study_panel *panel)
{
    text_table *table =
        table_new(text_format("float32 against float64 on %s", panel->label), (const char *[]){"Variant", "D", NULL});
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(column_id));
    for (column_id column = 0; column < column_count(); column++) {
        if (source->several_precisions && column_is_ranked(column) && panel->has_values[column]) {
            table_add_column(table, wording_metric(panel, column));
            g_array_append_val(columns, column);
            if (column_is_signed(column))
                g_string_append_printf(table->caption, " %s is the difference, float32 minus float64.",
                                       wording_metric(panel, column));
        }
    }
    table->name = text_format("precision %s", panel->label);
    table->numeric = true;
    g_string_prepend(table->caption, "Entries are the mean in float32 over that in float64, with 95% intervals. Both "
                                     "use the same draws, so the ratios are paired.");
    size_t rows = 0;
    for (guint i = 0; i < panel->series->len; i++) {
        const result_cell *cell = compared_cell(source, panel->series->pdata[i], columns);
        if (cell && rows++ < MOST_ROWS)
            add_precision_row(table, source, cell, columns);
    }
    if (rows > MOST_ROWS)
        g_string_append_printf(table->caption, " Shown are %d of %zu variants.", MOST_ROWS, rows);
    return table;
}
