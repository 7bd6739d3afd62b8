/* Distances and the terms of rffbench/theory.h over all pairs of some rows, a tile at a time. */
#ifndef METRICS_PAIRS_H
#define METRICS_PAIRS_H

#include "measure/metric.h"

#include <rffbench/theory.h>

/* Gets the values for the rows from `first_row` on against those from `first_col` on. Only tiles on and above the
 * diagonal are visited, in order, and one on the diagonal is whole. */
typedef void pair_visitor(void *context, size_t first_row, size_t first_col, rfb_view tile);

/* Between the evaluation points, in the kernel's own norm and in column sigmas. */
void pairs_visit_distances(const sweep_stage *stage, pair_visitor *visit, void *context);
double pairs_diameter(const sweep_stage *stage);
/* The memory of one visit to those points, and the cost of the three or so that a metric makes. */
size_t pairs_bytes(const sweep_stage *stage);
double pairs_cost(const sweep_stage *stage);

typedef struct {
    double sum, largest; /* over all ordered pairs */
} pair_totals;

/* A visitor whose context is a zeroed pair_totals. */
pair_visitor pairs_add_up;

/* The terms over some rows. The first pass whose variant needs one computes it for the others. */
typedef struct {
    rfb_view rows;
    pair_visitor *visit; /* its context is a zeroed pair_totals */
    double side;         /* a term's value is its sum over the square of this */
    struct cached_term {
        gsize ready;
        pair_totals totals;
    } cached[2][RFB_TERM_COUNT]; /* for rows as they are, and centred */
} pair_terms;

pair_totals pairs_term(const measurement *given, const pair_terms *terms, rfb_theory_term term);
/* The variance that theory predicts at one width; NaN without a formula. */
double theory_variance(const measurement *given, size_t width, const pair_terms *terms);

#endif
