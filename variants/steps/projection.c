/* Dense projections x.w, handed on a tile at a time while they are in cache. */
#include "numerics/loops.h"
#include "numerics/sizes.h"

enum {
    /* In few dimensions BLAS spends most of its time packing, and its tiles outgrow the first-level cache. */
    LARGEST_DIRECT_DIM = 64,
    DIRECT_ROWS = 8,
    DIRECT_ROW_BYTES = 2048,
    PRODUCT_ROW_BYTES = 2048,
    LONE_ROW_BYTES = 32768, /* one row reuses nothing, so it only wants long runs of memory */
};

static bool is_direct(size_t dim)
{
    return dim <= LARGEST_DIRECT_DIM;
}

void rfb_projection_describe(const rfb_problem *problem, size_t count, rfb_description *description)
{
    size_t size = rfb_element_size(problem->precision);
    description->map_bytes += problem->dim * (count * size + CACHE_LINE);
    description->fit_bytes += problem->dim * count * sizeof(double);
    bool direct = is_direct(problem->dim);
    description->scratch_bytes += direct ? DIRECT_ROWS * (DIRECT_ROW_BYTES + CACHE_LINE) : LONE_ROW_BYTES;
    description->scratch_bytes_per_row += direct ? 0 : PRODUCT_ROW_BYTES + CACHE_LINE;
}

rfb_status rfb_check_frequencies(rfb_view values, rfb_error *error)
{
    if (!rfb_all_finite(values))
        return rfb_fail(error, RFB_FAILED, "a frequency is not finite in %s", rfb_precision_name(values.precision));
    return RFB_OK;
}

rfb_status rfb_projection_fit(const rfb_problem *problem, rfb_view frequencies, rfb_map *map, rfb_error *error)
{
    rfb_matrix columns = rfb_map_add_array(map, "frequencies", problem->dim, frequencies.rows, problem->precision);
    if (!columns.data)
        return rfb_out_of_memory(error);
    rfb_transpose(frequencies, columns);
    return rfb_check_frequencies(rfb_as_view(columns), error);
}

void rfb_projection_apply(const rfb_map *map, rfb_view x, rfb_projection_sink *sink, const void *state, void *scratch)
{
    rfb_view frequencies = rfb_map_array(map, "frequencies");
    bool direct = is_direct(x.cols);
    size_t size = rfb_element_size(x.precision);
    size_t row_bytes = direct ? DIRECT_ROW_BYTES : x.rows == 1 ? LONE_ROW_BYTES : PRODUCT_ROW_BYTES;
    size_t most_rows = direct ? DIRECT_ROWS : x.rows, most_cols = row_bytes / size;
    for (size_t first = 0; first < frequencies.cols; first += most_cols) {
        rfb_view panel = rfb_view_block(frequencies, 0, first, x.cols, min_size(most_cols, frequencies.cols - first));
        for (size_t row = 0; row < x.rows; row += most_rows) {
            rfb_view band = rfb_view_block(x, row, 0, min_size(most_rows, x.rows - row), x.cols);
            rfb_matrix tile = {scratch, band.rows, panel.cols, most_cols + CACHE_LINE / size, x.precision};
            if (direct)
                loops_for(x.precision)->pairwise(PAIR_DOT, 1, band, panel, tile);
            else
                rfb_gemm(1, band, RFB_PLAIN, panel, RFB_PLAIN, 0, tile);
            sink(state, row, first, tile);
        }
    }
}
