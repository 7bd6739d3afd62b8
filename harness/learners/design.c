#include "learners/design.h"

#include "common/parallel.h"
#include "measure/spare_memory.h"

#include <cblas.h>
#include <rffbench/linalg.h>
#include <string.h>

/* A thread takes a chunk of whole blocks, and works on a tile of a block at a time. */
enum { TILE_ROWS = 128, LEAST_CHUNK_ROWS = 1024 };

static rfb_view block_of(const design_matrix *design, size_t first)
{
    return rfb_view_block(design->x, first, 0, MIN(design->block_rows, design->x.rows - first), design->x.cols);
}

static void hold_block(void *context, size_t piece, void *scratch)
{
    const design_matrix *design = context;
    size_t first = piece * design->block_rows;
    rfb_view x = block_of(design, first);
    rfb_map_transform_unmixed(design->map, x, rfb_matrix_block(design->held, first, 0, x.rows, design->held.cols),
                              scratch);
}

static void hold_features(design_matrix *design, rfb_precision precision)
{
    size_t rows = pass_spare_bytes() / buffer_matrix_bytes(1, design->width, precision);
    rows = rows >= design->x.rows ? design->x.rows : rows - rows % design->block_rows;
    void *memory = rows ? buffer_try_new(buffer_matrix_bytes(rows, design->width, precision)) : NULL;
    if (!memory)
        return;
    design->held = buffer_take(&memory, rows, design->width, precision);
    parallel_run((parallel_loop){.count = piece_count(rows, design->block_rows),
                                 .context = design,
                                 .scratch_bytes = rfb_map_scratch_bytes(design->map, design->block_rows),
                                 .compute = hold_block});
}

design_matrix design_new(const sweep_pass *pass, const rfb_map *map)
{
    rfb_view x = pass->stage->split->x_train, mixing = rfb_map_array(map, RFB_MIXING_ARRAY);
    size_t block_rows = MIN(map_block_rows(map), x.rows);
    size_t blocks_per_chunk = piece_count(MAX(LEAST_CHUNK_ROWS, piece_count(x.rows, DESIGN_MOST_CHUNKS)), block_rows);
    design_matrix design = {map, x, pass_width(pass), block_rows, blocks_per_chunk * block_rows};
    if (mixing.data) {
        design.mixing = buffer_matrix(mixing.rows, mixing.cols, RFB_FLOAT64);
        rfb_copy_scaled(mixing, 1, design.mixing);
    }
    hold_features(&design, pass->precision);
    return design;
}

void design_clear(design_matrix *design)
{
    g_clear_pointer(&design->held.data, free);
    owned_matrix_clear(&design->mixing);
}

size_t design_chunk_rows(const design_matrix *design)
{
    return design->chunk_rows;
}

/* Rows are read unmixed, which spares each a D x D product. RFB_PLAIN turns weights into weights on such rows, and
 * RFB_TRANSPOSED turns sums of such rows into sums of the rows of A. */
static void mix(const design_matrix *design, rfb_matrix rows, rfb_operation op)
{
    rfb_matrix z = rfb_matrix_block(rows, 0, 0, rows.rows, design->width);
    double factor = rfb_map_prefix_factor(design->map, design->width);
    for (size_t i = 0; factor != 1 && i < z.rows; i++)
        cblas_dscal((int)z.cols, factor, rfb_matrix_row(z, i), 1);
    if (design->mixing.data && z.rows > 0)
        rfb_trmm(z, rfb_view_block(rfb_as_view(design->mixing), 0, 0, z.cols, z.cols), op);
}

static void clear_rows(rfb_matrix rows)
{
    for (size_t i = 0; i < rows.rows; i++)
        memset(rfb_matrix_row(rows, i), 0, rows.cols * sizeof(double));
}

/* Receives the float64 unmixed features of the rows from `first` on. */
typedef void (*tile_reader)(const void *context, size_t first, rfb_view z);

