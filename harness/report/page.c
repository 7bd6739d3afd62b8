/* report.html. Every text is escaped. The page has no script, and figures go in as images, in which nothing can run. */
#include "report/figure.h"
#include "report/findings.h"
#include "report/report.h"
#include "report/table.h"
#include "report/wording.h"

#include <math.h>

extern const unsigned char embedded_page_css[];
extern const unsigned embedded_page_css_len;

static void append_element(GString *out, const char *tag, const char *class_name, const char *text)
{
    const char *attribute = class_name ? text_format(" class=\"%s\"", class_name) : "";
    g_string_append_printf(out, "<%s%s>%s</%s>\n", tag, attribute, text_for_html(text), tag);
}

/* NULL if it cannot be read. */
static char *read_file(const run_report *report, const char *stem, const char *extension, gsize *length)
{
    char *text = NULL;
    g_file_get_contents(text_format("%s/%s%s", report->folder, stem, extension), &text, length, NULL);
    return text;
}

static void append_sentences(GString *out, const GPtrArray *sentences)
{
    if (sentences->len == 0)
        return;
    g_string_append(out, "<aside><ul>\n");
    for (guint i = 0; i < sentences->len; i++)
        append_element(out, "li", NULL, sentences->pdata[i]);
    g_string_append(out, "</ul></aside>\n");
}

/* Nothing if it was not drawn. */
static void append_figure(GString *out, const run_report *report, const figure *drawn)
{
    gsize length = 0;
    g_autofree char *svg = drawn ? read_file(report, drawn->stem, ".svg", &length) : NULL;
    if (!svg)
        return;
    g_autofree char *picture = g_base64_encode((const guchar *)svg, length);
    const char *alternative = text_for_html(text_format("%s against %s", drawn->y.label, drawn->x.label));
    g_string_append_printf(out,
                           "<figure%s><img alt=\"%s\" src=\"data:image/svg+xml;base64,%s\">\n"
                           "<figcaption>%s <a href=\"%s.pdf\">PDF</a> <a href=\"%s.svg\">SVG</a> <a "
                           "href=\"%s.gp\">script</a></figcaption></figure>\n",
                           drawn->panels->len > 1 ? " class=\"wide\"" : "", alternative, picture,
                           text_for_html(drawn->caption->str), drawn->stem, drawn->stem, drawn->stem);
}

/* Whether a figure or table stands at the top of the page. */
static bool is_leading(const run_report *report, const void *item)
{
    for (size_t i = 0; i < report_leading_answers(report); i++) {
        const answer *lead = &g_array_index(report->answers, answer, i);
        if (item == lead->means || item == lead->ratios || item == lead->table)
            return true;
    }
    return false;
}

static void append_figures(GString *out, const run_report *report)
{
    const char *section = NULL;
    for (guint i = 0; i < report->figures->len; i++) {
        const figure *drawn = report->figures->pdata[i];
        if (is_leading(report, drawn) ||
            !g_file_test(text_format("%s/%s.svg", report->folder, drawn->stem), G_FILE_TEST_EXISTS))
            continue;
        if (drawn->section != section)
            g_string_append_printf(out, "%s<h3>%s</h3>\n<div class=\"grid\">\n", section ? "</div>\n" : "",
                                   drawn->section);
        section = drawn->section;
        append_figure(out, report, drawn);
    }
    g_string_append(out, section ? "</div>\n" : "<p>There are no more figures.</p>\n");
}

static void append_table(GString *out, const text_table *table, bool with_title)
{
    g_string_append(out, "<div class=\"card\">\n");
    if (with_title)
        append_element(out, "h3", NULL, table->title);
    table_append_html(table, out);
    g_string_append_printf(out, "<p class=\"faint\">%s", text_for_html(table->caption->str));
    if (table->stem)
        g_string_append_printf(out, " <a href=\"%s.tex\">LaTeX</a> <a href=\"%s.md\">Markdown</a>", table->stem,
                               table->stem);
    g_string_append(out, "</p></div>\n");
}

