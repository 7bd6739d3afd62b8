/* One shift takes a Cholesky factorisation. For several, A = Q B Q' with B banded, by blocked Householder reflections
 * (Bischof, Lang and Sun, 2000), so that each shift costs only a banded factorisation. Unlike LAPACK's own reduction,
 * idle threads can help with this one. */
#include "learners/ridge/solvers.h"
#include "common/buffer.h"
#include "common/parallel.h"

#include <cblas.h>
#include <glib.h>
#include <lapacke.h>
#include <rffbench/linalg.h>
#include <string.h>

bool cholesky_solve(rfb_matrix a, double shift, rfb_matrix vectors)
{
    for (size_t i = 0; i < a.rows; i++)
        rfb_matrix_row(a, i)[i] += shift;
    if (!rfb_cholesky(a))
        return false;
    /* LAPACK sees a row-major lower triangle as a column-major upper one. */
    LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'U', (int)a.rows, (int)vectors.rows, a.data, (int)a.stride, vectors.data,
                        (int)vectors.stride);
    return rfb_all_finite(rfb_as_view(vectors));
}

enum { STRIP = 256 };

/* One panel's reflections Q = I - V T V'. Its vectors are the rows of `v`, and lie above the diagonal of A. */
typedef struct {
    rfb_matrix v, t_transposed;
} reflector;

typedef struct {
    rfb_matrix a;
    size_t bandwidth, panels;
    rfb_matrix triangles; /* each panel's T' */
    rfb_matrix band;      /* row j holds B[j][j], B[j + 1][j], ...: LAPACK's lower band storage */
} reduction;

/* The trailing matrix loses V W' + W V'. `stack` holds V', W' and V' again, so that one product gives both terms. */
typedef struct {
    rfb_matrix rest, y, stack;
} trailing_update;

static reflector reflector_at(const reduction *state, size_t panel)
{
    size_t first = panel * state->bandwidth, below = state->a.rows - first - state->bandwidth;
    size_t count = MIN(state->bandwidth, below);
    return (reflector){rfb_matrix_block(state->a, first, first + state->bandwidth, count, below),
                       rfb_matrix_block(state->triangles, first, 0, count, count)};
}

/* Columns of W' = Y' A, for a symmetric A given by its lower triangle. */
static void multiply_strip(void *context, size_t piece, G_GNUC_UNUSED void *scratch)
{
    const trailing_update *step = context;
    piece_range own = piece_of(step->rest.rows, STRIP, piece);
    size_t count = step->y.rows, end = own.first + own.size, after = step->rest.rows - end;
    rfb_view a = rfb_as_view(step->rest), y = rfb_as_view(step->y);
    rfb_matrix w = rfb_matrix_block(step->stack, count, own.first, count, own.size);
    cblas_dsymm(CblasRowMajor, CblasRight, CblasLower, (int)count, (int)own.size, 1,
                rfb_view_row(a, own.first) + own.first, (int)a.stride, rfb_view_row(y, 0) + own.first, (int)y.stride, 0,
                w.data, (int)w.stride);
    if (own.first > 0)
        rfb_gemm(1, rfb_view_block(y, 0, 0, count, own.first), RFB_PLAIN,
                 rfb_view_block(a, own.first, 0, own.size, own.first), RFB_TRANSPOSED, 1, w);
    if (after > 0)
        rfb_gemm(1, rfb_view_block(y, 0, end, count, after), RFB_PLAIN,
                 rfb_view_block(a, end, own.first, after, own.size), RFB_PLAIN, 1, w);
}

static void update_strip(void *context, size_t piece, G_GNUC_UNUSED void *scratch)
{
    const trailing_update *step = context;
    /* The longest strips go first, so that threads finish together. */
    piece_range own = piece_of(step->rest.rows, STRIP, piece_count(step->rest.rows, STRIP) - 1 - piece);
    size_t count = step->y.rows;
    rfb_view stack = rfb_as_view(step->stack);
    if (own.first > 0)
        rfb_gemm(-1, rfb_view_block(stack, 0, own.first, 2 * count, own.size), RFB_TRANSPOSED,
                 rfb_view_block(stack, count, 0, 2 * count, own.first), RFB_PLAIN, 1,
                 rfb_matrix_block(step->rest, own.first, 0, own.size, own.first));
    cblas_dsyr2k(CblasRowMajor, CblasLower, CblasTrans, (int)own.size, (int)count, -1,
                 rfb_view_row(stack, 0) + own.first, (int)stack.stride, rfb_view_row(stack, count) + own.first,
                 (int)stack.stride, 1, rfb_matrix_row(step->rest, own.first) + own.first, (int)step->rest.stride);
}

