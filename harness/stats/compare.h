/* Whether one run's errors are worse than another's, or one variant's than another's. */
#ifndef STATS_COMPARE_H
#define STATS_COMPARE_H

#include "results/results.h"
#include "stats/statistics.h"

/* The chance that equal methods give any VERDICT_WORSE at all. */
#define COMPARE_LEVEL 0.01

typedef struct {
    const result_cell *before, *after;
} cell_pair;

typedef enum {
    VERDICT_SAME,
    VERDICT_BETTER,
    VERDICT_WORSE,
    VERDICT_UNSURE,  /* too few seeds to notice even a doubling */
    VERDICT_UNRANKED /* not seen to be worse, where a report ranks neither variant above the other */
} compare_verdict;

typedef struct {
    cell_pair cells;
    column_id column;
    double before, after; /* the means */
    interval change; /* after over before, or after minus before if signed; widened for the number of comparisons */
    compare_verdict verdict;
} mean_comparison;

typedef struct {
    GArray *pairs;       /* of cell_pair */
    GArray *means;       /* of mean_comparison */
    GPtrArray *problems; /* lines that say what else keeps it from passing */
    bool within_run;
    size_t exact_values; /* how many values compare_exactly looked at */
} comparison;

/* Matches the cells of two runs, and notes what is missing, newly failed or skipped, or on other data. */
comparison *comparison_of_runs(const run_results *before, const run_results *after);
/* Matches two variants within a run. Each is "NAME" or "NAME:key=value;key=value". NULL if one is not in the run. */
comparison *comparison_of_variants(const run_results *run, const char *before, const char *after, GError **error);
void comparison_free(comparison *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(comparison, comparison_free)

/* Fills `means` for every score of the matched cells. A mean may get worse by the share `tolerance`. */
void compare_means(comparison *self, double tolerance);
/* Notes each matched cell whose rows are not the same up to rounding. */
void compare_exactly(comparison *self);

size_t comparison_count(const comparison *self, compare_verdict verdict);
bool comparison_passes(const comparison *self);

/* The cell may be NULL. */
G_GNUC_PRINTF(3, 4) void comparison_note(comparison *self, const result_cell *cell, const char *format, ...);
/* As in "digits, gaussian(sigma=median), orf, D=64". */
char *cell_title(const result_cell *cell);

#endif
