/* Solvers for (A + shift I) u = c in float64. They read and destroy the lower triangle of A. Vectors are rows. */
#ifndef LEARNERS_RIDGE_SOLVERS_H
#define LEARNERS_RIDGE_SOLVERS_H

#include <rffbench/matrix.h>
#include <stdbool.h>

/* Replaces each row c of `vectors` with u. Returns false if the system is not positive definite. */
bool cholesky_solve(rfb_matrix a, double shift, rfb_matrix vectors);

/* For several shifts at about the cost of four. `solutions` gets a group of `vectors.rows` rows for each shift, which
 * is zero where `solved` is false. `vectors` is destroyed. */
void band_solve(rfb_matrix a, const double *shifts, size_t count, rfb_matrix vectors, rfb_matrix solutions,
                bool *solved);

/* Fills the tridiagonal Q'A Q, for an orthogonal Q that leaves the first axis alone. A has at least two rows. */
void tridiagonalise(rfb_matrix a, double *diagonal, double *subdiagonal);

/* Their costs in flops of a matrix product, and the bytes that band_solve takes besides its arguments. */
double cholesky_solve_cost(double size, double vectors);
double band_solve_cost(double size, double shifts, double vectors);
double tridiagonalise_cost(double size);
double band_solve_bytes(double size, double shifts, double vectors);

#endif
