/* The largest kernel error over the whole domain: a value that some pair attains, and where possible a proven bound. */
#include "common/error.h"
#include "metrics/kernel_error.h"
#include "metrics/supremum/search.h"

#include <math.h>

/* The lowest corner and the highest, as two rows. The cube holds the evaluation points, but for rounding. */
static owned_matrix find_domain(const data_split *split)
{
    rfb_view points = split->x_eval;
    owned_matrix domain = owned_matrix_new(2, points.cols);
    double *low = rfb_matrix_row(domain, 0), *high = rfb_matrix_row(domain, 1);
    bool has_cube = split->data->cube_low < split->data->cube_high;
    for (size_t k = 0; k < points.cols; k++) {
        low[k] = has_cube ? (split->data->cube_low - split->offset[k]) / split->divisor[k] : INFINITY;
        high[k] = has_cube ? (split->data->cube_high - split->offset[k]) / split->divisor[k] : -INFINITY;
    }
    for (size_t i = 0; i < points.rows; i++) {
        for (size_t k = 0; k < points.cols; k++) {
            low[k] = fmin(low[k], rfb_get(points, i, k));
            high[k] = fmax(high[k], rfb_get(points, i, k));
        }
    }
    return domain;
}

/* Rows of the split, as the map sees them. */
static rfb_rows seen_rows(const rfb_map *map, rfb_view rows)
{
    const rfb_rows *train = &rfb_map_problem(map)->train;
    return (rfb_rows){rows, train->centre, train->column_sigmas};
}

typedef struct {
    const measurement *given;
    rfb_view domain, box; /* the second is the first as the map sees it */
    const error_surface *surface;
    const point_pair *worst; /* for each tile of evaluation pairs */
    size_t worst_count;
} width_search;

static owned_matrix worst_points(const width_search *search)
{
    rfb_rows rows = seen_rows(search->given->map, search->given->pass->stage->split->x_eval);
    owned_matrix points = owned_matrix_new(search->worst_count, search->surface->variables);
    g_auto(owned_matrix) pair = owned_matrix_new(2, rows.raw.cols);
    for (size_t i = 0; i < points.rows; i++) {
        rfb_rows_gather(&rows, (size_t[]){search->worst[i].x, search->worst[i].y}, pair);
        surface_point_of_pair(search->surface, rfb_matrix_row(pair, 0), rfb_matrix_row(pair, 1),
                              rfb_matrix_row(points, i));
    }
    return points;
}

/* The |error| at a point of the surface, from the map's own features, so that the value is one that a user can meet. */
static double attained_error(const width_search *search, const double *point)
{
    const rfb_map *map = search->given->map;
    size_t dim = search->domain.cols, width = search->surface->width;
    g_auto(owned_matrix) pair = owned_matrix_new(2, dim), z = owned_matrix_new(2, width);
    surface_pair_of_point(search->surface, point, search->box, pair);
    rfb_rows seen = seen_rows(map, search->domain);
    for (size_t end = 0; end < 2; end++) {
        double *x = rfb_matrix_row(pair, end);
        for (size_t k = 0; k < dim; k++) {
            double raw = x[k] * (seen.column_sigmas ? seen.column_sigmas[k] : 1) + (seen.centre ? seen.centre[k] : 0);
            x[k] = CLAMP(raw, rfb_get(search->domain, 0, k), rfb_get(search->domain, 1, k));
        }
    }
    rfb_view rows = rfb_as_view(pair);
    double exact;
    stage_kernel_matrix(search->given->pass->stage, rfb_view_block(rows, 0, 0, 1, dim),
                        rfb_view_block(rows, 1, 0, 1, dim), rfb_matrix_of(&exact, 1, 1, RFB_FLOAT64));
    pass_features(map, rows, z);
    return fabs(rfb_map_estimate(map, rfb_matrix_row(z, 0), rfb_matrix_row(z, 1), width) - exact);
}

/* A guest may keep a Fourier map's arrays and yet compute something else, of which the bound says nothing. */
static bool follows_surface(const width_search *search, const summit *best, double attained)
{
    double log_envelope = fourier_log_envelope(search->surface, best->point);
    double rounding = bound_rounding(search->surface, search->given->pass->precision, log_envelope);
    return fabs(attained - best->height) <= exp(log_envelope) * rounding;
}

