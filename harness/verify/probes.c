#include "verify/probes.h"
#include "common/buffer.h"

#include <cblas.h>
#include <math.h>
#include <rffbench/linalg.h>
#include <rffbench/theory.h>
#include <string.h>

void probes_init(probe_set *probes, verify_trial *trial, GArray *findings)
{
    *probes = (probe_set){trial, findings, g_array_new(false, false, sizeof(probe_pair)),
                          g_array_new(false, false, sizeof(double)), g_array_new(false, false, sizeof(probe_group))};
}

void probes_clear(probe_set *probes)
{
    g_array_unref(probes->pairs);
    g_array_unref(probes->points);
    g_array_unref(probes->places);
}

static rfb_view points_of(const probe_set *probes, size_t first, size_t count)
{
    size_t dim = probes->trial->problem.dim;
    return rfb_view_of(&g_array_index(probes->points, double, 2 * first * dim), 2 * count, dim, RFB_FLOAT64);
}

/* The group of the last `count` pairs. */
G_GNUC_PRINTF(3, 4) static probe_group name_last(const probe_set *probes, size_t count, const char *format, ...)
{
    probe_group group = {probes->pairs->len - count, count};
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(group.place, sizeof group.place, format, arguments);
    va_end(arguments);
    return group;
}

static probe_group add_points(probe_set *probes, const double *x, const double *y, const char *place)
{
    const rfb_problem *problem = &probes->trial->problem;
    probe_pair pair = {rfb_kernel_value(problem->kernel, x, y, problem->dim),
                       kernel_scale(problem->kernel, x, y, problem->dim), NAN};
    g_array_append_val(probes->pairs, pair);
    g_array_append_vals(probes->points, x, (unsigned)problem->dim);
    g_array_append_vals(probes->points, y, (unsigned)problem->dim);
    probe_group alone = name_last(probes, 1, "%s", place);
    g_array_append_val(probes->places, alone);
    return alone;
}

/* The pair differs in `count` coordinates from `first` on: by random amounts, or else by equal ones. */
static probe_group add_pair(probe_set *probes, size_t first, size_t count, bool random, double distance,
                            const char *direction)
{
    const rfb_kernel *kernel = probes->trial->problem.kernel;
    rfb_rng *rng = &probes->trial->rng;
    size_t dim = probes->trial->problem.dim;
    g_autofree double *x = g_new0(double, dim), *y = g_new(double, dim);
    for (size_t j = 0; j < dim; j++)
        y[j] = rfb_rng_uniform(rng) - 0.5;
    for (size_t j = first; j < first + count; j++)
        x[j] = random ? rfb_rng_normal(rng) : 1;
    /* Beyond |x + y| = sigma, positive features have tails too heavy for a test of their mean. */
    kernel_set_length(kernel, y, dim, 0.2 + 0.3 * rfb_rng_uniform(rng));
    kernel_set_length(kernel, x, dim, distance / 2);
    for (size_t j = 0; j < dim; j++) {
        double middle = y[j], half = x[j];
        x[j] = middle + half;
        y[j] = middle - half;
    }
    g_autofree char *place = direction ? g_strdup_printf("at %g sigma along %s", distance, direction) : NULL;
    return add_points(probes, x, y, place ? place : "at x = y");
}

probe_group probes_add_same_point(probe_set *probes)
{
    return add_pair(probes, 0, 1, false, 0, NULL);
}

probe_group probes_add_diagonal(probe_set *probes, double distance)
{
    return add_pair(probes, 0, probes->trial->problem.dim, false, distance, "the diagonal");
}

probe_group probes_add_axis(probe_set *probes, size_t axis, double distance)
{
    g_autofree char *direction = g_strdup_printf("axis %zu", axis + 1);
    return add_pair(probes, axis, 1, false, distance, direction);
}

probe_group probes_add_ranges(probe_set *probes, size_t count, double distance)
{
    size_t dim = probes->trial->problem.dim;
    for (size_t i = 0; i < count; i++) {
        size_t first = i * dim / count, end = (i + 1) * dim / count;
        g_autofree char *direction = g_strdup_printf("a mix of axes %zu to %zu", first + 1, end);
        if (end - first == 1)
            probes_add_axis(probes, first, distance);
        else
            add_pair(probes, first, end - first, true, distance, direction);
    }
    return name_last(probes, count, "at %g sigma along %s", distance, count == dim ? "the axes" : "ranges of axes");
}

probe_group probes_add_random(probe_set *probes, size_t count, double distance)
{
    for (size_t i = 0; i < count; i++)
        add_pair(probes, 0, probes->trial->problem.dim, true, distance, "a random direction");
    return name_last(probes, count, "at %g sigma along random directions", distance);
}

