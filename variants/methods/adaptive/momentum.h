/* A float32 matrix of parameters that descends with momentum, in steps scaled by one running mean square. */
#ifndef METHODS_ADAPTIVE_MOMENTUM_H
#define METHODS_ADAPTIVE_MOMENTUM_H

#include "methods/adaptive/batch.h"

typedef struct {
    rfb_matrix values, direction, velocity;
    double mean_square, steps;
} momentum;

/* The values start at 0. Returns false if scratch memory runs out. */
bool momentum_new(rfb_context *context, size_t rows, size_t cols, momentum *block);
/* Steps against `direction`, whose size is the root mean square of `effect`. A steady direction gives a step of size
 * `rate`. */
void momentum_step(momentum *block, rfb_matrix effect, double rate);

#endif
