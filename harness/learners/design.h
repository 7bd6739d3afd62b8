/* The design matrix A = [Z, 1] of the training rows, for solvers that read it many times. Features are held as far as
 * the pass's spare memory goes, and the rest are computed again on each read, with the same bits. */
#ifndef LEARNERS_DESIGN_H
#define LEARNERS_DESIGN_H

#include "common/buffer.h"
#include "measure/pass.h"

typedef struct {
    const rfb_map *map;
    rfb_view x;
    size_t width; /* of Z. It starts as the map's, and may be set to any that the map serves. */

    /* Private. */
    size_t block_rows, chunk_rows;
    rfb_matrix held;     /* the unmixed features of the first rows */
    owned_matrix mixing; /* in float64, if the map has one */
} design_matrix;

design_matrix design_new(const sweep_pass *pass, const rfb_map *map);
void design_clear(design_matrix *design);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(design_matrix, design_clear)

/* May change `values`, which has a row for each row of A from `first` on. Threads call it side by side. */
typedef void (*row_step)(const void *context, size_t first, rfb_matrix values);

/* One read of A: values = A weights', then `step`, and then sums = values' A. The matrices are float64, with a row per
 * output and a column per column of A. Either may have NULL data, and without weights the values start as zeros. */
typedef struct {
    size_t outputs;
    rfb_view weights;
    row_step step;
    const void *context;
    rfb_matrix sums;
    /* NULL, or a mark per row and output. `step` must ignore the values without one, and leave them zero. */
    const bool *needed;
} design_product;

void design_multiply(const design_matrix *design, design_product product);

/* Adds each row i of A, times factors[i], to row groups[i] of `sums`, which it first clears. Rows whose factor is 0 are
 * passed over. No group may cross a multiple of design_chunk_rows, and there are at most DESIGN_MOST_CHUNKS chunks. */
void design_sum_groups(const design_matrix *design, const double *factors, const size_t *groups, rfb_matrix sums);
size_t design_chunk_rows(const design_matrix *design);
enum { DESIGN_MOST_CHUNKS = 128 };

/* Reading a held feature costs about as much as this many flops of a matrix product. */
enum { DESIGN_READ_COST = 40 };
/* Beyond a block of features, and without the held ones. */
memory_need design_memory(const sweep_pass *pass, double outputs);

#endif