probe_group probes_add_one_hot(probe_set *probes, size_t count, double distance)
{
    size_t dim = probes->trial->problem.dim;
    g_autofree char *place = g_strdup_printf("at %g sigma between one-hot rows", distance);
    for (size_t i = 0; i < count; i++) {
        size_t first = rfb_rng_bits(&probes->trial->rng) % dim;
        size_t second = (first + 1 + rfb_rng_bits(&probes->trial->rng) % (dim - 1)) % dim;
        g_autofree double *x = g_new0(double, dim), *y = g_new(double, dim);
        x[first] = 1;
        x[second] = -1;
        kernel_set_length(probes->trial->problem.kernel, x, dim, distance / 2);
        for (size_t j = 0; j < dim; j++)
            y[j] = -x[j];
        add_points(probes, x, y, place);
    }
    return name_last(probes, count, "%s", place);
}

probe_group probes_add_data(probe_set *probes, size_t count)
{
    rfb_matrix rows = trial_rows(probes->trial, 2 * count);
    for (size_t i = 0; i < count; i++)
        add_points(probes, rfb_matrix_row(rows, 2 * i), rfb_matrix_row(rows, 2 * i + 1), "on new rows");
    g_free(rows.data);
    return name_last(probes, count, "on new rows like the training rows");
}

/* E cos(w.(x - y) stretch) for one pair. */
static double stretched(const probe_set *probes, size_t pair, double stretch)
{
    const rfb_kernel *kernel = probes->trial->problem.kernel;
    size_t dim = probes->trial->problem.dim;
    g_autofree double *points = g_memdup2(points_of(probes, pair, 1).data, 2 * dim * sizeof(double));
    cblas_dscal(2 * (int)dim, stretch, points, 1);
    return rfb_kernel_value(kernel, points, points + dim, dim) / kernel_scale(kernel, points, points + dim, dim);
}

/* The plain Monte Carlo variants of the kernels that have no spectral law. Their columns are independent, so one fit
 * shows the variance at every pair. */
static const char *const plain_variants[] = {"iid", "maclaurin"};
enum { PLAIN_WIDTH = 1024 };

static rfb_map *fit_plain_variant(verify_trial *trial)
{
    rfb_problem problem = {.kernel = trial->problem.kernel,
                           .dim = trial->problem.dim,
                           .width = PLAIN_WIDTH,
                           .seed = trial_next_seed(trial)};
    for (size_t i = 0; i < G_N_ELEMENTS(plain_variants); i++) {
        const rfb_variant *variant = rfb_variant_find(plain_variants[i]);
        problem.settings = rfb_settings_default(variant->params);
        if (!*rfb_describe(variant, &problem).declined)
            return rfb_map_fit(variant, &problem, NULL);
    }
    return NULL;
}

static void measure_plain_variances(probe_set *probes)
{
    rfb_map *map = fit_plain_variant(probes->trial);
    g_autofree double *z = map ? probes_features(probes, map, points_of(probes, 0, probes->pairs->len)) : NULL;
    for (size_t i = 0; z && i < probes->pairs->len; i++) {
        probe_pair *pair = &g_array_index(probes->pairs, probe_pair, i);
        const double *x = z + 2 * i * PLAIN_WIDTH, *y = x + PLAIN_WIDTH;
        pair->variance = 0;
        for (size_t j = 0; j < PLAIN_WIDTH; j++)
            pair->variance += pow((PLAIN_WIDTH * x[j] * y[j] - pair->exact) / pair->scale, 2) / PLAIN_WIDTH;
    }
    rfb_map_free(map);
}

void probes_finish(probe_set *probes)
{
    if (!rfb_kernel_has(probes->trial->problem.kernel, RFB_KERNEL_SPECTRAL)) {
        measure_plain_variances(probes);
        return;
    }
    for (size_t i = 0; i < probes->pairs->len; i++) {
        probe_pair *pair = &g_array_index(probes->pairs, probe_pair, i);
        pair->variance = fmax(0, 1 + stretched(probes, i, 2) - 2 * pow(pair->exact / pair->scale, 2));
    }
}

double probes_independent_mse(const probe_set *probes, probe_group group, size_t width)
{
    double sum = 0;
    for (size_t i = group.first; i < group.first + group.count; i++)
        sum += probes_pair(probes, i)->variance;
    /* Where plain sampling is exact, as for (x y)^2 at d = 1, a ratio to it would compare one rounding with another. */
    if (sum < 1e-20 * (double)group.count)
        return NAN;
    return sum / (double)(group.count * width);
}

