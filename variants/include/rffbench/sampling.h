/* Ways to draw frequencies, points and training rows during `fit`. Their memory is the fit's scratch memory. */
#ifndef RFFBENCH_SAMPLING_H
#define RFFBENCH_SAMPLING_H

#include <rffbench/steps.h>

RFB_BEGIN_DECLS

/* Frequencies of a radial kernel whose directions are orthogonal within each run of d. */

typedef enum {
    RFB_NORMS_INDEPENDENT, /* each radius is a draw from the kernel's law */
    RFB_NORMS_FIXED,       /* each is rfb_kernel_fixed_radius, which biases a Fourier map */
    RFB_NORMS_COUPLED      /* neighbours take the quantiles u and 1 - u */
} rfb_orthogonal_norms;

/* Fills the float64 rows of `frequencies`. Fewer rows give a prefix, up to rounding. */
rfb_status rfb_orthogonal_draw(const rfb_kernel *kernel, rfb_context *context, rfb_orthogonal_norms norms,
                               rfb_matrix frequencies, rfb_error *error);
/* The scratch memory that it takes. */
size_t rfb_orthogonal_bytes(size_t dim);
/* The cost of `count` frequencies, beyond that of their random numbers. */
double rfb_orthogonal_cost(size_t count, size_t dim);

/* Scrambled low-discrepancy points, and frequencies that are the kernel's quantiles at those points. */

/* In the order of rfb_sequence_names, the choices of a parameter. */
typedef enum { RFB_SEQUENCE_SOBOL, RFB_SEQUENCE_HALTON } rfb_sequence_kind;
extern const char *const rfb_sequence_names[];

enum { RFB_SEQUENCE_MAX_COORDINATES = 21201 };

/* Fills each float64 row with a point that is uniform strictly inside the unit cube. Fewer rows give a prefix. */
rfb_status rfb_sequence_fill(rfb_sequence_kind kind, rfb_context *context, rfb_matrix points, rfb_error *error);
/* The scratch memory that it takes. */
size_t rfb_sequence_bytes(size_t count, size_t coordinates);

/* Frequency j is mixing[j] times row j of `coordinates`. */
typedef struct {
    rfb_matrix coordinates;
    double *mixing;
} rfb_quasi_draw;

/* rfb_dense_describe, with the sequences' limits and the memory of a draw. */
rfb_description rfb_quasi_describe(const rfb_problem *problem, rfb_fourier_form form, unsigned traits);
/* rfb_dense_cost, with the cost of a draw. */
rfb_cost rfb_quasi_cost(const rfb_problem *problem, rfb_fourier_form form);
/* Draws `count` frequencies into scratch memory. Fewer give a prefix. */
rfb_status rfb_quasi_draw_new(const rfb_problem *problem, rfb_context *context, rfb_sequence_kind kind, size_t count,
                              rfb_quasi_draw *draw, rfb_error *error);
/* Multiplies the mixing factors into the coordinates, which become the frequencies. */
rfb_matrix rfb_quasi_draw_mix(const rfb_quasi_draw *draw);

/* Random subsets of the training rows, for variants that adapt to the data. */

/* All of 0 to total - 1, starting with a uniform sample of `take` in random order; a smaller `take` gives a prefix.
 * It is scratch memory, or NULL if that runs out. */
size_t *rfb_sample_indices(rfb_context *context, size_t total, size_t take);

/* Draws indices in proportion to weights that may change. A draw and a change each take O(log count) time. */
typedef struct {
    size_t count;
    double *sums; /* a binary tree: node i is the sum of nodes 2i and 2i + 1, and the last `count` are the weights */
} rfb_urn;

/* Every weight starts at 0. `sums` is NULL if scratch memory runs out. */
rfb_urn rfb_urn_new(rfb_context *context, size_t count);
void rfb_urn_set(const rfb_urn *balls, size_t index, double weight);
/* The total must be positive. An index of weight 0 is never drawn. */
size_t rfb_urn_draw(const rfb_urn *balls, rfb_rng *rng);

static inline double rfb_urn_weight(const rfb_urn *balls, size_t index)
{
    return balls->sums[balls->count + index];
}

static inline double rfb_urn_total(const rfb_urn *balls)
{
    return balls->sums[1];
}

RFB_END_DECLS

#endif
