/* An example of a metric: minus a weight times the mean squared error on the kernel matrix's diagonal. */
#include "measure/metric.h"

#include <math.h>

static bool measure(const measurement *given, row_record *records, GError **error)
{
    const sweep_pass *pass = given->pass;
    rfb_view points = pass->stage->split->x_eval, exact = stage_exact_kernel(pass->stage);
    double weight = option_number(pass->stage->options, "diagonal.weight");
    g_auto(owned_matrix) z = owned_matrix_new(points.rows, pass_width(pass));
    if (!finite_features(given->map, points, z, error))
        return false;
    /* The features at each width are the first columns of z, times a factor. */
    for (size_t i = 0; i < pass->width_count; i++) {
        double factor = rfb_map_prefix_factor(given->map, pass->widths[i]), sum = 0;
        for (size_t row = 0; row < z.rows; row++) {
            const double *features = rfb_matrix_row(z, row);
            double estimate = factor * factor * rfb_map_estimate(given->map, features, features, pass->widths[i]);
            sum += pow(estimate - rfb_get(exact, row, row), 2);
        }
        record_set(&records[i], "diagonal_score", -weight * sum / (double)z.rows);
    }
    return true;
}

static memory_need memory(const sweep_stage *stage, size_t largest_width)
{
    double points = (double)stage->split->x_eval.rows;
    return memory_need_of(8 * points * points, 8 * points * (double)largest_width, 0);
}

static double cost(const sweep_pass *pass)
{
    return pass_features_cost(pass, pass->stage->split->x_eval.rows);
}

static const metric_method method = {.memory = memory, .cost = cost, .measure = measure};

static const column_info columns[] = {
    {"diagonal_score", "Diagonal score", ROLE_SCORE, .range = VALUES_SIGNED, .higher_is_better = true},
    {NULL},
};

static const option_info options[] = {
    {.param = {"diagonal.weight", RFB_PARAM_REAL, "1", .high = INFINITY, .above_low = true}},
    {.param = {NULL}},
};

const metric_info diagonal_score_metric = {
    .name = "diagonal_score",
    .summary = "How near the approximate kernel's diagonal is to the exact one",
    .method = &method,
    .columns = columns,
    .options = options,
};
