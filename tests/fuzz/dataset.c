/* Files of any format, through to a split, and then as `predict` and a sampler's output read them.
 * Parts: lines of key=value,value; the data; then, if wanted, the test data, the labels and the test labels. */
#include "datasets/datasets.h"
#include "fuzz.h"

#include <math.h>
#include <rffbench/linalg.h>
#include <string.h>

enum { MEMORY_LIMIT = 256 << 10, EVAL_POINTS = 3, BLOCK_ROWS = 3, LONGEST_COPIED = 250 };

static const char *const PATH_KEYS[] = {"path", "test_path", "labels_path", "test_labels_path"};

static bool set_keys(dataset_spec *spec, const char *settings, GError **error)
{
    g_auto(GStrv) lines = g_strsplit(settings, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *sign = strchr(*line, '=');
        /* An input never names a file. */
        if (!sign || strstr(*line, "path"))
            continue;
        *sign = '\0';
        g_auto(GStrv) values = g_strsplit(sign + 1, ",", -1);
        if (!dataset_spec_set(spec, *line, (const char *const *)values, g_strv_length(values), error))
            return false;
    }
    return true;
}

static dataset *load(const char *settings, const char *const *paths)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(dataset_spec) spec = dataset_spec_new("fuzz", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(PATH_KEYS); i++)
        if (paths[i])
            dataset_spec_set(spec, PATH_KEYS[i], &paths[i], 1, NULL);
    bool is_valid = set_keys(spec, settings, &error) && dataset_spec_finish(spec, &error);
    dataset *data = is_valid ? dataset_load(spec, MEMORY_LIMIT, &error) : NULL;
    fuzz_outcome(data != NULL, &error);
    return data;
}

static void check_rows(const dataset *data, rfb_view x, const double *y, size_t rows)
{
    g_assert(rows > 0 && x.rows == rows && x.cols > 0 && x.cols == data->dim && rfb_all_finite(x));
    g_assert((y != NULL) == (data->task != TASK_NONE));
    for (size_t i = 0; y && i < rows; i++) {
        g_assert(isfinite(y[i]));
        if (data->task == TASK_CLASSIFICATION)
            g_assert(y[i] >= 0 && y[i] < (double)data->class_count && y[i] == floor(y[i]));
    }
}

static bool same_values(const double *a, const double *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

/* `predict` may refuse the training file, as for a row that was dropped, but must not read it differently. */
static void check_stream(const data_split *split, const char *path, bool has_every_row)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *description = data_split_describe(split);
    g_autoptr(row_stream) stream = row_stream_open(description, path, NULL, &error);
    if (!fuzz_outcome(stream != NULL, &error))
        return;
    rfb_view train = split->x_train;
    g_assert(stream->dim == train.cols);
    g_autofree double *values = g_malloc_n(BLOCK_ROWS * train.cols, sizeof(double));
    g_autofree bool *is_met = g_new0(bool, train.rows);
    size_t total = 0;
    for (size_t rows = 1; rows > 0; total += rows) {
        rfb_matrix block = rfb_matrix_of(values, BLOCK_ROWS, train.cols, RFB_FLOAT64);
        if (!fuzz_outcome(row_stream_read(stream, block, &rows, &error), &error))
            return;
        block.rows = rows;
        g_assert(rfb_all_finite(rfb_as_view(block)));
        scaling_apply(block, split->offset, split->divisor);
        for (size_t i = 0; i < train.rows; i++)
            for (size_t j = 0; j < rows && !is_met[i]; j++)
                is_met[i] = same_values(rfb_view_row(train, i), rfb_matrix_row(block, j), train.cols);
    }
    g_assert(!memchr(is_met, false, train.rows));
    g_assert(!has_every_row || total == train.rows + (split->eval_in_sample ? 0 : split->x_test.rows));
}

/* Plain text gives the same rows with a byte-order mark and CRLF. Quotes are left out, since a line end within them is
 * part of the cell, and so is text whose copy might not fit in the sample from which the format is found. */
static void check_windows_copy(const data_split *split, const char *settings, const char **paths, GBytes *file)
{
    g_autofree char *text = fuzz_text(file);
    size_t size = g_bytes_get_size(file);
    if (size > LONGEST_COPIED || strlen(text) != size || !g_str_is_ascii(text) || strpbrk(text, "\r\""))
        return;
    GString *copy = g_string_prepend(g_string_new(text), "\xef\xbb\xbf");
    g_string_replace(copy, "\n", "\r\n", 0);
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(copy);
    paths[0] = fuzz_file(PATH_KEYS[0], bytes);
    g_autoptr(dataset) data = load(settings, paths);
    g_assert(data && data->train_rows == split->data->train_rows && data->dim == split->data->dim);
    g_autoptr(data_split) other = data_split_new(data, split->id, EVAL_POINTS, NULL);
    g_assert(other && data->task == split->data->task);
    g_assert(same_values(other->x_train.data, split->x_train.data, data->train_rows * data->dim));
    g_assert(!other->y_train || same_values(other->y_train, split->y_train, data->train_rows));
}

static void check_array(const char *path)
{
    g_autoptr(GError) error = NULL;
    rfb_matrix array = {0};
    if (fuzz_outcome(array_file_read(path, MEMORY_LIMIT, &array, &error), &error))
        g_assert(rfb_all_finite(rfb_as_view(array)));
    g_free(array.data);
}

bool fuzz_target(GBytes *input)
{
    g_autoptr(GPtrArray) parts = fuzz_parts(input, 1 + G_N_ELEMENTS(PATH_KEYS));
    g_autofree char *settings = fuzz_text(parts->pdata[0]);
    const char *paths[G_N_ELEMENTS(PATH_KEYS)];
    for (size_t i = 0; i < G_N_ELEMENTS(PATH_KEYS); i++)
        paths[i] = fuzz_file(PATH_KEYS[i], parts->pdata[1 + i]);
    if (!paths[0])
        return false;
    g_autoptr(GError) error = NULL;
    g_autoptr(dataset) data = load(settings, paths);
    g_autoptr(data_split) split = data ? data_split_new(data, 0, EVAL_POINTS, &error) : NULL;
    if (!data || !fuzz_outcome(split != NULL, &error))
        return false;
    check_rows(data, split->x_train, split->y_train, data->train_rows);
    check_rows(data, split->x_test, split->y_test, data->test_rows);
    g_assert(split->x_eval.rows == MIN(EVAL_POINTS, data->test_rows) && rfb_all_finite(split->x_eval));
    check_stream(split, paths[0], !paths[1] && !strstr(settings, "max_train") && !strcasestr(settings, "=drop"));
    check_array(paths[0]);
    check_windows_copy(split, settings, paths, parts->pdata[1]);
    return true;
}
