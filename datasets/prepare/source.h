/* The rows behind a data set before any split, and the steps that prepare them. */
#ifndef DATASETS_PREPARE_SOURCE_H
#define DATASETS_PREPARE_SOURCE_H

#include "datasets/prepare/features.h"
#include "datasets/read/reader.h"
#include "datasets/sources/generators.h"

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
bool columns_choose(const dataset_spec *spec, reader *file, size_t width, column_layout *layout, GError **error);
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
