/* Plain arrays of numbers in files. */
#ifndef DATASETS_READ_ARRAY_FILE_H
#define DATASETS_READ_ARRAY_FILE_H

#include <glib.h>
#include <rffbench/matrix.h>
#include <stdbool.h>

/* Each writes a float64 .npy file, atomically. The matrix may have either precision and any stride. */
bool npy_write_matrix(const char *path, rfb_view values, GError **error);
bool npy_write_vector(const char *path, const double *values, size_t count, GError **error);
/* The same for a matrix that is never held whole: `fill` gives the float64 rows from `first` on. */
typedef void npy_filler(const void *context, size_t first, rfb_matrix block);
bool npy_write_blocks(const char *path, size_t rows, size_t cols, size_t block_rows, npy_filler *fill,
                      const void *context, GError **error);
/* The same into an open file, which stays open. */
bool npy_write_descriptor(int descriptor, size_t rows, size_t cols, npy_filler *fill, const void *context,
                          GError **error);

/* Reads finite numbers from .npy or delimited text into a dense float64 matrix, whose data the caller frees with
 * g_free. A one-dimensional array gives one column. More than `most_bytes` of numbers is an error. */
bool array_file_read(const char *path, size_t most_bytes, rfb_matrix *matrix, GError **error);

#endif
