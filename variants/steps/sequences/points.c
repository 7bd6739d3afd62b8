/* Sobol and Halton points: GSL's in as many dimensions as it has, and our own beyond. */
#include "steps/sequences/points.h"

#include "numerics/sizes.h"

#include <gsl/gsl_qrng.h>
#include <string.h>

/* pack_joe_kuo.py describes this table. */
extern const unsigned char embedded_joe_kuo_bin[];

enum { POLYNOMIAL_BITS = 19, BITS = 30 /* of an index, which is below RFB_MAX_COLUMNS */ };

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

static size_t next_prime(size_t after)
{
    for (size_t candidate = after + 1;; candidate++) {
        size_t divisor = 2;
        while (divisor * divisor <= candidate && candidate % divisor != 0)
            divisor++;
        if (divisor * divisor > candidate)
            return candidate;
    }
}

static void halton_points(const size_t *bases, rfb_matrix points)
{
    for (size_t i = 0; i < points.rows; i++)
        for (size_t j = 0; j < points.cols; j++) {
            size_t reversed = 0, scale = 1;
            for (size_t rest = i; rest > 0; rest /= bases[j], scale *= bases[j])
                reversed = reversed * bases[j] + rest % bases[j];
            rfb_matrix_row(points, i)[j] = (double)reversed / (double)scale;
        }
}

static bool gsl_points(const gsl_qrng_type *type, rfb_matrix points)
{
    gsl_qrng *generator = gsl_qrng_alloc(type, (unsigned)points.cols);
    if (!generator)
        return false;
    /* GSL starts at index 1, and without the origin no prefix is balanced. */
    memset(points.data, 0, points.cols * sizeof(double));
    for (size_t i = 1; i < points.rows; i++)
        gsl_qrng_get(generator, rfb_matrix_row(points, i));
    gsl_qrng_free(generator);
    return true;
}

bool unscrambled_points(rfb_sequence_kind kind, size_t *bases, rfb_matrix points)
{
    for (size_t j = 0; j < points.cols; j++)
        bases[j] = kind == RFB_SEQUENCE_HALTON && j > 0 ? next_prime(bases[j - 1]) : 2;
    const gsl_qrng_type *type = kind == RFB_SEQUENCE_SOBOL ? gsl_qrng_sobol : gsl_qrng_halton;
    if (points.cols <= type->max_dimension)
        return gsl_points(type, points);
    if (kind == RFB_SEQUENCE_SOBOL)
        joe_kuo_points(points);
    else
        halton_points(bases, points);
    return true;
}
