/* Working memory for numerical code. It is not zeroed, and running out aborts: sweeps check their estimate first. */
#ifndef COMMON_BUFFER_H
#define COMMON_BUFFER_H

#include <rffbench/matrix.h>

/* Aligned to 64 bytes, and never NULL. */
void *buffer_new(size_t bytes);
void buffer_free(void *buffer);

/* Matrices here have rows that start on cache lines, and that do not all fall in one cache set. */
size_t buffer_matrix_bytes(size_t rows, size_t cols, rfb_precision precision);
/* Release its data with buffer_free. */
rfb_matrix buffer_matrix(size_t rows, size_t cols, rfb_precision precision);
/* Lays a matrix out at *cursor, and moves that past it. */
rfb_matrix buffer_take(void **cursor, size_t rows, size_t cols, rfb_precision precision);

#endif
