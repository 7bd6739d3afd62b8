/* Logistic regression as a learner, with its options. */
#include "learners/logistic/logistic.h"

#include "common/error.h"
#include "learners/logistic/newton.h"
#include "learners/logistic/softmax.h"

#include <math.h>
#include <rffbench/linalg.h>

static char *conflict(const option_set *options)
{
    return lacks_validation_rows(options, "logistic.lambda");
}

const option_info logistic_option_table[] = {
    {{"logistic.lambda", RFB_PARAM_REAL, "[1.0e-9, 1.0e-8, 1.0e-7, 1.0e-6, 1.0e-5, 1.0e-4, 1.0e-3, 1.0e-2, 1.0e-1]",
      .high = INFINITY, .above_low = true},
     .is_list = true,
     .conflict = conflict},
    {.param = {"logistic.max_steps", RFB_PARAM_INTEGER, "200", .low = 1, .high = 100000}},
    {.param = {NULL}},
};

/* The tuning of one width. */
typedef struct {
    const sweep_stage *stage;
    const design_matrix *design;
    const double *lambdas;
    size_t lambda_count, most_steps;
    owned_matrix *starts; /* per lambda: the weights of the latest fold, if it converged */
    linear_model *model;
    double *unconverged;
} width_tuning;

static bool solve(const width_tuning *job, newton_solver *solver, size_t lambda)
{
    bool converged = newton_solve(solver, job->lambdas[lambda], job->most_steps);
    if (!converged)
        *job->unconverged = fmax(*job->unconverged, job->lambdas[lambda]);
    return converged;
}

/* Each lambda starts from the solution for the next greater one. */
static void validate(void *context, const held_out_rows *held_out, double *losses)
{
    const width_tuning *job = context;
    g_autoptr(newton_solver) solver = newton_new(job->stage, job->design, held_out);
    for (size_t lambda = job->lambda_count; lambda-- > 0;) {
        bool converged = solve(job, solver, lambda);
        losses[lambda] = converged ? newton_held_out_loss(solver) : NAN;
        owned_matrix_clear(&job->starts[lambda]);
        if (converged)
            job->starts[lambda] = newton_weights(solver);
    }
}

static bool refit(void *context, G_GNUC_UNUSED size_t problem, size_t lambda)
{
    const width_tuning *job = context;
    g_autoptr(newton_solver) solver = newton_new(job->stage, job->design, NULL);
    if (job->starts[lambda].data)
        newton_start_from(solver, rfb_as_view(job->starts[lambda]));
    if (!solve(job, solver, lambda))
        return false;
    *job->model = newton_model(solver);
    return true;
}

static void fit_width(learner_fit *fit, const design_matrix *design, size_t index)
{
    const sweep_stage *stage = fit->pass->stage;
    width_tuning job = {stage, design, .model = &fit->models[index], .unconverged = (double *)fit->state + index};
    job.lambdas = option_list(stage->options, "logistic.lambda", &job.lambda_count);
    job.most_steps = (size_t)option_number(stage->options, "logistic.max_steps");
    job.starts = g_new0(owned_matrix, job.lambda_count);
    tune(stage, fit->map, (tuning){job.lambdas, job.lambda_count, 1, &job, validate, refit}, &fit->choices[index]);
    for (size_t lambda = 0; lambda < job.lambda_count; lambda++)
        owned_matrix_clear(&job.starts[lambda]);
    g_free(job.starts);
}

double logistic_unconverged_lambda(const learner_fit *fit, size_t index)
{
    return ((const double *)fit->state)[index];
}

static void set_ones(G_GNUC_UNUSED const void *context, G_GNUC_UNUSED size_t first, rfb_matrix values)
{
    for (size_t i = 0; i < values.rows; i++)
        rfb_matrix_row(values, i)[0] = 1;
}

static bool has_finite_sums(const design_matrix *design)
{
    g_auto(owned_matrix) sums = owned_matrix_new(1, design->width + 1);
    design_multiply(design, (design_product){.outputs = 1, .step = set_ones, .sums = sums});
    return rfb_all_finite(rfb_as_view(sums));
}

static void *start(const sweep_pass *pass, const rfb_map *map)
{
    learner_fit *fit = learner_fit_new(pass, map);
    fit->state = g_new0(double, pass->width_count);
    return fit;
}

static bool finish(void *result, GError **error)
{
    learner_fit *fit = result;
    g_auto(design_matrix) design = design_new(fit->pass, fit->map);
    if (!has_finite_sums(&design))
        return input_error(error, FEATURES_NOT_FINITE);
    for (size_t i = 0; i < fit->pass->width_count; i++) {
        design.width = fit->pass->widths[i];
        fit_width(fit, &design, i);
    }
    return true;
}

static void release(void *result)
{
    learner_fit *fit = result;
    g_free(fit->state);
    learner_fit_free(fit);
}

/* One training row is one class, which every lambda fits alike. */
static bool check(G_GNUC_UNUSED const sweep_stage *stage, G_GNUC_UNUSED GError **error)
{
    return true;
}

static double lambda_count(const sweep_pass *pass)
{
    size_t count;
    option_list(pass->stage->options, "logistic.lambda", &count);
    return (double)count;
}

static memory_need memory(const sweep_pass *pass)
{
    double classes = (double)pass->stage->targets.cols;
    double models = score_rows_bytes(pass, pass->width_count, classes);
    double starts = 8 * lambda_count(pass) * classes * ((double)pass_width(pass) + 1);
    double scoring = score_rows_scratch(pass, (double)pass->stage->split->x_test.rows, classes);
    memory_need solver = newton_memory(pass);
    return memory_need_of(0, models + fmax(starts + (double)solver.per_pass, models + scoring),
                          fmax((double)solver.per_helper, scoring));
}

static double cost(const sweep_pass *pass)
{
    double solves = (double)folds_of_pass(pass).count * lambda_count(pass) + 1;
    double total = (double)pass->stage->targets.rows * pass_row_cost(pass);
    for (size_t i = 0; i < pass->width_count; i++)
        total += solves * newton_cost(pass, pass->widths[i]);
    return total;
}

const learner logistic_learner = {
    .name = "logistic",
    .metric = "logistic",
    .unsolved = "Newton's method did not converge; list larger lambdas, or raise logistic.max_steps",
    .probabilities = softmax,
    .work = {.check = check, .memory = memory, .cost = cost, .start = start, .finish = finish, .release = release},
};
