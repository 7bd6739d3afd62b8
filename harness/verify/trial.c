#include "verify/trial.h"

#include <cblas.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <rffbench/linalg.h>
#include <string.h>

/* Few rows keep fits cheap; a variant that needs a row per column gets more. */
enum { FEW_ROWS = 48, SPARE_ROWS = 64 };

/* Skewed, with unequal spreads, so that a method which adapts to data has something to adapt to. Values lie on a binary
 * grid, so that float32 holds them exactly. */
rfb_matrix trial_rows(verify_trial *trial, size_t count)
{
    rfb_matrix rows = rfb_matrix_of(g_new(double, count * trial->problem.dim), count, trial->problem.dim, RFB_FLOAT64);
    const rfb_kernel *kernel = trial->subject->kernel;
    if (trial->basis.data) {
        g_autofree double *weights = g_new(double, count * trial->basis.rows);
        for (size_t i = 0; i < count * trial->basis.rows; i++)
            weights[i] = 2 * rfb_rng_uniform(&trial->rng) - 1;
        rfb_gemm(1, rfb_view_of(weights, count, trial->basis.rows, RFB_FLOAT64), RFB_PLAIN, rfb_as_view(trial->basis),
                 RFB_PLAIN, 0, rows);
        return rows;
    }
    double dim = (double)rows.cols;
    double spread = kernel->sigma / (rfb_kernel_has(kernel, RFB_KERNEL_L1_NORM) ? dim : sqrt(dim));
    for (size_t i = 0; i < rows.rows; i++)
        for (size_t j = 0; j < rows.cols; j++) {
            double value = spread * (j % 2 ? 0.4 : 0.8) * (fmin(-log(rfb_rng_uniform(&trial->rng)), 4) - 1);
            rfb_set(rows, i, j, ldexp(round(ldexp(value, 20)), -20));
        }
    return rows;
}

/* Extends the training rows and their targets to `count`, keeping the first `kept`. */
static void draw_training_rows(verify_trial *trial, size_t kept, size_t count)
{
    rfb_problem *problem = &trial->problem;
    double *rows = g_renew(double, (void *)problem->train.raw.data, count * problem->dim);
    double *targets = g_renew(double, (void *)problem->targets.data, count);
    rfb_matrix added = trial_rows(trial, count - kept);
    memcpy(rows + kept * problem->dim, added.data, added.rows * added.cols * sizeof(double));
    g_free(added.data);
    for (size_t i = kept; i < count; i++)
        targets[i] = sin(2 * rows[i * problem->dim] / problem->kernel->sigma) + 0.3 * rfb_rng_normal(&trial->rng);
    problem->train.raw = rfb_view_of(rows, count, problem->dim, RFB_FLOAT64);
    problem->targets = rfb_view_of(targets, count, 1, RFB_FLOAT64);
}

void trial_flatten_rows(verify_trial *trial, size_t dims)
{
    size_t dim = trial->problem.dim;
    trial->basis = rfb_matrix_of(g_new(double, dims *dim), dims, dim, RFB_FLOAT64);
    for (size_t i = 0; i < dims; i++) {
        double *vector = rfb_matrix_row(trial->basis, i);
        for (size_t j = 0; j < dim; j++)
            vector[j] = rfb_rng_normal(&trial->rng);
        /* Two rows are then about 1.4 sigma apart. */
        kernel_set_length(trial->problem.kernel, vector, dim, sqrt(3 / (double)dims));
    }
    draw_training_rows(trial, 0, trial->problem.train.raw.rows);
}

void trial_grow_rows(verify_trial *trial, size_t width)
{
    size_t count = trial->problem.train.raw.rows, wanted = width + width / 4 + SPARE_ROWS;
    if (count < wanted)
        draw_training_rows(trial, count, wanted);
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
        .problem = {.kernel = subject->kernel,
                    .settings = subject->settings,
                    .dim = dim,
                    .host_data = subject->host_data},
        .rng = rfb_rng_stream(subject->options.seed, dim << 16 | widths[0], subject->kernel->type->name, "verify"),
    };
    while (*widths && !accepts(trial, *widths, FEW_ROWS) && !accepts(trial, *widths, *widths + SPARE_ROWS))
        widths++;
    if (!*widths)
        return false;

    /* A Python class may need a row per column without being able to say so. */
    bool may_need_rows = trial->description.traits & RFB_USES_DATA && !(trial->description.traits & RFB_UNBIASED);
    size_t count = trial->problem.train.raw.rows;
    draw_training_rows(trial, 0, may_need_rows ? MAX(count, *widths + SPARE_ROWS) : count);
    trial->problem.seed = trial_next_seed(trial);
    trial->unbiased = trial->description.traits & RFB_UNBIASED && !subject->options.biased;
    return true;
}

