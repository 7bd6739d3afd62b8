/* New rows for a saved model, read the way its training data was understood. */
#ifndef DATASETS_PREPARE_ROW_STREAM_H
#define DATASETS_PREPARE_ROW_STREAM_H

#include "datasets/datasets.h"

/* One line of versioned UTF-8 text: the columns with their names and levels, the means that stand in for missing
 * values, the LIBSVM index base, the target and the classes. Scaling is not part of it. */
char *data_split_describe(const data_split *split);

typedef struct {
    size_t dim;
    char *target;                            /* NULL without one */
    char **class_names;                      /* ends with NULL; empty unless the task was classification */
    size_t unknown_rows, first_unknown_line; /* rows so far with a label that training did not have */
    struct stream_state *state;              /* private */
} row_stream;

/* `path` may be "-" for standard input, and in any format. Columns are matched by name where both sides have names,
 * and otherwise by position; the target may be present or absent. A damaged description is an error. `spec` is
 * NULL, or gives the format, separator, decimal mark or header. */
row_stream *row_stream_open(const char *description, const char *path, const dataset_spec *spec, GError **error);
/* Fills the float64 `block` (of `dim` columns) with unscaled rows, and sets `*rows`: 0 once the input has ended. Every
 * row of the input gives one row, or an error. */
bool row_stream_read(row_stream *stream, rfb_matrix block, size_t *rows, GError **error);
void row_stream_free(row_stream *stream);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(row_stream, row_stream_free)

#endif
