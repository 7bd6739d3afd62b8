#include "verify/verify_probes.h"

#include <cblas.h>
#include <math.h>
#include <time.h>

/* Some faults hide along an axis, and others on average over directions. */
enum { FIRST_AXIS, DIAGONAL, LAST_AXIS, ANY_DIRECTION, DIRECTIONS };
static const char *const direction_names[DIRECTIONS] = {"the first axis", "the diagonal", "the last axis",
                                                        "a random direction"};
static const double distances[] = {0.3, 0.7, 1.4, 2, 3};

/* A slow variant gets fewer fits. Stopping by the clock is blind to the errors, so the tests stay valid. */
static const double SAMPLE_SECONDS = 0.4;

G_STATIC_ASSERT(MOST_PAIRS == 1 + DIRECTIONS * G_N_ELEMENTS(distances));

static void set_length(double *vector, size_t dim, double length, bool l1_norm)
{
    int count = (int)dim;
    cblas_dscal(count, length / (l1_norm ? cblas_dasum(count, vector, 1) : cblas_dnrm2(count, vector, 1)), vector, 1);
}

static void add_pair(probe_set *probes, size_t direction, double distance)
{
    const rfb_kernel *kernel = probes->trial->problem.kernel;
    rfb_rng *rng = &probes->trial->rng;
    size_t dim = probes->points.cols;
    g_autofree double *middle = g_new(double, dim), *half = g_new(double, dim);
    for (size_t j = 0; j < dim; j++) {
        middle[j] = rfb_rng_normal(rng);
        half[j] = direction == ANY_DIRECTION ? rfb_rng_normal(rng)
                                             : direction == DIAGONAL || j == (direction == FIRST_AXIS ? 0 : dim - 1);
    }
    /* Beyond |x + y| = sigma, positive features have tails too heavy for a test of their mean. */
    bool l1_norm = rfb_kernel_has(kernel, RFB_KERNEL_L1_NORM);
    set_length(middle, dim, kernel->sigma * (0.2 + 0.3 * rfb_rng_uniform(rng)), l1_norm);
    set_length(half, dim, kernel->sigma * distance / 2, l1_norm);

    double *x = rfb_matrix_row(probes->points, 2 * probes->count), *y = x + dim;
    for (size_t j = 0; j < dim; j++) {
        x[j] = middle[j] + half[j];
        y[j] = middle[j] - half[j];
    }
    probes->pairs[probes->count++] = (probe_pair){direction_names[direction], distance,
                                                  rfb_kernel_value(kernel, x, y, dim), kernel_scale(kernel, x, y, dim)};
}

void probes_init(probe_set *probes, verify_trial *trial, GArray *findings)
{
    size_t dim = trial->problem.dim;
    *probes = (probe_set){.trial = trial,
                          .findings = findings,
                          .points = rfb_matrix_of(g_new(double, 2 * dim * MOST_PAIRS), 0, dim, RFB_FLOAT64)};
    add_pair(probes, FIRST_AXIS, 0);
    for (size_t direction = 0; direction < (dim > 1 ? DIRECTIONS : 1); direction++)
        for (size_t i = 0; i < G_N_ELEMENTS(distances); i++)
            add_pair(probes, direction, distances[i]);
    probes->points.rows = 2 * probes->count;
}

void probes_clear(probe_set *probes)
{
    g_clear_pointer(&probes->points.data, g_free);
}

double probes_stretched(const probe_set *probes, size_t pair, double stretch)
{
    const rfb_kernel *kernel = probes->trial->problem.kernel;
    size_t dim = probes->points.cols;
    g_autofree double *points = g_memdup2(rfb_matrix_row(probes->points, 2 * pair), 2 * dim * sizeof(double));
    cblas_dscal(2 * (int)dim, stretch, points, 1);
    return rfb_kernel_value(kernel, points, points + dim, dim) / kernel_scale(kernel, points, points + dim, dim);
}

double probes_paired_mse(const probe_set *probes)
{
    const rfb_problem *problem = &probes->trial->problem;
    if (!rfb_kernel_has(problem->kernel, RFB_KERNEL_SPECTRAL))
        return NAN;
    double sum = 0;
    for (size_t i = 0; i < probes->count; i++)
        sum += 1 + probes_stretched(probes, i, 2) - 2 * pow(probes_stretched(probes, i, 1), 2);
    return sum / (double)(probes->count * problem->width);
}

double probes_implied_sigma(const probe_set *probes, size_t pair, double value)
{
    double low = 0.125, high = 8;
    if (!rfb_kernel_has(probes->trial->problem.kernel, RFB_KERNEL_SHIFT_INVARIANT) ||
        !(probes_stretched(probes, pair, high) < value && value < probes_stretched(probes, pair, low)))
        return NAN;
    while (high - low > 1e-6) {
        double middle = (low + high) / 2;
        *(probes_stretched(probes, pair, middle) > value ? &low : &high) = middle;
    }
    return 1 / low;
}

static bool draw_replicate(const probe_set *probes, rfb_matrix z, replicate *out, rfb_error *error)
{
    rfb_problem problem = probes->trial->problem;
    problem.seed = trial_next_seed(probes->trial);
    rfb_map *map = trial_fit(probes->trial, &problem, error);
    if (!map)
        return false;
    rfb_status status = rfb_map_transform(map, rfb_as_view(probes->points), z, error);
    rfb_map_free(map);
    if (status != RFB_OK)
        return false;

    *out = (replicate){0};
    for (size_t i = 0; i < probes->count; i++) {
        double product = cblas_ddot((int)z.cols, rfb_matrix_row(z, 2 * i), 1, rfb_matrix_row(z, 2 * i + 1), 1);
        out->errors[i] = (product - probes->pairs[i].exact) / probes->pairs[i].scale;
        out->errors[probes->count] += out->errors[i] / (double)probes->count;
        out->mse += pow(out->errors[i], 2) / (double)probes->count;
    }
    return isfinite(out->mse) ||
           rfb_fail(error, RFB_FAILED, "seed %" G_GUINT64_FORMAT " gives features that are not finite", problem.seed) ==
               RFB_OK;
}

static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

GArray *probes_sample(probe_set *probes, size_t least, size_t most)
{
    const rfb_problem *problem = &probes->trial->problem;
    size_t rows = probes->points.rows, width = problem->width;
    g_autofree double *features = g_new0(double, rows *width);
    g_autoptr(GArray) sample = g_array_new(false, false, sizeof(replicate));
    double end = thread_seconds() + SAMPLE_SECONDS;
    while (sample->len < least || (sample->len < most && thread_seconds() < end)) {
        replicate next;
        rfb_error error = {0};
        if (!draw_replicate(probes, rfb_matrix_of(features, rows, width, RFB_FLOAT64), &next, &error)) {
            findings_add(probes->findings, OUTCOME_FAIL, probes->trial->subject->kernel_label, "fit",
                         "%s (d = %zu, D = %zu)", error.message, problem->dim, width);
            return NULL;
        }
        g_array_append_val(sample, next);
    }
    probes->fits += sample->len;
    return g_steal_pointer(&sample);
}
