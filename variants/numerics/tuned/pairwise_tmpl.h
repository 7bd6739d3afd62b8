/* Products and distances between all pairs of points, a tile of results at a time in registers. */
#include "numerics/tuned/simd.h"

enum { TILE_ROWS = 4, TILE_VECTORS = VECTOR_BYTES == 64 ? 4 : 2, TILE_COLS = TILE_VECTORS * LANES };

INLINE vector combine(pair_rule rule, real scale, vector so_far, real x, vector y)
{
    if (rule == PAIR_DOT)
        return so_far + x * y;
    vector difference = x - y;
    if (rule == PAIR_SQUARED_DISTANCE)
        return so_far + difference * difference;
    if (rule == PAIR_L1_DISTANCE)
        return so_far + magnitude(difference);
    difference *= scale;
    return so_far * (1 + difference * difference);
}

/* `rows` x `vectors` results from (row, col) on, keeping `lanes` of each vector. */
INLINE void pairwise_tile(pair_rule rule, real scale, rfb_view x, rfb_view columns, rfb_matrix out, size_t row,
                          size_t col, size_t rows, size_t vectors, size_t lanes)
{
    vector results[TILE_ROWS * TILE_VECTORS];
    UNROLL
    for (size_t t = 0; t < rows * vectors; t++)
        results[t] = splat(rule == PAIR_CAUCHY ? 1 : 0);
    for (size_t k = 0; k < x.cols; k++) {
        const real *y = view_row(columns, k) + col;
        UNROLL
        for (size_t t = 0; t < rows * vectors; t++)
            results[t] = combine(rule, scale, results[t], view_row(x, row + t / vectors)[k],
                                 load(y + t % vectors * LANES, LANES));
    }
    UNROLL
    for (size_t t = 0; t < rows * vectors; t++)
        store(matrix_row(out, row + t / vectors) + col + t % vectors * LANES,
              rule == PAIR_CAUCHY ? 1 / results[t] : results[t], lanes);
}

INLINE void pairwise_strip(pair_rule rule, real scale, rfb_view x, rfb_view columns, rfb_matrix out, size_t col,
                           size_t vectors, size_t lanes)
{
    size_t row = 0;
    for (; row + TILE_ROWS <= out.rows; row += TILE_ROWS)
        pairwise_tile(rule, scale, x, columns, out, row, col, TILE_ROWS, vectors, lanes);
    for (; row < out.rows; row++)
        pairwise_tile(rule, scale, x, columns, out, row, col, 1, vectors, lanes);
}

INLINE void pairwise_by(pair_rule rule, real scale, rfb_view x, rfb_view columns, rfb_matrix out)
{
    size_t col = 0;
    for (; col + TILE_COLS <= out.cols; col += TILE_COLS)
        pairwise_strip(rule, scale, x, columns, out, col, TILE_VECTORS, LANES);
    for (; col < out.cols; col += LANES)
        pairwise_strip(rule, scale, x, columns, out, col, 1, min_size(LANES, out.cols - col));
}

static void pairwise(pair_rule rule, double scale, rfb_view x, rfb_view columns, rfb_matrix out)
{
    if (rule == PAIR_DOT)
        pairwise_by(PAIR_DOT, 1, x, columns, out);
    else if (rule == PAIR_SQUARED_DISTANCE)
        pairwise_by(PAIR_SQUARED_DISTANCE, 1, x, columns, out);
    else if (rule == PAIR_L1_DISTANCE)
        pairwise_by(PAIR_L1_DISTANCE, 1, x, columns, out);
    else
        pairwise_by(PAIR_CAUCHY, (real)scale, x, columns, out);
}

INLINE void transpose_from(rfb_view from, rfb_precision precision, rfb_matrix to)
{
    enum { BAND = 16 };
    from.precision = precision;
    for (size_t first = 0; first < from.rows; first += BAND)
        for (size_t j = 0; j < from.cols; j++)
            for (size_t i = first; i < min_size(first + BAND, from.rows); i++)
                matrix_row(to, j)[i] = (real)rfb_get(from, i, j);
}

static void transpose(rfb_view from, rfb_matrix to)
{
    if (from.precision == RFB_FLOAT64)
        transpose_from(from, RFB_FLOAT64, to);
    else
        transpose_from(from, RFB_FLOAT32, to);
}

/* |x - y|^2, or |x|^2 without y. */
INLINE real squared_distance(const real *x, const real *y, size_t dim)
{
    vector sum = {0};
    size_t k = 0;
    for (; k + LANES <= dim; k += LANES) {
        vector difference = load(x + k, LANES) - (y ? load(y + k, LANES) : splat(0));
        sum += difference * difference;
    }
    if (k < dim) {
        vector difference = load(x + k, dim - k) - (y ? load(y + k, dim - k) : splat(0));
        sum += difference * difference;
    }
    return sum_lanes(sum);
}

static void squared_norms(rfb_view x, void *norms)
{
    for (size_t i = 0; i < x.rows; i++)
        ((real *)norms)[i] = squared_distance(view_row(x, i), NULL, x.cols);
}

static void finish_distances(rfb_view x, rfb_view y, const void *x_norms, const void *y_norms, rfb_matrix out)
{
    /* A result below this share of the two norms has lost more than 8 bits, or 3 in float32. */
    const real least_share = BY_PRECISION(0x1p-8, 0x1p-3F);
    for (size_t i = 0; i < out.rows; i++) {
        real *row = matrix_row(out, i);
        for (size_t j = 0; j < out.cols; j += LANES) {
            size_t count = min_size(LANES, out.cols - j);
            vector norms = ((const real *)x_norms)[i] + load((const real *)y_norms + j, count);
            vector squares = norms + load(row + j, count), least = least_share * norms;
            /* Where a norm overflowed, the distance still may not. */
            squares = choose(magnitude(squares) < splat((real)INFINITY), squares, splat(-1));
            store(row + j, squares, count);
            if (any_greater(least, squares))
                for (size_t k = 0; k < count; k++)
                    if (least[k] > squares[k])
                        row[j + k] = squared_distance(view_row(x, i), view_row(y, j + k), x.cols);
        }
    }
}
