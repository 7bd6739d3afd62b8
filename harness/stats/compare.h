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
    VERDICT_ALLOWED, /* worse beyond noise, but perhaps within the tolerance, and by less than must be ruled out */
    VERDICT_WORSE,
    VERDICT_UNSURE,  /* too few seeds to rule out the rise that was asked for */
    VERDICT_UNRANKED /* not seen to be worse, where a report ranks neither variant above the other */
} compare_verdict;

/* Shares by which a mean may get worse. The first is the smaller. */
typedef struct {
    double tolerance; /* a mean that is shown to exceed it is WORSE */
    double rule_out;  /* a mean passes only if it is shown to stay below it */
} compare_limits;

typedef struct {
    cell_pair cells; /* for a pool, its first */
    column_id column;
    size_t pooled_cells; /* 0 unless it is a pool */
    contrast pair;       /* after against before */
    bool by_splits;      /* its replicates are splits, not seeds */
    bool has_enough_rows, joins_pool;
    bool is_unchanged; /* the two differ only by rounding */
    bool has_no_rank;

    interval change; /* after over before, or after minus before if signed; widened for the number of comparisons */
    double bound;    /* the worst change that is not ruled out */
    compare_verdict verdict;
    double replicates_needed; /* on each side, to settle an UNSURE; NaN if the rows cannot tell */
} mean_comparison;

typedef struct {
    GArray *pairs;       /* of cell_pair */
    GArray *means;       /* of mean_comparison */
    GPtrArray *problems; /* lines that say what else keeps it from passing */
    GPtrArray *notices;  /* lines that say what was left out, and is no failure */
    bool within_run;
    size_t exact_values; /* how many values compare_exactly looked at */
} comparison;

/* Matches the cells of two runs, and notes what is missing, newly failed or skipped, or on other data. */
comparison *comparison_of_runs(const run_results *before, const run_results *after);
/* Matches two variants within a run. Each is "NAME" or "NAME:key=value;key=value". NULL if one is not in the run. */
comparison *comparison_of_variants(const run_results *run, const char *before, const char *after, GError **error);
void comparison_free(comparison *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(comparison, comparison_free)

/* Fills `means` for every score of the matched cells, and then for their pools. */
void compare_means(comparison *self, compare_limits limits);
/* Notes each matched cell whose rows are not the same up to rounding. */
void compare_exactly(comparison *self);

size_t comparison_count(const comparison *self, compare_verdict verdict);
bool comparison_passes(const comparison *self);

/* The rest serves the files of the comparison. */

/* The contrast of two cells, not yet judged. */
mean_comparison comparison_mean(const comparison *self, cell_pair cells, column_id column);
/* Adds a pool, not yet judged, for each variant and metric with several means that may join one. */
void comparison_add_pools(comparison *self);
/* Whether the run chose their sigma by tuning, and chose another for each on some split. */
bool cells_are_tuned_apart(cell_pair cells);

/* The cell may be NULL. */
G_GNUC_PRINTF(3, 4) void comparison_note(comparison *self, const result_cell *cell, const char *format, ...);
/* As in "digits, gaussian(sigma=median), orf, D=64". */
char *cell_title(const result_cell *cell);

#endif
