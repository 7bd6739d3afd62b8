/* Applies linear models of several widths to rows in one pass over their features. */
#ifndef LEARNERS_RIDGE_SCORES_H
#define LEARNERS_RIDGE_SCORES_H

#include "learners/ridge/ridge.h"

/* Receives one model's float64 scores for the rows from `first` on, and may add to that model's `sums`. */
typedef void (*score_reader)(const void *context, size_t first, rfb_view scores, double *sums);

/* `totals` gets `sum_count` sums for each model, added up in an order that only the shapes decide. Models that are
 * not solved are passed over. */
void score_rows(const rfb_map *map, const ridge_model *models, size_t count, rfb_view x, score_reader read,
                const void *context, double *totals, size_t sum_count);

#endif
