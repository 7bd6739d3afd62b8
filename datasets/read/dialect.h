/* What the first rows of delimited text say about the rest. */
#ifndef DATASETS_READ_DIALECT_H
#define DATASETS_READ_DIALECT_H

#include "datasets/read/reader.h"

typedef struct {
    size_t line;              /* of the first row of data, or 0 if the sample has none */
    bool has_distinct_header; /* there is a header, and no row of data could equal it */
} table_start;

/* Sets the reader's separator and decimal mark, and its columns with their names and kinds. */
bool dialect_detect(reader *file, GBytes *sample, table_start *start, GError **error);

#endif
