/* BLAS products and vector loops on precision-tagged matrices. Operands share one precision unless stated. */
#ifndef RFFBENCH_LINALG_H
#define RFFBENCH_LINALG_H

#include <rffbench/matrix.h>
#include <stdbool.h>

RFB_BEGIN_DECLS

typedef enum { RFB_PLAIN, RFB_TRANSPOSED } rfb_operation;

/* c = alpha op(a) op(b) + beta c. With beta = 0, c is not read. */
void rfb_gemm(double alpha, rfb_view a, rfb_operation op_a, rfb_view b, rfb_operation op_b, double beta, rfb_matrix c);
/* The lower triangle of c = alpha op(a) op(a)' + beta c. The rest of c is left alone. */
void rfb_syrk(double alpha, rfb_view a, rfb_operation op, double beta, rfb_matrix c);
/* Adds alpha a a' to that triangle, in strips of rows that lent threads can share (see pieces.h). */
void rfb_syrk_in_strips(double alpha, rfb_view a, size_t strip_rows, rfb_matrix c);
/* b = b op(lower), for a lower triangular matrix. */
void rfb_trmm(rfb_matrix b, rfb_view lower, rfb_operation op);
/* In place, on the lower triangle of a float64 matrix: L with L L' = a, and the inverse. False is a breakdown. */
bool rfb_cholesky(rfb_matrix a);
bool rfb_invert_lower(rfb_matrix lower);
/* Both in turn: replaces a with L^-1, and clears the upper triangle. */
bool rfb_inverse_factor(rfb_matrix a);
/* The eigenvalues, ascending, of a symmetric float64 matrix of which the lower triangle is stored. The matrix is
 * overwritten: with an eigenvector in each row, if `vectors`. `work` holds rfb_eigen_bytes. False is a breakdown. */
bool rfb_eigen(rfb_matrix a, bool vectors, double *values, void *work);
size_t rfb_eigen_bytes(size_t order, bool vectors);

/* to = factor from, and to += factor from. The precisions may differ. */
void rfb_copy_scaled(rfb_view from, double factor, rfb_matrix to);
void rfb_add_scaled(rfb_view from, double factor, rfb_matrix to);
/* to = from'. The precisions may differ. */
void rfb_transpose(rfb_view from, rfb_matrix to);
/* Each element v becomes exp(v), or exp(scale v + offset). */
void rfb_exp(rfb_matrix values);
void rfb_exp_affine(rfb_matrix values, double scale, double offset);
/* |x|^2 of one row, summed in float64. */
double rfb_squared_norm(rfb_view x, size_t row);
bool rfb_all_finite(rfb_view values);

typedef struct {
    double sum_squares, largest;
} rfb_gap;

/* Sum of squares and largest magnitude of factor estimate - exact, computed in float64. `exact` is float64, and
 * `estimate` of either precision. A NaN in `estimate` makes the sum NaN. */
rfb_gap rfb_measure_gap(rfb_view estimate, double factor, rfb_view exact);

/* The vector loops in use: "avx512", "avx2" or "portable". The variable RFFBENCH_ISA caps the choice. */
const char *rfb_instruction_set(void);
/* The value of OPENBLAS_CORETYPE that suits this CPU, or NULL if OpenBLAS already runs suitable kernels. */
const char *rfb_better_blas_kernel(void);
/* How many threads the loaded OpenBLAS can serve at once. */
size_t rfb_most_threads(void);

RFB_END_DECLS

#endif
