/* Sobol points from the direction numbers of Joe and Kuo (2008). pack_joe_kuo.py describes the table. */
#include "numerics/sizes.h"
#include "steps/sequences/sequence.h"

extern const unsigned char embedded_joe_kuo_bin[];

enum { POLYNOMIAL_BITS = 19, BITS = SEQUENCE_INDEX_BITS };

static uint32_t read_bits(size_t *position, int count)
{
    uint32_t value = 0;
    for (int bit = 0; bit < count; bit++, ++*position)
        value |= (uint32_t)(embedded_joe_kuo_bin[*position / 8] >> *position % 8 & 1) << bit;
    return value;
}

/* The next coordinate's first `count` direction numbers, as binary fractions of BITS digits. */
static void read_directions(size_t *position, int count, uint32_t directions[BITS])
{
    uint32_t polynomial = read_bits(position, POLYNOMIAL_BITS);
    int degree = 31 - __builtin_clz(polynomial);
    for (int k = 0; k < degree; k++)
        directions[k] = read_bits(position, k + 1) << (BITS - 1 - k);
    for (int k = degree; k < count; k++) {
        directions[k] = degree == 0 ? 1U << (BITS - 1 - k) : directions[k - degree] >> degree;
        for (int lag = 1; lag <= degree; lag++)
            if (polynomial >> (degree - lag) & 1)
                directions[k] ^= directions[k - lag];
    }
}

void joe_kuo_points(rfb_matrix points)
{
    int index_bits = 0;
    while ((size_t)1 << index_bits < points.rows)
        index_bits++;

    size_t position = 0;
    for (size_t first = 0; first < points.cols; first += SEQUENCE_STRIP) {
        size_t width = min_size(SEQUENCE_STRIP, points.cols - first);
        uint32_t directions[SEQUENCE_STRIP][BITS] = {0}, values[SEQUENCE_STRIP] = {0};
        for (size_t j = 0; j < width; j++)
            read_directions(&position, index_bits, directions[j]);
        for (size_t i = 0; i < points.rows; i++)
            for (size_t j = 0; j < width; j++) {
                if (i > 0)
                    values[j] ^= directions[j][__builtin_ctzll(i)];
                rfb_matrix_row(points, i)[first + j] = values[j] / (double)(1U << BITS);
            }
    }
}
