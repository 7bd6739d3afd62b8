/* The parts of the adaptive variant: its batches of rows, its start and its descent. */
#ifndef METHODS_ADAPTIVE_ADAPTIVE_H
#define METHODS_ADAPTIVE_ADAPTIVE_H

#include "methods/descent/descent.h"

/* Draws batches of the fitted rows. Most of the error lies in rows far from the mean, so those come up more often.
 * Each is blended with another row, so that a fit to a few rows does not learn them by heart. */
typedef struct {
    const row_sample *rows;
    rfb_rng rng;
    rfb_urn chances;
    rfb_matrix other;
    double typical_norm; /* the median distance from the mean */
} row_picker;

enum { LARGEST_BATCH = 192 };

/* Picks among the first `most` fitted rows. Returns false if scratch memory runs out. */
bool row_picker_new(const row_sample *rows, rfb_context *context, size_t most, row_picker *picker);
size_t row_picker_bytes(const rfb_problem *problem);
/* Fills the float64 rows of `out`, less the mean: at most LARGEST_BATCH, and no more than it picks among. */
void row_picker_draw(row_picker *picker, rfb_matrix out);

typedef struct {
    bool turn, whiten;
} start_parts;

/* Of one coordinate of a frequency, before any mixing factor. Whitening needs it finite. */
double start_variance(const rfb_kernel *kernel);
/* Draws `count` float64 frequencies into scratch memory. Only turning reads `rows`. */
rfb_status start_draw(const rfb_problem *problem, rfb_context *context, const row_sample *rows, start_parts parts,
                      size_t count, rfb_matrix *frequencies, rfb_error *error);
size_t start_bytes(start_parts parts, size_t count, size_t dim);
/* The cost of whitening and turning. */
double start_cost(start_parts parts, size_t count, size_t dim);

typedef struct {
    const row_sample *rows;
    size_t steps;
    bool move;      /* the frequencies as well as their weights */
    rfb_view rival; /* other frequencies to start from if their error is lower, or NULL data */
} descent_options;

/* Improves float64 `frequencies` and `weights`, the latter 1 each at first. It keeps the start unless the
 * error falls on the held rows, and so also when those are too few to tell. */
rfb_status descent_run(const rfb_problem *problem, rfb_context *context, const descent_options *options,
                       rfb_matrix frequencies, double *weights, rfb_error *error);
size_t descent_bytes(size_t count, size_t dim);
double descent_cost(const rfb_problem *problem, size_t steps, bool move);

#endif
