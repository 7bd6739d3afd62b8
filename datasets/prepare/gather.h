/* From chosen rows of a source to one dense array. Private to this folder. */
#ifndef DATASETS_PREPARE_GATHER_H
#define DATASETS_PREPARE_GATHER_H

#include "datasets/prepare/source.h"

/* Sorts distinct rows below `bound` in linear time. */
void sort_rows(size_t *rows, size_t count, size_t bound);

/* The features of distinct `rows`, or of the first `count` if that is NULL. NULL without memory; released with free. */
double *gather_rows(const source_part *part, const size_t *rows, size_t count, size_t dim);
/* The same, while it frees all of the part's rows. */
double *gather_last_rows(source_part *part, const size_t *rows, size_t count, size_t dim);

#endif
