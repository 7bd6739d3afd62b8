/* The tables of means: a metric for each variant and D, or each variant and data set; and float32 against float64. */
#include "report/number.h"
#include "report/table.h"
#include "report/wording.h"
#include "stats/target.h"

#include <math.h>

enum { MOST_ROWS = 48, MOST_WIDTHS = 12, MOST_DATASETS = 48 };

/* The variants' means on one panel at one D. */
typedef struct {
    const study *study;
    const study_panel *panel;
    column_id column;
    uint64_t width;
    const result_cell *best;
    double bold_limit;
    bool with_exponent, has_heavy_tail;
} mean_column;

typedef struct {
    const study *study;
    const study_panel *panel;
    column_id column;
    mean_column means[MOST_WIDTHS];
    size_t width_count;
    uint64_t common;
    const study_series *baseline;
    bool has_slope, has_need, has_heavy_tail, reaches_floor;
    double target;
} table_layout;

static bool ties_with_best(const result_cell *cell, const result_cell *best, column_id column)
{
    return best && cell_is_estimable(cell, column) && order_against_best(cell, best, column) == ORDER_TIED;
}

/* A noisy cell may tie with the best although a better mean does not. Bold stops at the least loss that is no tie. */
static mean_column mean_column_of(const study *source, const study_panel *panel, column_id column, uint64_t width)
{
    mean_column means = {source, panel, column, width, panel_best(source, panel, column, width), INFINITY};
    means.with_exponent = means.best && number_wants_exponent(cell_mean(means.best, column));
    for (guint i = 0; i < panel->series->len; i++) {
        const result_cell *cell = study_cell(source, panel->series->pdata[i], width);
        if (!cell || ties_with_best(cell, means.best, column))
            continue;
        means.bold_limit = fmin(means.bold_limit, column_loss(column, cell_mean(cell, column)));
        means.has_heavy_tail |= cell_is_heavy_tailed(cell, column);
    }
    return means;
}

static table_layout lay_out(const study *source, const study_panel *panel, column_id column, size_t *all_widths)
{
    table_layout layout = {source, panel, column, .common = panel_main_width(source, panel, column)};
    g_autoptr(GArray) widths = panel_shown_widths(source, panel, column),
                      measured = series_widths(panel->series, column);
    *all_widths = widths->len;
    layout.width_count = MIN(widths->len, MOST_WIDTHS);
    bool with_exponent = false;
    for (size_t i = 0; i < layout.width_count; i++) {
        uint64_t width = g_array_index(widths, uint64_t, i ? i * (widths->len - 1) / (layout.width_count - 1) : 0);
        layout.means[i] = mean_column_of(source, panel, column, width);
        with_exponent |= layout.means[i].with_exponent;
        layout.has_heavy_tail |= layout.means[i].has_heavy_tail;
    }
    for (size_t i = 0; i < layout.width_count; i++)
        layout.means[i].with_exponent = with_exponent;
    if (panel_is_unranked(panel, column))
        return layout;
    for (guint i = 0; i < panel->series->len; i++) {
        const study_series *series = panel->series->pdata[i];
        layout.baseline = layout.baseline ? layout.baseline : study_baseline(source, &series->key, column);
        layout.reaches_floor |= series_reaches_floor(series, column);
    }
    layout.has_slope = source->options.block.slopes && measured->len > 1 && !column_is_signed(column);
    layout.target = panel_target(source, panel, column);
    bool asked =
        source->options.block.widths_needed || (source->options.targets && !isnan(source->options.targets[column]));
    layout.has_need = asked && measured->len > 1 && column_at(column)->role == ROLE_SCORE && !isnan(layout.target);
    return layout;
}

