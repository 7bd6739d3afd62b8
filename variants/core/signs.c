/* A map's signs, and its estimate of the kernel with or without them. */
#include "core/map_private.h"
#include "numerics/loops.h"
#include "numerics/sizes.h"

#include <cblas.h>
#include <math.h>
#include <rffbench/linalg.h>

rfb_view rfb_map_signs(const rfb_map *map)
{
    return rfb_map_array(map, RFB_SIGNS_ARRAY);
}

rfb_matrix rfb_map_add_signs(rfb_map *map)
{
    rfb_matrix signs = rfb_map_add_array(map, RFB_SIGNS_ARRAY, 1, map->problem.width, map->problem.precision);
    for (size_t j = 0; signs.data && j < signs.cols; j++)
        rfb_set(signs, 0, j, 1);
    return signs;
}

rfb_status map_check_signs(const rfb_map *map, rfb_error *error)
{
    rfb_view signs = rfb_map_signs(map);
    if (!signs.data)
        return RFB_OK;
    if (!rfb_map_has_array(map, RFB_SIGNS_ARRAY, 1, map->problem.width))
        return rfb_fail(error, RFB_INVALID, "a map's signs must be one row of D values in its precision");
    for (size_t j = 0; j < signs.cols; j++)
        if (fabs(rfb_get(signs, 0, j)) != 1)
            return rfb_fail(error, RFB_INVALID, "the sign of column %zu is %g, not +1 or -1", j + 1,
                            rfb_get(signs, 0, j));
    return RFB_OK;
}

double rfb_map_estimate(const rfb_map *map, const double *zx, const double *zy, size_t width)
{
    rfb_view signs = rfb_map_signs(map);
    if (!signs.data)
        return cblas_ddot((int)width, zx, 1, zy, 1);
    double sum = 0;
    for (size_t j = 0; j < width; j++)
        sum += rfb_get(signs, 0, j) * zx[j] * zy[j];
    return sum;
}

/* The signs are multiplied into a piece of zx this large at a time. */
enum { PIECE_ROWS = 64, PIECE_COLS = 128 };

void rfb_map_estimate_matrix(const rfb_map *map, size_t first, rfb_view zx, rfb_view zy, double keep, rfb_matrix out)
{
    rfb_view signs = rfb_map_signs(map);
    if (!signs.data || !zx.cols) {
        rfb_gemm(1, zx, RFB_PLAIN, zy, RFB_TRANSPOSED, keep, out);
        return;
    }
    _Alignas(CACHE_LINE) char room[sizeof(double[PIECE_ROWS + 1][PIECE_COLS])];
    for (size_t col = 0; col < zx.cols; col += PIECE_COLS) {
        size_t cols = min_size(PIECE_COLS, zx.cols - col);
        rfb_matrix pieces = rfb_matrix_of(room, PIECE_ROWS + 1, cols, zx.precision);
        rfb_matrix factors = rfb_matrix_block(pieces, PIECE_ROWS, 0, 1, cols);
        rfb_copy_scaled(rfb_view_block(signs, 0, first + col, 1, cols), 1, factors);
        for (size_t row = 0; row < zx.rows; row += PIECE_ROWS) {
            rfb_matrix piece = rfb_matrix_block(pieces, 0, 0, min_size(PIECE_ROWS, zx.rows - row), cols);
            for (size_t i = 0; i < piece.rows; i++)
                loops_for(zx.precision)
                    ->multiply(rfb_view_block(zx, row + i, col, 1, cols).data, factors.data,
                               rfb_matrix_block(piece, i, 0, 1, cols).data, cols);
            rfb_gemm(1, rfb_as_view(piece), RFB_PLAIN, rfb_view_block(zy, 0, col, zy.rows, cols), RFB_TRANSPOSED,
                     col ? 1 : keep, rfb_matrix_block(out, row, 0, piece.rows, out.cols));
        }
    }
}
