/* Bias and variance over seeds at fixed probe pairs, whose distances span those of the evaluation points evenly. */
#include "metrics/pairs.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

static const char FILE_NAME[] = "profile.csv";

/* Sixty steps fall on round distances for most round diameters. */
enum { STEPS = 60, MAX_PROBES = STEPS + 1 };
/* A record's array has these for each probe. */
enum { FIELD_DISTANCE, FIELD_EXACT, FIELD_THEORY, FIELD_ERROR, FIELD_COUNT };

/* For each multiple of `step`, the pair nearest to it among those within half a step. */
typedef struct {
    double step, miss[MAX_PROBES];
    size_t ends[MAX_PROBES][2];
} probe_search;

typedef struct {
    size_t count;
    owned_matrix ends; /* rows 2p and 2p + 1 are probe p */
    double distance[MAX_PROBES], exact[MAX_PROBES];
    pair_terms terms[MAX_PROBES];
} probe_set;

static void keep_nearest(void *context, size_t first_row, size_t first_col, rfb_view tile)
{
    probe_search *search = context;
    for (size_t i = 0; i < tile.rows; i++) {
        for (size_t j = 0; j < tile.cols; j++) {
            double steps = rfb_view_row(tile, i)[j] / search->step;
            if (!(steps < MAX_PROBES - 0.5))
                continue;
            size_t probe = (size_t)lround(steps);
            double miss = fabs(steps - (double)probe);
            /* On a grid many pairs tie but for rounding; the first one stays. */
            if (miss < search->miss[probe] - 1e-6) {
                search->miss[probe] = miss;
                search->ends[probe][0] = first_row + i;
                search->ends[probe][1] = first_col + j;
            }
        }
    }
}

static owned_matrix find_probes(const sweep_stage *stage)
{
    /* Probe 0 is the first point with itself. */
    probe_search search = {.step = pairs_diameter(stage) / STEPS};
    for (size_t probe = 1; probe < MAX_PROBES; probe++)
        search.miss[probe] = INFINITY;
    if (search.step > 0)
        pairs_visit_distances(stage, keep_nearest, &search);

    size_t indices[2 * MAX_PROBES], count = 0;
    for (size_t probe = 0; probe < MAX_PROBES; probe++)
        for (size_t end = 0; end < 2 && isfinite(search.miss[probe]); end++)
            indices[count++] = search.ends[probe][end];
    return rows_pick(stage->split->x_eval, indices, count);
}

/* From the differences themselves, so that whole distances are written as such. */
static double probe_distance(const sweep_stage *stage, rfb_view ends)
{
    rfb_rows rows = stage_kernel_rows(stage, ends);
    bool l1 = rfb_kernel_has(stage->kernel, RFB_KERNEL_L1_NORM);
    double total = 0;
    for (size_t j = 0; j < ends.cols; j++) {
        double gap = fabs(rfb_get(ends, 0, j) - rfb_get(ends, 1, j)) / (rows.column_sigmas ? rows.column_sigmas[j] : 1);
        total += l1 ? gap : gap * gap;
    }
    return l1 ? total : sqrt(total);
}

static void keep_cross_value(void *context, G_GNUC_UNUSED size_t first_row, G_GNUC_UNUSED size_t first_col,
                             rfb_view tile)
{
    ((pair_totals *)context)->sum = rfb_get(tile, 0, 1);
}

static void *prepare(const sweep_stage *stage)
{
    probe_set *probes = g_new0(probe_set, 1);
    probes->ends = find_probes(stage);
    probes->count = probes->ends.rows / 2;
    size_t dim = probes->ends.cols;
    for (size_t p = 0; p < probes->count; p++) {
        rfb_view ends = rfb_view_block(rfb_as_view(probes->ends), 2 * p, 0, 2, dim);
        probes->distance[p] = probe_distance(stage, ends);
        stage_kernel_matrix(stage, rfb_view_block(ends, 0, 0, 1, dim), rfb_view_block(ends, 1, 0, 1, dim),
                            rfb_matrix_of(&probes->exact[p], 1, 1, RFB_FLOAT64));
        probes->terms[p] = (pair_terms){ends, keep_cross_value, 1};
    }
    return probes;
}

static void release(void *shared)
{
    probe_set *probes = shared;
    owned_matrix_clear(&probes->ends);
    g_free(probes);
}

static memory_need memory(const sweep_stage *stage, size_t largest_width)
{
    return memory_need_of((double)pairs_bytes(stage), 16.0 * MAX_PROBES * (double)largest_width, 0);
}

static bool measure(const measurement *given, row_record *records, GError **error)
{
    const sweep_pass *pass = given->pass;
    const probe_set *probes = given->shared;
    g_auto(owned_matrix) z = owned_matrix_new(probes->ends.rows, pass_width(pass));
    if (!finite_features(given->map, rfb_as_view(probes->ends), z, error))
        return false;
    for (size_t i = 0; i < pass->width_count; i++) {
        size_t width = pass->widths[i];
        double factor = rfb_map_prefix_factor(given->map, width);
        double *array = record_add_array(&records[i], FILE_NAME, probes->count * FIELD_COUNT);
        for (size_t p = 0; p < probes->count; p++) {
            double *fields = array + p * FIELD_COUNT;
            double product =
                rfb_map_estimate(given->map, rfb_matrix_row(z, 2 * p), rfb_matrix_row(z, 2 * p + 1), width);
            fields[FIELD_DISTANCE] = probes->distance[p];
            fields[FIELD_EXACT] = probes->exact[p];
            fields[FIELD_THEORY] = theory_variance(given, width, &probes->terms[p]);
            fields[FIELD_ERROR] = factor * factor * product - probes->exact[p];
        }
    }
    return true;
}

static void append(GString *out, const char *prefix, const record_array *seeds, size_t count)
{
    g_autofree double *errors = g_new(double, count);
    for (size_t at = 0; at + FIELD_COUNT <= seeds[0].length; at += FIELD_COUNT) {
        const double *fields = seeds[0].numbers + at;
        size_t used = 0;
        for (size_t seed = 0; seed < count; seed++)
            if (seeds[seed].length == seeds[0].length)
                errors[used++] = seeds[seed].numbers[at + FIELD_ERROR];
        double bias = gsl_stats_mean(errors, 1, used);
        double variance = used > 1 ? gsl_stats_variance_m(errors, 1, used, bias) : NAN;
        double line[] = {fields[FIELD_DISTANCE], fields[FIELD_EXACT], bias, variance,
                         fields[FIELD_THEORY],   (double)used};
        append_side_line(out, prefix, line, G_N_ELEMENTS(line));
    }
}

static const side_table table = {FILE_NAME, "distance,exact,bias,variance,theory_variance,count",
                                 sizeof(double[MAX_PROBES][FIELD_COUNT]), append};

static double cost(const sweep_pass *pass)
{
    return pass_features_cost(pass, 2 * MAX_PROBES);
}

static const metric_method profile_method = {
    .memory = memory,
    .prepare_cost = pairs_cost,
    .cost = cost,
    .prepare = prepare,
    .release = release,
    .measure = measure,
};

const metric_info profile_metric = {
    .name = "profile",
    .summary = "Bias and variance over seeds against distance, in profile.csv",
    .method = &profile_method,
    .table = &table,
};
