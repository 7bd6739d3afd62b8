#include "stats/regime.h"

#include <math.h>
#include <stddef.h>

/* Random features have a variance near 1/D where k is near 0. So under this size of entry, zeros are the better
 * estimate up to D = 1,000. */
static const double LEAST_OFF_DIAGONAL = 0.03;
/* The Gaussian kernel comes under this at about 8 times the median distance. */
static const double LEAST_VARIATION = 0.01;

/* The error of an entry of K, relative to K's entries. These are well over the machine's epsilon, since a variant that
 * inverts a matrix adds a jitter, and levels off there. */
static const double ENTRY_FLOOR_FLOAT32 = 1e-5, ENTRY_FLOOR_FLOAT64 = 1e-8;

bool column_is_kernel_error(column_id column)
{
    return column_table[column].kind == KIND_ERROR && metric_set_has(KERNEL_ERROR_METRICS, column_table[column].metric);
}

const char *trivial_kernel(double off_diagonal, double variation)
{
    if (off_diagonal < LEAST_OFF_DIAGONAL)
        return "nearly the identity";
    return variation < LEAST_VARIATION ? "nearly constant" : NULL;
}

double rounding_floor(column_id column, bool in_float32, double kernel_rms)
{
    double relative = in_float32 ? ENTRY_FLOOR_FLOAT32 : ENTRY_FLOOR_FLOAT64;
    double absolute = isnan(kernel_rms) ? relative : relative * kernel_rms;
    switch (column) {
    case COLUMN_KERNEL_MSE:
        return absolute * absolute;
    case COLUMN_UNIFORM_ERROR: /* the largest of many */
        return 20 * absolute;
    case COLUMN_MMD_ERROR: /* a mean, in which errors cancel */
        return absolute / 100;
    case COLUMN_FROBENIUS_ERROR:
    case COLUMN_SPECTRAL_ERROR:
        return relative;
    case COLUMN_DELTA1:
    case COLUMN_DELTA2: /* divided by a small lambda */
        return 100 * relative;
    default:
        return NAN;
    }
}
