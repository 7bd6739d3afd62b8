/* The two searches of an error surface. Each is limited by a count of work, so its result is the same on every run. */
#ifndef METRICS_SUPREMUM_SEARCH_H
#define METRICS_SUPREMUM_SEARCH_H

#include "metrics/supremum/surface.h"

/* The largest |error| found so far, and where. */
typedef struct {
    double height, *point;
} summit;

/* Climbs |error| from the points `starts`, and from many random ones. */
void ascend(const error_surface *surface, rfb_view starts, rfb_rng rng, summit *best);
/* What that takes at most, given the number of variables and the cost of one point. */
double ascent_bytes(size_t variables);
double ascent_cost(size_t variables, double point_cost);

/* Whether the surface is a Fourier map's, with few enough variables to try a bound. */
bool bound_applies(const error_surface *surface);
/* A proven bound on the |error| of features computed in this precision, or NaN if the work runs out first. It raises
 * `best` where it comes upon a higher point. */
double bound_prove(const error_surface *surface, rfb_precision precision, summit *best);
/* How far rounding may move the error at a point whose log envelope is this. */
double bound_rounding(const error_surface *surface, rfb_precision precision, double log_envelope);

#endif