static void search_width(const width_search *search, double sampled, row_record *record)
{
    const sweep_pass *pass = search->given->pass;
    const error_surface *surface = search->surface;
    g_autofree double *point = g_new(double, surface->variables);
    summit best = {.point = point};
    g_auto(owned_matrix) starts = worst_points(search);
    ascend(surface, rfb_as_view(starts), rfb_rng_stream(pass->seed, pass->stage->split->id, "supremum", "starts"),
           &best);
    bool tries_bound = bound_applies(surface) && isfinite(best.height);
    double high = tries_bound ? bound_prove(surface, pass->precision, &best) : NAN;
    double attained = attained_error(search, best.point);
    if (!isfinite(attained)) {
        record_fail(record, "the kernel or the features overflow within the domain; raise sigma");
        return;
    }

    record_set(record, "supremum_low", fmax(attained, sampled));
    if (!tries_bound)
        return;
    if (isnan(high))
        record->reason = g_strdup("supremum_high: the proof did not finish within its limit of work");
    else if (high < sampled || !follows_surface(search, &best, attained))
        record->reason = g_strdup("supremum_high: the features are not those of the map's frequencies");
    else
        record_set(record, "supremum_high", high);
}

static bool measure(const measurement *given, row_record *records, GError **error)
{
    const sweep_pass *pass = given->pass;
    g_auto(owned_matrix) domain = find_domain(pass->stage->split);
    g_auto(owned_matrix) box = rows_copy(seen_rows(given->map, rfb_as_view(domain)));
    size_t tiles = kernel_error_tile_count(pass);
    g_autofree rfb_gap *sampled = g_new0(rfb_gap, pass->width_count);
    g_autofree point_pair *worst = g_new0(point_pair, pass->width_count * tiles);
    for (size_t i = 0; i < pass->width_count; i++) {
        g_autoptr(error_surface) surface = surface_new(given->map, pass->widths[i], rfb_as_view(box));
        if (!surface) {
            records[i].reason =
                g_strdup("supremum: the search needs a gradient, which only Fourier maps and Nystrom give");
            continue;
        }
        if (i == 0)
            kernel_error_compare(given, sampled, worst);
        if (!isfinite(sampled[i].sum_squares))
            return input_error(error, "the kernel or the features are not finite on the evaluation points");
        search_width(&(width_search){given, rfb_as_view(domain), rfb_as_view(box), surface, worst + i * tiles, tiles},
                     sampled[i].largest, &records[i]);
    }
    return true;
}

static memory_need memory(const sweep_stage *stage, size_t width)
{
    size_t dim = stage->split->x_eval.cols;
    memory_need pairs = kernel_error_memory(stage, width);
    double per_thread = (double)(surface_scratch_bytes(width, dim) + 64 * surface_block_rows(width) * dim);
    /* Only Nystrom has a D x D matrix, and its D is at most the number of training rows. */
    double landmarks = (double)MIN(width, stage->split->x_train.rows);
    double surface = 8 * ((double)width * (double)(3 * dim + 8) + landmarks * landmarks);
    return memory_need_of((double)pairs.per_stage,
                          surface + fmax((double)pairs.per_pass, ascent_bytes(2 * dim) + per_thread),
                          fmax((double)pairs.per_helper, per_thread));
}

static double cost(const sweep_pass *pass)
{
    double total = kernel_error_cost(pass);
    for (size_t i = 0; i < pass->width_count; i++) {
        double share = (double)pass->widths[i] / (double)pass_width(pass);
        total += ascent_cost(pass->stage->split->x_eval.cols, 2 * share * pass_features_cost(pass, 1));
    }
    return total;
}

static const metric_method supremum_method = {
    .memory = memory,
    .prepare_cost = kernel_error_prepare_cost,
    .cost = cost,
    .measure = measure,
};

static const column_info columns[] = {
    {"supremum_low", "Supremum (by search)", ROLE_SCORE, COMPARES_KERNELS, .grows_with_entries = true,
     .tolerance = TOLERANCE_SOLVED, .floor = 20, .in_kernel_units = true},
    {"supremum_high", "Supremum (proven bound)", ROLE_DETAIL, COMPARES_KERNELS, .tolerance = TOLERANCE_SOLVED},
    {NULL},
};

const metric_info supremum_metric = {
    .name = "supremum",
    .summary = "Largest kernel error over the whole domain, by search, and a proven bound in few dimensions",
    .method = &supremum_method,
    .columns = columns,
};