static size_t reading_bytes(const design_matrix *design)
{
    const rfb_problem *problem = rfb_map_problem(design->map);
    return buffer_matrix_bytes(TILE_ROWS, design->width, RFB_FLOAT64) +
           buffer_matrix_bytes(design->block_rows, problem->width, problem->precision) +
           rfb_map_scratch_bytes(design->map, design->block_rows);
}

static void read_chunk(const design_matrix *design, size_t chunk, tile_reader read, const void *context, void *scratch)
{
    const rfb_problem *problem = rfb_map_problem(design->map);
    rfb_matrix converted = buffer_take(&scratch, TILE_ROWS, design->width, RFB_FLOAT64);
    rfb_matrix streamed = buffer_take(&scratch, design->block_rows, problem->width, problem->precision);
    size_t end = MIN((chunk + 1) * design->chunk_rows, design->x.rows);
    for (size_t first = chunk * design->chunk_rows; first < end; first += design->block_rows) {
        rfb_view x = block_of(design, first);
        bool is_held = first < design->held.rows;
        rfb_matrix block =
            rfb_matrix_block(is_held ? design->held : streamed, is_held ? first : 0, 0, x.rows, problem->width);
        if (!is_held)
            rfb_map_transform_unmixed(design->map, x, block, scratch);
        for (size_t row = 0; row < x.rows; row += TILE_ROWS) {
            rfb_view z = rfb_view_block(rfb_as_view(block), row, 0, MIN(TILE_ROWS, x.rows - row), design->width);
            if (z.precision != RFB_FLOAT64) {
                rfb_matrix copy = rfb_matrix_block(converted, 0, 0, z.rows, z.cols);
                rfb_copy_scaled(z, 1, copy);
                z = rfb_as_view(copy);
            }
            read(context, first + row, z);
        }
    }
}

static void add_row(double factor, const double *z, size_t width, double *sum)
{
    cblas_daxpy((int)width, factor, z, 1, sum, 1);
    sum[width] += factor;
}

/* The product's weights are for unmixed rows. A thread's copy has its own sums and values. */
typedef struct {
    const design_matrix *design;
    design_product product;
    rfb_matrix values;
} multiplying;

static void multiply_by_rows(const multiplying *job, size_t first, rfb_view z)
{
    const design_product *product = &job->product;
    rfb_matrix one = rfb_matrix_block(job->values, 0, 0, 1, product->outputs);
    double *values = one.data;
    for (size_t i = 0; i < z.rows; i++) {
        const double *row = rfb_view_row(z, i);
        const bool *needed = product->needed ? product->needed + (first + i) * one.cols : NULL;
        for (size_t k = 0; k < one.cols; k++) {
            const double *weights = product->weights.data ? rfb_view_row(product->weights, k) : NULL;
            bool wanted = weights && (!needed || needed[k]);
            values[k] = wanted ? cblas_ddot((int)z.cols, row, 1, weights, 1) + weights[z.cols] : 0;
        }
        product->step(product->context, first + i, one);
        for (size_t k = 0; product->sums.data && k < one.cols; k++)
            if (values[k] != 0)
                add_row(values[k], row, z.cols, rfb_matrix_row(product->sums, k));
    }
}

static void multiply_whole(const multiplying *job, size_t first, rfb_view z)
{
    const design_product *product = &job->product;
    rfb_matrix values = rfb_matrix_block(job->values, 0, 0, z.rows, product->outputs);
    clear_rows(values);
    if (product->weights.data) {
        for (size_t i = 0; i < values.rows; i++)
            for (size_t k = 0; k < values.cols; k++)
                rfb_matrix_row(values, i)[k] = rfb_view_row(product->weights, k)[z.cols];
        rfb_gemm(1, z, RFB_PLAIN, rfb_view_block(product->weights, 0, 0, values.cols, z.cols), RFB_TRANSPOSED, 1,
                 values);
    }
    product->step(product->context, first, values);
    if (!product->sums.data)
        return;
    rfb_gemm(1, rfb_as_view(values), RFB_TRANSPOSED, z, RFB_PLAIN, 1,
             rfb_matrix_block(product->sums, 0, 0, values.cols, z.cols));
    for (size_t i = 0; i < values.rows; i++)
        for (size_t k = 0; k < values.cols; k++)
            rfb_matrix_row(product->sums, k)[z.cols] += rfb_matrix_row(values, i)[k];
}

