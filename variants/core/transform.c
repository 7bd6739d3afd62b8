/* Applies a map: prepares the rows, calls the variant, and mixes its columns. */
#include "core/callers.h"
#include "core/map_private.h"
#include "numerics/loops.h"
#include "numerics/sizes.h"

#include <stdlib.h>

enum { BLOCK_ROWS = 512 };

void rfb_rows_read(const rfb_rows *rows, size_t first, rfb_matrix out)
{
    rfb_view raw = rfb_view_block(rows->raw, first, 0, out.rows, out.cols);
    loops_for(out.precision)->standardise(raw, rows->centre, rows->column_sigmas, out);
}

void rfb_rows_gather(const rfb_rows *rows, const size_t *indices, rfb_matrix out)
{
    for (size_t i = 0; i < out.rows; i++)
        rfb_rows_read(rows, indices[i], rfb_matrix_block(out, i, 0, 1, out.cols));
}

static size_t prepared_bytes(const rfb_map *map, size_t rows)
{
    return aligned_bytes(rows * map->problem.dim * rfb_element_size(map->problem.precision));
}

size_t rfb_map_scratch_bytes(const rfb_map *map, size_t rows)
{
    const rfb_description *needs = &map->description;
    return prepared_bytes(map, rows) + aligned_bytes(needs->scratch_bytes + rows * needs->scratch_bytes_per_row);
}

void rfb_map_transform_unmixed(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    if (!x.rows)
        return;
    const rfb_problem *problem = &map->problem;
    rfb_rows rows = {x, problem->train.centre, problem->train.column_sigmas};
    void *room = scratch_take(&scratch, prepared_bytes(map, x.rows));
    if (rows.centre || rows.column_sigmas || x.precision != problem->precision) {
        rfb_matrix prepared = rfb_matrix_of(room, x.rows, x.cols, problem->precision);
        rfb_rows_read(&rows, 0, prepared);
        x = rfb_as_view(prepared);
    }
    map->variant->transform(map, x, z, scratch);
}

void rfb_map_transform_block(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    rfb_map_transform_unmixed(map, x, z, scratch);
    rfb_view mixing = rfb_map_array(map, RFB_MIXING_ARRAY);
    if (mixing.data)
        rfb_trmm(z, mixing, RFB_TRANSPOSED);
}

static rfb_status check_shapes(const rfb_problem *problem, rfb_view x, rfb_matrix z, rfb_error *error)
{
    if (x.cols != problem->dim)
        return rfb_fail(error, RFB_INVALID, "the rows have %zu columns, but the map takes %zu", x.cols, problem->dim);
    if (z.rows != x.rows || z.cols != problem->width || z.precision != problem->precision)
        return rfb_fail(error, RFB_INVALID, "the features need a %zu x %zu %s matrix, not a %zu x %zu %s one", x.rows,
                        problem->width, rfb_precision_name(problem->precision), z.rows, z.cols,
                        rfb_precision_name(z.precision));
    if (x.stride < x.cols || z.stride < z.cols)
        return rfb_fail(error, RFB_INVALID, "a matrix's stride is less than its number of columns");
    if (x.rows && (!x.data || !z.data))
        return rfb_fail(error, RFB_INVALID, "a matrix has no data");
    return RFB_OK;
}

rfb_status rfb_map_transform(const rfb_map *map, rfb_view x, rfb_matrix z, rfb_error *error)
{
    if (!map)
        return rfb_fail(error, RFB_INVALID, "no map was given");
    rfb_status status = check_shapes(&map->problem, x, z, error);
    if (status != RFB_OK || !x.rows)
        return status;

    void *scratch = aligned_alloc(CACHE_LINE, rfb_map_scratch_bytes(map, min_size(x.rows, BLOCK_ROWS)));
    if (!scratch)
        return rfb_out_of_memory(error);
    callers_enter();
    for (size_t first = 0; first < x.rows; first += BLOCK_ROWS) {
        size_t rows = min_size(BLOCK_ROWS, x.rows - first);
        rfb_map_transform_block(map, rfb_view_block(x, first, 0, rows, x.cols),
                                rfb_matrix_block(z, first, 0, rows, z.cols), scratch);
    }
    callers_leave();
    free(scratch);
    return RFB_OK;
}
