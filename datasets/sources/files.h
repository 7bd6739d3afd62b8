/* Opens the files that a spec names, the way that its keys say. */
#ifndef DATASETS_SOURCES_FILES_H
#define DATASETS_SOURCES_FILES_H

#include "datasets/read/reader.h"
#include "datasets/sources/spec.h"

/* Opens the rows of one part, and their labels if those are kept apart. The caller frees both, even after a failure.
 * `bytes` is as for input_open, and `names` are those to expect in a header. */
bool files_open_part(const dataset_spec *spec, size_t part, const char *const paths[FILE_COUNT], GBytes *bytes,
                     const GPtrArray *names, size_t memory_limit, reader **file, reader **labels, GError **error);
/* Opens new rows for a model whose training data had this layout. `spec` may be NULL. */
reader *files_open_for_model(const column_layout *layout, const char *path, const dataset_spec *spec, GError **error);

#endif
