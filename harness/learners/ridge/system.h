/* Ridge's normal equations at any width, from one set of sums: a smaller width's Gram matrix is a leading block. */
#ifndef LEARNERS_RIDGE_SYSTEM_H
#define LEARNERS_RIDGE_SYSTEM_H

#include "learners/ridge/ridge.h"

typedef struct {
    const rfb_map *map;
    const ridge_options *options;
    size_t width, outputs;   /* the width is that of the sums */
    const double *shift;     /* taken off the targets first, so that a large mean costs no digits */
    rfb_precision precision; /* of the products in the sums */
    rfb_matrix sums;         /* from moments_of */
    void *work;              /* room for one Gram matrix */
} ridge_problem;

bool ridge_sums_are_finite(const ridge_problem *problem);
/* Whether the rounding errors of float32 products leave the fit as it is, at every lambda. */
bool ridge_sums_bear_float32(const ridge_problem *problem);
/* One model that stacks every lambda's outputs. `usable` gets whether each could be solved. */
ridge_model ridge_solve_all(const ridge_problem *problem, size_t width, bool *usable);
ridge_model ridge_solve(const ridge_problem *problem, size_t width, double lambda);

#endif
