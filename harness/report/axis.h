/* An axis's range and ticks. They are chosen here because gnuplot's own leave a short log axis with one label or
 * none, cannot place a zero on it, and let labels collide. */
#ifndef REPORT_AXIS_H
#define REPORT_AXIS_H

#include "report/figure.h"

typedef struct {
    double at;
    const char *label;
} axis_tick;

typedef struct {
    bool log;
    double low, high;
    double zero;     /* where a log axis shows exact zeros, or NaN if there are none */
    GArray *ticks;   /* of axis_tick, for the caller to free */
    bool subdivided; /* each decade gets unlabelled ticks from 2 to 9 */
    bool slanted;    /* the labels are too long to stand side by side */
} axis_layout;

/* `room` is the length of the x axis, in the units of text_width. */
axis_layout axis_layout_x(const figure *self, double room);
axis_layout axis_layout_y(const figure *self);
/* The least of 1, 2 or 5 times a power of ten that reaches `least`. */
double axis_round_step(double least);

#endif
