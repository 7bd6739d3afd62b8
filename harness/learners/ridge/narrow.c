/* Tunes and fits from sums over the rows. The validation rows' sums add to the others for the refit. */
#include "common/buffer.h"
#include "common/parallel.h"
#include "learners/ridge/moments.h"
#include "learners/ridge/scores.h"
#include "learners/ridge/system.h"
#include "learners/ridge/tuning.h"

/* Fills a row of `errors` for each width with each lambda's validation MSE, or NaN where it is ruled out. */
static void validate(const ridge_problem *problem, const sweep_pass *pass, double *errors)
{
    const sweep_stage *stage = pass->stage;
    size_t count = problem->options->lambda_count, rows = stage->targets.rows - stage->fit_rows;
    g_autofree bool *usable = g_new0(bool, pass->width_count *count);
    ridge_model *candidates = g_new(ridge_model, pass->width_count);
    for (size_t i = 0; i < pass->width_count; i++)
        candidates[i] = ridge_solve_all(problem, pass->widths[i], usable + i * count);

    /* The validation rows' own Gram matrix would give these too, but cancels badly at small lambdas. */
    rfb_view x = stage->split->x_train,
             targets = rfb_view_block(stage->targets, stage->fit_rows, 0, rows, problem->outputs);
    score_rows(problem->map, candidates, pass->width_count, rfb_view_block(x, stage->fit_rows, 0, rows, x.cols),
               add_squared_errors, &targets, errors, count);
    for (size_t i = 0; i < pass->width_count; i++)
        finish_validation(stage, usable + i * count, errors + i * count);
    ridge_models_free(candidates, pass->width_count);
}

/* Three jobs that do not need each other. The first is the longest and has serial steps, which the others cover. */
enum { VALIDATE, SUM_VALIDATION_ROWS, RUN_SIDE_JOB, TUNING_JOBS };

typedef struct {
    const ridge_problem *problem;
    const sweep_pass *pass;
    const side_job *meanwhile;
    double *errors;
    rfb_matrix validation_sums;
} tuning;

static rfb_matrix sum_rows(const sweep_stage *stage, const ridge_problem *problem, size_t first, size_t end)
{
    rfb_view x = stage->split->x_train;
    return moments_of(problem->map, problem->width, rfb_view_block(x, first, 0, end - first, x.cols),
                      rfb_view_block(stage->targets, first, 0, end - first, problem->outputs), problem->shift,
                      problem->precision);
}

static void tune(void *context, size_t piece, G_GNUC_UNUSED void *scratch)
{
    tuning *job = context;
    const sweep_stage *stage = job->pass->stage;
    bool validates = stage->fit_rows < stage->targets.rows;
    if (piece == VALIDATE && validates)
        validate(job->problem, job->pass, job->errors);
    else if (piece == SUM_VALIDATION_ROWS && validates)
        job->validation_sums = sum_rows(stage, job->problem, stage->fit_rows, stage->targets.rows);
    else if (piece == RUN_SIDE_JOB && job->meanwhile)
        job->meanwhile->run(job->meanwhile->context);
}

static ridge_model solve(const void *problem, size_t width, double lambda)
{
    return ridge_solve(problem, width, lambda);
}

static bool tune_and_refit(const ridge_problem *problem, const sweep_pass *pass, const side_job *meanwhile,
                           ridge_model *models)
{
    size_t count = problem->options->lambda_count;
    g_autofree double *errors = g_new(double, pass->width_count *count);
    tuning job = {problem, pass, meanwhile, errors};
    parallel_run((parallel_loop){.count = TUNING_JOBS, .context = &job, .compute = tune});
    bool validated = job.validation_sums.data != NULL;
    if (validated)
        moments_add(job.validation_sums, problem->sums);
    buffer_free(job.validation_sums.data);
    bool finite = ridge_sums_are_finite(problem);
    for (size_t i = 0; finite && i < pass->width_count; i++)
        models[i] =
            refit_best(problem->options, validated ? errors + i * count : NULL, solve, problem, pass->widths[i]);
    return finite;
}

/* Sets the sums of the first `rows` rows from float32 products, unless those are too coarse. */
static bool sum_in_float32(const sweep_stage *stage, ridge_problem *problem, size_t rows)
{
    problem->precision = RFB_FLOAT32;
    problem->sums = sum_rows(stage, problem, 0, rows);
    if (ridge_sums_are_finite(problem) && ridge_sums_bear_float32(problem))
        return true;
    g_clear_pointer(&problem->sums.data, buffer_free);
    return false;
}

/* Most problems that need float64 show it in a small corner, which saves a wasted pass over the rows. */
static bool corner_bears_float32(const sweep_stage *stage, ridge_problem corner)
{
    corner.width = MIN((corner.width + 3) / 4, 256);
    bool bears = sum_in_float32(stage, &corner, MIN(stage->fit_rows, 2 * corner.width + 64));
    buffer_free(corner.sums.data);
    return bears;
}

static void sum_fit_rows(const sweep_pass *pass, ridge_problem *problem)
{
    const sweep_stage *stage = pass->stage;
    if (pass->precision == RFB_FLOAT32 && corner_bears_float32(stage, *problem) &&
        sum_in_float32(stage, problem, stage->fit_rows))
        return;
    problem->precision = RFB_FLOAT64;
    problem->sums = sum_rows(stage, problem, 0, stage->fit_rows);
}

bool ridge_fit_narrow(const sweep_pass *pass, const rfb_map *map, size_t count, const side_job *meanwhile,
                      ridge_model *models)
{
    sweep_pass narrow = *pass;
    narrow.width_count = count;
    const sweep_stage *stage = pass->stage;
    const ridge_options *options = &stage->config->ridge;
    size_t width = pass_width(&narrow), outputs = stage->targets.cols;
    g_autofree double *shift = g_new0(double, outputs);
    for (size_t i = 0; options->intercept && i < stage->fit_rows; i++)
        for (size_t j = 0; j < outputs; j++)
            shift[j] += rfb_view_row(stage->targets, i)[j] / (double)stage->fit_rows;

    ridge_problem problem = {map, options, width, outputs, shift};
    problem.work = buffer_new(buffer_matrix_bytes(width, width, RFB_FLOAT64));
    sum_fit_rows(pass, &problem);
    bool finite = ridge_sums_are_finite(&problem) && tune_and_refit(&problem, &narrow, meanwhile, models);
    buffer_free(problem.work);
    buffer_free(problem.sums.data);
    return finite;
}
