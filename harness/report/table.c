#include "report/table.h"
#include "report/text.h"

#include <math.h>

text_table *table_new(const char *title, const char *const *headings)
{
    text_table *table = g_new(text_table, 1);
    *table = (text_table){NULL, title, g_string_new(NULL), .entries = g_array_new(false, false, sizeof(table_entry))};
    for (; *headings; headings++)
        table_add_column(table, *headings);
    return table;
}

void table_free(text_table *table)
{
    g_string_free(table->caption, true);
    g_array_unref(table->entries);
    g_free(table);
}

void table_add(text_table *table, const char *text, bool bold)
{
    g_array_append_vals(table->entries, &(table_entry){text, bold}, 1);
}

void table_add_column(text_table *table, const char *heading)
{
    table_add(table, heading, false);
    table->columns++;
}

size_t table_rows(const text_table *table)
{
    return table->entries->len / table->columns - 1;
}

static const table_entry *table_entry_at(const text_table *table, size_t row, size_t column)
{
    return &g_array_index(table->entries, table_entry, row * table->columns + column);
}

static void append_entry(GString *out, const table_entry *entry, const char *(*escape)(const char *), const char *open,
                         const char *close)
{
    g_string_append_printf(out, "%s%s%s", entry->bold ? open : "", escape(entry->text), entry->bold ? close : "");
}

GString *table_as_markdown(const text_table *table)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%s. %s\n\n", text_for_markdown(table->title), text_for_markdown(table->caption->str));
    for (size_t row = 0; row <= table_rows(table); row++) {
        for (size_t column = 0; column < table->columns; column++)
            append_entry(g_string_append(out, column ? " | " : "| "), table_entry_at(table, row, column),
                         text_for_markdown, "**", "**");
        g_string_append(out, " |\n");
        if (row > 0)
            continue;
        for (size_t column = 0; column < table->columns; column++)
            g_string_append(out, column && table->numeric ? "|--:" : "|:--");
        g_string_append(out, "|\n");
    }
    return out;
}

