/* The rows behind a data set before any split, and the steps that prepare them. */
#ifndef DATASETS_PREPARE_PREPARE_H
#define DATASETS_PREPARE_PREPARE_H

#include "datasets/prepare/prepare.h"
#include "datasets/sources/sources.h"

/* ---- features.c: from rows as their file gave them to dense features ---- */

/* Where one file keeps a column of the layout. */
typedef struct {
    size_t position; /* or NO_COLUMN */
    size_t *ranks;   /* for text: the place among the layout's levels of each of the file's codes, or NO_COLUMN */
} column_source;

typedef struct row_plan row_plan;

/* Takes over the ranks of `sources`, which has an entry for each column; NULL if the file has the layout's own order
 * and only numbers. */
row_plan *row_plan_new(const column_layout *layout, column_source *sources);
/* Writes layout_dim features. A missing field gives NaN in each of its features. */
void row_plan_apply(const row_plan *plan, raw_row row, double *features);
void row_plan_free(row_plan *plan);

/* The features of distinct `rows`, or of the first `count` if that is NULL. NULL without memory; released with free. */
double *gather_rows(const row_table *table, const row_plan *plan, const size_t *rows, size_t count, size_t dim);
/* The same, while it frees the table's rows as they are passed, if they are large. */
double *gather_last_rows(row_table *table, const row_plan *plan, const size_t *rows, size_t count, size_t dim);

/* ---- dataset.c and load.c: the rows as they were read ---- */

typedef struct dataset_source {
    source_part parts[PART_COUNT]; /* the second has no rows unless the test rows are given */
    row_plan *plans[PART_COUNT];
    column_layout layout;
    char *name;
    GString *notes;     /* for the summary; each starts with "; " */
    GString *questions; /* what the user must settle before the rows can be used; a line for each */
    scaling_rule scaling;
    bool fills_missing, in_sample;
    double noise_deviation;
} dataset_source;

/* Fills the source, the task, the target, the classes and the digest from the files of a spec, by key. A NULL path
 * stands for no file. Given `bundled`, those bytes take the place of the first. */
bool source_read_files(const dataset_spec *spec, const char *const paths[FILE_COUNT], GBytes *bundled,
                       size_t memory_limit, dataset *data, GError **error);

/* Adds a line to the questions. Loading goes on, so that the user meets all of them at once. */
G_GNUC_PRINTF(2, 3) void source_ask(dataset_source *source, const char *format, ...);

/* ---- columns.c: choosing the columns of a training file, and finding the same ones in another ---- */

/* Applies `target`, `drop` and `categorical` to the file's columns, and gives the layout, without its levels. A LIBSVM
 * file must have been read, since its width is known only then; `width` is then the layout's. */
bool columns_choose(const dataset_spec *spec, reader *file, size_t width, bool has_labels_file, column_layout *layout,
                    GError **error);
/* A column of the training file, counted as `drop` counts it. */
shown_text columns_title(const column_layout *layout, const reader *file, size_t column);
/* The names that the spec expects in a header. Ends with NULL, and refers to the spec's strings. */
GPtrArray *columns_expected_names(const dataset_spec *spec);

/* Finds each column of the layout in the file, gives it the same kind there, and leaves the file's other columns
 * unused. Returns an entry for each, or NULL. */
column_source *columns_match(const column_layout *layout, reader *file, bool needs_target, GError **error);

/* ---- scaling.c: column statistics and scaling, on dense float64 rows ---- */

/* The mean of each column, leaving NaN out; 0 where nothing else is there. */
void scaling_find_fills(rfb_view x, double *fills);
void scaling_fill(rfb_matrix x, const double *fills);

/* A constant column gets an infinite divisor, so that it becomes 0 in any row, unless it shares the divisor of others.
 * False if the values are so far apart that their differences overflow. */
bool scaling_fit(scaling_rule rule, rfb_view x, double *offset, double *divisor);

#endif