/* rest = Q' rest Q, with Y = V T and W = rest Y - V (Y' rest Y) / 2. */
static void reflect_both_sides(reflector q, rfb_matrix rest, void *scratch)
{
    size_t count = q.v.rows, size = rest.rows;
    trailing_update step = {.rest = rest, .y = buffer_take(&scratch, count, size, RFB_FLOAT64)};
    step.stack = buffer_take(&scratch, 3 * count, size, RFB_FLOAT64);
    rfb_matrix inner = buffer_take(&scratch, count, count, RFB_FLOAT64),
               w = rfb_matrix_block(step.stack, count, 0, count, size);
    rfb_view v = rfb_as_view(q.v);
    parallel_loop strips = {.count = piece_count(size, STRIP), .context = &step, .compute = multiply_strip};

    rfb_gemm(1, rfb_as_view(q.t_transposed), RFB_PLAIN, v, RFB_PLAIN, 0, step.y);
    parallel_run(strips);
    rfb_gemm(1, rfb_as_view(w), RFB_PLAIN, rfb_as_view(step.y), RFB_TRANSPOSED, 0, inner);
    rfb_gemm(-0.5, rfb_as_view(inner), RFB_PLAIN, v, RFB_PLAIN, 1, w);
    rfb_copy_scaled(v, 1, rfb_matrix_block(step.stack, 0, 0, count, size));
    rfb_copy_scaled(v, 1, rfb_matrix_block(step.stack, 2 * count, 0, count, size));
    strips.compute = update_strip;
    parallel_run(strips);
}

/* Moves the columns under a diagonal block to its right, where LAPACK finds them contiguous, and factors them. R goes
 * back in their place, and V is left with its ones and zeros written out. */
static void factor_panel(const reduction *state, size_t panel, double *scratch)
{
    size_t width = state->bandwidth, first = panel * width;
    reflector q = reflector_at(state, panel);
    rfb_matrix columns = rfb_matrix_block(state->a, first + width, first, q.v.cols, width);
    cblas_domatcopy(CblasRowMajor, CblasTrans, (int)columns.rows, (int)width, 1, columns.data, (int)columns.stride,
                    q.v.data, (int)q.v.stride);
    for (size_t j = 0; j < q.v.rows; j++)
        memset(rfb_matrix_row(q.t_transposed, j), 0, q.v.rows * sizeof(double));
    LAPACKE_dgeqrt_work(LAPACK_COL_MAJOR, (int)q.v.cols, (int)width, (int)q.v.rows, q.v.data, (int)q.v.stride,
                        q.t_transposed.data, (int)q.t_transposed.stride, scratch);
    for (size_t j = 0; j < width; j++)
        for (size_t i = 0; i <= j && i < columns.rows; i++) {
            rfb_matrix_row(columns, i)[j] = rfb_matrix_row(q.v, j)[i];
            rfb_matrix_row(q.v, j)[i] = i == j;
        }
}

static void reduce(const reduction *state)
{
    size_t size = state->a.rows, width = state->bandwidth;
    void *scratch = buffer_new(buffer_matrix_bytes(5 * width, MAX(size, width), RFB_FLOAT64));
    for (size_t panel = 0; panel < state->panels; panel++) {
        size_t next = (panel + 1) * width;
        factor_panel(state, panel, scratch);
        reflect_both_sides(reflector_at(state, panel), rfb_matrix_block(state->a, next, next, size - next, size - next),
                           scratch);
    }
    buffer_free(scratch);
    for (size_t j = 0; j < size; j++)
        for (size_t i = 0; i <= width; i++)
            rfb_matrix_row(state->band, j)[i] = i + j < size ? rfb_matrix_row(state->a, i + j)[j] : 0;
}

/* Each row u of `vectors` becomes Q u, or Q'u. */
static void apply_q(const reduction *state, rfb_operation op, rfb_matrix vectors)
{
    g_auto(owned_matrix) work = buffer_matrix(2 * vectors.rows, state->bandwidth, RFB_FLOAT64);
    for (size_t i = 0; i < state->panels; i++) {
        reflector q = reflector_at(state, op == RFB_TRANSPOSED ? i : state->panels - 1 - i);
        rfb_matrix tail = rfb_matrix_block(vectors, 0, vectors.cols - q.v.cols, vectors.rows, q.v.cols);
        rfb_matrix along = rfb_matrix_block(work, 0, 0, vectors.rows, q.v.rows);
        rfb_matrix mixed = rfb_matrix_block(work, vectors.rows, 0, vectors.rows, q.v.rows);
        rfb_gemm(1, rfb_as_view(tail), RFB_PLAIN, rfb_as_view(q.v), RFB_TRANSPOSED, 0, along);
        rfb_gemm(1, rfb_as_view(along), RFB_PLAIN, rfb_as_view(q.t_transposed), op, 0, mixed);
        rfb_gemm(-1, rfb_as_view(mixed), RFB_PLAIN, rfb_as_view(q.v), RFB_PLAIN, 1, tail);
    }
}

