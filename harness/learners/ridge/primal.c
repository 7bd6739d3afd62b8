/* Ridge with an unknown for each feature, from sums over the rows. */
#include "common/buffer.h"
#include "common/parallel.h"
#include "learners/ridge/moments.h"
#include "learners/ridge/scores.h"
#include "learners/ridge/solvers.h"
#include "learners/ridge/tuning.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <rffbench/linalg.h>

typedef struct {
    const rfb_map *map;
    const ridge_options *options;
    size_t width, outputs;   /* the width is that of the sums */
    const double *shift;     /* taken off the targets first, so that a large mean costs no digits */
    rfb_precision precision; /* of the products in the sums */
    rfb_matrix sums;         /* from moments_of */
    void *work;              /* room for one Gram matrix */
} ridge_problem;

/* Below these, a Cholesky factorisation for each lambda beats one band reduction. */
enum { FEWEST_BAND_LAMBDAS = 5, NARROWEST_BAND = 64 };

/* The column sums of Z, and then the row count. */
static const double *feature_sums(const ridge_problem *problem)
{
    return rfb_matrix_row(problem->sums, problem->width);
}

/* Z'y, and then the sum of y. */
static const double *target_sums(const ridge_problem *problem, size_t output)
{
    return rfb_matrix_row(problem->sums, problem->width + 1 + output);
}

static double row_count(const ridge_problem *problem)
{
    return feature_sums(problem)[problem->width];
}

/* Returns Z'Z and fills `cross` with Y'Z, for the features at `cross.cols` columns; centred if there is an intercept.
 */
static rfb_matrix normal_equations(const ridge_problem *problem, rfb_matrix cross)
{
    size_t width = cross.cols;
    void *work = problem->work;
    rfb_matrix gram = buffer_take(&work, width, width, RFB_FLOAT64);
    const double *sums = feature_sums(problem);
    double factor = pass_prefix_factor(problem->map, width);
    double centring = problem->options->intercept ? 1 / row_count(problem) : 0;
    for (size_t i = 0; i < width; i++) {
        const double *from = rfb_matrix_row(problem->sums, i);
        double *to = rfb_matrix_row(gram, i), mean = sums[i] * centring;
        for (size_t j = 0; j <= i; j++)
            to[j] = factor * factor * (from[j] - mean * sums[j]);
    }
    for (size_t output = 0; output < problem->outputs; output++) {
        const double *from = target_sums(problem, output);
        double mean = from[problem->width] * centring;
        for (size_t j = 0; j < width; j++)
            rfb_matrix_row(cross, output)[j] = factor * (from[j] - mean * sums[j]);
    }
    return gram;
}

static void set_intercepts(const ridge_problem *problem, ridge_model *model)
{
    double factor = pass_prefix_factor(problem->map, model->weights.cols);
    for (size_t row = 0; row < model->weights.rows && problem->options->intercept; row++) {
        size_t output = row % problem->outputs;
        double explained = factor * cblas_ddot((int)model->weights.cols, rfb_matrix_row(model->weights, row), 1,
                                               feature_sums(problem), 1);
        model->intercepts[row] =
            problem->shift[output] + (target_sums(problem, output)[problem->width] - explained) / row_count(problem);
    }
}

static bool solve_one(const ridge_problem *problem, double lambda, rfb_matrix weights)
{
    return cholesky_solve(normal_equations(problem, weights), row_count(problem) * lambda, weights);
}

static ridge_model ridge_solve_all(const ridge_problem *problem, size_t width, bool *usable)
{
    size_t count = problem->options->lambda_count, outputs = problem->outputs;
    const double *lambdas = problem->options->lambdas;
    ridge_model model = ridge_model_new(count * outputs, width);
    if (count >= FEWEST_BAND_LAMBDAS && width >= NARROWEST_BAND) {
        g_autofree double *shifts = g_new(double, count);
        for (size_t i = 0; i < count; i++)
            shifts[i] = row_count(problem) * lambdas[i];
        rfb_matrix cross = buffer_matrix(outputs, width, RFB_FLOAT64);
        band_solve(normal_equations(problem, cross), shifts, count, cross, model.weights, usable);
        buffer_free(cross.data);
    } else {
        for (size_t i = 0; i < count; i++)
            usable[i] = solve_one(problem, lambdas[i], rfb_matrix_block(model.weights, i * outputs, 0, outputs, width));
    }
    model.solved = true;
    set_intercepts(problem, &model);
    return model;
}

