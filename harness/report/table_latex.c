/* A table as LaTeX, for booktabs. It takes one column of a two-column page if it can, and else a whole line. Columns
 * that would overrun the line go into further blocks underneath. */
#include "report/table.h"
#include "report/text.h"

#include <math.h>

/* In the units of text_width, and in lines, at the size of \footnotesize. A line is that of a one-column article, and a
 * page is as wide as the text of a two-column one. */
enum { COLUMN_WIDTH = 50, LINE_WIDTH = 79, PAGE_WIDTH = 108, PAGE_LINES = 48, RULE_LINES = 3 };
enum { LABEL_WIDTH = 29, NARROW_LABEL = 16, NARROW_HEADING = 11 };
static const double COLUMN_GAP = 1.2, SMALL_TYPE = 0.9, BOLD_TYPE = 1.12, POINTS_PER_UNIT = 4.3;

/* A dot and a raised exponent are this much narrower than text_width says. */
static const double POWER_SAVING = 1.2;

/* An interval stands beside its mean, under it, or under it as a margin. */
typedef enum { BESIDE, UNDER, AS_MARGIN } interval_place;

typedef struct {
    const text_table *table;
    double room;
    interval_place intervals;
    double heading_width; /* a wider heading is broken into lines */
    bool narrow_labels;
} latex_layout;

/* Tight, so that more columns fit on a line. */
static const char *tightened(const char *text)
{
    GString *tight = g_string_new(text);
    g_string_replace(tight, " ± ", "±", 0);
    g_string_replace(tight, " to ", strstr(tight->str, "−") ? " to " : "–", 0);
    g_string_replace(tight, "×", "·", 0);
    return text_keep(g_string_free(tight, false));
}

typedef struct {
    const char *upper, *lower;
} number_lines;

static number_lines lines_of(const latex_layout *layout, size_t row, size_t column)
{
    const table_entry *entry = table_entry_at(layout->table, row, column);
    const char *text = entry->text;
    const char *open = strstr(text, " ("), *close = open ? strchr(open, ')') : NULL;
    if (layout->intervals == BESIDE || !close || !strstr(open, " to "))
        return (number_lines){tightened(text), ""};
    return (number_lines){tightened(text_format("%.*s%s", (int)(open - text), text, close + 1)),
                          layout->intervals == AS_MARGIN && entry->margin
                              ? entry->margin
                              : tightened(text_format("%.*s", (int)(close - open), open + 1))};
}

static double label_width(const latex_layout *layout)
{
    return layout->narrow_labels ? NARROW_LABEL : LABEL_WIDTH;
}

static double column_width(const latex_layout *layout, size_t column)
{
    double limit = column ? layout->heading_width : label_width(layout);
    double widest = fmin(text_width(table_entry_at(layout->table, 0, column)->text), limit);
    for (size_t row = 1; row <= table_rows(layout->table); row++) {
        if (column == 0) {
            widest = fmax(widest, fmin(text_width(table_entry_at(layout->table, row, 0)->text), limit));
            continue;
        }
        number_lines lines = lines_of(layout, row, column);
        double weight = table_entry_at(layout->table, row, column)->bold ? BOLD_TYPE : 1;
        widest = fmax(widest, fmax(weight * (text_width(lines.upper) - (strstr(lines.upper, "·10") ? POWER_SAVING : 0)),
                                   SMALL_TYPE * text_width(lines.lower)));
    }
    return widest;
}

static double block_lines(const latex_layout *layout)
{
    double lines = RULE_LINES;
    for (size_t row = 1; row <= table_rows(layout->table); row++)
        lines += fmax(ceil(text_width(table_entry_at(layout->table, row, 0)->text) / label_width(layout)), 1) +
                 (layout->intervals != BESIDE);
    return lines;
}

/* The width of the first column together with those from `first` up to `end`. */
static double block_width(const latex_layout *layout, size_t first, size_t end)
{
    double used = column_width(layout, 0);
    for (size_t column = first; column < end; column++)
        used += column_width(layout, column) + COLUMN_GAP;
    return used;
}