/* The MSE on a group by the variant's own theory, or NaN. */
static double stated_mse(const probe_set *probes, probe_group group, size_t width)
{
    rfb_problem problem = probes->trial->problem;
    problem.width = width;
    double weights[RFB_TERM_COUNT], sum = 0;
    if (!rfb_theory_weights(probes->trial->subject->variant, &problem, weights))
        return NAN;
    void *scratch = buffer_new(rfb_theory_scratch_bytes(1, 1, problem.dim));
    for (size_t i = group.first; i < group.first + group.count; i++)
        for (rfb_theory_term term = 0; term < RFB_TERM_COUNT; term++) {
            rfb_view points = points_of(probes, i, 1);
            double value = 0;
            if (weights[term] != 0)
                rfb_theory_term_matrix(term, problem.kernel, rfb_view_block(points, 0, 0, 1, problem.dim),
                                       rfb_view_block(points, 1, 0, 1, problem.dim),
                                       rfb_matrix_of(&value, 1, 1, RFB_FLOAT64), scratch);
            sum += weights[term] * value / pow(probes_pair(probes, i)->scale, 2);
        }
    buffer_free(scratch);
    return sum / (double)group.count;
}

/* Right structured maps come to about 2. A method that aims at its training rows gives up accuracy elsewhere, and
 * `leverage` comes to about 20. */
static const double HIGHEST_RATIO = 4, HIGHEST_ADAPTIVE_RATIO = 50, HIGHEST_OVER_THEORY = 1.25;

double probes_highest_ratio(const probe_set *probes, probe_group group, size_t width)
{
    const verify_subject *subject = probes->trial->subject;
    return fmin(subject->adapts && subject->unbiased ? HIGHEST_ADAPTIVE_RATIO : HIGHEST_RATIO,
                HIGHEST_OVER_THEORY * stated_mse(probes, group, width) / probes_independent_mse(probes, group, width));
}

/* The mean error on a group if sigma were `factor` times as large. A few pairs stand for a large group. */
static double error_at_sigma(const probe_set *probes, probe_group group, double factor)
{
    size_t count = MIN(group.count, 8);
    double sum = 0;
    for (size_t i = group.first; i < group.first + count; i++)
        sum += stretched(probes, i, 1 / factor) - probes_pair(probes, i)->exact;
    return sum / (double)count;
}

/* The factor on sigma that gives a group this mean error; NaN if there is none. */
static double implied_sigma(const probe_set *probes, probe_group group, double error)
{
    double low = 0.125, high = 8;
    if (!(error_at_sigma(probes, group, low) < error && error < error_at_sigma(probes, group, high)))
        return NAN;
    while (high - low > 1e-6) {
        double middle = (low + high) / 2;
        *(error_at_sigma(probes, group, middle) < error ? &low : &high) = middle;
    }
    return low;
}

char *probes_guess_cause(const probe_set *probes, const probe_group *groups, const double *means,
                         const double *standard_errors, size_t count)
{
    double best_factor = NAN, least_misfit = 4.5; /* in standard errors */
    bool has_bandwidth = rfb_kernel_has(probes->trial->problem.kernel, RFB_KERNEL_SHIFT_INVARIANT);
    for (size_t source = 0; source < count && has_bandwidth; source++) {
        double factor = implied_sigma(probes, groups[source], means[source]), misfit = isnan(factor) ? INFINITY : 0;
        for (size_t i = 0; i < count && misfit < least_misfit; i++)
            misfit = fmax(misfit, fabs(means[i] - error_at_sigma(probes, groups[i], factor)) /
                                      (standard_errors[i] + NEGLIGIBLE_BIAS));
        if (misfit < least_misfit) {
            best_factor = factor;
            least_misfit = misfit;
        }
    }
    /* A factor that prints as 1 explains nothing. */
    return !(fabs(best_factor - 1) > 0.005) ? g_strdup("")
                                            : g_strdup_printf(", as if sigma were %.3g times as large", best_factor);
}

static void report_failure(const probe_set *probes, const rfb_problem *problem, const char *message)
{
    findings_add(probes->findings, OUTCOME_FAIL, probes->trial->subject->kernel_label, "fit",
                 "%s (d = %zu, D = %zu, %s)", message, problem->dim, problem->width,
                 rfb_precision_name(problem->precision));
}

rfb_map *probes_fit(const probe_set *probes, size_t width, uint64_t seed)
{
    rfb_problem problem = probes->trial->problem;
    problem.width = width;
    problem.seed = seed;
    rfb_error error = {0};
    rfb_map *map = trial_fit(probes->trial, &problem, &error);
    if (!map)
        report_failure(probes, &problem, error.message);
    return map;
}

