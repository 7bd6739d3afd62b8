/* The hot loops. tuned/ holds their one source, which is built for each precision and instruction set.
 * Matrices and untyped arrays have the table's precision unless stated. */
#ifndef NUMERICS_LOOPS_H
#define NUMERICS_LOOPS_H

#include <rffbench/linalg.h>
#include <rffbench/sketch.h>
#include <rffbench/steps.h>
#include <stdint.h>

/* How the coordinates of two points combine into one number. */
typedef enum {
    PAIR_DOT,
    PAIR_SQUARED_DISTANCE,
    PAIR_L1_DISTANCE,
    PAIR_CAUCHY /* the product of 1 / (1 + (scale difference)^2) */
} pair_rule;

/* What turns a frequency's projection t into features: amplitude cos(scale t + phase), and in pairs the sine too.
 * Each array has an element a frequency, or is NULL to leave its part out. */
typedef struct {
    rfb_fourier_form form;
    const void *phases, *amplitudes, *scales;
} fourier_columns;

/* A function of s > 0, as one polynomial in [-1, 1] on each of the equal pieces of each octave from `low` to `high`.
 * From `high` on it is 0. */
enum { PIECE_BITS = 4, PIECE_TERMS = 8 };
typedef struct {
    double low, high;
    double (*below)(double s, double argument); /* gives the values under `low` */
    double argument;
    double pieces[][PIECE_TERMS];
} octave_table;

/* Tabulates a smooth function(s, argument) that decays to 0, from s = 2^-32 until it is under 1e-25.
 * Returns memory for free(), or NULL. */
octave_table *octave_table_new(double (*function)(double s, double argument), double argument);

/* `hadamard` works on a multiple of this many elements. */
enum { HADAMARD_GROUP = 128 };

typedef struct {
    /* `from` and `raw` are of either precision, here and in `transpose`. */
    void (*copy_scaled)(rfb_view from, double factor, rfb_matrix to);
    void (*add_scaled)(rfb_view from, double factor, rfb_matrix to);
    void (*standardise)(rfb_view raw, const double *centre, const double *sigmas, rfb_matrix out);
    rfb_gap (*measure_gap)(rfb_view estimate, double factor, rfb_view exact);
    bool (*all_finite)(rfb_view values);

    /* These replace each value v: by exp(scale v + offset), by its square root, by (scale v + offset)^degree, ... */
    void (*exp)(rfb_matrix values, double scale, double offset);
    void (*sqrt)(rfb_matrix values);
    void (*power)(rfb_matrix values, double scale, double offset, unsigned degree);
    /* ... by (1 + linear t + quadratic t^2) exp(-t) with t = sqrt(scale v), and by the table's value at scale v. */
    void (*damped_quadratic)(rfb_matrix values, double scale, double linear, double quadratic);
    void (*look_up)(rfb_matrix values, double scale, const octave_table *table);

    /* out[i][j] combines row i of x with column j of `columns`, whose rows are read up to a cache line too far. */
    void (*pairwise)(pair_rule rule, double scale, rfb_view x, rfb_view columns, rfb_matrix out);
    void (*transpose)(rfb_view from, rfb_matrix to);
    void (*squared_norms)(rfb_view x, void *norms);
    /* Turns -2 x_i.y_j into squared distances, given norms about the same origin. Where those cancel, it starts again
     * from the differences of x and y, which may have another origin. */
    void (*finish_distances)(rfb_view x, rfb_view y, const void *x_norms, const void *y_norms, rfb_matrix out);
    /* Turns the products of one unit row x with the unit rows y into the arc-cosine kernel of this degree, given
     * each row's factor |row|^degree. */
    void (*finish_arc_cosines)(unsigned degree, rfb_view x, rfb_view y, double x_factor, const void *y_factors,
                               rfb_matrix out);

    /* z = amplitude [t > 0] t^degree, for a degree up to 2. t is a projection times its scale, if there are scales. */
    void (*rectify)(unsigned degree, double amplitude, const void *scales, rfb_view projections, rfb_matrix z);
    /* Fills z from projections on the frequencies from `first` on. `row_factors` may be NULL. */
    void (*fourier)(const fourier_columns *columns, size_t first, rfb_view angles, const double *row_factors,
                    rfb_matrix z);

    /* out = H (diagonal * in) on each run of `length` elements, a power of two; H has entries +-1. `in` may be `out`.
     */
    void (*hadamard)(const void *in, const void *diagonal, void *out, size_t count, size_t length);
    void (*gather)(const void *in, const uint32_t *indices, void *out, size_t count);
    /* out = a * b, for `count` real numbers or `count` interleaved complex ones. `a` may be `out`. */
    void (*multiply)(const void *a, const void *b, void *out, size_t count);
    void (*multiply_complex)(const void *a, const void *b, void *out, size_t count);

    /* These are described in sketch.h. */
    void (*fill)(rfb_matrix values, double value);
    void (*scatter_add)(rfb_view x, const void *weights, const uint32_t *columns, rfb_matrix out);
    void (*sketch_products)(rfb_view x, rfb_view weights, const uint32_t *columns, rfb_matrix out, void *scratch);
    void (*scatter_multiply)(rfb_view factors, const uint32_t *columns, rfb_matrix out);
    void (*add_bins)(const rfb_grids *grids, rfb_view x, rfb_matrix z);
} vector_loops;

typedef struct {
    const char *name;
    bool (*is_supported)(void);
    const vector_loops *loops[2]; /* by precision */
} instruction_set;

/* Those of this build, best first; NULL past the last. */
const instruction_set *instruction_set_at(size_t index);
/* The best that the CPU runs and `cap` allows. NULL or empty allows any, and an unknown name only the portable one. */
const instruction_set *instruction_set_choose(const char *cap);

const vector_loops *loops_for(rfb_precision precision);

/* The decision behind rfb_better_blas_kernel, from OpenBLAS's core name and the CPU's best instruction set. */
const char *blas_kernel_for(const char *core, const char *cpu);

#endif