static void append_answers(GString *out, const run_report *report)
{
    size_t count = report_leading_answers(report);
    g_string_append(out, "<section id=\"summary\">\n");
    for (size_t i = 0; i < count; i++) {
        const answer *lead = &g_array_index(report->answers, answer, i);
        if (!lead->headline)
            continue;
        append_element(g_string_append(out, "<div class=\"answer\">\n"), "p", "problem", lead->subject);
        append_element(out, "p", NULL, lead->headline);
        g_string_append(out, "</div>\n");
    }
    append_sentences(out, report->cautions);
    for (size_t i = 0; i < count; i++) {
        const answer *lead = &g_array_index(report->answers, answer, i);
        if (!lead->means && !lead->table)
            continue;
        append_element(out, "h2", NULL, wording_overview(lead->view));
        append_figure(g_string_append(out, "<div class=\"grid\">\n"), report, lead->means);
        append_figure(out, report, lead->ratios);
        g_string_append(out, "</div>\n");
        if (lead->table)
            append_table(out, lead->table, true);
    }
    append_sentences(out, report->notices);
    g_string_append(out, "</section>\n");
}

static void append_tables(GString *out, const run_report *report)
{
    size_t before = out->len;
    for (guint i = 0; i < report->tables->len; i++)
        if (!is_leading(report, report->tables->pdata[i]))
            append_table(out, report->tables->pdata[i], true);
    g_autoptr(text_table) edges = table_of_edge_lambdas(report->study);
    if (table_rows(edges))
        append_table(out, edges, true);
    if (out->len == before)
        g_string_append(out, "<p>There are no more tables.</p>\n");
}

static void append_missing(GString *out, const run_report *report)
{
    g_autoptr(text_table) missing = table_of_missing_rows(report->study, report->results);
    if (table_rows(missing))
        append_table(out, missing, false);
    else
        g_string_append(out, "<p>No row was skipped, and none failed.</p>\n");
}

static void append_config(GString *out, const run_report *report)
{
    g_autofree char *config = read_file(report, "config", ".yaml", NULL);
    append_element(out, config ? "pre" : "p", NULL, config ? config : "The folder has no config.yaml.");
}

static const char *verdict_of(const standing *place, column_id column)
{
    static const char *const verdicts[] = {
        [ORDER_UNKNOWN] = "untested", [ORDER_LOWER] = "lower", [ORDER_TIED] = "unclear", [ORDER_HIGHER] = "higher"};
    if (place->is_baseline)
        return "baseline";
    if (place->tied_at_floor)
        return "tied";
    double no_change = column_is_signed(column) ? 0 : 1;
    return place->change.low == no_change && place->change.high == no_change ? "equal" : verdicts[place->order];
}

/* The style sheet colours "lower" as good and "higher" as bad, so the two swap where higher is better. */
static const char *colour_of(const char *verdict, column_id column)
{
    if (column_at(column)->higher_is_better && g_str_equal(verdict, "lower"))
        return "higher";
    return column_at(column)->higher_is_better && g_str_equal(verdict, "higher") ? "lower" : verdict;
}

static void append_standings(GString *out, const finding *found)
{
    if (found->standings->len == 0)
        return;
    g_string_append_printf(out, "<table class=\"standings\">\n<tr><th>Variant</th><th colspan=\"2\">%s %s</th></tr>\n",
                           column_is_signed(found->column) ? "Difference from" : "Ratio to", found->against);
    for (guint i = 0; i < found->standings->len; i++) {
        const standing *place = &g_array_index(found->standings, standing, i);
        const char *verdict = verdict_of(place, found->column);
        const char *change =
            place->is_baseline || isnan(place->change.value) ? "" : wording_change(found->column, place->change);
        append_element(g_string_append(out, "<tr>"), "td", NULL, place->label);
        append_element(out, "td", NULL, change);
        append_element(out, "td", colour_of(verdict, found->column), verdict);
        g_string_append(out, "</tr>\n");
    }
    if (found->unlisted)
        g_string_append_printf(out, "<tr><td colspan=\"3\">and %zu more</td></tr>\n", found->unlisted);
    g_string_append(out, "</table>\n");
}

static void append_findings(GString *out, const run_report *report)
{
    bool has_higher = false, has_signed = false;
    if (report->findings->len)
        g_string_append(out, "<div class=\"grid\">\n");
    for (guint i = 0; i < report->findings->len; i++) {
        const finding *found = report->findings->pdata[i];
        append_element(g_string_append(out, "<div class=\"card\">\n"), "p", "problem", found->panel->label);
        append_element(out, "h3", NULL, found->subject);
        append_element(out, "p", NULL, found->headline);
        if (column_at(found->column)->higher_is_better)
            append_element(out, "p", "faint", "Higher is better.");
        append_standings(out, found);
        has_higher |= column_at(found->column)->higher_is_better;
        has_signed |= column_is_signed(found->column);
        g_string_append(out, "</div>\n");
    }
    if (report->findings->len)
        g_string_append_printf(
            out,
            "</div>\n<p class=\"faint\">Lower is better%s. Values are means, and ranges are 95%% intervals. A "
            "ratio is called lower or higher only if its interval leaves out 1%s. Each comparison stands "
            "alone, so among many equal variants about one in twenty will seem to differ.</p>\n",
            has_higher ? ", unless a finding says otherwise" : "",
            has_signed ? ", and a difference if its interval leaves out 0" : "");
    if (report->selected) {
        g_autofree char *names = g_strjoinv(" and ", report->study->options.block.select);
        const char *note = text_format("Ridge metrics use the %s with the least validation error in each "
                                       "split, variant and D. selected.csv lists the choices.",
                                       names);
        append_element(out, "p", "faint", note);
    }
}

