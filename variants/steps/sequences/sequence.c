/* Sobol and Halton points: GSL's in as many dimensions as it has, and our own beyond. */
#include "steps/sequences/sequence.h"

#include <gsl/gsl_qrng.h>
#include <string.h>

const char *const sequence_names[] = {"sobol", "halton", NULL};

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

size_t sequence_bytes(size_t count, size_t coordinates)
{
    /* The scrambler has a bit for each point and digit, and the j-th prime is below 16 j. */
    return count * (32 + SEQUENCE_STRIP * sizeof(double) + 2 * coordinates) + coordinates * sizeof(size_t) + 512;
}

rfb_status sequence_fill(sequence_kind kind, rfb_context *context, rfb_matrix points, rfb_error *error)
{
    size_t *bases = rfb_scratch(context, points.cols, sizeof *bases);
    if (!bases)
        return rfb_out_of_memory(error);
    for (size_t j = 0; j < points.cols; j++)
        bases[j] = kind == SEQUENCE_HALTON && j > 0 ? next_prime(bases[j - 1]) : 2;

    const gsl_qrng_type *type = kind == SEQUENCE_SOBOL ? gsl_qrng_sobol : gsl_qrng_halton;
    if (points.cols <= type->max_dimension) {
        if (!gsl_points(type, points))
            return rfb_out_of_memory(error);
    } else if (kind == SEQUENCE_SOBOL) {
        joe_kuo_points(points);
    } else {
        halton_points(bases, points);
    }
    return owen_scramble(context, bases, points, error);
}
