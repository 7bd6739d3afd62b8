/* The process with the exact kernel. A given noise needs one factorisation. Otherwise every pass asks for the variance
 * at a noise of its own, which the kernel matrix's eigenvectors give for all. */
#include "learners/gp/posterior.h"
#include "learners/ridge/solvers.h"

#include <cblas.h>
#include <math.h>
#include <rffbench/linalg.h>

enum { BLOCK_ROWS = 256 };

/* With eigenvalues, the system holds an eigenvector in each row of A, and c along each. */
typedef struct {
    const sweep_stage *stage;
    const exact_gp *process;
    const gp_system *system;
} exact_posterior;

static void solve_by_spectrum(const sweep_stage *stage, gp_system *system, exact_gp *process)
{
    gp_form form = gp_form_of(stage, system);
    double *eigenvalues = process->eigenvalues = g_new(double, form.size), explained = NAN, log_determinant = 0;
    g_autoptr(owned_buffer) work = buffer_new(rfb_eigen_bytes(form.size, true));
    if (isfinite(form.trace) && rfb_eigen(system->a, true, eigenvalues, work)) {
        g_auto(owned_matrix) targets = gp_centred_targets(stage);
        rfb_gemm(1, rfb_as_view(targets), RFB_PLAIN, rfb_as_view(system->a), RFB_TRANSPOSED, 0, system->c);
        const double *components = system->c.data;
        process->result.noise = likeliest_noise_of_spectrum(&form, eigenvalues, components);
        explained = 0;
        for (size_t j = 0; j < form.size; j++) {
            double shifted = eigenvalues[j] + process->result.noise;
            explained += components[j] * components[j] / shifted;
            log_determinant += log(shifted);
        }
    }
    gp_finish_fit(stage, &form, explained, log_determinant, &process->result);
}

/* `sums` gains the squares along each eigenvector, and then k(x, x). */
static void predict_by_spectrum(const exact_posterior *posterior, rfb_view cross, double *means, double *variances,
                                double *sums)
{
    const exact_gp *process = posterior->process;
    const double *components = posterior->system->c.data;
    g_auto(owned_matrix) turned = buffer_matrix(cross.rows, cross.cols, RFB_FLOAT64);
    rfb_gemm(1, cross, RFB_PLAIN, rfb_as_view(posterior->system->a), RFB_TRANSPOSED, 0, turned);
    for (size_t i = 0; i < cross.rows; i++) {
        const double *row = rfb_matrix_row(turned, i);
        double mean = 0, explained = 0;
        for (size_t j = 0; j < cross.cols; j++) {
            double solution = row[j] / (process->eigenvalues[j] + process->result.noise);
            mean += solution * components[j];
            explained += solution * row[j];
            sums[j] += row[j] * row[j];
        }
        sums[cross.cols] += variances[i];
        means[i] = mean;
        variances[i] = fdim(variances[i], explained);
    }
}

static void predict(const void *context, rfb_view x, rfb_matrix means, rfb_matrix variances, double *sums)
{
    const exact_posterior *posterior = context;
    const sweep_stage *stage = posterior->stage;
    g_auto(owned_matrix) cross = buffer_matrix(x.rows, stage->targets.rows, RFB_FLOAT64);
    g_auto(owned_matrix) own = owned_matrix_new(x.rows, x.rows);
    stage_kernel_matrix(stage, x, stage->split->x_train, cross);
    stage_kernel_matrix(stage, x, x, own);
    cblas_dcopy((int)x.rows, own.data, (int)own.stride + 1, variances.data, 1);
    if (posterior->process->eigenvalues)
        predict_by_spectrum(posterior, rfb_as_view(cross), means.data, variances.data, sums);
    else
        gp_predict(posterior->system, posterior->process->result.noise, cross, means.data, variances.data);
}

static bool needs_spectrum(const sweep_stage *stage)
{
    return isnan(option_number(stage->options, GP_NOISE));
}

exact_gp *exact_gp_new(const sweep_stage *stage)
{
    rfb_view x = stage->split->x_train;
    exact_gp *process = g_new0(exact_gp, 1);
    g_auto(gp_system) system = {owned_matrix_new(x.rows, x.rows), gp_centred_targets(stage)};
    stage_kernel_matrix(stage, x, x, system.a);
    if (needs_spectrum(stage))
        solve_by_spectrum(stage, &system, process);
    else
        gp_solve(stage, &system, &process->result);
    if (process->result.failure)
        return process;

    double *totals = process->mean_squares = g_new0(double, x.rows + 1);
    exact_posterior posterior = {stage, process, &system};
    gp_score(stage, (gp_predictor){1, BLOCK_ROWS, x.rows + 1, &posterior, predict, totals}, x.cols == 1,
             &process->result);
    cblas_dscal((int)x.rows + 1, 1 / (double)stage->split->x_test.rows, totals, 1);
    process->size = x.rows;
    process->mean_prior = totals[x.rows];
    return process;
}

void exact_gp_free(exact_gp *process)
{
    g_free(process->eigenvalues);
    g_free(process->mean_squares);
    g_free(process);
}

double exact_gp_mean_variance(const exact_gp *process, double noise)
{
    if (!process->eigenvalues)
        return process->result.mean_variance;
    double explained = 0;
    for (size_t j = 0; j < process->size; j++)
        explained += process->mean_squares[j] / (process->eigenvalues[j] + noise);
    return process->mean_prior - explained;
}

memory_need exact_gp_memory(const sweep_stage *stage)
{
    double n = (double)stage->targets.rows;
    double block = 8 * BLOCK_ROWS * (2 * n + BLOCK_ROWS + 4 * (double)stage->split->x_train.cols);
    double work = needs_spectrum(stage) ? (double)rfb_eigen_bytes(stage->targets.rows, true) : 0;
    return memory_need_of(8 * n * n + work + block, 0, block);
}

double exact_gp_cost(const sweep_stage *stage)
{
    const double diagonalising = 10; /* over the cube of a matrix's side */
    double n = (double)stage->targets.rows, tests = (double)stage->split->x_test.rows;
    double solving =
        needs_spectrum(stage) ? n * n * (diagonalising * n + 2 * tests) : cholesky_solve_cost(n, tests / 2);
    return n * (n + tests) * stage_kernel_cost(stage) + solving;
}
