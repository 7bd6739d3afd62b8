/* The training rows as the fit uses them: in random order, centred, and with some held back to judge the result. */
#ifndef METHODS_ADAPTIVE_ROWS_H
#define METHODS_ADAPTIVE_ROWS_H

#include "steps/sample.h"

typedef struct {
    const rfb_rows *train;
    const size_t *held, *fitted; /* two disjoint uniform samples, as indices of training rows */
    size_t held_count, fitted_count;
    double *mean;
    double reach; /* a row further out is read as the centre, or it alone would decide the mean and the axes */
} row_sample;

/* Returns false if scratch memory runs out. */
bool row_sample_new(const rfb_problem *problem, rfb_context *context, row_sample *rows);
size_t row_sample_bytes(const rfb_problem *problem);

/* Fills the float64 rows of `out` with those that `indices` names, less the mean. */
void row_sample_gather(const row_sample *rows, const size_t *indices, rfb_matrix out);

/* Draws batches of the fitted rows. Most of the error lies in rows far from the mean, so those come up more often.
 * Each is blended with another row, so that a fit to a few rows does not learn them by heart. */
typedef struct {
    const row_sample *rows;
    rfb_rng rng;
    urn chances;
    rfb_matrix other;
    double typical_norm; /* the median distance from the mean */
} row_picker;

enum { LARGEST_BATCH = 192 };

/* Picks among the first `most` fitted rows. Returns false if scratch memory runs out. */
bool row_picker_new(const row_sample *rows, rfb_context *context, size_t most, row_picker *picker);
/* Fills the float64 rows of `out`, less the mean: at most LARGEST_BATCH, and no more than it picks among. */
void row_picker_draw(row_picker *picker, rfb_matrix out);

#endif