/* Any NaN or infinity among a column's features reaches its sum of squares. */
static bool ridge_sums_are_finite(const ridge_problem *problem)
{
    for (size_t i = 0; i < problem->width; i++)
        if (!isfinite(rfb_matrix_row(problem->sums, i)[i]))
            return false;
    return true;
}

/* Rounding moves the eigenvalues of Z'Z / n by a fraction of `blur`. That is harmless if the least of them, plus
 * lambda, is above `blur`, and if a penalty of that size is small beside the residual. The least lambda decides both.
 * The validation errors could not: they may rise and then fall again at lambdas that float32 cannot resolve. */
static bool ridge_sums_bear_float32(const ridge_problem *problem)
{
    size_t width = problem->width;
    double n = row_count(problem), factor = pass_prefix_factor(problem->map, width);
    double trace = 0, lambda = problem->options->lambdas[0];
    for (size_t i = 0; i < width; i++)
        trace += factor * factor * rfb_matrix_row(problem->sums, i)[i] / n;
    double blur = 4 * FLT_EPSILON * trace;
    /* The bias from such a lambda is larger than the rounding, whatever the targets are. */
    if (lambda >= 1e-4 * trace)
        return true;

    rfb_matrix cross = buffer_matrix(problem->outputs, width, RFB_FLOAT64);
    rfb_matrix weights = buffer_matrix(problem->outputs, width, RFB_FLOAT64);
    rfb_matrix gram = normal_equations(problem, cross);
    rfb_copy_scaled(rfb_as_view(cross), 1, weights);
    bool definite = cholesky_solve(gram, n * (lambda - blur), weights);
    double margin = 0; /* the residual's sum of squares, less that penalty and the rounding of y'y */
    for (size_t output = 0; definite && output < problem->outputs; output++) {
        const double *w = rfb_matrix_row(weights, output);
        margin += (1 - 64 * FLT_EPSILON) * target_sums(problem, output)[width + 1 + output] -
                  cblas_ddot((int)width, w, 1, rfb_matrix_row(cross, output), 1) -
                  n * lambda * cblas_ddot((int)width, w, 1, w, 1);
    }
    buffer_free(weights.data);
    buffer_free(cross.data);
    return margin > 0;
}

static ridge_model ridge_solve(const ridge_problem *problem, size_t width, double lambda)
{
    ridge_model model = ridge_model_new(problem->outputs, width);
    model.solved = solve_one(problem, lambda, model.weights);
    if (model.solved)
        set_intercepts(problem, &model);
    return model;
}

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

bool ridge_fit_primal(const sweep_pass *pass, const rfb_map *map, size_t count, const side_job *meanwhile,
                      ridge_model *models)
{
    sweep_pass primal = *pass;
    primal.width_count = count;
    const sweep_stage *stage = pass->stage;
    const ridge_options ridge = ridge_options_of(stage->options), *options = &ridge;
    size_t width = pass_width(&primal), outputs = stage->targets.cols;
    g_autofree double *shift = g_new0(double, outputs);
    for (size_t i = 0; options->intercept && i < stage->fit_rows; i++)
        for (size_t j = 0; j < outputs; j++)
            shift[j] += rfb_view_row(stage->targets, i)[j] / (double)stage->fit_rows;

    ridge_problem problem = {map, options, width, outputs, shift};
    problem.work = buffer_new(buffer_matrix_bytes(width, width, RFB_FLOAT64));
    sum_fit_rows(pass, &problem);
    bool finite = ridge_sums_are_finite(&problem) && tune_and_refit(&problem, &primal, meanwhile, models);
    buffer_free(problem.work);
    buffer_free(problem.sums.data);
    return finite;
}