void table_append_html(const text_table *table, GString *out)
{
    g_string_append_printf(out, "<div class=\"scroll\" tabindex=\"0\"><table%s>\n",
                           table->numeric ? " class=\"numbers\"" : "");
    for (size_t row = 0; row <= table_rows(table); row++) {
        g_string_append(out, "<tr>");
        for (size_t column = 0; column < table->columns; column++) {
            append_entry(g_string_append(out, row ? "<td>" : "<th scope=\"col\">"), table_entry_at(table, row, column),
                         text_for_html, "<b>", "</b>");
            g_string_append(out, row ? "</td>" : "</th>");
        }
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</table></div>\n");
}

/* LaTeX, for booktabs. Columns that would overrun an article's line go into further blocks underneath. */

/* In the units of text_width, and in lines, at the size of \footnotesize. */
enum { LINE_WIDTH = 79, COLUMN_WIDTH = 50, LABEL_WIDTH = 29, PAGE_LINES = 48, RULE_LINES = 3 };
static const double COLUMN_GAP = 1.2;

static double column_width(const text_table *table, size_t column)
{
    double widest = 0;
    for (size_t row = 0; row <= table_rows(table); row++)
        widest = fmax(widest, text_width(table_entry_at(table, row, column)->text));
    return widest;
}

static double block_lines(const text_table *table)
{
    double lines = RULE_LINES;
    for (size_t row = 1; row <= table_rows(table); row++)
        lines += fmax(ceil(text_width(table_entry_at(table, row, 0)->text) / LABEL_WIDTH), 1);
    return lines;
}

/* The width of the first column together with those from `first` up to `end`. */
static double block_width(const text_table *table, size_t first, size_t end)
{
    double used = fmin(column_width(table, 0), LABEL_WIDTH);
    for (size_t column = first; column < end; column++)
        used += column_width(table, column) + COLUMN_GAP;
    return used;
}

/* Where the block that starts at `first` ends. If the rest does not fit, the values of D and the derived columns get
 * separate blocks, and each kind is spread evenly over its own. */
static size_t block_end(const text_table *table, size_t first)
{
    if (block_width(table, first, table->columns) <= LINE_WIDTH)
        return table->columns;
    size_t left = (first < table->derived_from ? table->derived_from : table->columns) - first, fit = 1;
    while (fit < left && block_width(table, first, first + fit + 1) <= LINE_WIDTH)
        fit++;
    size_t blocks = (left + fit - 1) / fit;
    return first + (left + blocks - 1) / blocks;
}

/* Tight, and in a bold no wider than the plain digits, so that more values of D fit on a line. */
static void append_number(GString *out, const table_entry *entry)
{
    g_autoptr(GString) tight = g_string_new(entry->text);
    g_string_replace(tight, " ± ", "±", 0);
    g_string_replace(tight, " to ", strstr(tight->str, "−") ? " to " : "–", 0);
    g_string_replace(tight, "×", "·", 0);
    g_string_append_printf(out, entry->bold ? " & \\textbf{\\fontseries{b}\\selectfont %s}" : " & %s",
                           text_for_latex(tight->str));
}

/* The first column, and those from `first` up to `end`. */
static void append_block(GString *out, const text_table *table, size_t first, size_t end)
{
    bool wraps = column_width(table, 0) > LABEL_WIDTH;
    /* Blocks of one table line up by filling the line. */
    bool alone = first == 1 && end == table->columns;
    g_string_append(out, alone ? "\\begin{tabular}{@{}" : "\\begin{tabular*}{\\linewidth}{@{\\extracolsep{\\fill}}");
    g_string_append(out, wraps ? "p{15em}" : "l");
    for (size_t column = first; column < end; column++)
        g_string_append_c(out, 'r');
    g_string_append(out, "@{}}\n\\toprule\n");
    for (size_t row = 0; row <= table_rows(table); row++) {
        g_string_append_printf(out, "%s%s", wraps ? "\\raggedright " : "",
                               text_for_latex(table_entry_at(table, row, 0)->text));
        for (size_t column = first; column < end; column++)
            append_number(out, table_entry_at(table, row, column));
        g_string_append(out, row == 0 ? " \\\\\n\\midrule\n" : " \\\\\n");
    }
    g_string_append_printf(out, "\\bottomrule\n\\end{tabular%s}\n", alone ? "" : "*");
}

static void begin_float(GString *out, const char *kind, const text_table *table, const char *caption)
{
    g_string_append_printf(out, "\\begin{%s}[htbp]\n\\centering\\footnotesize\\setlength{\\tabcolsep}{2.5pt}\n", kind);
    g_string_append_printf(out, "\\caption{%s. %s}\n\\smallskip\n", text_for_latex(table->title),
                           text_for_latex(caption));
}

GString *table_as_latex(const text_table *table)
{
    /* The starred float spans both columns of a page that has two. */
    const char *kind = block_width(table, 1, table->columns) > COLUMN_WIDTH ? "table*" : "table";
    GString *out = g_string_new("% Needs \\usepackage{booktabs}.\n");
    begin_float(out, kind, table, table->caption->str);
    g_string_append_printf(out, "\\label{tab:%s}\n", strchr(table->stem, '/') + 1);
    size_t blocks_per_page = (size_t)fmax(PAGE_LINES / block_lines(table), 1);
    for (size_t first = 1, block = 0; first < table->columns; block++) {
        if (block % blocks_per_page) {
            g_string_append(out, "\\par\\medskip\n");
        } else if (block) {
            g_string_append_printf(out, "\\end{%s}\n", kind);
            begin_float(out, kind, table, "Continued.");
        }
        size_t end = block_end(table, first);
        append_block(out, table, first, end);
        first = end;
    }
    g_string_append_printf(out, "\\end{%s}\n", kind);
    return out;
}