/* The first of the layouts that holds the table in one block, or else one for several blocks. */
static latex_layout choose_layout(const text_table *table)
{
    double line = table->fills_page ? PAGE_WIDTH : LINE_WIDTH;
    const latex_layout layouts[] = {
        {table, COLUMN_WIDTH, BESIDE, INFINITY},
        {table, COLUMN_WIDTH, UNDER, INFINITY},
        {table, COLUMN_WIDTH, AS_MARGIN, INFINITY},
        {table, line, BESIDE, INFINITY},
        {table, line, UNDER, INFINITY},
        {table, line, AS_MARGIN, INFINITY},
        {table, line, AS_MARGIN, NARROW_HEADING},
        {table, line, AS_MARGIN, NARROW_HEADING, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
        if (block_lines(&layouts[i]) <= PAGE_LINES && block_width(&layouts[i], 1, table->columns) <= layouts[i].room)
            return layouts[i];
    return (latex_layout){table, line, BESIDE, LABEL_WIDTH};
}

/* Where the block that starts at `first` ends. If the rest does not fit, the means and the derived columns get
 * separate blocks, and each kind is spread evenly over its own. */
static size_t block_end(const latex_layout *layout, size_t first)
{
    const text_table *table = layout->table;
    if (block_width(layout, first, table->columns) <= layout->room)
        return table->columns;
    size_t left = (first < table->derived_from ? table->derived_from : table->columns) - first, fit = 1;
    while (fit < left && block_width(layout, first, first + fit + 1) <= layout->room)
        fit++;
    size_t blocks = (left + fit - 1) / fit;
    return first + (left + blocks - 1) / blocks;
}

/* In lines of at most `width`, the last of which stands on the row. */
static void append_name(GString *out, const table_entry *entry, double width, char alignment)
{
    const char *rest = text_on_one_line(entry->text);
    bool wraps = text_width(rest) > width;
    if (wraps)
        g_string_append_printf(out, "\\begin{tabular}[b]{@{}%c@{}}", alignment);
    while (*rest) {
        const char *line = text_for_latex(text_take_line(&rest, width));
        g_string_append_printf(out, entry->highlighted ? "\\textit{%s}%s" : "%s%s", line, *rest ? "\\\\" : "");
    }
    g_string_append(out, wraps ? "\\end{tabular}" : "");
}

static void append_row(GString *out, const latex_layout *layout, size_t row, size_t first, size_t end)
{
    g_autoptr(GString) lower = g_string_new(NULL);
    bool has_lower = false;
    append_name(out, table_entry_at(layout->table, row, 0), label_width(layout), 'l');
    for (size_t column = first; column < end; column++) {
        number_lines lines = lines_of(layout, row, column);
        /* This bold is narrower than the usual one. */
        g_string_append_printf(
            out,
            table_entry_at(layout->table, row, column)->bold ? " & \\textbf{\\fontseries{b}\\selectfont %s}" : " & %s",
            text_for_latex(lines.upper));
        g_string_append_printf(lower, " & %s%s", *lines.lower ? "\\scriptsize " : "", text_for_latex(lines.lower));
        has_lower |= *lines.lower;
    }
    if (has_lower)
        g_string_append_printf(out, " \\\\[-1.5pt]\n%s \\\\[1.5pt]\n", lower->str);
    else
        g_string_append(out, " \\\\\n");
}

/* The first column, and those from `first` up to `end`. */
static void append_block(GString *out, const latex_layout *layout, size_t first, size_t end)
{
    const text_table *table = layout->table;
    /* Blocks of one table line up by filling the line. */
    bool fills = !table->fills_page && (first > 1 || end < table->columns);
    g_string_append(out, fills ? "" : "\\sbox0{");
    g_string_append(out, fills ? "\\begin{tabular*}{\\linewidth}{@{\\extracolsep{\\fill}}l" : "\\begin{tabular}{@{}l");
    for (size_t column = first; column < end; column++)
        g_string_append_c(out, 'r');
    g_string_append(out, "@{}}\n\\toprule\n");
    append_name(out, table_entry_at(table, 0, 0), LABEL_WIDTH, 'l');
    for (size_t column = first; column < end; column++)
        append_name(g_string_append(out, " & "), table_entry_at(table, 0, column), layout->heading_width, 'r');
    g_string_append(out, " \\\\\n\\midrule\n");
    for (size_t row = 1; row <= table_rows(table); row++)
        append_row(out, layout, row, first, end);
    g_string_append_printf(out, "\\bottomrule\n\\end{tabular%s}", fills ? "*" : "");
    g_string_append(out, !fills ? "}%\n\\ifdefined\\resizebox\\ifdim\\wd0>\\linewidth\\sbox0{\\resizebox{"
                                  "\\linewidth}{!}{\\usebox0}}\\fi\\fi\n\\usebox0\n"
                                : "\n");
}

/* The starred float spans both columns of a page that has two. */
static const char *float_kind(const latex_layout *layout)
{
    return block_width(layout, 1, layout->table->columns) > COLUMN_WIDTH ? "table*" : "table";
}

static void begin_float(GString *out, const latex_layout *layout, const char *caption)
{
    const text_table *table = layout->table;
    /* Half of any spare room goes between the columns. */
    double spare = (layout->room - block_width(layout, 1, table->columns)) * POINTS_PER_UNIT / 2;
    g_string_append_printf(out, "\\begin{%s}[htbp]\n\\centering\\footnotesize\\setlength{\\tabcolsep}{%.1fpt}\n",
                           float_kind(layout), 2.5 + CLAMP(spare / (2 * (double)table->columns), 0, 3.5));
    g_string_append_printf(out, "\\caption{%s. %s}\n\\smallskip\n", text_for_latex(table->title),
                           text_for_latex(caption));
}

GString *table_as_latex(const text_table *table)
{
    latex_layout layout = choose_layout(table);
    GString *out =
        g_string_new("% Needs \\usepackage{booktabs}. With graphicx too, it shrinks to fit a narrower line.\n");
    const char *margins = layout.intervals == AS_MARGIN ? " A value after ± is the wider side of the interval." : "";
    begin_float(out, &layout, text_format("%s%s", table->caption->str, margins));
    g_string_append_printf(out, "\\label{tab:%s}\n", strchr(table->stem, '/') + 1);
    size_t blocks_per_page = (size_t)fmax(PAGE_LINES / block_lines(&layout), 1);
    for (size_t first = 1, block = 0; first < table->columns; block++) {
        if (block % blocks_per_page) {
            g_string_append(out, "\\par\\medskip\n");
        } else if (block) {
            g_string_append_printf(out, "\\end{%s}\n", float_kind(&layout));
            begin_float(out, &layout, "Continued.");
        }
        size_t end = block_end(&layout, first);
        append_block(out, &layout, first, end);
        first = end;
    }
    g_string_append_printf(out, "\\end{%s}\n", float_kind(&layout));
    return out;
}
