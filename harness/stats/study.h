/* A run's cells arranged for reading: a panel for each data set and kernel, and in it a series for each variant and
 * precision, over D. */
#ifndef STATS_STUDY_H
#define STATS_STUDY_H

#include "config/report_block.h"
#include "stats/cell.h"
#include "stats/labels.h"

#define STUDY_DEFAULT_BASELINE "rff-paired"

/* Unsigned means within this share of each other are tied, even if a paired test could part them, as it may the two
 * precisions of one variant. */
#define TIED_SHARE 1e-3

typedef struct {
    cell_key key;  /* variant, parameters and precision alone */
    unsigned rank; /* its place in the config */
    int place;     /* in the study's variants */
    int listed;    /* the first of the options' variants that names it; 0 without any, and -1 if it is hidden */
    bool highlighted;
} study_variant;

typedef struct {
    cell_key key; /* its width is 0 */
    char *label;  /* the variant, its parameters, and the precision if the run has two */
    const struct study_panel *panel;
    const study_variant *variant;
    GPtrArray *cells; /* result_cell, by ascending D */
    bool *has_values; /* by column_id */
} study_series;

typedef struct study_panel {
    cell_key key; /* data set and kernel alone */
    char *label;  /* with only those parameters that tell panels apart */
    char *name;   /* the same without the config's labels, for the names of files */
    const result_row *first_row;
    GPtrArray *series;          /* those shown */
    const cell_key *baseline;   /* a variant's key, or NULL if there is none */
    bool *has_values;           /* by column_id */
    double *exact;              /* by column_id: a prediction's reference, as a mean over splits, or NaN */
    const char *trivial_kernel; /* from trivial_kernel(), so NULL for most */
    bool mixes_sigmas;          /* on one split, sigma differs from cell to cell */
} study_panel;

typedef struct {
    /* Its baseline may be NULL, for each kernel's default. Its `select` names what selection_apply chose. Hidden
     * variants and metrics stay in the results, but are in no panel. */
    report_block block;
    const double *targets; /* by column_id, for the D needed; NaN or NULL for the default */
} study_options;

typedef struct {
    const run_results *results;
    study_options options;
    GPtrArray *panels, *variants;
    bool several_splits, several_precisions, brief_labels;

    label_index *labels;
    GHashTable *panel_index, *series_index, *variant_index, *shared_params;
} study;

/* The results and the options' texts must outlive it. Fails if a finished run lacks a variant that the options name. */
study *study_new(const run_results *results, const study_options *options, GError **error);
void study_free(study *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(study, study_free)

/* Scores and costs: the columns that are ranked, drawn and set against the baseline. */
bool column_is_ranked(column_id column);

/* Whether the column is a kernel error and the panel's kernel matrix is trivial, or it needs one sigma and the panel
 * mixes them. */
bool panel_is_unranked(const study_panel *panel, column_id column);
bool panel_is_tuned_each(const study_panel *panel);
/* The D itself; 0 for a multiple of d, if the results lack d. */
uint64_t panel_width(const study_panel *panel, width_choice width);
bool series_reaches_floor(const study_series *series, column_id column);

cell_key study_panel_key(const cell_key *key);
/* Labels for any key, even one that no cell has. The caller frees them. */
char *study_panel_label(const study *self, const cell_key *key);
/* The data set or the kernel alone, as `name` says. */
char *study_part_label(const study *self, const cell_key *key, key_id name);
/* These two ignore the config's labels. */
char *study_panel_name(const study *self, const cell_key *key);
char *study_part_name(const study *self, const cell_key *key, key_id name);
char *study_variant_label(const study *self, const cell_key *key);
char *study_series_label(const study *self, const cell_key *key);

/* The name of the baseline that the options give, or else of the kernel's plain Monte Carlo variant. */
const char *study_wanted_baseline(const study *self, const study_panel *panel);

/* Each of these gives NULL for what is absent. */
const study_panel *study_find_panel(const study *self, const cell_key *key);
const study_series *study_find_series(const study *self, const cell_key *key);
const result_cell *study_cell(const study *self, const study_series *series, uint64_t width);
/* The baseline's series on the key's data set, kernel and precision, if it has values in the column. */
const study_series *study_baseline(const study *self, const cell_key *key, column_id column);

/* A float32 cell's counterpart in float64, if both are estimable in the column. */
const result_cell *study_float64_cell(const study *self, const result_cell *cell, column_id column);

/* The ratio to the baseline at the same D, or for a signed column the difference from it. The baseline's own has no
 * spread. */
interval study_change(const study *self, const result_cell *cell, column_id column);
/* There is none, and `widths` is 0, if the column is signed, the panel is unranked or the series reaches the rounding
 * floor. */
interval series_slope(const study_series *series, column_id column, size_t *widths, size_t *replicates);

/* Each D at which any of the series has values, ascending, as uint64_t. */
GArray *series_widths(const GPtrArray *series, column_id column);
/* The greatest or least of the most frequent uint64_t in `widths`, which it sorts; 0 if there are none. */
uint64_t commonest_width(GArray *widths, bool greatest);
/* The largest D among those at which the most series have values, where they compare fairly. */
uint64_t series_common_width(const GPtrArray *series, column_id column);
/* The panel's widths that the options show, likewise; all of them if it has none of those. */
GArray *panel_shown_widths(const study *self, const study_panel *panel, column_id column);
/* As series_common_width, among those. */
uint64_t panel_main_width(const study *self, const study_panel *panel, column_id column);

/* The estimable cell with the best mean at this D. */
const result_cell *panel_best(const study *self, const study_panel *panel, column_id column, uint64_t width);
/* How a cell stands to that one: tied, unknown, or higher in its loss. */
contrast_order order_against_best(const result_cell *cell, const result_cell *best, column_id column);

#endif
