/* Working memory for numerical code. It is not zeroed, and running out aborts: sweeps check their estimate first. */
#ifndef COMMON_BUFFER_H
#define COMMON_BUFFER_H

#include <glib.h>
#include <rffbench/matrix.h>

/* Aligned to 64 bytes, and never NULL. */
void *buffer_new(size_t bytes);
void buffer_free(void *buffer);
/* Aligned, and on huge pages if large, which saves most of the time of first touching it. NULL when memory runs out.
 * Release it with free. */
void *buffer_try_new(size_t bytes);

/* Matrices here have rows that start on cache lines, and that do not all fall in one cache set. */
size_t buffer_matrix_bytes(size_t rows, size_t cols, rfb_precision precision);
/* Release it as an owned_matrix. */
rfb_matrix buffer_matrix(size_t rows, size_t cols, rfb_precision precision);
/* Lays a matrix out at *cursor, and moves that past it. */
rfb_matrix buffer_take(void **cursor, size_t rows, size_t cols, rfb_precision precision);

/* A matrix whose data buffer_free releases. Declare one with g_auto(owned_matrix), or call owned_matrix_clear. */
typedef rfb_matrix owned_matrix;
/* Unlike the others, this one is zeroed, and its float64 rows are contiguous. */
owned_matrix owned_matrix_new(size_t rows, size_t cols);
void owned_matrix_clear(owned_matrix *matrix);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(owned_matrix, owned_matrix_clear)

/* For g_autoptr(owned_buffer) scratch = buffer_new(bytes). */
typedef void owned_buffer;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_buffer, buffer_free)

#endif
