/* Runs a check of one tuned loop on every instruction set that this CPU has, in each precision, at awkward sizes. */
#ifndef TESTS_LOOP_RIG_H
#define TESTS_LOOP_RIG_H

#include "core/arena.h"
#include "numerics/loops.h"

#include <criterion/criterion.h>
#include <math.h>

typedef struct {
    const vector_loops *loops;
    const char *set;
    rfb_precision precision;
    double epsilon; /* of that precision */
    size_t rows, cols;
    rfb_rng rng;
    memory_arena memory; /* lasts for one check */
} loop_rig;

void for_each_loop_size(void (*check)(loop_rig *rig));

/* Uniform values in a misaligned matrix, amid numbers that would spoil any result that read them. */
rfb_matrix rig_values(loop_rig *rig, size_t rows, size_t cols, rfb_precision precision, double low, double high);
/* The same in the rig's precision, from -1 to 1. */
rfb_matrix rig_matrix(loop_rig *rig, size_t rows, size_t cols);
rfb_matrix rig_copy(loop_rig *rig, rfb_matrix from);

static inline double at(rfb_matrix matrix, size_t row, size_t col)
{
    return rfb_get(rfb_as_view(matrix), row, col);
}

/* The element is `expected` within `roundings` epsilons. At the last one, nothing around the matrix was written. */
void rig_expect(const loop_rig *rig, rfb_matrix found, size_t row, size_t col, double expected, double roundings);

#endif
