/* The comparison behind uniform_error, for a metric that goes on from its worst pairs. */
#ifndef METRICS_KERNEL_ERROR_H
#define METRICS_KERNEL_ERROR_H

#include "measure/metric.h"

#include <rffbench/linalg.h>

typedef struct {
    size_t x, y; /* rows of the evaluation points */
} point_pair;

/* The pairs of evaluation points are cut into this many tiles. */
size_t kernel_error_tile_count(const sweep_pass *pass);
/* Fills the zeroed `totals`, one per width. Unless it is NULL, `worst` gets each tile's worst pair, width by width. */
void kernel_error_compare(const measurement *given, rfb_gap *totals, point_pair *worst);

/* What that takes, as in a metric_method. */
memory_need kernel_error_memory(const sweep_stage *stage, size_t width);
double kernel_error_prepare_cost(const sweep_stage *stage);
double kernel_error_cost(const sweep_pass *pass);

#endif
