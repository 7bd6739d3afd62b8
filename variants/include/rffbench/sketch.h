/* Steps for maps that hash: sending values to columns, convolving rows, and finding the bins of grids.
 * The operands of one call, `weights` included, share a precision. */
#ifndef RFFBENCH_SKETCH_H
#define RFFBENCH_SKETCH_H

#include <rffbench/matrix.h>
#include <stdbool.h>
#include <stdint.h>

RFB_BEGIN_DECLS

void rfb_fill(rfb_matrix values, double value);
/* In each row, out[columns[j]] += weights[j] x[j], which with random signs for weights is a count sketch. */
void rfb_scatter_add(rfb_view x, const void *weights, const uint32_t *columns, rfb_matrix out);
/* Fills each row of `out` with the circular convolution of two count sketches of [x, 1], product by product. `weights`
 * and `columns` have a row of d + 1 for each sketch, and `scratch` holds 2 (d + 1) elements. */
void rfb_sketch_products(rfb_view x, rfb_view weights, const uint32_t *columns, rfb_matrix out, void *scratch);
/* In each row, out[columns[j]] *= factors[j]. */
void rfb_scatter_multiply(rfb_view factors, const uint32_t *columns, rfb_matrix out);

/* A plan for circular convolutions of any width, which threads may share. It is NULL if memory runs out. */
typedef struct rfb_convolver rfb_convolver;
rfb_convolver *rfb_convolver_new(size_t width, rfb_precision precision);
void rfb_convolver_free(rfb_convolver *convolver);
/* The scratch memory of rfb_convolve. A plan takes no more than that to make, or to keep. */
size_t rfb_convolver_bytes(size_t width, rfb_precision precision);
/* The time that `count` terms take, in flops of a matrix product. */
double rfb_convolver_cost(size_t width, size_t count);
/* Adds term number `index` to one row of zeros. */
typedef void rfb_convolution_term(const void *state, size_t index, rfb_matrix row);
/* Fills the one row of `out` with the convolution of `count` terms. `scratch` is aligned to 64 bytes. */
void rfb_convolve(const rfb_convolver *convolver, size_t count, rfb_convolution_term *term, const void *state,
                  rfb_matrix out, void *scratch);

enum { RFB_GRID_GROUP = 32 };

/* Grid g puts x in the bin whose coordinate k is scales[k][g] x[k] + shifts[k][g], rounded. */
typedef struct {
    size_t count;
    rfb_view scales, shifts;         /* their columns are `count`, rounded up to whole RFB_GRID_GROUPs */
    const uint32_t *multipliers;     /* for the hash: a random odd number for each coordinate ... */
    const uint32_t *keys;            /* ... and a random number for each grid */
    const uint32_t *starts, *widths; /* the run of columns that each grid's bins are hashed to */
} rfb_grids;

/* For each row and grid, adds 1 / sqrt(count) to z, with the sign and in the column that the bin is hashed to. */
void rfb_add_bins(const rfb_grids *grids, rfb_view x, rfb_matrix z);

RFB_END_DECLS

#endif
