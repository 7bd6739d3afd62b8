/* Phrases that figures, tables and findings share. */
#ifndef REPORT_WORDING_H
#define REPORT_WORDING_H

#include "report/text.h"
#include "stats/overall.h"

/* The column's label; for a test error, it says which kind the panel's task has. */
const char *wording_metric(const study_panel *panel, column_id column);
/* "lowest", or "highest" where that is better. */
const char *wording_best(column_id column);
/* A ratio, or a signed column's difference, with its interval. */
const char *wording_change(column_id column, interval change);
/* What the means of these series, and their intervals, are taken over. */
const char *wording_means(const GPtrArray *series, column_id column);
/* What limits any reading of the column on this panel: a trivial K, or a sigma that is mixed or was not tuned. Each
 * sentence has a space before it, so the text is empty if there is nothing to say. */
const char *wording_caveat(const study_panel *panel, column_id column);
/* The metric, as wording_metric has it if all the data sets agree; and the same with the kernel. */
const char *wording_overview_metric(const overview *view);
const char *wording_overview(const overview *view);
/* As wording_means and wording_caveat, for all the data sets. */
const char *wording_overview_means(const overview *view);
const char *wording_overview_caveats(const overview *view);
/* The baseline's label, or NULL if there is none. */
const char *wording_overview_baseline(const overview *view);
/* The data set, with the kind of its test error if the others have another. */
const char *wording_dataset(const overview *view, const study_panel *panel);
/* `KIND METRIC`, with as much of the kernel as tells it from the others. */
const char *wording_file_name(const overview *view, const char *kind);
/* "256" or "4d". */
const char *wording_width(width_choice width);
/* Adds to an array that frees its texts. */
G_GNUC_PRINTF(2, 3) void add_sentence(GPtrArray *sentences, const char *format, ...);
/* "1 seed" or "1,200 seeds". */
const char *wording_count(size_t count, const char *noun);
/* "a, b and c", or the first few and how many more. */
const char *wording_list(const GPtrArray *items);

#endif