static void add_mean(text_table *table, const mean_column *means, const study_series *series)
{
    const result_cell *cell = study_cell(means->study, series, means->width);
    if (!cell || !cell_has_values(cell, means->column)) {
        table_add(table, cell && cell->rows[0]->status == ROW_FAILED ? "failed" : TABLE_ABSENT, false);
        return;
    }
    interval mean = cell_estimate(cell, means->column).mean;
    bool with_exponent = means->with_exponent || number_wants_exponent(mean.value);
    /* Means that are paired by split may differ by far less than their intervals. */
    int digits = cell_has_several_splits(cell) ? 3 : 2;
    table_entry entry = {text_format("%s%s", number_mean_to(mean, with_exponent, digits),
                                     cell_is_heavy_tailed(cell, means->column) ? " (?)" : ""),
                         ties_with_best(cell, means->best, means->column) &&
                             column_loss(means->column, mean.value) <= means->bold_limit,
                         .margin = number_margin(mean, with_exponent, digits)};
    g_array_append_val(table->entries, entry);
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
    table_add_variant(table, series->label, series->variant);
    for (size_t i = 0; i < layout->width_count; i++)
        add_mean(table, &layout->means[i], series);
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

#define HEAVY_TAIL_NOTE " An entry with (?) is not ranked: " HEAVY_TAIL_REASON "."

static void explain_bold(text_table *table, column_id column)
{
    const char *best = wording_best(column);
    g_string_append_printf(table->caption, " Bold marks the %s, and the next %s while they tie with it.", best, best);
}

static text_table *headed_table(const table_layout *layout, const char *title)
{
    bool is_signed = column_is_signed(layout->column);
    text_table *table = table_new(title, (const char *[]){"Variant", NULL});
    for (size_t i = 0; i < layout->width_count; i++)
        table_add_column(table, text_format("D = %" G_GUINT64_FORMAT, layout->means[i].width));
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
    if (panel_is_unranked(layout->panel, layout->column))
        return table;
    explain_bold(table, layout->column);
    if (layout->reaches_floor)
        g_string_append(table->caption, " Errors at the rounding floor tie, and give no ratio or slope.");
    if (layout->has_heavy_tail)
        g_string_append(table->caption, HEAVY_TAIL_NOTE);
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

const char *metric_table_name(const study_panel *panel, column_id column)
{
    return text_format("%s %s", column_at(column)->name, panel->name);
}

text_table *table_of_metric(const study *source, const study_panel *panel, column_id column)
{
    size_t all_widths = 0, rows = 0;
    table_layout layout = lay_out(source, panel, column, &all_widths);
    const char *title = text_format("%s on %s", wording_metric(panel, column), panel->label);
    text_table *table = headed_table(&layout, title);
    table->name = metric_table_name(panel, column);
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

/* As for means, bold stops at the best ratio that is no tie. */
static bool ratio_is_bold(const overall_result *result, const overall_standing *own, column_id column)
{
    for (guint i = 0; i < result->standings->len; i++) {
        const overall_standing *other = &g_array_index(result->standings, overall_standing, i);
        if (other->order != ORDER_TIED &&
            column_loss(column, other->ratio.value) < column_loss(column, own->ratio.value))
            return false;
    }
    return own->order == ORDER_TIED;
}

/* Adds the headings of the overall columns, and returns whether the ratio is among them. */
static bool add_overall_headings(text_table *table, const overview *view, const overall_result *result)
{
    bool has_ratio = false, has_gap = false;
    for (guint i = 0; i < result->standings->len; i++) {
        has_ratio |= !isnan(g_array_index(result->standings, overall_standing, i).ratio.value);
        has_gap |= isnan(g_array_index(result->standings, overall_standing, i).mean_rank);
    }
    if (has_ratio) {
        table_add_column(table, "Ratio");
        g_string_append_printf(table->caption, " Ratio is the geometric mean over data sets of the ratio to %s%s.",
                               wording_overview_baseline(view),
                               view->study->several_precisions ? " in the same precision" : "");
    }
    table_add_column(table, "Rank");
    g_string_append_printf(table->caption, " Rank is the mean rank%s.",
                           has_gap ? " among the variants that can be ranked on every data set" : "");
    return has_ratio;
}

/* Without a D that the data sets share, each has its own in its heading. */
static void add_dataset_headings(text_table *table, const overview *view, width_choice width, mean_column *means)
{
    bool has_best = false, has_heavy_tail = false;
    for (guint i = 0; i < MIN(view->panels->len, MOST_DATASETS); i++) {
        const study_panel *panel = view->panels->pdata[i];
        uint64_t own = width.count ? panel_width(panel, width) : panel_main_width(view->study, panel, view->column);
        means[i] = mean_column_of(view->study, panel, view->column, own);
        const char *heading = wording_dataset(view, panel);
        table_add_column(table, width.count ? heading : text_format("%s, D = %" G_GUINT64_FORMAT, heading, own));
        has_best |= means[i].best != NULL;
        has_heavy_tail |= means[i].has_heavy_tail;
    }
    if (has_best)
        explain_bold(table, view->column);
    if (has_heavy_tail)
        g_string_append(table->caption, HEAVY_TAIL_NOTE);
}

text_table *table_of_overview(const overview *view)
{
    width_choice width = overview_main_width(view);
    const char *title = wording_overview(view);
    text_table *table = table_new(width.count ? text_format("%s, at D = %s", title, wording_width(width)) : title,
                                  (const char *[]){"Variant", NULL});
    table->name = wording_file_name(view, "main");
    table->numeric = table->fills_page = true;
    g_string_printf(table->caption, "Entries are %s.%s", wording_overview_means(view), wording_overview_caveats(view));
    mean_column means[MOST_DATASETS] = {0};
    add_dataset_headings(table, view, width, means);
    size_t datasets = table->columns - 1;
    g_auto(overall_result) result = overall_result_of(view, width);
    bool has_ratio = result.best && add_overall_headings(table, view, &result);

    for (guint i = 0; i < MIN(view->variants->len, MOST_ROWS); i++) {
        const overall_standing *standing = &g_array_index(result.standings, overall_standing, i);
        table_add_variant(table, text_keep(study_series_label(view->study, &standing->variant->key)),
                          standing->variant);
        for (size_t j = 0; j < datasets; j++)
            add_mean(table, &means[j], overview_series(view, means[j].panel, standing->variant));
        if (has_ratio)
            table_add(table, isnan(standing->ratio.value) ? TABLE_ABSENT : number_with_range(standing->ratio),
                      ratio_is_bold(&result, standing, view->column));
        if (result.best)
            table_add(table, isnan(standing->mean_rank) ? TABLE_ABSENT : text_format("%.2f", standing->mean_rank),
                      false);
    }
    if (view->variants->len > MOST_ROWS || view->panels->len > datasets)
        g_string_append_printf(table->caption, " Shown are %zu of %u variants and %zu of %u data sets.",
                               table_rows(table), view->variants->len, datasets, view->panels->len);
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
    table->name = text_format("precision %s", panel->name);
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
