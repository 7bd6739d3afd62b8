/* Choosing the columns of a training file, and finding the same ones in another file. */
#ifndef DATASETS_PREPARE_COLUMNS_H
#define DATASETS_PREPARE_COLUMNS_H

#include "datasets/prepare/features.h"
#include "datasets/read/reader.h"
#include "datasets/sources/spec.h"

/* Applies `target`, `drop` and `categorical` to the file's columns, and gives the layout, without its levels. A LIBSVM
 * file must have been read, since its width is known only then; `width` is then the layout's. */
bool columns_choose(const dataset_spec *spec, reader *file, size_t width, column_layout *layout, GError **error);
/* A column of the training file, counted as `drop` counts it. */
char *columns_title(const column_layout *layout, const reader *file, size_t column);
/* The names that the spec expects in a header. Ends with NULL, and refers to the spec's strings. */
GPtrArray *columns_expected_names(const dataset_spec *spec);

/* Finds each column of the layout in the file, gives it the same kind there, and leaves the file's other columns
 * unused. Returns an entry for each, or NULL. */
column_source *columns_match(const column_layout *layout, reader *file, bool needs_target, GError **error);

#endif
