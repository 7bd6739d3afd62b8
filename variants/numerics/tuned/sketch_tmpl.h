/* Loops that send values to hashed columns. */
#include "numerics/tuned/simd.h"

static void fill(rfb_matrix values, double value)
{
    for (size_t i = 0; i < values.rows; i++)
        for (size_t j = 0; j < values.cols; j++)
            matrix_row(values, i)[j] = (real)value;
}

static void scatter_add(rfb_view x, const void *weights, const uint32_t *columns, rfb_matrix out)
{
    for (size_t i = 0; i < x.rows; i++) {
        const real *from = view_row(x, i);
        real *to = matrix_row(out, i);
#pragma GCC unroll 4
        for (size_t j = 0; j < x.cols; j++)
            to[columns[j]] += ((const real *)weights)[j] * from[j];
    }
}

static void sketch_products(rfb_view x, rfb_view weights, const uint32_t *columns, rfb_matrix out, void *scratch)
{
    size_t count = x.cols + 1;
    real *first = scratch, *second = first + count;
    for (size_t row = 0; row < x.rows; row++) {
        real *to = memset(matrix_row(out, row), 0, out.cols * sizeof *to);
        for (size_t j = 0; j < count; j++) {
            real value = j < x.cols ? view_row(x, row)[j] : 1;
            first[j] = view_row(weights, 0)[j] * value;
            second[j] = view_row(weights, 1)[j] * value;
        }
        for (size_t i = 0; i < count; i++) {
            real factor = first[i];
            size_t start = columns[i];
#pragma GCC unroll 4
            for (size_t j = 0; j < count; j++) {
                /* Unless the sum passes the width, the unsigned difference is the larger. */
                size_t sum = start + columns[count + j];
                to[min_size(sum, sum - out.cols)] += factor * second[j];
            }
        }
    }
}

static void scatter_multiply(rfb_view factors, const uint32_t *columns, rfb_matrix out)
{
    for (size_t i = 0; i < factors.rows; i++) {
        const real *from = view_row(factors, i);
        real *to = matrix_row(out, i);
#pragma GCC unroll 4
        for (size_t j = 0; j < factors.cols; j++)
            to[columns[j]] *= from[j];
    }
}

/* Adding this to a number rounds it, and leaves the integer in the lowest 32 bits. In float64 the other 32 then change
 * only for a number too large for those. So both precisions hash a bin alike, and no size of bin number is lost. */
static const real ROUNDER = BY_PRECISION(0x1.8p52 + 0x1p31, 0x1.8p23F);

typedef uint32_t vector_words __attribute__((vector_size(VECTOR_BYTES)));
enum { BIN_ROWS = 4, BIN_VECTORS = 2, BIN_RUN = 128, WORDS_PER_REAL = sizeof(real) / sizeof(uint32_t) };

/* For `rows` rows and the next few grids, the sum over coordinates of the bin's number times the multiplier. */
INLINE void sum_bins(const rfb_grids *grids, rfb_view x, size_t rows, size_t first, uint32_t *sums)
{
    vector_words totals[BIN_ROWS * BIN_VECTORS] = {0};
    uint32_t multipliers = 0;
    for (size_t k = 0; k < x.cols; k++) {
        const real *scales = view_row(grids->scales, k) + first, *shifts = view_row(grids->shifts, k) + first;
        multipliers += grids->multipliers[k];
        UNROLL
        for (size_t t = 0; t < rows * BIN_VECTORS; t++) {
            size_t at = t % BIN_VECTORS * LANES;
            vector place = view_row(x, t / BIN_VECTORS)[k] * load(scales + at, LANES) + load(shifts + at, LANES);
            totals[t] += (vector_words)(place + ROUNDER) * grids->multipliers[k];
        }
    }
    UNROLL
    for (size_t t = 0; t < rows * BIN_VECTORS; t++) {
        vector_words total = totals[t] - (vector_words)splat(ROUNDER) * multipliers;
        memcpy(sums + (t / BIN_VECTORS * BIN_RUN + t % BIN_VECTORS * LANES) * WORDS_PER_REAL, &total, sizeof total);
    }
}

/* The finaliser of Appleby's MurmurHash3. */
INLINE uint32_t mix_bits(uint32_t bits)
{
    bits = (bits ^ bits >> 16) * 0x85ebca6bU;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
    return bits ^ bits >> 16;
}

INLINE void add_hashed(const rfb_grids *grids, size_t first, size_t count, const uint32_t *sums, bool one_column_each,
                       real *z)
{
    uint32_t columns[BIN_RUN];
    real values[BIN_RUN], weight = (real)(1 / sqrt((double)grids->count));
    for (size_t g = 0; g < count; g++) {
        uint32_t hash = mix_bits(grids->keys[first + g] + BY_PRECISION(sums[2 * g] + sums[2 * g + 1], sums[g]));
        real value = weight * (real)(1 - 2 * (int32_t)(hash & 1));
        if (one_column_each) {
            z[first + g] += value;
        } else {
            columns[g] = grids->starts[first + g] + (uint32_t)((uint64_t)hash * grids->widths[first + g] >> 32);
            values[g] = value;
        }
    }
    if (one_column_each)
        return;
#pragma GCC unroll 4
    for (size_t g = 0; g < count; g++)
        z[columns[g]] += values[g];
}

INLINE void bin_rows(const rfb_grids *grids, rfb_view x, rfb_matrix z, size_t row, size_t rows, size_t first)
{
    uint32_t sums[BIN_ROWS * BIN_RUN * WORDS_PER_REAL];
    size_t count = min_size(BIN_RUN, grids->count - first);
    for (size_t g = 0; g < count; g += BIN_VECTORS * LANES)
        sum_bins(grids, rfb_view_block(x, row, 0, rows, x.cols), rows, first + g, sums + g * WORDS_PER_REAL);
    for (size_t i = 0; i < rows; i++) {
        const uint32_t *own = sums + i * BIN_RUN * WORDS_PER_REAL;
        if (grids->count == z.cols)
            add_hashed(grids, first, count, own, true, matrix_row(z, row + i));
        else
            add_hashed(grids, first, count, own, false, matrix_row(z, row + i));
    }
}

static void add_bins(const rfb_grids *grids, rfb_view x, rfb_matrix z)
{
    for (size_t first = 0; first < grids->count; first += BIN_RUN) {
        size_t row = 0;
        for (; row + BIN_ROWS <= x.rows; row += BIN_ROWS)
            bin_rows(grids, x, z, row, BIN_ROWS, first);
        for (; row < x.rows; row++)
            bin_rows(grids, x, z, row, 1, first);
    }
}
