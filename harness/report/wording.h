/* Phrases that figures, tables and findings share. */
#ifndef REPORT_WORDING_H
#define REPORT_WORDING_H

#include "report/text.h"
#include "stats/study.h"

/* The column's label; for a test error, it says which kind the panel's task has. */
const char *wording_metric(const study_panel *panel, column_id column);
/* "lowest", or "highest" where that is better. */
const char *wording_best(column_id column);
/* A ratio, or a signed column's difference, with its interval. */
const char *wording_change(column_id column, interval change);
/* What the means of these series, and their intervals, are taken over. */
const char *wording_means(const GPtrArray *series, column_id column);
/* What limits any reading of the column on this panel: a trivial K, or a sigma that was not tuned. Each sentence has a
 * space before it, so the text is empty if there is nothing to say. */
const char *wording_caveat(const study_panel *panel, column_id column);
/* Adds to an array that frees its texts. */
G_GNUC_PRINTF(2, 3) void add_sentence(GPtrArray *sentences, const char *format, ...);
/* "1 seed" or "1,200 seeds". */
const char *wording_count(size_t count, const char *noun);
/* "a, b and c", or the first few and how many more. */
const char *wording_list(const GPtrArray *items);

#endif
