/* Parts: a model file, whose checksum is first put right, and rows to predict. */
#include "model/model.h"
#include "datasets/datasets.h"
#include "fuzz.h"

#include <rffbench/linalg.h>

enum { MEMORY_LIMIT = 8 << 20, BLOCK_ROWS = 4 };

static void correct_checksum(guint8 *bytes, size_t length)
{
    gsize size = ARCHIVE_CHECKSUM_BYTES;
    if (length < size)
        return;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, bytes, (gssize)(length - size));
    g_checksum_get_digest(sum, bytes + length - size, &size);
}

static bool predict(const saved_model *model, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(row_stream) stream = row_stream_open(model->columns, path, NULL, &error);
    if (!fuzz_outcome(stream != NULL, &error) || stream->dim != model->dim)
        return false;
    size_t outputs = model->linear.weights.rows, rows = 0;
    g_autofree double *inputs = g_malloc_n(BLOCK_ROWS * model->dim, sizeof(double));
    g_autofree double *scores = g_malloc_n(BLOCK_ROWS * outputs, sizeof(double));
    rfb_matrix x = rfb_matrix_of(inputs, BLOCK_ROWS, model->dim, RFB_FLOAT64);
    if (!fuzz_outcome(row_stream_read(stream, x, &rows, &error), &error))
        return false;
    x.rows = rows;
    g_assert(rfb_all_finite(rfb_as_view(x)));
    scaling_apply(x, model->offset, model->divisor);
    linear_model_predict(model->map, &model->linear, rfb_as_view(x), rfb_matrix_of(scores, rows, outputs, RFB_FLOAT64));
    for (size_t i = 0; model->class_count && i < rows; i++)
        g_assert(best_class(scores + i * outputs, outputs) < model->class_count);
    return rows > 0;
}

bool fuzz_target(GBytes *input)
{
    g_autoptr(GPtrArray) parts = fuzz_parts(input, 2);
    size_t length = 0;
    g_autofree guint8 *bytes = g_bytes_unref_to_data(g_bytes_ref(parts->pdata[0]), &length);
    correct_checksum(bytes, length);
    g_autoptr(GError) error = NULL;
    g_autoptr(saved_model) model = model_parse(bytes, length, fuzz_registry(), MEMORY_LIMIT, &error);
    if (!fuzz_outcome(model != NULL, &error))
        return false;
    const char *path = fuzz_file("rows", parts->pdata[1]);
    return path && predict(model, path);
}
