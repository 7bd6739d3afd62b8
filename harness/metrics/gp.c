/* The test log-likelihood of a Gaussian process on the features, and its predictive variance against the exact one. */
#include "learners/gp/gp.h"
#include "common/error.h"
#include "measure/metric.h"

#include <math.h>

static const char FILE_NAME[] = "gp_bands.csv";

/* A record's array has these for each point of the band. */
enum { FIELD_X, FIELD_MEAN, FIELD_DEVIATION, FIELD_EXACT_MEAN, FIELD_EXACT_DEVIATION, FIELD_COUNT };

static const option_info options[] = {
    {.param = {GP_NOISE, RFB_PARAM_REAL, NULL, .high = INFINITY, .above_low = true}},
    {.param = {"gp.exact", RFB_PARAM_BOOLEAN, "true"}},
    {.param = {NULL}},
};

static bool applies(const sweep_stage *stage)
{
    return stage->split->data->task == TASK_REGRESSION;
}

static bool wants_exact(const sweep_stage *stage)
{
    return option_number(stage->options, "gp.exact") != 0;
}

static bool has_exact(const sweep_stage *stage)
{
    return wants_exact(stage) && training_row_limit.count(stage) <= training_row_limit.most;
}

static void *prepare(const sweep_stage *stage)
{
    return has_exact(stage) ? exact_gp_new(stage) : NULL;
}

static void release(void *shared)
{
    exact_gp_free(shared);
}

static void set_exact_columns(const sweep_stage *stage, const exact_gp *exact, const gp_result *own, row_record *record)
{
    const size_limit *limit = &training_row_limit;
    if (!exact) {
        record->reason = g_strdup_printf("gp: the exact process has a limit of %zu %s, and this data set has %zu; %s",
                                         limit->most, limit->things, limit->count(stage), limit->cure);
    } else if (exact->result.failure) {
        record->reason = g_strdup_printf("gp: for the exact process, %s", exact->result.failure);
    } else {
        record_set(record, "exact_gp_nll", exact->result.nll);
        record_set(record, "exact_gp_noise", exact->result.noise);
        record_set(record, "exact_gp_training_nll", exact->result.training_nll);
        double variance = exact_gp_mean_variance(exact, own->noise);
        if (variance > 0)
            record_set(record, "gp_variance_ratio", own->mean_variance / variance);
        else
            record->reason = g_strdup("gp: the exact process leaves no variance to compare with");
    }
}

static void add_band(const sweep_stage *stage, const exact_gp *exact, const gp_result *own, row_record *record)
{
    double points[BAND_POINTS], *fields = record_add_array(record, FILE_NAME, BAND_POINTS * FIELD_COUNT);
    bool is_solved = exact && !exact->result.failure;
    gp_band_x(stage, points);
    for (size_t i = 0; i < BAND_POINTS; i++, fields += FIELD_COUNT) {
        fields[FIELD_X] = points[i];
        fields[FIELD_MEAN] = own->band_means[i];
        fields[FIELD_DEVIATION] = own->band_deviations[i];
        fields[FIELD_EXACT_MEAN] = is_solved ? exact->result.band_means[i] : NAN;
        fields[FIELD_EXACT_DEVIATION] = is_solved ? exact->result.band_deviations[i] : NAN;
    }
}

static bool measure(const measurement *given, row_record *records, GError **error)
{
    const sweep_pass *pass = given->pass;
    g_autofree gp_result *results = g_new0(gp_result, pass->width_count);
    if (!gp_on_features(pass, given->map, given->needed, results))
        return input_error(error, FEATURES_NOT_FINITE);
    for (size_t i = 0; i < pass->width_count; i++) {
        if (results[i].failure) {
            record_fail(&records[i], results[i].failure);
            continue;
        }
        record_set(&records[i], "gp_nll", results[i].nll);
        record_set(&records[i], "gp_noise", results[i].noise);
        record_set(&records[i], "gp_training_nll", results[i].training_nll);
        if (wants_exact(pass->stage))
            set_exact_columns(pass->stage, given->shared, &results[i], &records[i]);
        if (gp_has_band(pass))
            add_band(pass->stage, given->shared, &results[i], &records[i]);
    }
    return true;
}

static memory_need memory(const sweep_stage *stage, size_t largest_width)
{
    memory_need exact = has_exact(stage) ? exact_gp_memory(stage) : (memory_need){0};
    return memory_need_most(exact, gp_features_memory(stage, largest_width));
}

static double prepare_cost(const sweep_stage *stage)
{
    return has_exact(stage) ? exact_gp_cost(stage) : 0;
}

static double cost(const sweep_pass *pass)
{
    return gp_features_cost(pass, pass_does_work(pass, &ridge_learner.work));
}

static const metric_method gp_method = {
    .borrows = &ridge_learner.work,
    .applies = applies,
    .unmet = "gp needs regression targets",
    .needs_semidefinite = true,
    .memory = memory,
    .prepare_cost = prepare_cost,
    .cost = cost,
    .prepare = prepare,
    .release = release,
    .measure = measure,
};

static void append(GString *out, const char *prefix, const record_array *seeds, G_GNUC_UNUSED size_t count)
{
    for (size_t at = 0; at + FIELD_COUNT <= seeds[0].length; at += FIELD_COUNT)
        append_side_line(out, prefix, seeds[0].numbers + at, FIELD_COUNT);
}

static const side_table table = {FILE_NAME, "x,mean,sd,exact_mean,exact_sd", .append = append};

/* The ratio is best at 1, so variants are not ranked by it. Parameters are selected by the marginal likelihood. */
static const column_info columns[] = {
    {"gp_nll", "GP negative log-likelihood", ROLE_SCORE, COMPARES_PREDICTIONS, VALUES_SIGNED,
     .tolerance = TOLERANCE_SOLVED_NEAR_ZERO, .reference = "exact_gp_nll", .validation = "gp_training_nll"},
    {"gp_noise", "GP noise", ROLE_DETAIL, COMPARES_PREDICTIONS, .tolerance = TOLERANCE_SOLVED,
     .validation = "gp_training_nll"},
    {"gp_variance_ratio", "GP variance over the exact one", ROLE_DETAIL, COMPARES_PREDICTIONS,
     .tolerance = TOLERANCE_SOLVED, .validation = "gp_training_nll"},
    {"gp_training_nll", "GP training NLL", ROLE_DETAIL, COMPARES_PREDICTIONS, VALUES_SIGNED,
     .tolerance = TOLERANCE_SOLVED_NEAR_ZERO},
    {"exact_gp_nll", "Exact GP negative log-likelihood", ROLE_REFERENCE, COMPARES_PREDICTIONS, VALUES_SIGNED,
     .tolerance = TOLERANCE_SOLVED_NEAR_ZERO, .validation = "exact_gp_training_nll"},
    {"exact_gp_noise", "Exact GP noise", ROLE_DETAIL, COMPARES_PREDICTIONS, .tolerance = TOLERANCE_SOLVED,
     .validation = "gp_training_nll"},
    {"exact_gp_training_nll", "Exact GP training NLL", ROLE_DETAIL, COMPARES_PREDICTIONS, VALUES_SIGNED,
     .tolerance = TOLERANCE_SOLVED_NEAR_ZERO},
    {NULL},
};

const metric_info gp_metric = {
    .name = "gp",
    .summary = "Test log-likelihood and variance of a Gaussian process, beside the exact one",
    .method = &gp_method,
    .columns = columns,
    .table = &table,
    .options = options,
};