rfb_map *probes_fit_reference(const probe_set *probes, const reference_variant *reference, size_t width, uint64_t seed)
{
    rfb_problem problem = probes->trial->problem;
    problem.width = width;
    problem.seed = seed;
    problem.settings = reference->settings;
    problem.host_data = NULL;
    rfb_error error = {0};
    rfb_map *map = rfb_map_fit(rfb_variant_find(reference->name), &problem, &error);
    if (!map) {
        g_autofree char *message = g_strdup_printf("it cannot be held to %s: %s", reference->name, error.message);
        report_failure(probes, &problem, message);
    }
    return map;
}

double *probes_features(const probe_set *probes, const rfb_map *map, rfb_view rows)
{
    const rfb_problem *problem = rfb_map_problem(map);
    size_t count = rows.rows * problem->width, bytes = count * rfb_element_size(problem->precision);
    /* All ones is a NaN, so that a column that is never written shows. */
    g_autofree void *features = memset(g_malloc(bytes), 0xFF, bytes);
    rfb_matrix z = rfb_matrix_of(features, rows.rows, problem->width, problem->precision);
    rfb_error error = {0};
    if (rfb_map_transform(map, rows, z, &error) != RFB_OK || !rfb_all_finite(rfb_as_view(z))) {
        report_failure(probes, problem, *error.message ? error.message : "a feature is not finite, or not written");
        return NULL;
    }
    if (z.precision == RFB_FLOAT64)
        return g_steal_pointer(&features);
    rfb_matrix converted = rfb_matrix_of(g_new(double, count), z.rows, z.cols, RFB_FLOAT64);
    rfb_copy_scaled(rfb_as_view(z), 1, converted);
    return converted.data;
}

bool probes_errors(const probe_set *probes, const rfb_map *map, probe_group group, double *errors)
{
    size_t width = rfb_map_problem(map)->width;
    g_autofree double *z = probes_features(probes, map, points_of(probes, group.first, group.count));
    for (size_t i = 0; z && i < group.count; i++) {
        const probe_pair *pair = probes_pair(probes, group.first + i);
        double estimate = rfb_map_estimate(map, z + 2 * i * width, z + (2 * i + 1) * width, width);
        /* The clamp keeps the squares of a wild estimate finite. */
        errors[group.first + i] = fmax(-1e30, fmin((estimate - pair->exact) / pair->scale, 1e30));
    }
    return z != NULL;
}

static bool vanishes_far_away(const probe_set *probes, const rfb_map *map)
{
    const rfb_problem *problem = rfb_map_problem(map);
    g_autofree double *x = g_memdup2(points_of(probes, 0, 1).data, problem->dim * sizeof(double));
    kernel_set_length(problem->kernel, x, problem->dim, 100);
    g_autofree double *z = probes_features(probes, map, rfb_view_of(x, 1, problem->dim, RFB_FLOAT64));
    return z && rfb_map_estimate(map, z, z, problem->width) < 0.01;
}

bool probes_lie_below(const probe_set *probes, const rfb_map *map)
{
    enum { ROWS = 64 };
    if (rfb_kernel_has(probes->trial->problem.kernel, RFB_KERNEL_SHIFT_INVARIANT) && !vanishes_far_away(probes, map))
        return false;
    const rfb_problem *problem = rfb_map_problem(map);
    size_t dim = problem->dim, width = problem->width;
    rfb_view points = points_of(probes, 0, ROWS / 2);
    const double *x = points.data;
    g_autofree double *z = probes_features(probes, map, points);
    double residual[ROWS][ROWS];
    for (size_t i = 0; z && i < ROWS; i++)
        for (size_t j = 0; j <= i; j++)
            residual[i][j] = residual[j][i] =
                rfb_kernel_value(problem->kernel, x + i * dim, x + j * dim, dim) * (i == j ? 1 + NEGLIGIBLE_BIAS : 1) -
                rfb_map_estimate(map, z + i * width, z + j * width, width);
    return z && rfb_cholesky(rfb_matrix_of(residual, ROWS, ROWS, RFB_FLOAT64));
}

double group_mean(probe_group group, const double *errors)
{
    double sum = 0;
    for (size_t i = 0; i < group.count; i++)
        sum += errors[group.first + i];
    return sum / (double)group.count;
}

double group_mse(probe_group group, const double *errors)
{
    return cblas_ddot((int)group.count, errors + group.first, 1, errors + group.first, 1) / (double)group.count;
}
