#include "common/buffer.h"
#include "common/parallel.h"
#include "learners/ridge/solvers.h"

#include <cblas.h>
#include <criterion/criterion.h>
#include <glib.h>
#include <math.h>
#include <rffbench/linalg.h>
#include <rffbench/random.h>

enum { VECTORS = 3, SHIFTS = 3 };
static const double shifts[SHIFTS] = {-1e4, 0.5, 40};

typedef struct {
    rfb_matrix a, vectors, by_band, by_cholesky;
    bool band_solved[SHIFTS], cholesky_solved[SHIFTS];
} trial;

static rfb_matrix random_matrix(size_t rows, size_t cols, const char *purpose)
{
    rfb_rng rng = rfb_rng_stream(1, 0, "solvers", purpose);
    rfb_matrix matrix = buffer_matrix(rows, cols, RFB_FLOAT64);
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < cols; j++)
            rfb_set(matrix, i, j, rfb_rng_uniform(&rng) - 0.5);
    return matrix;
}

/* A singular Gram matrix, with NaN above the diagonal, where no solver may read. */
static trial trial_new(size_t size)
{
    trial made = {buffer_matrix(size, size, RFB_FLOAT64), random_matrix(VECTORS, size, "vectors"),
                  buffer_matrix(SHIFTS * VECTORS, size, RFB_FLOAT64),
                  buffer_matrix(SHIFTS * VECTORS, size, RFB_FLOAT64)};
    rfb_matrix root = random_matrix(size, size / 2 + 1, "root");
    rfb_syrk(1, rfb_as_view(root), RFB_PLAIN, 0, made.a);
    for (size_t i = 0; i < size; i++)
        for (size_t j = i + 1; j < size; j++)
            rfb_set(made.a, i, j, NAN);
    buffer_free(root.data);
    return made;
}

static void trial_free(trial *made)
{
    buffer_free(made->a.data);
    buffer_free(made->vectors.data);
    buffer_free(made->by_band.data);
    buffer_free(made->by_cholesky.data);
}

static void solve_both_ways(void *context)
{
    trial *made = context;
    size_t size = made->a.rows;
    rfb_matrix a = buffer_matrix(size, size, RFB_FLOAT64), vectors = buffer_matrix(VECTORS, size, RFB_FLOAT64);
    rfb_copy_scaled(rfb_as_view(made->a), 1, a);
    rfb_copy_scaled(rfb_as_view(made->vectors), 1, vectors);
    band_solve(a, shifts, SHIFTS, vectors, made->by_band, made->band_solved);
    for (size_t i = 0; i < SHIFTS; i++) {
        rfb_matrix solution = rfb_matrix_block(made->by_cholesky, i * VECTORS, 0, VECTORS, size);
        rfb_copy_scaled(rfb_as_view(made->a), 1, a);
        rfb_copy_scaled(rfb_as_view(made->vectors), 1, solution);
        made->cholesky_solved[i] = cholesky_solve(a, shifts[i], solution);
    }
    buffer_free(a.data);
    buffer_free(vectors.data);
}

static void expect_solution(const trial *made, rfb_matrix solutions, size_t row)
{
    const double *u = rfb_matrix_row(solutions, row);
    for (size_t i = 0; i < made->a.rows; i++) {
        double residual = shifts[row / VECTORS] * u[i] - rfb_matrix_row(made->vectors, row % VECTORS)[i];
        for (size_t j = 0; j < made->a.rows; j++)
            residual += rfb_matrix_row(made->a, MAX(i, j))[MIN(i, j)] * u[j];
        if (!(fabs(residual) < 1e-11))
            cr_assert_fail("size %zu, row %zu: residual %g", made->a.rows, row, residual);
    }
}

Test(solvers, solve_definite_systems_and_refuse_others)
{
    const size_t sizes[] = {1, 2, 16, 17, 33, 100, 385, 513, 700, 1537};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        trial made = trial_new(sizes[i]);
        solve_both_ways(&made);
        for (size_t shift = 0; shift < SHIFTS; shift++) {
            cr_assert_eq(made.band_solved[shift], shifts[shift] > 0);
            cr_assert_eq(made.cholesky_solved[shift], shifts[shift] > 0);
        }
        for (size_t row = VECTORS; row < SHIFTS * VECTORS; row += 2) {
            expect_solution(&made, made.by_band, row);
            expect_solution(&made, made.by_cholesky, row);
        }
        trial_free(&made);
    }
}

Test(solvers, helpers_change_no_bit)
{
    enum { SIZE = 900 };
    openblas_set_num_threads(1);
    trial alone = trial_new(SIZE), helped = trial_new(SIZE);
    parallel_team(3, 1, solve_both_ways, &helped);
    solve_both_ways(&alone);
    for (size_t row = VECTORS; row < SHIFTS * VECTORS; row++)
        for (size_t j = 0; j < SIZE; j++)
            if (rfb_matrix_row(alone.by_band, row)[j] != rfb_matrix_row(helped.by_band, row)[j] ||
                rfb_matrix_row(alone.by_cholesky, row)[j] != rfb_matrix_row(helped.by_cholesky, row)[j])
                cr_assert_fail("row %zu differs at %zu", row, j);
    trial_free(&alone);
    trial_free(&helped);
}
