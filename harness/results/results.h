/* A run folder's results.csv and run.json, read back and grouped into cells over their seeds and splits. */
#ifndef RESULTS_RESULTS_H
#define RESULTS_RESULTS_H

#include "common/csv.h"
#include "results/manifest.h"
#include "results/record.h"

typedef enum {
    KEY_DATASET,
    KEY_DATASET_PARAMS,
    KEY_KERNEL,
    KEY_KERNEL_PARAMS,
    KEY_VARIANT,
    KEY_VARIANT_PARAMS,
    KEY_PRECISION,
    KEY_COUNT
} key_id;

/* A cell's settings without seed and split. The texts come from intern_text, so equal texts are equal pointers,
 * across runs too. */
typedef struct {
    const char *text[KEY_COUNT];
    uint64_t width;
} cell_key;

guint cell_key_hash(gconstpointer key);
gboolean cell_key_equal(gconstpointer a, gconstpointer b);
/* Whether its variant is a built-in one that learns a kernel of its own, so that its kernel errors mean nothing. */
bool cell_key_learns_kernel(const cell_key *key);
/* The key with only the texts from `first` to `last`. */
cell_key cell_key_part(const cell_key *key, key_id first, key_id last);

typedef struct {
    cell_key key;
    uint64_t split, seed;
    size_t line;
    row_status status;
    const char *reason, *task, *target; /* interned, and empty where absent */
    double sigma, n_train, n_test, n_eval, dim;
    bool eval_in_sample;
    double *values; /* by column_id; NaN where absent, as for a metric that failed; a flag is 0 or 1 */
} result_row;

typedef struct {
    cell_key key;
    const result_row **rows; /* of any status, ordered by split and then seed */
    size_t row_count;
    unsigned panel_rank, variant_rank; /* the places in the config of its data set and kernel, and of its variant */
} result_cell;

typedef struct {
    result_row *rows; /* in the file's order */
    size_t row_count;
    result_cell *cells; /* by panel_rank, and then variant_rank */
    size_t cell_count;
    bool *has_values; /* by column_id */
    json_t *manifest; /* run.json, or NULL if there is none */

    GHashTable *index;
    const result_row **grouped;
} run_results;

run_results *results_load(const char *folder, GError **error);
/* An empty array of result_row that owns their values. */
GArray *result_rows_new(void);
/* Appends a copy of the row, with values of its own, and returns it. */
result_row *result_rows_add(GArray *rows, const result_row *row);
/* Groups rows from g_malloc, and takes them over. A row given twice counts once, and is an error if the two differ. */
run_results *results_from_rows(result_row *rows, size_t count, const char *file, GError **error);
/* Drops the kernel errors of the variants that learn a kernel of their own, so that nothing ranks them. */
void results_drop_learned_kernel_errors(run_results *results);
void results_free(run_results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(run_results, results_free)

/* Whether run.json says that rows are still to come. */
bool results_are_unfinished(const run_results *results);

/* NULL if absent. The key may come from another run. */
const result_cell *results_find(const run_results *results, const cell_key *key);
const result_row *result_cell_find(const result_cell *cell, uint64_t split, uint64_t seed);

#endif
