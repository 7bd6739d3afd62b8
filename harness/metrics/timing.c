/* What one row costs: fitting its map, transforming the evaluation points, and ridge where there are targets. */
#include "common/error.h"
#include "learners/learner.h"
#include "measure/metric.h"
#include "measure/stopwatch.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <rffbench/linalg.h>

enum { SAMPLES = 5 };
/* A sample repeats its action until the clock's own cost is lost in it. A long action is timed once. */
static const double shortest_sample = 2e-3, longest_repeated = 0.25;

typedef struct {
    const measurement *given;
    rfb_matrix z; /* one block of features */
    void *scratch;
    bool checks_features;
} trial;

typedef bool timed_action(const trial *run, GError **error);

static bool fit_map(const trial *run, GError **error)
{
    g_autoptr(rfb_map) map = pass_fit(run->given->pass, error);
    return map != NULL;
}

static bool transform_points(const trial *run, GError **error)
{
    rfb_view x = run->given->pass->stage->split->x_eval;
    for (size_t first = 0; first < x.rows; first += run->z.rows) {
        rfb_matrix z = rfb_matrix_block(run->z, 0, 0, MIN(run->z.rows, x.rows - first), run->z.cols);
        rfb_map_transform_block(run->given->map, rfb_view_block(x, first, 0, z.rows, x.cols), z, run->scratch);
        if (run->checks_features && !rfb_all_finite(rfb_as_view(z)))
            return input_error(error, FEATURES_NOT_FINITE);
    }
    return true;
}

static bool fit_ridge(const trial *run, GError **error)
{
    learner_fit *fit = learner_run(&ridge_learner, run->given->pass, run->given->map, error);
    if (!fit)
        return false;
    ridge_learner.work.release(fit);
    return true;
}

static bool time_repeats(timed_action *action, const trial *run, size_t repeats, double *seconds, GError **error)
{
    double start = stopwatch_seconds();
    for (size_t i = 0; i < repeats; i++)
        if (!action(run, error))
            return false;
    *seconds = (stopwatch_seconds() - start) / (double)repeats;
    return true;
}

/* The median time of one call, after a first that warms up. */
static bool time_action(timed_action *action, const trial *run, double *seconds, GError **error)
{
    gint64 start = g_get_monotonic_time();
    if (!time_repeats(action, run, 1, seconds, error))
        return false;
    double elapsed = 1e-6 * (double)(g_get_monotonic_time() - start); /* with what the stopwatch leaves out */
    if (*seconds > longest_repeated)
        return true;
    size_t repeats = (size_t)ceil(shortest_sample / fmax(fmax(*seconds, elapsed), 1e-7));
    double samples[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++)
        if (!time_repeats(action, run, repeats, &samples[i], error))
            return false;
    *seconds = gsl_stats_median(samples, 1, SAMPLES);
    return true;
}

static bool time_transform(const measurement *given, double *nanoseconds, GError **error)
{
    size_t width = pass_width(given->pass), points = given->pass->stage->split->x_eval.rows;
    size_t rows = MIN(points, map_block_rows(given->map));
    g_auto(owned_matrix) z = buffer_matrix(rows, width, given->pass->precision);
    g_autoptr(owned_buffer) scratch = buffer_new(rfb_map_scratch_bytes(given->map, rows));
    double seconds;
    if (!transform_points(&(trial){given, z, scratch, .checks_features = true}, error) ||
        !time_action(transform_points, &(trial){given, z, scratch}, &seconds, error))
        return false;
    *nanoseconds = 1e9 * seconds / (double)points;
    return true;
}

static memory_need memory(const sweep_stage *stage, size_t largest_width)
{
    sweep_pass alone = {.stage = stage, .widths = &largest_width, .width_count = 1};
    double ridge = stage->targets.data ? (double)ridge_learner.work.memory(&alone).per_pass : 0;
    return memory_need_of(0, ridge, 0);
}

/* A short action is repeated, and a very short one until some milliseconds have passed. */
static double cost_of_timing(double once)
{
    const double least = 2e8, most_repeated = 1e10;
    return once + (once < most_repeated ? SAMPLES * fmax(once, least / SAMPLES) : 0);
}

static double cost(const sweep_pass *pass)
{
    double transform = pass_features_cost(pass, pass->stage->split->x_eval.rows);
    double ridge = pass->stage->targets.data ? cost_of_timing(ridge_learner.work.cost(pass)) : 0;
    return cost_of_timing(pass_fit_cost(pass)) + transform + cost_of_timing(transform) + ridge;
}

static bool measure(const measurement *given, row_record *records, GError **error)
{
    trial run = {.given = given};
    double transform, fit, ridge = NAN;
    if (!time_transform(given, &transform, error) || !time_action(fit_map, &run, &fit, error) ||
        (given->pass->stage->targets.data && !time_action(fit_ridge, &run, &ridge, error)))
        return false;
    record_set(records, "fit_seconds", fit);
    record_set(records, "transform_ns_per_row", transform);
    record_set(records, "ridge_seconds", ridge);
    record_set(records, "map_bytes", (double)rfb_map_bytes(given->map));
    return true;
}

static const metric_method timing_method = {.refits = true, .memory = memory, .cost = cost, .measure = measure};

static const column_info columns[] = {
    {"fit_seconds", "Fit time (s)", ROLE_COST},
    {"transform_ns_per_row", "Transform time (ns a row)", ROLE_COST},
    {"ridge_seconds", "Ridge time (s)", ROLE_COST},
    {"map_bytes", "Map size (bytes)", ROLE_COST},
    {NULL},
};

const metric_info timing_metric = {
    .name = "timing",
    .summary = "Time and memory of each row, measured alone",
    .method = &timing_method,
    .columns = columns,
    .phase = PHASE_TIME,
};