/* A matrix product is faster per value, but copies the tile first, and computes the values that are not needed. */
static void multiply_tile(const void *context, size_t first, rfb_view z)
{
    const multiplying *job = context;
    size_t outputs = job->product.outputs, all = z.rows * outputs, needed = all;
    for (size_t i = 0; job->product.needed && i < all; i++)
        needed -= !job->product.needed[first * outputs + i];
    if (needed <= 3 * z.rows + all / 4)
        multiply_by_rows(job, first, z);
    else
        multiply_whole(job, first, z);
}

static void multiply_chunk(void *context, size_t chunk, void *scratch)
{
    multiplying own = *(const multiplying *)context;
    rfb_matrix sums = buffer_take(&scratch, own.product.outputs, own.design->width + 1, RFB_FLOAT64);
    own.values = buffer_take(&scratch, TILE_ROWS, own.product.outputs, RFB_FLOAT64);
    if (own.product.sums.data) {
        clear_rows(sums);
        own.product.sums = sums;
    }
    read_chunk(own.design, chunk, multiply_tile, &own, scratch);
}

static void merge_chunk(void *context, G_GNUC_UNUSED size_t chunk, void *scratch)
{
    rfb_matrix total = ((const multiplying *)context)->product.sums;
    rfb_add_scaled(rfb_as_view(buffer_take(&scratch, total.rows, total.cols, RFB_FLOAT64)), 1, total);
}

void design_multiply(const design_matrix *design, design_product product)
{
    size_t outputs = product.outputs, cols = design->width + 1;
    g_auto(owned_matrix) folded = buffer_matrix(outputs, cols, RFB_FLOAT64);
    if (product.weights.data) {
        rfb_copy_scaled(product.weights, 1, folded);
        mix(design, folded, RFB_PLAIN);
        product.weights = rfb_as_view(folded);
    }
    if (product.sums.data)
        clear_rows(product.sums);
    parallel_run((parallel_loop){
        .count = piece_count(design->x.rows, design->chunk_rows),
        .context = &(multiplying){design, product},
        .scratch_bytes = buffer_matrix_bytes(outputs, cols, RFB_FLOAT64) +
                         buffer_matrix_bytes(TILE_ROWS, outputs, RFB_FLOAT64) + reading_bytes(design),
        .compute = multiply_chunk,
        .merge = product.sums.data ? merge_chunk : NULL,
    });
    if (product.sums.data)
        mix(design, product.sums, RFB_TRANSPOSED);
}

typedef struct {
    const design_matrix *design;
    const double *factors;
    const size_t *groups;
    rfb_matrix sums;
} grouping;

static void group_tile(const void *context, size_t first, rfb_view z)
{
    const grouping *job = context;
    for (size_t i = first; i < first + z.rows; i++)
        if (job->factors[i] != 0)
            add_row(job->factors[i], rfb_view_row(z, i - first), z.cols, rfb_matrix_row(job->sums, job->groups[i]));
}

static void group_chunk(void *context, size_t chunk, void *scratch)
{
    const grouping *job = context;
    read_chunk(job->design, chunk, group_tile, job, scratch);
}

void design_sum_groups(const design_matrix *design, const double *factors, const size_t *groups, rfb_matrix sums)
{
    clear_rows(sums);
    parallel_run((parallel_loop){.count = piece_count(design->x.rows, design->chunk_rows),
                                 .context = &(grouping){design, factors, groups, sums},
                                 .scratch_bytes = reading_bytes(design),
                                 .compute = group_chunk});
    mix(design, sums, RFB_TRANSPOSED);
}

memory_need design_memory(const sweep_pass *pass, double outputs)
{
    double width = (double)pass_width(pass), weights = 8 * outputs * (width + 1);
    double scratch = weights + 8.0 * TILE_ROWS * (width + outputs);
    double mixing = pass_mixing_cost(pass) > 0 ? 8 * width * width : 0;
    return memory_need_of(0, mixing + weights + scratch, scratch);
}