static void append_value(GString *out, json_t *value)
{
    const char *key;
    json_t *member;
    size_t index;
    if (json_is_object(value)) {
        g_string_append(out, "<dl>\n");
        json_object_foreach(value, key, member)
        {
            if (json_is_null(member) || (json_is_array(member) && !json_array_size(member)) ||
                (json_is_string(member) && !json_string_length(member)))
                continue;
            append_element(out, "dt", NULL, key);
            append_value(g_string_append(out, "<dd>"), member);
            g_string_append(out, "</dd>\n");
        }
        g_string_append(out, "</dl>\n");
    } else if (json_is_array(value)) {
        json_array_foreach(value, index, member) append_value(g_string_append(out, index ? "<br>" : ""), member);
    } else {
        char *text = json_is_string(value) ? NULL : json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
        append_element(out, "span", NULL, text ? text : json_string_value(value));
        free(text);
    }
}

static void append_provenance(GString *out, const run_report *report)
{
    g_autoptr(text_table) problems = table_of_panels(report->study);
    if (table_rows(problems))
        append_table(out, problems, true);
    if (report->results->manifest) {
        append_value(g_string_append(out, "<div class=\"card\">\n<h3>The run</h3>\n"), report->results->manifest);
        g_string_append(out, "</div>\n");
    } else {
        g_string_append(out, "<p>The folder has no run.json.</p>\n");
    }
    g_string_append(out, "<p class=\"faint\">This page was made by rffbench " RFFBENCH_VERSION ".</p>\n");
}

static const struct {
    const char *id, *heading;
    void (*append)(GString *out, const run_report *report);
} SECTIONS[] = {
    {"findings", "Findings on each data set", append_findings},
    {"figures", "More figures", append_figures},
    {"tables", "More tables", append_tables},
    {"missing", "Skipped and failed rows", append_missing},
    {"config", "Config", append_config},
    {"provenance", "Provenance", append_provenance},
};

static void append_header(GString *out, const run_report *report)
{
    const char *name = manifest_run_name(report->results->manifest);
    g_autofree char *title = g_strconcat("rffbench report", name ? ": " : NULL, name, NULL);
    g_string_append(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                         "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
                         "style-src 'unsafe-inline'\">\n");
    append_element(out, "title", NULL, title);
    g_string_append_printf(out, "<style>\n%.*s</style>\n</head>\n<body>\n", (int)embedded_page_css_len,
                           embedded_page_css);
    append_element(out, "h1", NULL, title);

    g_autoptr(GPtrArray) baselines = g_ptr_array_new();
    for (guint i = 0; i < report->study->panels->len; i++) {
        const cell_key *baseline = ((const study_panel *)report->study->panels->pdata[i])->baseline;
        const char *label = baseline ? text_keep(study_variant_label(report->study, baseline)) : NULL;
        if (label && !g_ptr_array_find(baselines, label, NULL))
            g_ptr_array_add(baselines, (gpointer)label);
    }
    const char *scope = text_format("From %s.", wording_count(report->results->row_count, "row"));
    if (baselines->len)
        scope = text_format("%s The %s %s.", scope, baselines->len > 1 ? "kernels’ baselines are" : "baseline is",
                            wording_list(baselines));
    append_element(out, "p", "faint", scope);
}

GString *report_page(const run_report *report)
{
    GString *out = g_string_new(NULL);
    append_header(out, report);
    append_answers(out, report);
    for (size_t i = 0; i < G_N_ELEMENTS(SECTIONS); i++) {
        g_string_append_printf(out, "<section id=\"%s\">\n<details><summary><h2>%s</h2></summary>\n", SECTIONS[i].id,
                               SECTIONS[i].heading);
        SECTIONS[i].append(out, report);
        g_string_append(out, "</details></section>\n");
    }
    return g_string_append(out, "</body>\n</html>\n");
}
