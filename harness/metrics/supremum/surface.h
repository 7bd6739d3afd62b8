/* A map's kernel error as a function with a gradient, in float64, on a box. Its coordinates are those of rows as the
 * map sees them: centred, and in column sigmas. */
#ifndef METRICS_SUPREMUM_SURFACE_H
#define METRICS_SUPREMUM_SURFACE_H

#include "common/buffer.h"

#include <rffbench/map.h>

/* What a point of the surface stands for. */
typedef enum {
    POINTS_ARE_PAIRS,       /* x, then y */
    POINTS_ARE_DIFFERENCES, /* x - y, on which alone the error of paired features depends */
    POINTS_ARE_DIAGONAL     /* x = y. K - K~ is positive semidefinite for Nystrom, so its largest entry is there. */
} point_meaning;

typedef struct {
    const rfb_kernel *kernel;
    point_meaning meaning;
    size_t width;          /* the features that it covers */
    size_t dim, variables; /* of a row, and of a point */
    double *low, *high;    /* the box, for each variable */
    double *farthest;      /* the largest magnitude of each coordinate of a row */
    size_t block_rows;     /* the most points that one call may evaluate */
    owned_matrix basis;    /* a frequency or a landmark in each row */
    /* A Fourier map's estimate is the envelopes times the sum over frequencies of
     * cosine_weight cos(w.x + phase) cos(w.y + phase) + sine_weight sin(w.x + phase) sin(w.y + phase). */
    double *phases, *cosine_weights, *sine_weights;
    /* Over differences, for each precision: the frequencies, and what turns their cosines and sines into the sum's
     * gradient and, in a last column, the sum. */
    owned_matrix frequencies[2], readout[2];
    owned_matrix mixing; /* Nystrom's */
} error_surface;

/* For the map's first `width` features, with x and y between the two rows of `box`. NULL for a map that is neither
 * Fourier features nor Nystrom. */
error_surface *surface_new(const rfb_map *map, size_t width, rfb_view box);
void surface_free(error_surface *surface);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(error_surface, surface_free)

void surface_point_of_pair(const error_surface *surface, const double *x, const double *y, double *point);
/* The two rows of `pair` get an x and a y of the box that have this point's error. */
void surface_pair_of_point(const error_surface *surface, const double *point, rfb_view box, rfb_matrix pair);

size_t surface_block_rows(size_t width);
size_t surface_scratch_bytes(size_t width, size_t dim);
/* Of one point, in the unit of rfb_cost. */
double surface_cost(const error_surface *surface, rfb_precision least);
/* The error at each point, and its gradient. `least` is the lowest precision that it may work in. */
void surface_evaluate(const error_surface *surface, rfb_precision least, rfb_view points, double *errors,
                      rfb_matrix gradients, void *scratch);

/* The three parts of a Fourier map's error, which is exp(log envelope) (sum - kernel). */
void fourier_sums(const error_surface *surface, rfb_precision least, rfb_view points, double *sums,
                  rfb_matrix gradients, void *scratch);
double fourier_log_envelope(const error_surface *surface, const double *point);
/* E cos(w.t) at t = x - y. Fills `gradient` unless it is NULL. `origin` holds d zeros. */
double fourier_kernel(const error_surface *surface, const double *t, const double *origin, double *gradient);

/* Fills `t` with the x - y of a Fourier map's point. */
void fourier_difference(const error_surface *surface, const double *point, double *t);
/* Turns the gradient of the sum at a point into that of sum - kernel, given the kernel's gradient in t. */
void fourier_subtract_gradient(const error_surface *surface, const double *kernel_gradient, double *gradient);

/* surface.c chooses between these. Reading gives false for a map of another kind. */
bool fourier_read(error_surface *surface, const rfb_map *map, size_t width);
void fourier_evaluate(const error_surface *surface, rfb_precision least, rfb_view points, double *errors,
                      rfb_matrix gradients, void *scratch);
bool nystrom_read(error_surface *surface, const rfb_map *map, size_t width);
void nystrom_evaluate(const error_surface *surface, rfb_view points, double *errors, rfb_matrix gradients,
                      void *scratch);

#endif
