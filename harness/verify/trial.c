#include "verify/trial.h"

#include <math.h>

/* Few rows keep fits cheap; a variant that needs a row per column gets more. */
enum { FEW_ROWS = 48, SPARE_ROWS = 64 };

/* Skewed, with unequal spreads, so that a method which adapts to data has something to adapt to. Values lie on a binary
 * grid, so that float32 holds them exactly. */
rfb_matrix trial_rows(verify_trial *trial, size_t count)
{
    rfb_matrix rows = rfb_matrix_of(g_new(double, count * trial->problem.dim), count, trial->problem.dim, RFB_FLOAT64);
    const rfb_kernel *kernel = trial->subject->kernel;
    double dim = (double)rows.cols;
    double spread = kernel->sigma / (rfb_kernel_has(kernel, RFB_KERNEL_L1_NORM) ? dim : sqrt(dim));
    for (size_t i = 0; i < rows.rows; i++)
        for (size_t j = 0; j < rows.cols; j++) {
            double value = spread * (j % 2 ? 0.4 : 0.8) * (fmin(-log(rfb_rng_uniform(&trial->rng)), 4) - 1);
            rfb_set(rows, i, j, ldexp(round(ldexp(value, 20)), -20));
        }
    return rows;
}

static bool accepts(verify_trial *trial, size_t width, size_t rows)
{
    trial->problem.width = width;
    trial->problem.train.raw = rfb_view_of(NULL, rows, trial->problem.dim, RFB_FLOAT64);
    trial->problem.targets = rfb_view_of(NULL, rows, 1, RFB_FLOAT64);
    trial->description = rfb_describe(trial->subject->variant, &trial->problem);
    return !*trial->description.declined;
}

bool trial_init(verify_trial *trial, const verify_subject *subject, size_t dim, const size_t *widths)
{
    *trial = (verify_trial){
        .subject = subject,
        .problem = {.kernel = subject->kernel, .settings = subject->settings, .dim = dim, .host_data = subject->host_data},
        .rng = rfb_rng_stream(subject->seed, dim << 16 | widths[0], subject->kernel->type->name, "verify"),
    };
    while (*widths && !accepts(trial, *widths, FEW_ROWS) && !accepts(trial, *widths, *widths + SPARE_ROWS))
        widths++;
    if (!*widths)
        return false;

    size_t count = trial->problem.train.raw.rows;
    rfb_matrix rows = trial_rows(trial, count);
    double *targets = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        targets[i] = sin(2 * rfb_matrix_row(rows, i)[0] / subject->kernel->sigma) + 0.3 * rfb_rng_normal(&trial->rng);
    trial->problem.train.raw.data = rows.data;
    trial->problem.targets.data = targets;
    trial->problem.seed = trial_next_seed(trial);
    trial->unbiased = trial->description.traits & RFB_UNBIASED && !subject->biased;
    return true;
}

void trial_clear(verify_trial *trial)
{
    g_free((void *)trial->problem.train.raw.data);
    g_free((void *)trial->problem.targets.data);
}

uint64_t trial_next_seed(verify_trial *trial)
{
    return rfb_rng_bits(&trial->rng) >> 33;
}

rfb_map *trial_fit(const verify_trial *trial, const rfb_problem *problem, rfb_error *error)
{
    const verify_subject *subject = trial->subject;
    return subject->costly_fit ? subject->costly_fit(subject->context, problem, error)
                               : rfb_map_fit(subject->variant, problem, error);
}

double kernel_scale(const rfb_kernel *kernel, const double *x, const double *y, size_t dim)
{
    return sqrt(rfb_kernel_value(kernel, x, x, dim) * rfb_kernel_value(kernel, y, y, dim));
}
