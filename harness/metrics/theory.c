/* The expected kernel MSE on the evaluation pairs, and a bound on the expected uniform error. */
#include "metrics/pairs.h"

#include <math.h>

typedef struct {
    pair_terms terms;
    double diameter;
} pair_summary;

static memory_need memory(const sweep_stage *stage, G_GNUC_UNUSED size_t largest_width)
{
    return (memory_need){.per_stage = pairs_bytes(stage)};
}

static void *prepare(const sweep_stage *stage)
{
    rfb_view x = stage->split->x_eval;
    pair_summary *summary = g_new0(pair_summary, 1);
    summary->terms = (pair_terms){x, pairs_add_up, (double)x.rows};
    /* The one kernel that does not measure Euclidean distances has no second moment, and so no bound. */
    summary->diameter = pairs_diameter(stage);
    return summary;
}

static bool measure(const measurement *given, row_record *records, G_GNUC_UNUSED GError **error)
{
    const sweep_pass *pass = given->pass;
    const pair_summary *summary = given->shared;
    for (size_t i = 0; i < pass->width_count; i++) {
        rfb_problem problem = pass_problem(pass, pass->widths[i]);
        record_set(&records[i], "theory_mse", theory_variance(given, pass->widths[i], &summary->terms));
        double weights[RFB_TERM_COUNT];
        bool has_cosines = rfb_theory_weights(pass->variant, &problem, weights) && weights[RFB_TERM_COSINE] != 0;
        double cosine_variance = has_cosines ? pairs_term(given, &summary->terms, RFB_TERM_COSINE).largest : 0;
        record_set(&records[i], "theory_uniform_bound",
                   rfb_theory_uniform_bound(pass->variant, &problem, summary->diameter, cosine_variance));
    }
    return true;
}

static const metric_method theory_method = {
    .memory = memory,
    .prepare_cost = pairs_cost,
    .prepare = prepare,
    .release = g_free,
    .measure = measure,
};

static const column_info columns[] = {
    {"theory_mse", "Expected kernel MSE", ROLE_REFERENCE},
    {"theory_uniform_bound", "Sutherland-Schneider bound", ROLE_REFERENCE, .is_bound = true},
    {NULL},
};

const metric_info theory_metric = {
    .name = "theory",
    .summary = "Expected kernel MSE and a bound on the uniform error, where formulas exist",
    .method = &theory_method,
    .columns = columns,
};
