/* The biased estimate of the squared maximum mean discrepancy between two classes, on all rows. With a weight of 1/n0
 * for each row of one class and -1/n1 for the other, it is v'Kv exactly and |Z'v|^2 approximately. */
#include "common/error.h"
#include "common/parallel.h"
#include "measure/metric.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum { MAX_ROWS = 100000, CHUNK_ROWS = 512, BLOCK_VALUES = 1 << 16, MIN_BLOCK_ROWS = 16 };

typedef struct {
    rfb_view x;
    double weights[CHUNK_ROWS];
} chunk;

typedef struct {
    double exact;
    size_t chunk_count; /* 0 if the rows lack a class */
    chunk chunks[];
} weighted_rows;

typedef struct {
    const sweep_stage *stage;
    const rfb_map *map;
    const chunk *chunks;
    size_t width;
    double *total; /* `width` sums, to which each piece adds the start of its scratch */
} reduction;

static size_t test_rows_apart(const data_split *split)
{
    return split->eval_in_sample ? 0 : split->x_test.rows;
}

static size_t block_rows(size_t width)
{
    return CLAMP(BLOCK_VALUES / width, MIN_BLOCK_ROWS, CHUNK_ROWS);
}

static bool applies(const sweep_stage *stage)
{
    return stage->split->data->task == TASK_CLASSIFICATION && stage->split->data->class_count == 2;
}

static size_t row_count(const sweep_stage *stage)
{
    return stage->split->x_train.rows + test_rows_apart(stage->split);
}

static memory_need memory(const sweep_stage *stage, size_t largest_width)
{
    double block = (double)(block_rows(largest_width) + 2) * (double)largest_width;
    double tile = CHUNK_ROWS * (CHUNK_ROWS + 4.0 * (double)stage->split->x_train.cols);
    return memory_need_of(16.0 * MAX_ROWS, 8 * MAX(block, tile), 8 * MAX(block, tile));
}

static void merge(void *context, G_GNUC_UNUSED size_t piece, void *scratch)
{
    const reduction *sum = context;
    cblas_daxpy((int)sum->width, 1, scratch, 1, sum->total, 1);
}

/* One chunk against itself and, twice, against those before it. */
static void exact_piece(void *context, size_t piece, void *scratch)
{
    const reduction *sum = context;
    const chunk *mine = &sum->chunks[piece];
    double *result = scratch, products[CHUNK_ROWS] = {0};
    for (size_t i = 0; i <= piece; i++) {
        const chunk *other = &sum->chunks[i];
        rfb_matrix tile = rfb_matrix_of(scratch, mine->x.rows, other->x.rows, RFB_FLOAT64);
        stage_kernel_matrix(sum->stage, mine->x, other->x, tile);
        cblas_dgemv(CblasRowMajor, CblasNoTrans, (int)tile.rows, (int)tile.cols, i == piece ? 1 : 2, tile.data,
                    (int)tile.stride, other->weights, 1, 1, products, 1);
    }
    *result = cblas_ddot((int)mine->x.rows, mine->weights, 1, products, 1);
}

static void feature_piece(void *context, size_t piece, void *scratch)
{
    const reduction *sum = context;
    const chunk *mine = &sum->chunks[piece];
    double *result = memset(scratch, 0, sum->width * sizeof(double));
    for (size_t first = 0, step = block_rows(sum->width); first < mine->x.rows; first += step) {
        rfb_matrix z = rfb_matrix_of(result + sum->width, MIN(step, mine->x.rows - first), sum->width, RFB_FLOAT64);
        pass_features(sum->map, rfb_view_block(mine->x, first, 0, z.rows, mine->x.cols), z);
        cblas_dgemv(CblasRowMajor, CblasTrans, (int)z.rows, (int)z.cols, 1, z.data, (int)z.stride,
                    mine->weights + first, 1, 1, result, 1);
    }
}

