#include "report/report.h"
#include "report/findings.h"
#include "report/gnuplot.h"
#include "report/layout.h"
#include "report/table.h"
#include "report/wording.h"
#include "stats/selection.h"
#include "stats/summary.h"

static void note_left_out(run_report *report, const char *about, size_t count, const char *noun, const char *cure)
{
    g_autofree char *things = wording_count(count, noun);
    if (count)
        add_sentence(report->notices, "This report leaves out %s%s. %s", about, things, cure);
}

static void make_tables(run_report *report, size_t limit)
{
    size_t left_out = 0;
    report->tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    for (guint i = 0; i < report->study->panels->len; i++) {
        const study_panel *panel = report->study->panels->pdata[i];
        for (column_id column = 0; column < COLUMN_COUNT; column++) {
            if (!column_is_ranked(column) || !panel->has_values[column])
                continue;
            if (report->tables->len < limit)
                g_ptr_array_add(report->tables, table_of_metric(report->study, panel, column));
            else
                left_out++;
        }
        g_autoptr(text_table) precisions = table_of_precisions(report->study, panel);
        if (table_rows(precisions) && report->tables->len < limit)
            g_ptr_array_add(report->tables, g_steal_pointer(&precisions));
        else
            left_out += table_rows(precisions) > 0;
    }
    note_left_out(report, "", left_out, "table", "Raise --limit for more.");
}

static bool prepare(run_report *report, const report_options *options, selection_choices *choices, GError **error)
{
    report->results = results_load(report->folder, error);
    if (!report->results)
        return false;
    if (options->study.selected) {
        report->selected = selection_apply(report->results, options->study.selected, choices, error);
        if (!report->selected)
            return false;
    }
    report->study = study_new(report->selected ? report->selected : report->results, &options->study, error);
    if (!report->study)
        return false;

    size_t left_out = 0;
    report->cautions = cautions_of(report->study, report->results, choices);
    report->findings = findings_of(report->study, &left_out);
    note_left_out(report, "", left_out, "finding", "summary.csv has every cell.");
    make_tables(report, options->limit);
    report->figures = layout_figures(report->study, report->folder, options->limit, &left_out, error);
    note_left_out(report, "about ", left_out, "figure", "Raise --limit for more.");
    return report->figures != NULL;
}

/* Takes over the text. */
static bool write_text(report_output *output, const char *stem, const char *extension, GString *text, GError **error)
{
    g_autoptr(GString) owned = text;
    return output_write(output, stem, extension, owned, error);
}

static bool write_summaries(const run_report *report, report_output *output, const GString *choices, GError **error)
{
    return write_text(output, "summary", ".csv", summary_of_cells(report->study), error) &&
           write_text(output, "slopes", ".csv", summary_of_slopes(report->study), error) &&
           write_text(output, "targets", ".csv", summary_of_targets(report->study), error) &&
           (!report->selected || output_write(output, "selected", ".csv", choices, error));
}

static bool write_tables_and_scripts(const run_report *report, report_output *output, GError **error)
{
    for (guint i = 0; i < report->tables->len; i++) {
        text_table *table = report->tables->pdata[i];
        table->stem = output_new_stem(output, "tables", table->name);
        if (!write_text(output, table->stem, ".tex", table_as_latex(table), error) ||
            !write_text(output, table->stem, ".md", table_as_markdown(table), error))
            return false;
    }
    for (guint i = 0; i < report->figures->len; i++)
        if (!gnuplot_write(report->figures->pdata[i], output, error))
            return false;
    return true;
}

static void draw(run_report *report, const report_output *output, size_t processes)
{
    if (report->figures->len && !gnuplot_is_installed()) {
        add_sentence(report->notices, "No figure was drawn, because gnuplot is not installed. Install it "
                                      "(on Debian, the package gnuplot-nox) and run the report again.");
        return;
    }
    char *failure = gnuplot_draw(report->figures, output, processes);
    report->drawing_failed = failure != NULL;
    if (failure)
        g_ptr_array_add(report->notices, failure);
}

run_report *report_write(const char *folder, const report_options *options, GError **error)
{
    g_autoptr(run_report) report = g_new(run_report, 1);
    *report = (run_report){g_strdup(folder), .notices = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GString) choices = g_string_new(NULL);
    if (!prepare(report, options, &(selection_choices){choices}, error))
        return NULL;

    g_autoptr(report_output) output = output_open(folder, error);
    if (!output || !write_summaries(report, output, choices, error) || !write_tables_and_scripts(report, output, error))
        return NULL;
    draw(report, output, options->processes);
    bool written = output_commit(output, report->notices, error) &&
                   write_text(output, "report", ".html", report_page(report), error) &&
                   output_commit(output, report->notices, error);
    return written ? g_steal_pointer(&report) : NULL;
}

void report_free(run_report *report)
{
    GPtrArray *lists[] = {report->findings, report->figures, report->tables, report->cautions, report->notices};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_clear_pointer(&lists[i], g_ptr_array_unref);
    g_clear_pointer(&report->study, study_free);
    results_free(report->selected);
    results_free(report->results);
    g_free(report->folder);
    g_free(report);
}
