/* Tables of text, and their forms in LaTeX, Markdown and HTML. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include "stats/overall.h"

#define TABLE_ABSENT "–"

typedef struct {
    const char *text;
    bool bold, highlighted;
    const char *margin; /* a shorter form of the text's interval, or NULL */
} table_entry;

typedef struct {
    const char *name; /* words for the file's name */
    const char *title;
    GString *caption;
    size_t columns;
    size_t derived_from; /* the first column of those that LaTeX may set apart; or 0 */
    bool numeric;        /* every column but the first is set to the right */
    bool fills_page;     /* in LaTeX it may take a two-column page's width */
    GArray *entries;     /* row by row, the header first */
    const char *stem;    /* its files, relative to the run folder and without extension; or NULL */
} text_table;

/* `headings` ends with NULL. */
text_table *table_new(const char *title, const char *const *headings);
void table_free(text_table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(text_table, table_free)
/* The text must outlive the table. */
void table_add(text_table *table, const char *text, bool bold);
/* Starts a row. */
void table_add_variant(text_table *table, const char *label, const study_variant *variant);
/* Only before the first row. */
void table_add_column(text_table *table, const char *heading);
/* The header is not counted, and is row 0. */
size_t table_rows(const text_table *table);
const table_entry *table_entry_at(const text_table *table, size_t row, size_t column);

/* The stem must be set: it gives the label. */
GString *table_as_latex(const text_table *table);
GString *table_as_markdown(const text_table *table);
void table_append_html(const text_table *table, GString *out);

/* Variants against data sets at one D, with their overall standings. */
text_table *table_of_overview(const overview *view);
/* Variants against D, for one panel and metric. */
text_table *table_of_metric(const study *source, const study_panel *panel, column_id column);
const char *metric_table_name(const study_panel *panel, column_id column);

/* Each of these has only its header if there is nothing to list. */
text_table *table_of_precisions(const study *source, const study_panel *panel);
text_table *table_of_missing_rows(const study *source, const run_results *results);
text_table *table_of_edge_lambdas(const study *source);
text_table *table_of_panels(const study *source);

#endif
