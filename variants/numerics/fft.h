/* Fast Fourier transforms of arrays that are aligned to a cache line. None is normalised. */
#ifndef NUMERICS_FFT_H
#define NUMERICS_FFT_H

#include <rffbench/matrix.h>
#include <stdbool.h>

/* What a plan takes, besides tables that grow with its length. */
enum { FFT_PLAN_BYTES = 1 << 16 };

/* The next length that has no prime factor above 7, on which FFTW is fast. */
size_t fft_length(size_t least);

/* A plan for `runs` transforms, one after the other, of `points` real or complex numbers. NULL if memory runs out. */
struct rfb_fft *fft_new(rfb_precision precision, size_t points, size_t runs, bool real);
void fft_free(struct rfb_fft *plan);

/* Both may overwrite `in`. The spectrum of real numbers has points / 2 + 1 complex ones. */
void fft_forward(const struct rfb_fft *plan, void *in, void *out);
void fft_backward(const struct rfb_fft *real_plan, void *in, void *out);

#endif
