/* Conjugate gradients for systems like A' diag(weights) A + penalty, preconditioned by the Gram matrix of a sketch of
 * the design matrix A (Clarkson and Woodruff 2013; Avron, Clarkson and Woodruff 2017). */
#ifndef LEARNERS_SKETCHED_CG_H
#define LEARNERS_SKETCHED_CG_H

#include "learners/design.h"

/* Fills the lower triangle of `factor` with the Cholesky factor of that Gram matrix, plus `penalty` on the diagonal but
 * for the intercept. `weights` has one per row of A, none negative. False is a breakdown. */
bool sketch_factor(const design_matrix *design, const double *weights, double penalty, rfb_matrix factor);
/* Replaces `vector` with the solution of the sketched system. */
void sketch_solve(rfb_view factor, double *vector);
/* Of sketch_factor, where `rows` have a weight. The cost leaves out computing features. */
double sketch_bytes(double rows, double width);
double sketch_cost(double rows, double width);

/* Both operators are symmetric and positive definite, at least on a subspace that holds the right-hand side. */
typedef struct {
    size_t size;
    void *context;
    void (*multiply)(void *context, const double *vector, double *product);
    void (*precondition)(void *context, const double *residual, double *solution);
} linear_system;

typedef struct {
    bool converged;
    size_t products;
    double energy; /* right' solution, which grows towards its exact value */
} cg_outcome;

/* Starts from zero, and stops once the preconditioned residual has shrunk by `tolerance` and the energy has levelled
 * off (Nash and Sofer 1990). It holds CG_VECTORS vectors. */
cg_outcome conjugate_gradients(linear_system system, const double *right, double tolerance, size_t most_products,
                               double *solution);
enum { CG_VECTORS = 4 };

#endif
