/* The frequencies that the descent starts from: scrambled Sobol points, whitened and turned onto principal axes. */
#ifndef METHODS_ADAPTIVE_START_H
#define METHODS_ADAPTIVE_START_H

#include "methods/adaptive/rows.h"

typedef struct {
    bool turn, whiten;
} start_parts;

/* Of one coordinate of a frequency, before any mixing factor. Whitening needs it finite. */
double start_variance(const rfb_kernel *kernel);
/* Draws `count` float64 frequencies into scratch memory. Only turning reads `rows`. */
rfb_status start_draw(const rfb_problem *problem, rfb_context *context, const row_sample *rows, start_parts parts,
                      size_t count, rfb_matrix *frequencies, rfb_error *error);
size_t start_bytes(start_parts parts, size_t count, size_t dim);

#endif
