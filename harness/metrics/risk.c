/* Fixed-design risk: the mean over training rows of the expected squared gap between the ridge fit and the true
 * function. It is the squared bias of the smoother S plus the noise that S lets through. */
#include "metrics/smoother.h"

#include <math.h>

static bool applies(const sweep_stage *stage)
{
    return stage->split->truth_train != NULL;
}

static memory_need memory(const sweep_stage *stage, size_t largest_width)
{
    double rows = (double)stage->split->x_train.rows, width = (double)largest_width, side = MIN(rows, width);
    return memory_need_of(0, 8 * (rows * (width + 2) + side * side), 0);
}

static bool measure(const measurement *given, row_record *records, GError **error)
{
    const data_split *split = given->pass->stage->split;
    g_auto(owned_matrix) z = owned_matrix_new(split->x_train.rows, pass_width(given->pass));
    if (!finite_features(given->map, split->x_train, z, error))
        return false;
    double noise = split->noise_deviation * split->noise_deviation;
    for (size_t i = 0; i < given->pass->width_count; i++) {
        smoother_summary s;
        if (!smoother_summarise(given, rfb_as_view(z), i, split->truth_train, &s, &records[i]))
            continue;
        double risk = (s.residual_squares + noise * s.trace_of_square) / (double)z.rows;
        record_set(&records[i], "risk", risk);
        if (isinf(risk))
            record_fail(&records[i], "the risk is too large for float64; lower the noise");
    }
    return true;
}

static double cost(const sweep_pass *pass)
{
    size_t rows = pass->stage->split->x_train.rows;
    return pass_features_cost(pass, rows) + smoother_cost(pass, rows);
}

static const metric_method risk_method = {
    .applies = applies,
    .unmet = "risk needs a generator that knows its function (wiggly or friedman1)",
    .limit = &training_row_limit,
    .memory = memory,
    .cost = cost,
    .measure = measure,
};

static const column_info columns[] = {
    {"risk", "Risk", ROLE_SCORE, .tolerance = TOLERANCE_SOLVED},
    {NULL},
};

const metric_info risk_metric = {
    .name = "risk",
    .summary = "Fixed-design risk, where a generator knows the true function",
    .method = &risk_method,
    .columns = columns,
    .options = smoother_option_table,
};
