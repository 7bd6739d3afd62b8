#include "stats/summary.h"
#include "common/csv.h"
#include "common/number.h"
#include "stats/overall.h"
#include "stats/target.h"

static void append_texts(GString *out, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        csv_append_text(out, texts[i]);
        g_string_append_c(out, ',');
    }
}

void summary_append_key(GString *out, const cell_key *key)
{
    append_texts(out, key->text, KEY_COUNT);
    if (key->width) {
        number_append_whole(out, key->width);
        g_string_append_c(out, ',');
    }
}

static void append_numbers(GString *out, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_string_append_c(out, ',');
        csv_append_number(out, numbers[i]);
    }
}

static void append_interval(GString *out, interval range)
{
    append_numbers(out, (double[]){range.value, range.low, range.high}, 3);
}

GString *summary_of_cells(const study *self)
{
    /* Only a run with a signed column has the fields for differences. */
    bool has_differences = false;
    for (column_id column = 0; column < column_count(); column++)
        has_differences |= column_is_signed(column) && column_is_ranked(column) && self->results->has_values[column];
    GString *out =
        g_string_new(SUMMARY_KEY_HEADER "D,metric,count,mean,sd,median,low,high,ratio,ratio_low,ratio_high,note");
    g_string_append(out, has_differences ? ",difference,difference_low,difference_high\n" : "\n");
    g_autoptr(GString) key = g_string_new(NULL);
    for (size_t i = 0; i < self->results->cell_count; i++) {
        const result_cell *cell = &self->results->cells[i];
        summary_append_key(g_string_truncate(key, 0), &cell->key);
        for (column_id column = 0; column < column_count(); column++) {
            if (column_at(column)->role == ROLE_PROBLEM || !cell_has_values(cell, column))
                continue;
            estimate found = cell_estimate(cell, column);
            interval change = study_change(self, cell, column);
            g_string_append(g_string_append_len(out, key->str, (gssize)key->len), column_at(column)->name);
            append_numbers(out,
                           (double[]){(double)found.count, found.mean.value, found.sd, found.median, found.mean.low,
                                      found.mean.high},
                           6);
            append_interval(out, column_is_signed(column) ? NO_INTERVAL : change);
            g_string_append(out, cell_is_heavy_tailed(cell, column) ? ",heavy_tail" : ",");
            if (has_differences)
                append_interval(out, column_is_signed(column) ? change : NO_INTERVAL);
            g_string_append_c(out, '\n');
        }
    }
    return out;
}

static void append_slope(GString *out, const study_series *series, column_id column)
{
    size_t widths = 0, replicates = 0;
    interval slope = series_slope(series, column, &widths, &replicates);
    if (widths < 2)
        return;
    summary_append_key(out, &series->key);
    g_string_append(out, column_at(column)->name);
    append_numbers(out, (double[]){(double)widths, (double)replicates, slope.value, slope.low, slope.high}, 5);
    g_string_append_c(out, '\n');
}

GString *summary_of_slopes(const study *self)
{
    GString *out = g_string_new(SUMMARY_KEY_HEADER "metric,widths,count,slope,low,high\n");
    for (guint i = 0; i < self->panels->len; i++) {
        const study_panel *panel = self->panels->pdata[i];
        for (guint j = 0; j < panel->series->len; j++)
            for (column_id column = 0; column < column_count(); column++)
                if (column_is_ranked(column) && panel->has_values[column])
                    append_slope(out, panel->series->pdata[j], column);
    }
    return out;
}

static void append_needs(GString *out, const study_panel *panel, column_id column, double target)
{
    static const char *const kinds[] = {
        [NEED_INTERPOLATED] = ",interpolated\n", [NEED_AT_MOST] = ",at_most\n", [NEED_MORE_THAN] = ",more_than\n"};
    for (guint i = 0; i < panel->series->len; i++) {
        const study_series *series = panel->series->pdata[i];
        if (!series->has_values[column] || series->cells->len < 2)
            continue;
        width_need need = series_need(series, column, target);
        if (need.kind == NEED_UNKNOWN)
            continue;
        summary_append_key(out, &series->key);
        g_string_append(out, column_at(column)->name);
        append_numbers(out, (double[]){target, need.width.value, need.width.low, need.width.high}, 4);
        g_string_append(out, kinds[need.kind]);
    }
}

GString *summary_of_targets(const study *self)
{
    GString *out = g_string_new(SUMMARY_KEY_HEADER "metric,target,D_needed,low,high,kind\n");
    for (guint i = 0; i < self->panels->len; i++) {
        const study_panel *panel = self->panels->pdata[i];
        for (column_id column = 0; column < column_count(); column++)
            if (column_at(column)->role == ROLE_SCORE && panel->has_values[column])
                append_needs(out, panel, column, panel_target(self, panel, column));
    }
    return out;
}

static void append_overall(GString *out, const overview *view, width_choice width)
{
    g_auto(overall_result) result = overall_result_of(view, width);
    for (guint i = 0; result.datasets && i < result.standings->len; i++) {
        const overall_standing *standing = &g_array_index(result.standings, overall_standing, i);
        const char *const *variant = standing->variant->key.text, *const *kernel = view->kernel.text;
        append_texts(out, (const char *[]){kernel[KEY_KERNEL], variant[KEY_VARIANT], variant[KEY_VARIANT_PARAMS]}, 3);
        g_string_append_printf(out, "%zu%s,%s", width.count, width.times_dim ? "d" : "", column_at(view->column)->name);
        append_interval(out, standing->ratio);
        append_numbers(out, &standing->mean_rank, 1);
        append_texts(g_string_append_c(out, ','), (const char *[]){kernel[KEY_KERNEL_PARAMS], variant[KEY_PRECISION]},
                     2);
        g_string_append_printf(out, "%zu\n", result.datasets);
    }
}

GString *summary_across_datasets(const study *self)
{
    GString *out = NULL;
    g_autoptr(GPtrArray) overviews = overviews_of(self);
    for (guint i = 0; i < overviews->len; i++) {
        const overview *view = overviews->pdata[i];
        if (!view->several_datasets)
            continue;
        if (!out)
            out = g_string_new("kernel,variant,variant_params,D,metric,ratio,ratio_low,ratio_high,mean_rank,"
                               "kernel_params,precision,datasets\n");
        g_autoptr(GArray) widths = overview_widths(view);
        for (guint j = 0; j < widths->len; j++)
            append_overall(out, view, g_array_index(widths, width_choice, j));
    }
    return out;
}