void trial_clear(verify_trial *trial)
{
    g_free((void *)trial->problem.train.raw.data);
    g_free((void *)trial->problem.targets.data);
    g_free(trial->basis.data);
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

void trial_report_missed_bias(const verify_trial *trial, GArray *findings, size_t width, size_t fits, double at_one,
                              double at_all)
{
    findings_add_missed(findings, trial->subject->kernel_label, trial->problem.dim, width, at_one,
                        "a bias below %.2g at one pair, or %.2g at all of them (%zu fit%s)", at_one + NEGLIGIBLE_BIAS,
                        at_all + NEGLIGIBLE_BIAS, fits, fits == 1 ? "" : "s");
}

/* The features of a new fit, or NULL. */
static GBytes *features_of(const verify_trial *trial, rfb_view x)
{
    rfb_map *map = trial_fit(trial, &trial->problem, NULL);
    size_t count = x.rows * trial->problem.width;
    g_autofree double *z = g_new0(double, count);
    bool made =
        map && rfb_map_transform(map, x, rfb_matrix_of(z, x.rows, trial->problem.width, RFB_FLOAT64), NULL) == RFB_OK;
    rfb_map_free(map);
    return made ? g_bytes_new(z, count * sizeof(double)) : NULL;
}

/* Inner products, because random phases change the features of fixed frequencies. */
static double estimate_of(const verify_trial *trial, GBytes *features)
{
    const double *z = features ? g_bytes_get_data(features, NULL) : NULL;
    return z ? cblas_ddot((int)trial->problem.width, z, 1, z + trial->problem.width, 1) : NAN;
}

void subject_classify(verify_subject *subject)
{
    enum { OTHER_SEEDS = 8 };
    static const size_t dims[] = {5, 2, 1}, widths[] = {16, 40, 64, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(dims); i++) {
        g_auto(verify_trial) trial;
        if (!trial_init(&trial, subject, dims[i], widths))
            continue;
        subject->unbiased = trial.unbiased;
        subject->learns_kernel =
            subject->variant->learns_kernel || (trial.description.traits & RFB_USES_TARGETS && !trial.unbiased);
        rfb_matrix x = trial_rows(&trial, 2);
        g_autoptr(GBytes) first = features_of(&trial, rfb_as_view(x));
        draw_training_rows(&trial, 0, trial.problem.train.raw.rows);
        g_autoptr(GBytes) other_rows = features_of(&trial, rfb_as_view(x));
        subject->adapts = !first || !other_rows || !g_bytes_equal(first, other_rows);
        /* Two draws of a map of signs or bins may well agree on one pair. */
        double estimate = estimate_of(&trial, other_rows);
        for (size_t j = 0; j < OTHER_SEEDS && !subject->draws; j++) {
            trial.problem.seed = trial_next_seed(&trial);
            g_autoptr(GBytes) other_seed = features_of(&trial, rfb_as_view(x));
            subject->draws = !(fabs(estimate - estimate_of(&trial, other_seed)) <= 1e-12 * fabs(estimate));
        }
        g_free(x.data);
        return;
    }
}

size_t subject_fits(const verify_subject *subject)
{
    return subject->options.fits ? subject->options.fits : subject->default_fits;
}

size_t subject_rounds(const verify_subject *subject)
{
    return (subject_fits(subject) + subject->default_fits - 1) / subject->default_fits;
}

bool mean_is_positive(const double *values, size_t count, double level)
{
    double standard_error = gsl_stats_sd(values, 1, count) / sqrt((double)count);
    return gsl_stats_mean(values, 1, count) > standard_error * gsl_cdf_tdist_Qinv(level, (double)count - 1);
}

void kernel_set_length(const rfb_kernel *kernel, double *vector, size_t dim, double length)
{
    int count = (int)dim;
    double norm =
        rfb_kernel_has(kernel, RFB_KERNEL_L1_NORM) ? cblas_dasum(count, vector, 1) : cblas_dnrm2(count, vector, 1);
    cblas_dscal(count, kernel->sigma * length / norm, vector, 1);
}

double kernel_scale(const rfb_kernel *kernel, const double *x, const double *y, size_t dim)
{
    return sqrt(rfb_kernel_value(kernel, x, x, dim) * rfb_kernel_value(kernel, y, y, dim));
}
