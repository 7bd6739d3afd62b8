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
    pair_totals distances = {0};
    pairs_visit_distances(stage, x, pairs_add_up, &distances);
    summary->diameter = distances.largest;
    return summary;
}

static bool measure(const measurement *job, cell_record *records, G_GNUC_UNUSED GError **error)
{
    const sweep_pass *pass = job->pass;
    const pair_summary *summary = job->shared;
    for (size_t i = 0; i < pass->width_count; i++) {
        rfb_problem problem = pass_problem(pass, pass->widths[i]);
        records[i].values[COLUMN_THEORY_MSE] = theory_variance(job, pass->widths[i], &summary->terms);
        double weights[RFB_TERM_COUNT];
        bool has_cosines = rfb_theory_weights(pass->variant, &problem, weights) && weights[RFB_TERM_COSINE] != 0;
        double cosine_variance = has_cosines ? pairs_term(job, &summary->terms, RFB_TERM_COSINE).largest : 0;
        records[i].values[COLUMN_THEORY_UNIFORM_BOUND] =
            rfb_theory_uniform_bound(pass->variant, &problem, summary->diameter, cosine_variance);
    }
    return true;
}

const metric_method theory_method = {
    .serves = 1U << METRIC_THEORY,
    .memory = memory,
    .prepare = prepare,
    .release = g_free,
    .measure = measure,
};
