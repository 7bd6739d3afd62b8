#include "report/report.h"
#include "common/owned_files.h"
#include "common/params.h"
#include "report/findings.h"
#include "report/gnuplot.h"
#include "report/layout.h"
#include "report/table.h"
#include "report/wording.h"
#include "stats/selection.h"
#include "stats/summary.h"

static void note_left_out(run_report *report, const char *about, size_t count, const char *noun, const char *cure)
{
    if (count)
        add_sentence(report->notices, "This report leaves out %s%s. %s", about, wording_count(count, noun), cure);
}

static void make_tables(run_report *report, size_t limit)
{
    size_t left_out = 0;
    report->tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    for (guint i = 0; i < report->answers->len; i++) {
        answer *made = &g_array_index(report->answers, answer, i);
        if (made->view->several_datasets && report->tables->len < limit)
            g_ptr_array_add(report->tables, (gpointer)(made->table = table_of_overview(made->view)));
        else
            left_out += made->view->several_datasets;
    }
    for (guint i = 0; i < report->study->panels->len; i++) {
        const study_panel *panel = report->study->panels->pdata[i];
        for (column_id column = 0; column < column_count(); column++) {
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

static const figure *add_figure(GPtrArray *figures, figure *made, const char *section)
{
    if (made) {
        made->section = section;
        g_ptr_array_add(figures, made);
    }
    return made;
}

/* The main figures come first. Beyond the leading answers, ratios stop at half of the limit. */
static bool make_figures(run_report *report, size_t limit, GError **error)
{
    static const char SECTION[] = "Across data sets, and against the baseline";
    size_t left_out = 0, others_left_out = 0, share = (limit + 1) / 2;
    report->figures = g_ptr_array_new_with_free_func((GDestroyNotify)figure_free);
    for (guint i = 0; i < report->answers->len; i++) {
        answer *made = &g_array_index(report->answers, answer, i);
        if (made->view->several_datasets && report->figures->len < limit)
            made->means = add_figure(report->figures, figure_of_overview(made->view), SECTION);
        else
            left_out += made->view->several_datasets;
    }
    for (guint i = 0; i < report->answers->len; i++) {
        answer *made = &g_array_index(report->answers, answer, i);
        bool wanted = answer_is_main(made) && (made->view->several_datasets || report->study->several_splits);
        if (wanted && report->figures->len < (i < REPORT_LEADING_ANSWERS ? limit : share))
            made->ratios = add_figure(report->figures, figure_of_ratios(made->view), SECTION);
        else
            left_out += wanted;
    }
    GPtrArray *others =
        layout_figures(report->study, report->folder, limit - report->figures->len, &others_left_out, error);
    if (!others)
        return false;
    g_ptr_array_extend_and_steal(report->figures, others);
    note_left_out(report, "about ", left_out + others_left_out, "figure", "Raise --limit for more.");
    return true;
}

size_t report_leading_answers(const run_report *report)
{
    size_t count = 0;
    while (count < MIN(report->answers->len, REPORT_LEADING_ANSWERS) &&
           answer_is_main(&g_array_index(report->answers, answer, count)))
        count++;
    return count ? count : MIN(report->answers->len, REPORT_LEADING_ANSWERS);
}

/* An answer on one data set shows that data set's own figure and table. */
static void lend_to_answer(const run_report *report, answer *made)
{
    const study_panel *panel = made->view->panels->pdata[0];
    for (guint i = 0; i < report->figures->len; i++)
        if (((const figure *)report->figures->pdata[i])->name == metric_figure_name(panel, made->view->column))
            made->means = report->figures->pdata[i];
    for (guint i = 0; i < report->tables->len; i++)
        if (((const text_table *)report->tables->pdata[i])->name == metric_table_name(panel, made->view->column))
            made->table = report->tables->pdata[i];
}

static bool make_studies(run_report *report, const study_options *options, GError **error)
{
    const run_results *results = report->selected ? report->selected : report->results;
    report->study = study_new(results, options, error);
    if (!report->study || (!options->block.variants && !options->block.metrics))
        return report->study != NULL;
    study_options everything = *options;
    everything.block.variants = NULL;
    everything.block.metrics = NULL;
    report->whole = study_new(results, &everything, error);
    return report->whole != NULL;
}

static bool prepare(run_report *report, const report_options *options, selection_choices *choices, GError **error)
{
    report->results = results_load(report->folder, error);
    if (!report->results)
        return false;
    results_drop_learned_kernel_errors(report->results);
    if (options->study.block.select) {
        report->selected =
            selection_apply(report->results, (const char *const *)options->study.block.select, choices, error);
        if (!report->selected)
            return false;
    }
    if (!make_studies(report, &options->study, error))
        return false;

    size_t left_out = 0;
    report->cautions = cautions_of(report->study, report->results, choices);
    report->findings = findings_of(report->study, &left_out);
    note_left_out(report, "", left_out, "finding", "summary.csv has every cell.");
    report->overviews = overviews_of(report->study);
    report->answers = answers_of(report->overviews, REPORT_LEADING_ANSWERS);
    make_tables(report, options->limit);
    if (!make_figures(report, options->limit, error))
        return false;
    for (size_t i = 0; i < report_leading_answers(report); i++)
        if (!g_array_index(report->answers, answer, i).view->several_datasets)
            lend_to_answer(report, &g_array_index(report->answers, answer, i));
    return true;
}

/* Version 0.1.0 listed its figures and tables, but not these. */
static void inherit_summaries(owned_files *files, const char *folder)
{
    static const char *const SUMMARIES[] = {"summary.csv", "slopes.csv", "targets.csv", "selected.csv"};
    g_autofree char *list = g_build_filename(folder, ".report-files", NULL);
    if (!g_file_test(list, G_FILE_TEST_EXISTS))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(SUMMARIES); i++)
        owned_files_inherit(files, SUMMARIES[i], "dataset,dataset_params,");
    owned_files_inherit(files, "report.html", "<!DOCTYPE html>\n<html lang=\"en\">");
}

static bool make_subfolder(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_mkdir_with_parents(path, 0777) == 0 || file_write_error(path, error);
}

/* `subfolder/name`, made of `words` and not yet among `stems`, which it joins. */
static const char *new_stem(GHashTable *stems, const char *subfolder, const char *words)
{
    const char *plain = text_format("%s/%s", subfolder, text_for_file_name(words)), *stem = plain;
    for (int number = 2; !g_hash_table_add(stems, (gpointer)stem); number++)
        stem = text_format("%s-%d", plain, number);
    return stem;
}

/* Takes over the text. */
static bool write_text(owned_files *files, const char *stem, const char *extension, GString *text, GError **error)
{
    g_autoptr(GString) owned = text;
    return owned_files_append(files, text_format("%s%s", stem, extension), owned->str, owned->len, error);
}

static bool write_summaries(const run_report *report, owned_files *files, const GString *choices, GError **error)
{
    const study *whole = report->whole ? report->whole : report->study;
    GString *overall = summary_across_datasets(whole);
    return (!overall || write_text(files, "overall", ".csv", overall, error)) &&
           write_text(files, "summary", ".csv", summary_of_cells(whole), error) &&
           write_text(files, "slopes", ".csv", summary_of_slopes(whole), error) &&
           write_text(files, "targets", ".csv", summary_of_targets(whole), error) &&
           (!report->selected || owned_files_append(files, "selected.csv", choices->str, choices->len, error));
}

static bool write_tables_and_scripts(const run_report *report, owned_files *files, GError **error)
{
    g_autofree line_style *styles = styles_of(report->study);
    g_autoptr(GHashTable) stems = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < report->tables->len; i++) {
        text_table *table = report->tables->pdata[i];
        table->stem = new_stem(stems, "tables", table->name);
        if (!write_text(files, table->stem, ".tex", table_as_latex(table), error) ||
            !write_text(files, table->stem, ".md", table_as_markdown(table), error))
            return false;
    }
    for (guint i = 0; i < report->figures->len; i++) {
        figure *drawn = report->figures->pdata[i];
        drawn->stem = new_stem(stems, "figures", drawn->name);
        if (report->study->options.block.without_titles)
            drawn->title = NULL;
        for (const char *const *extension = GNUPLOT_PICTURES; *extension; extension++)
            owned_files_draft(files, text_format("%s%s", drawn->stem, *extension));
        g_autoptr(GString) data = g_string_new(NULL);
        if (!write_text(files, drawn->stem, ".gp", script_of(drawn, styles, data), error) ||
            !write_text(files, drawn->stem, ".dat", g_steal_pointer(&data), error))
            return false;
    }
    return true;
}

static void draw(run_report *report, const char *drafts, size_t processes)
{
    if (report->figures->len == 0)
        return;
    g_autofree char *program = g_find_program_in_path("gnuplot");
    if (!program) {
        add_sentence(report->notices, "No figure was drawn, because gnuplot is not installed. Install it "
                                      "(on Debian, the package gnuplot-nox) and run the report again.");
        return;
    }
    char *failure = gnuplot_draw(report->figures, drafts, processes);
    report->drawing_failed = failure != NULL;
    if (failure)
        g_ptr_array_add(report->notices, failure);
}

run_report *report_write(const char *folder, const report_options *options, GError **error)
{
    g_autoptr(run_report) report = g_new(run_report, 1);
    *report = (run_report){intern_text(folder), .notices = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GString) choices = g_string_new(NULL);
    if (!prepare(report, options, &(selection_choices){choices}, error))
        return NULL;

    g_autoptr(owned_files) files = owned_files_open(folder, "report", 0);
    const char *drafts = owned_files_begin(files, error);
    if (!drafts || !make_subfolder(folder, "figures", error) || !make_subfolder(folder, "tables", error))
        return NULL;
    inherit_summaries(files, folder);
    owned_files_draft_all(files);
    /* The first commit moves an edited page aside, so that the new page, which comes last, can say where it went. */
    owned_files_draft(files, "report.html");
    if (!write_summaries(report, files, choices, error) || !write_tables_and_scripts(report, files, error))
        return NULL;
    draw(report, drafts, options->processes);
    bool written = owned_files_commit(files, report->notices, error) &&
                   write_text(files, "report", ".html", report_page(report), error) &&
                   owned_files_commit(files, report->notices, error);
    return written ? g_steal_pointer(&report) : NULL;
}

void report_free(run_report *report)
{
    GPtrArray *lists[] = {report->findings, report->figures, report->tables,
                          report->cautions, report->notices, report->overviews};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_clear_pointer(&lists[i], g_ptr_array_unref);
    g_clear_pointer(&report->answers, g_array_unref);
    g_clear_pointer(&report->study, study_free);
    g_clear_pointer(&report->whole, study_free);
    results_free(report->selected);
    results_free(report->results);
    g_free(report);
}