static void add_chunks(weighted_rows *all, rfb_view x, const double *classes, size_t rows, const size_t class_sizes[2])
{
    for (size_t first = 0; first < rows; first += CHUNK_ROWS) {
        chunk *next = &all->chunks[all->chunk_count++];
        next->x = rfb_view_block(x, first, 0, MIN(CHUNK_ROWS, rows - first), x.cols);
        for (size_t i = 0; i < next->x.rows; i++)
            next->weights[i] = classes[first + i] == 0 ? 1 / (double)class_sizes[0] : -1 / (double)class_sizes[1];
    }
}

static void *prepare(const sweep_stage *stage)
{
    const data_split *split = stage->split;
    size_t class_sizes[2] = {0};
    for (size_t i = 0; i < split->x_train.rows; i++)
        class_sizes[split->y_train[i] != 0]++;
    for (size_t i = 0; i < test_rows_apart(split); i++)
        class_sizes[split->y_test[i] != 0]++;

    size_t chunks = piece_count(split->x_train.rows, CHUNK_ROWS) + piece_count(test_rows_apart(split), CHUNK_ROWS);
    weighted_rows *rows = g_malloc0(sizeof *rows + chunks * sizeof(chunk));
    if (class_sizes[0] == 0 || class_sizes[1] == 0)
        return rows;
    add_chunks(rows, split->x_train, split->y_train, split->x_train.rows, class_sizes);
    add_chunks(rows, split->x_test, split->y_test, test_rows_apart(split), class_sizes);
    reduction sum = {.stage = stage, .chunks = rows->chunks, .width = 1, .total = &rows->exact};
    parallel_run((parallel_loop){rows->chunk_count, &sum, sizeof(double[CHUNK_ROWS][CHUNK_ROWS]), exact_piece, merge});
    return rows;
}

static bool measure(const measurement *given, row_record *records, GError **error)
{
    const weighted_rows *rows = given->shared;
    if (rows->chunk_count == 0)
        return input_error(error, "mmd needs rows of both classes, and this split has only one");
    size_t width = pass_width(given->pass);
    g_autofree double *gap = g_new0(double, width);
    reduction sum = {.map = given->map, .chunks = rows->chunks, .width = width, .total = gap};
    size_t scratch_bytes = (block_rows(width) + 1) * width * sizeof(double);
    parallel_run((parallel_loop){rows->chunk_count, &sum, scratch_bytes, feature_piece, merge});
    for (size_t i = 0; i < given->pass->width_count; i++) {
        size_t prefix = given->pass->widths[i];
        double factor = rfb_map_prefix_factor(given->map, prefix);
        double approximate = factor * factor * rfb_map_estimate(given->map, gap, gap, prefix);
        if (!isfinite(approximate - rows->exact))
            return input_error(error, "the features or the exact kernel are not finite");
        record_set(&records[i], "mmd_exact", rows->exact);
        record_set(&records[i], "mmd_approx", approximate);
        record_set(&records[i], "mmd_error", fabs(approximate - rows->exact));
    }
    return true;
}

static double prepare_cost(const sweep_stage *stage)
{
    double rows = (double)row_count(stage);
    return rows * (rows + CHUNK_ROWS) / 2 * stage_kernel_cost(stage);
}

static double cost(const sweep_pass *pass)
{
    return pass_features_cost(pass, row_count(pass->stage));
}

static const metric_method mmd_method = {
    .applies = applies,
    .unmet = "mmd needs exactly two classes",
    .limit = &(const size_limit){row_count, MAX_ROWS, "rows", "set max_train, with test_fraction: 0"},
    .memory = memory,
    .prepare_cost = prepare_cost,
    .cost = cost,
    .prepare = prepare,
    .release = g_free,
    .measure = measure,
};

/* The floor is low because the MMD is a mean, in which errors cancel. */
static const column_info columns[] = {
    {"mmd_exact", "Exact squared MMD", ROLE_REFERENCE},
    {"mmd_approx", "Approximate squared MMD", ROLE_DETAIL},
    {"mmd_error", "MMD error", ROLE_SCORE, COMPARES_KERNELS, .grows_with_entries = true, .floor = 0.01,
     .in_kernel_units = true},
    {NULL},
};

const metric_info mmd_metric = {
    .name = "mmd",
    .summary = "Squared maximum mean discrepancy between two classes, exact and approximate",
    .method = &mmd_method,
    .columns = columns,
};