typedef struct {
    rfb_view band, vectors;
    const double *shifts;
    rfb_matrix solutions;
    bool *solved;
} shifted_systems;

static void solve_shift(void *context, size_t index, void *scratch)
{
    const shifted_systems *job = context;
    size_t size = job->band.rows, count = job->vectors.rows;
    rfb_matrix band = buffer_take(&scratch, size, job->band.cols, RFB_FLOAT64);
    rfb_matrix solution = rfb_matrix_block(job->solutions, index * count, 0, count, size);
    rfb_copy_scaled(job->band, 1, band);
    rfb_copy_scaled(job->vectors, 1, solution);
    for (size_t j = 0; j < size; j++)
        rfb_matrix_row(band, j)[0] += job->shifts[index];
    job->solved[index] = LAPACKE_dpbsv_work(LAPACK_COL_MAJOR, 'L', (int)size, (int)band.cols - 1, (int)count, band.data,
                                            (int)band.stride, solution.data, (int)solution.stride) == 0 &&
                         rfb_all_finite(rfb_as_view(solution));
    for (size_t i = 0; i < count && !job->solved[index]; i++)
        memset(rfb_matrix_row(solution, i), 0, size * sizeof(double));
}

/* A wider band speeds the reduction's products, and slows the panels and each shift. */
static size_t bandwidth_for(size_t size)
{
    if (size >= 1536)
        return 64;
    return size >= 384 ? 32 : 16;
}

void band_solve(rfb_matrix a, const double *shifts, size_t count, rfb_matrix vectors, rfb_matrix solutions,
                bool *solved)
{
    size_t size = a.rows, bandwidth = bandwidth_for(size);
    reduction state = {a, bandwidth, (size - 1) / bandwidth, buffer_matrix(size, bandwidth, RFB_FLOAT64),
                       buffer_matrix(size, bandwidth + 1, RFB_FLOAT64)};
    reduce(&state);
    apply_q(&state, RFB_TRANSPOSED, vectors);
    shifted_systems systems = {rfb_as_view(state.band), rfb_as_view(vectors), shifts, solutions, solved};
    parallel_run((parallel_loop){.count = count,
                                 .context = &systems,
                                 .scratch_bytes = buffer_matrix_bytes(size, bandwidth + 1, RFB_FLOAT64),
                                 .compute = solve_shift});
    apply_q(&state, RFB_PLAIN, solutions);
    buffer_free(state.triangles.data);
    buffer_free(state.band.data);
}

void tridiagonalise(rfb_matrix a, double *diagonal, double *subdiagonal)
{
    /* The rotations that remove the band are slow, so it is narrower than band_solve's. */
    size_t size = a.rows, bandwidth = MIN(bandwidth_for(size) / 2, size - 1);
    g_auto(owned_matrix) triangles = buffer_matrix(size, bandwidth, RFB_FLOAT64);
    g_auto(owned_matrix) band = owned_matrix_new(size, bandwidth + 1);
    reduce(&(reduction){a, bandwidth, (size - 1) / bandwidth, triangles, band});
    LAPACKE_dsbtrd_work(LAPACK_COL_MAJOR, 'N', 'L', (int)size, (int)bandwidth, band.data, (int)band.stride, diagonal,
                        subdiagonal, NULL, 1, triangles.data);
}

double tridiagonalise_cost(double size)
{
    const double rotating = 30; /* per entry of A and diagonal of band_solve's band */
    return size * size * (2 * size + rotating * (double)bandwidth_for((size_t)size));
}

double cholesky_solve_cost(double size, double vectors)
{
    return size * size * (size / 2 + 2 * vectors);
}

double band_solve_cost(double size, double shifts, double vectors)
{
    /* LAPACK's banded routines work on one vector at a time, far below the rate of a matrix product. */
    const double slowness = 10;
    double band = (double)bandwidth_for((size_t)size);
    return 2 * size * size * (size + (shifts + 1) * vectors) + slowness * shifts * size * band * (band + 4 * vectors);
}

double band_solve_bytes(double size, double shifts, double vectors)
{
    return 8 * (double)bandwidth_for((size_t)size) * (7 * size + 2 * shifts * vectors);
}
