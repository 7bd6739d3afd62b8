/* Metrics as configs, stages and passes hold them. measure/metric.h says what a metric is. */
#ifndef MEASURE_METRIC_LIST_H
#define MEASURE_METRIC_LIST_H

#include <stddef.h>

typedef struct metric_info metric_info;

/* In the order of the table of metrics. It ends with NULL. */
typedef const metric_info *const *metric_list;
#define NO_METRICS ((const metric_info *const[]){NULL})

/* A pass measures the metrics of one phase. Those of PHASE_TIME read a clock, so they come after all others, with one
 * width per pass and nothing else running. */
typedef enum { PHASE_MEASURE, PHASE_TIME, PHASE_COUNT } metric_phase;

#endif
