/* The kernel error of a weighted set of frequencies on a batch of rows, and its gradient.
 * All of it is float32, whatever the map's precision: the batch's sampling noise dwarfs that rounding. */
#ifndef METHODS_ADAPTIVE_BATCH_H
#define METHODS_ADAPTIVE_BATCH_H

#include <rffbench/variant.h>

typedef struct {
    /* `x`, the kernel and the frequencies are in this unit of length: a power of 2 near sigma, so that squares stay
     * within float32's range. */
    double unit;
    rfb_kernel kernel;
    /* The caller's: d x m and 1 x m. Frequency j's features are amplitudes[j] times its cosine and sine. */
    rfb_matrix frequencies, amplitudes;
    rfb_matrix rows, x; /* the caller fills the float64 `rows` */
    rfb_matrix angles, features, errors, pulls;
    double *sizes, *sorted; /* a number a row */
    void *scratch;
} batch;

/* Zeroed float32 scratch memory; the data is NULL if that runs out. */
rfb_matrix float_matrix(rfb_context *context, size_t rows, size_t cols);

static inline float *float_row(rfb_matrix matrix, size_t row)
{
    return (float *)matrix.data + row * matrix.stride;
}

/* Returns false if scratch memory runs out. */
bool batch_new(const rfb_kernel *kernel, rfb_context *context, rfb_matrix frequencies, rfb_matrix amplitudes,
               size_t rows, batch *work);
size_t batch_bytes(size_t rows, size_t count, size_t dim);

/* Fills `x` and `features` from `rows`. */
void batch_load(const batch *work);
/* Then fills `errors`, the approximate kernel matrix less the exact one, and returns their sum of squares. */
double batch_errors(const batch *work);
/* Then gives the gradient of that sum, up to a factor: by the weights, and by the angles, whose place it takes. The
 * influence of outlying rows is capped. */
void batch_gradient(const batch *work, float *by_weights);

#endif
