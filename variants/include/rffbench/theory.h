/* What theory predicts of a variant's error. Each variant states its own formulas in its `theory` hook. */
#ifndef RFFBENCH_THEORY_H
#define RFFBENCH_THEORY_H

#include <rffbench/steps.h>

RFB_BEGIN_DECLS

/* The variance of z(x).z(y) is a weighted sum of these terms. They depend on the kernel and the pair, and only their
 * weights on the variant and D, so one mean of a term over many pairs serves every variant, width and seed. With
 * t = x - y, each of the first three includes the factor e(x)^2 e(y)^2 of the kernel's envelope. */
typedef enum {
    RFB_TERM_COSINE,     /* Var cos(w.t) */
    RFB_TERM_PHASE,      /* 1/2, the variance of cos(w.(x + y) + 2b) over the phase b */
    RFB_TERM_ORTHOGONAL, /* Cov(cos(v.t), cos(w.t)) for orthogonal normal frequencies with independent lengths */
    RFB_TERM_POSITIVE,   /* the variance of one product of positive features */
    RFB_TERM_RECTIFIED,  /* the variance of one product of rectified features */
    RFB_TERM_COUNT
} rfb_theory_term;

struct rfb_theory {
    double weights[RFB_TERM_COUNT];
    /* Optional: gives what rfb_theory_uniform_bound returns. */
    double (*uniform_bound)(const rfb_problem *problem, double diameter, double cosine_variance);
};

/* The theory of Fourier features whose frequencies are independent, and of those that are orthogonal within each run
 * of d and have independent lengths. Both return false for a kernel that the formulas do not cover. */
bool rfb_independent_theory(const rfb_problem *problem, rfb_fourier_form form, rfb_theory *theory);
bool rfb_orthogonal_theory(const rfb_problem *problem, rfb_fourier_form form, rfb_theory *theory);

/* Fills the weights, or returns false where no formula applies. Every variant that has one is unbiased, so its
 * variance is its mean squared error. The problem's data is not read. */
bool rfb_theory_weights(const rfb_variant *variant, const rfb_problem *problem, double weights[RFB_TERM_COUNT]);

/* out[i][j] = the term at (x_i, y_j), in float64, for rows as the variant sees them. The term must be one that has a
 * weight other than zero under this kernel. `scratch` is aligned to 64 bytes and holds rfb_theory_scratch_bytes. */
void rfb_theory_term_matrix(rfb_theory_term term, const rfb_kernel *kernel, rfb_view x, rfb_view y, rfb_matrix out,
                            void *scratch);
size_t rfb_theory_scratch_bytes(size_t x_rows, size_t y_rows, size_t dim);

/* An upper bound on the expected largest error over a set of this Euclidean diameter, on which RFB_TERM_COSINE is at
 * most `cosine_variance` (Sutherland and Schneider, 2015). NaN where the bound does not apply. */
double rfb_theory_uniform_bound(const rfb_variant *variant, const rfb_problem *problem, double diameter,
                                double cosine_variance);

RFB_END_DECLS

#endif
