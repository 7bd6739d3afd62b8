/* The gradients of kernels. */
#ifndef RFFBENCH_GRADIENT_H
#define RFFBENCH_GRADIENT_H

#include <rffbench/kernel.h>

RFB_BEGIN_DECLS

/* Adds `weight` times the gradient of k(x, y) in x to `gradient`. A kink, such as the Laplacian's, has the slope 0. */
void rfb_kernel_add_gradient(const rfb_kernel *kernel, const double *x, const double *y, size_t dim, double weight,
                             double *gradient);

RFB_END_DECLS

#endif
