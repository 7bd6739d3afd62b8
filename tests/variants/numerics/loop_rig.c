#include "loop_rig.h"

#include "numerics/sizes.h"

#include <float.h>

/* Odd, and over a cache line of either precision. */
enum { MARGIN = 17 };

static const double FILLER = 0x1p100;

void for_each_loop_size(void (*check)(loop_rig *rig))
{
    /* Around each multiple of a vector's lanes and of a tile's side. */
    static const size_t lengths[] = {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 129, 257};
    const instruction_set *set;
    for (size_t s = 0; (set = instruction_set_at(s)); s++)
        for (rfb_precision precision = RFB_FLOAT64; precision <= RFB_FLOAT32 && set->is_supported(); precision++)
            for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
                loop_rig rig = {.loops = set->loops[precision],
                                .set = set->name,
                                .precision = precision,
                                .epsilon = precision == RFB_FLOAT64 ? DBL_EPSILON : FLT_EPSILON,
                                .rows = 1 + i * 4 % 19,
                                .cols = lengths[i],
                                .rng = rfb_rng_stream(i, 0, "test", "loops")};
                check(&rig);
                arena_release(&rig.memory);
            }
}

rfb_matrix rig_values(loop_rig *rig, size_t rows, size_t cols, rfb_precision precision, double low, double high)
{
    size_t count = MARGIN + rows * (cols + MARGIN);
    rfb_matrix whole = rfb_matrix_of(arena_take(&rig->memory, 1, count, sizeof(double)), 1, count, precision);
    for (size_t i = 0; i < count; i++)
        rfb_set(whole, 0, i, FILLER);
    rfb_matrix matrix = rfb_matrix_block(whole, 0, MARGIN, rows, cols);
    matrix.stride = cols + MARGIN;
    for (size_t i = 0; i < rows * cols; i++)
        rfb_set(matrix, i / cols, i % cols, low + (high - low) * rfb_rng_uniform(&rig->rng));
    return matrix;
}

rfb_matrix rig_matrix(loop_rig *rig, size_t rows, size_t cols)
{
    return rig_values(rig, rows, cols, rig->precision, -1, 1);
}

rfb_matrix rig_copy(loop_rig *rig, rfb_matrix from)
{
    rfb_matrix copy = rig_values(rig, from.rows, from.cols, from.precision, 0, 0);
    for (size_t i = 0; i < from.rows; i++)
        for (size_t j = 0; j < from.cols; j++)
            rfb_set(copy, i, j, at(from, i, j));
    return copy;
}

static bool margins_are_intact(rfb_matrix matrix)
{
    matrix.data = (char *)matrix.data - MARGIN * rfb_element_size(matrix.precision);
    for (size_t i = 0; i <= matrix.rows; i++)
        for (size_t j = 0; j < MARGIN; j++)
            if (at(matrix, i, j) != FILLER)
                return false;
    return true;
}

/* Criterion reports even an assertion that holds, which is too slow for each element. */
void rig_expect(const loop_rig *rig, rfb_matrix found, size_t row, size_t col, double expected, double roundings)
{
    double value = at(found, row, col);
    bool close = value == expected || fabs(value - expected) <= roundings * rig->epsilon;
    if (close && (row + 1 < found.rows || col + 1 < found.cols))
        return;
    const char *precision = rfb_precision_name(rig->precision);
    cr_assert(close, "%s %s, %zu x %zu: (%zu, %zu) is %.17g, not %.17g", rig->set, precision, found.rows, found.cols,
              row, col, value, expected);
    cr_assert(margins_are_intact(found), "%s %s writes outside %zu x %zu", rig->set, precision, found.rows, found.cols);
}
