/* What .npy and IDX share: a shape, and then its elements. The first axis counts rows and the others are flattened. */
#ifndef DATASETS_READ_FORMATS_BINARY_H
#define DATASETS_READ_FORMATS_BINARY_H

#include "datasets/read/formats/reader.h"

enum { MOST_AXES = 32 };

typedef struct {
    char kind; /* NumPy's letters: f, i or u, or for text S (bytes) or U (UTF-32) */
    size_t size;
    bool is_big_endian, is_column_major;
    size_t shape[MOST_AXES], axes;
} binary_array;

static inline bool binary_is_text(const binary_array *array)
{
    return array->kind == 'S' || array->kind == 'U';
}

/* The input must stand at the first element. The reader's state is then freed by g_free. */
bool binary_open(reader *self, const binary_array *array, GError **error);
read_result binary_next(reader *self, raw_row *row, GError **error);

#endif
