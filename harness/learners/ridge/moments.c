#include "learners/ridge/moments.h"

#include "common/buffer.h"
#include "common/parallel.h"

#include <rffbench/linalg.h>

/* Each chunk of rows is summed on one thread in the given precision, and the chunks in order in float64. */
typedef struct {
    const rfb_map *map;
    rfb_view x, targets;
    const double *shift;
    size_t width, chunk_rows, block_rows;
    rfb_precision precision;
    rfb_matrix sums;
} accumulation;

/* Fresh pages are costly, so the first chunk goes straight to the total where it can. */
static rfb_matrix take_partial(const accumulation *job, size_t chunk, void **scratch)
{
    rfb_matrix own = buffer_take(scratch, job->sums.rows, job->sums.rows, job->precision);
    return chunk == 0 && own.precision == RFB_FLOAT64 ? job->sums : own;
}

/* Fills the first columns of `block`, which has room for all of the map's. */
static void put_features(const accumulation *job, rfb_view x, rfb_matrix block, void *scratch)
{
    const rfb_problem *problem = rfb_map_problem(job->map);
    bool direct = block.precision == problem->precision;
    rfb_matrix z = direct ? rfb_matrix_block(block, 0, 0, x.rows, problem->width)
                          : buffer_take(&scratch, x.rows, problem->width, problem->precision);
    rfb_map_transform_block(job->map, x, z, scratch);
    if (!direct)
        rfb_copy_scaled(rfb_view_block(rfb_as_view(z), 0, 0, x.rows, job->width), 1,
                        rfb_matrix_block(block, 0, 0, x.rows, job->width));
}

static void sum_chunk(void *context, size_t chunk, void *scratch)
{
    const accumulation *job = context;
    size_t width = job->width, map_width = rfb_map_problem(job->map)->width;
    piece_range range = piece_of(job->x.rows, job->chunk_rows, chunk);
    rfb_matrix partial = take_partial(job, chunk, &scratch);
    rfb_matrix block = buffer_take(&scratch, job->block_rows, MAX(partial.cols, map_width), partial.precision);

    for (size_t piece = 0; piece < piece_count(range.size, job->block_rows); piece++) {
        piece_range rows = piece_of(range.size, job->block_rows, piece);
        size_t first = range.first + rows.first;
        block.rows = rows.size;
        put_features(job, rfb_view_block(job->x, first, 0, rows.size, job->x.cols), block, scratch);
        for (size_t i = 0; i < rows.size; i++) {
            rfb_set(block, i, width, 1);
            for (size_t j = 0; j < job->targets.cols; j++)
                rfb_set(block, i, width + 1 + j, rfb_view_row(job->targets, first + i)[j] - job->shift[j]);
        }
        rfb_syrk(1, rfb_view_block(rfb_as_view(block), 0, 0, rows.size, partial.cols), RFB_TRANSPOSED, piece ? 1 : 0,
                 partial);
    }
}

static void add_lower(rfb_matrix from, rfb_matrix to, bool overwrite)
{
    for (size_t i = 0; i < to.rows; i++)
        (overwrite ? rfb_copy_scaled : rfb_add_scaled)(rfb_view_block(rfb_as_view(from), i, 0, 1, i + 1), 1,
                                                       rfb_matrix_block(to, i, 0, 1, i + 1));
}

static void merge_chunk(void *context, size_t chunk, void *scratch)
{
    const accumulation *job = context;
    rfb_matrix partial = take_partial(job, chunk, &scratch);
    if (partial.data != job->sums.data)
        add_lower(partial, job->sums, chunk == 0);
}

/* A merge costs about as much as 40 rows. An even count keeps two threads level. */
static size_t chunk_rows_for(size_t rows)
{
    size_t pairs = piece_count(rows, rows < 32768 ? 4096 : 8192);
    return rows < 512 ? rows : piece_count(rows, 2 * pairs);
}

rfb_matrix moments_of(const rfb_map *map, size_t width, rfb_view x, rfb_view targets, const double *shift,
                      rfb_precision precision)
{
    const rfb_problem *problem = rfb_map_problem(map);
    size_t size = width + 1 + targets.cols, chunk_rows = chunk_rows_for(x.rows);
    accumulation job = {map,
                        x,
                        targets,
                        shift,
                        width,
                        chunk_rows,
                        MIN(chunk_rows, pass_block_rows(problem->width)),
                        precision,
                        buffer_matrix(size, size, RFB_FLOAT64)};
    size_t converted_rows = precision == problem->precision ? 0 : job.block_rows;
    parallel_run((parallel_loop){
        .count = piece_count(x.rows, chunk_rows),
        .context = &job,
        .scratch_bytes = buffer_matrix_bytes(size, size, precision) +
                         buffer_matrix_bytes(job.block_rows, MAX(size, problem->width), precision) +
                         buffer_matrix_bytes(converted_rows, problem->width, problem->precision) +
                         rfb_map_scratch_bytes(map, job.block_rows),
        .compute = sum_chunk,
        .merge = merge_chunk,
    });
    return job.sums;
}

void moments_add(rfb_matrix from, rfb_matrix to)
{
    add_lower(from, to, false);
}

double moments_scratch(const sweep_pass *pass, size_t size, size_t rows)
{
    size_t width = pass_width(pass), chunk_rows = chunk_rows_for(rows);
    double unconverted = pass->precision == RFB_FLOAT32 ? 4 * (double)width : 0;
    double block =
        (double)MIN(chunk_rows, pass_block_rows(width)) * (8 * (double)(MAX(size, width) - width) + unconverted);
    /* A lone chunk in float64 goes straight to the total. */
    double entry_bytes = pass->precision == RFB_FLOAT32 ? 4 : 0;
    if (chunk_rows < rows)
        entry_bytes = 8;
    return entry_bytes * (double)size * (double)size + block;
}
