/* The D that a variant needs to reach a target error. */
#ifndef STATS_TARGET_H
#define STATS_TARGET_H

#include "stats/study.h"

/* The options' target. By default, the baseline's mean at its largest D, or without a baseline the worst variant's.
 * NaN if that is at the rounding floor, or if the panel is unranked. */
double panel_target(const study *self, const study_panel *panel, column_id column);

typedef enum { NEED_INTERPOLATED, NEED_AT_MOST, NEED_MORE_THAN, NEED_UNKNOWN } need_kind;

/* Nothing is extrapolated, since errors level off: outside the grid, the value is the grid's nearer end. */
typedef struct {
    need_kind kind;
    interval width; /* where the ends of the mean's intervals cross the target; NaN if that is outside the grid */
} width_need;

/* From the estimable cells; unknown if there are none, or if the target is NaN or at the rounding floor. */
width_need series_need(const study_series *series, column_id column, double target);

#endif
