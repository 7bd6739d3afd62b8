/* Plain arrays of numbers in files. */
#include "common/error.h"
#include "datasets/datasets.h"
#include "datasets/read/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <rffbench/linalg.h>
#include <unistd.h>

enum { NPY_HEADER_BYTES = 128, NPY_PREFIX_BYTES = 10, BLOCK_VALUES = 8192 };

typedef struct {
    size_t rows, cols, block_rows;
    npy_filler *fill;
    const void *context;
    bool is_vector; /* one row, which the file gives one axis */
} row_blocks;

static bool write_contents(int descriptor, row_blocks values, GError **error)
{
    char header[NPY_HEADER_BYTES + 1] = "\x93NUMPY\1\0";
    header[NPY_PREFIX_BYTES - 2] = NPY_HEADER_BYTES - NPY_PREFIX_BYTES;
    g_autofree char *shape =
        values.is_vector ? g_strdup_printf("%zu,", values.cols) : g_strdup_printf("%zu, %zu", values.rows, values.cols);
    g_autofree char *entries = g_strdup_printf("{'descr': '<f8', 'fortran_order': False, 'shape': (%s), }", shape);
    g_snprintf(header + NPY_PREFIX_BYTES, sizeof header - NPY_PREFIX_BYTES, "%-*s\n",
               NPY_HEADER_BYTES - NPY_PREFIX_BYTES - 1, entries);
    g_autoptr(GOutputStream) out = g_unix_output_stream_new(descriptor, false);
    bool is_written = g_output_stream_write_all(out, header, NPY_HEADER_BYTES, NULL, NULL, error);
    g_autofree double *data = g_new(double, MIN(values.block_rows, values.rows) * values.cols);
    for (size_t first = 0; is_written && values.cols && first < values.rows; first += values.block_rows) {
        rfb_matrix block = rfb_matrix_of(data, MIN(values.block_rows, values.rows - first), values.cols, RFB_FLOAT64);
        values.fill(values.context, first, block);
        is_written = g_output_stream_write_all(out, data, block.rows * block.cols * sizeof *data, NULL, NULL, error);
    }
    return is_written;
}

static bool write_npy(const char *path, row_blocks values, GError **error)
{
    g_autoptr(GError) cause = NULL;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool is_written = descriptor >= 0 && write_contents(descriptor, values, &cause);
    bool is_closed = descriptor >= 0 && close(descriptor) == 0;
    return (is_written && is_closed) ||
           input_error(error, "%s: cannot write the file: %s", path, cause ? cause->message : g_strerror(errno));
}

bool npy_write_blocks(const char *path, size_t rows, size_t cols, size_t block_rows, npy_filler *fill,
                      const void *context, GError **error)
{
    return write_npy(path, (row_blocks){rows, cols, block_rows, fill, context}, error);
}

bool npy_write_descriptor(int descriptor, size_t rows, size_t cols, npy_filler *fill, const void *context,
                          GError **error)
{
    return write_contents(descriptor, (row_blocks){rows, cols, BLOCK_VALUES / MAX(cols, 1) + 1, fill, context}, error);
}

static void copy_rows(const void *view, size_t first, rfb_matrix block)
{
    rfb_copy_scaled(rfb_view_block(*(const rfb_view *)view, first, 0, block.rows, block.cols), 1, block);
}

bool npy_write_matrix(const char *path, rfb_view values, GError **error)
{
    size_t block_rows = BLOCK_VALUES / MAX(values.cols, 1) + 1;
    return npy_write_blocks(path, values.rows, values.cols, block_rows, copy_rows, &values, error);
}

bool npy_write_vector(const char *path, const double *values, size_t count, GError **error)
{
    rfb_view row = rfb_view_of(values, 1, count, RFB_FLOAT64);
    return write_npy(path, (row_blocks){1, count, 1, copy_rows, &row, .is_vector = true}, error);
}

bool array_file_read(const char *path, size_t most_bytes, rfb_matrix *matrix, GError **error)
{
    g_autoptr(reader) file = reader_open(path, NULL, &(reader_options){.memory_limit = most_bytes}, error);
    if (!file)
        return false;
    if (reader_is_sparse(file))
        return input_error(error, "%s: write the numbers as .npy or CSV, not LIBSVM", path);
    for (size_t j = 0; j < file->width; j++) {
        file->columns[j].kind = COLUMN_NUMBER;
        file->columns[j].missing_cure = "every value must be a finite number";
    }
    g_autofree double *values = NULL;
    size_t count = 0, capacity = 0;
    raw_row row = {0};
    for (read_result result; (result = reader_next(file, &row, error)) != READ_END;) {
        if (result == READ_FAILED)
            return false;
        if (count + row.width > most_bytes / sizeof(double))
            return input_error(error, "%s: the file has more than the %zu numbers allowed", path,
                               most_bytes / sizeof(double));
        if (count + row.width > capacity)
            values = g_renew(double, values, capacity = 2 * capacity + row.width);
        for (size_t j = 0; j < row.width; j++)
            values[count++] = raw_row_get(row, j);
    }
    *matrix = rfb_matrix_of(g_steal_pointer(&values), file->rows, file->width, RFB_FLOAT64);
    return true;
}
