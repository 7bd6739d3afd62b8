/* Ridge's normal equations at every width, from one set of sums over streamed rows: a smaller width's Gram matrix is a
 * leading block. The sums of folds add, so each row is summed once however many folds there are. */
#include "common/buffer.h"
#include "common/parallel.h"
#include "learners/ridge/ridge.h"
#include "learners/ridge/solvers.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <rffbench/linalg.h>

/* Each chunk of rows is summed on one thread in the given precision, and the chunks in order in float64. */
typedef struct {
    const rfb_map *map;
    rfb_view x, targets;
    const double *shift;
    size_t width, chunk_rows, block_rows;
    rfb_precision precision;
    rfb_matrix sums;
} accumulation;

/* Fresh pages are costly, so the first chunk goes straight to the total where it can. */
static rfb_matrix take_partial(const accumulation *job, size_t chunk, void **scratch)
{
    rfb_matrix own = buffer_take(scratch, job->sums.rows, job->sums.rows, job->precision);
    return chunk == 0 && own.precision == RFB_FLOAT64 ? job->sums : own;
}

/* Fills the first columns of `block`, which has room for all of the map's. */
static void put_features(const accumulation *job, rfb_view x, rfb_matrix block, void *scratch)
{
    const rfb_problem *problem = rfb_map_problem(job->map);
    bool direct = block.precision == problem->precision;
    rfb_matrix z = direct ? rfb_matrix_block(block, 0, 0, x.rows, problem->width)
                          : buffer_take(&scratch, x.rows, problem->width, problem->precision);
    rfb_map_transform_block(job->map, x, z, scratch);
    if (!direct)
        rfb_copy_scaled(rfb_view_block(rfb_as_view(z), 0, 0, x.rows, job->width), 1,
                        rfb_matrix_block(block, 0, 0, x.rows, job->width));
}

static void sum_chunk(void *context, size_t chunk, void *scratch)
{
    const accumulation *job = context;
    size_t width = job->width, map_width = rfb_map_problem(job->map)->width;
    piece_range range = piece_of(job->x.rows, job->chunk_rows, chunk);
    rfb_matrix partial = take_partial(job, chunk, &scratch);
    rfb_matrix block = buffer_take(&scratch, job->block_rows, MAX(partial.cols, map_width), partial.precision);

    for (size_t piece = 0; piece < piece_count(range.size, job->block_rows); piece++) {
        piece_range rows = piece_of(range.size, job->block_rows, piece);
        size_t first = range.first + rows.first;
        block.rows = rows.size;
        put_features(job, rfb_view_block(job->x, first, 0, rows.size, job->x.cols), block, scratch);
        for (size_t i = 0; i < rows.size; i++) {
            rfb_set(block, i, width, 1);
            for (size_t j = 0; j < job->targets.cols; j++)
                rfb_set(block, i, width + 1 + j, rfb_view_row(job->targets, first + i)[j] - job->shift[j]);
        }
        rfb_syrk(1, rfb_view_block(rfb_as_view(block), 0, 0, rows.size, partial.cols), RFB_TRANSPOSED, piece ? 1 : 0,
                 partial);
    }
}

static void add_lower(rfb_matrix from, rfb_matrix to, bool overwrite)
{
    for (size_t i = 0; i < to.rows; i++)
        (overwrite ? rfb_copy_scaled : rfb_add_scaled)(rfb_view_block(rfb_as_view(from), i, 0, 1, i + 1), 1,
                                                       rfb_matrix_block(to, i, 0, 1, i + 1));
}

static void merge_chunk(void *context, size_t chunk, void *scratch)
{
    const accumulation *job = context;
    rfb_matrix partial = take_partial(job, chunk, &scratch);
    if (partial.data != job->sums.data)
        add_lower(partial, job->sums, chunk == 0);
}

/* A merge costs about as much as 40 rows. An even count keeps two threads level. */
static size_t chunk_rows_for(size_t rows)
{
    size_t pairs = piece_count(rows, rows < 32768 ? 4096 : 8192);
    return rows < 512 ? MAX(rows, 1) : piece_count(rows, 2 * pairs);
}

/* The float64 lower triangle of A'A for A = [Z, 1, Y - shift], so one product gives the features' Gram matrix, the
 * column sums, the row count and Z'Y. Z is the map's first `width` columns. `shift` has an entry for each column of
 * `targets`. The products are formed in `precision`, which is the map's or float64. Free it with buffer_free. */
static rfb_matrix moments_of(const rfb_map *map, size_t width, rfb_view x, rfb_view targets, const double *shift,
                             rfb_precision precision)
{
    const rfb_problem *problem = rfb_map_problem(map);
    size_t size = width + 1 + targets.cols, chunk_rows = chunk_rows_for(x.rows);
    size_t block_rows = MIN(chunk_rows, map_block_rows(map));
    rfb_matrix sums = buffer_matrix(size, size, RFB_FLOAT64);
    accumulation job = {map, x, targets, shift, width, chunk_rows, block_rows, precision, sums};
    size_t converted_rows = precision == problem->precision ? 0 : block_rows;
    parallel_run((parallel_loop){
        .count = piece_count(x.rows, chunk_rows),
        .context = &job,
        .scratch_bytes = buffer_matrix_bytes(size, size, precision) +
                         buffer_matrix_bytes(block_rows, MAX(size, problem->width), precision) +
                         buffer_matrix_bytes(converted_rows, problem->width, problem->precision) +
                         rfb_map_scratch_bytes(map, block_rows),
        .compute = sum_chunk,
        .merge = merge_chunk,
    });
    return sums;
}

/* The scratch bytes that each thread fills, beyond a block of features, for sums of this size over `rows` rows. */
static double moments_scratch(const sweep_pass *pass, size_t size, size_t rows)
{
    size_t width = pass_width(pass), chunk_rows = chunk_rows_for(rows);
    double unconverted = pass->precision == RFB_FLOAT32 ? 4 * (double)width : 0;
    double block =
        (double)MIN(chunk_rows, pass_block_rows(width)) * (8 * (double)(MAX(size, width) - width) + unconverted);
    /* A lone chunk in float64 goes straight to the total. */
    double entry_bytes = pass->precision == RFB_FLOAT32 ? 4 : 0;
    if (chunk_rows < rows)
        entry_bytes = 8;
    return entry_bytes * (double)size * (double)size + block;
}

struct primal_problem {
    learner_fit *fit;
    size_t width_count; /* how many of the pass's widths it serves */
    const rfb_map *map;
    ridge_options options;
    size_t width, outputs;   /* the width is that of the sums */
    double *shift;           /* taken off the targets first, so that a large mean costs no digits */
    rfb_precision precision; /* of the products in the sums */
    rfb_matrix sums;         /* from moments_of */
    void *work;              /* room for one Gram matrix */
    fold_layout folds;
    rfb_matrix *fold_sums; /* with several folds, those of the first `kept_folds` */
    size_t kept_folds;
};

/* For few lambdas or features, a Cholesky factorisation per lambda beats one band reduction. */
static bool band_is_faster(size_t lambda_count, size_t width)
{
    return lambda_count >= 5 && width >= 64;
}

/* The column sums of Z, and then the row count. */
static const double *feature_sums(const primal_problem *problem)
{
    return rfb_matrix_row(problem->sums, problem->width);
}

/* Z'y, and then the sum of y. */
static const double *target_sums(const primal_problem *problem, size_t output)
{
    return rfb_matrix_row(problem->sums, problem->width + 1 + output);
}

static double row_count(const primal_problem *problem)
{
    return feature_sums(problem)[problem->width];
}

/* Returns Z'Z and fills `cross` with Y'Z, at the width `cross.cols`. Both are centred if there is an intercept. */
static rfb_matrix normal_equations(const primal_problem *problem, rfb_matrix cross)
{
    size_t width = cross.cols;
    void *work = problem->work;
    rfb_matrix gram = buffer_take(&work, width, width, RFB_FLOAT64);
    const double *sums = feature_sums(problem);
    double factor = rfb_map_prefix_factor(problem->map, width);
    double centring = problem->options.intercept ? 1 / row_count(problem) : 0;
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

static void set_intercepts(const primal_problem *problem, linear_model *model)
{
    double factor = rfb_map_prefix_factor(problem->map, model->weights.cols);
    for (size_t row = 0; row < model->weights.rows && problem->options.intercept; row++) {
        size_t output = row % problem->outputs;
        double explained = factor * cblas_ddot((int)model->weights.cols, rfb_matrix_row(model->weights, row), 1,
                                               feature_sums(problem), 1);
        model->intercepts[row] =
            problem->shift[output] + (target_sums(problem, output)[problem->width] - explained) / row_count(problem);
    }
}

static bool solve_one(const primal_problem *problem, double lambda, rfb_matrix weights)
{
    return cholesky_solve(normal_equations(problem, weights), row_count(problem) * lambda, weights);
}

/* One model that stacks every lambda's outputs. */
static linear_model solve_all(const primal_problem *problem, size_t width, bool *solved)
{
    size_t count = problem->options.lambda_count, outputs = problem->outputs;
    const double *lambdas = problem->options.lambdas;
    linear_model model = linear_model_new(count * outputs, width);
    if (band_is_faster(count, width)) {
        g_autofree double *shifts = g_new(double, count);
        for (size_t i = 0; i < count; i++)
            shifts[i] = row_count(problem) * lambdas[i];
        g_auto(owned_matrix) cross = buffer_matrix(outputs, width, RFB_FLOAT64);
        band_solve(normal_equations(problem, cross), shifts, count, cross, model.weights, solved);
    } else {
        for (size_t i = 0; i < count; i++)
            solved[i] = solve_one(problem, lambdas[i], rfb_matrix_block(model.weights, i * outputs, 0, outputs, width));
    }
    set_intercepts(problem, &model);
    return model;
}

/* Any NaN or infinity among a column's features reaches its sum of squares. */
static bool sums_are_finite(const primal_problem *problem)
{
    for (size_t i = 0; i < problem->width; i++)
        if (!isfinite(rfb_matrix_row(problem->sums, i)[i]))
            return false;
    return true;
}

/* Whether the rounding errors of float32 products leave the fit as it is, at every lambda.
 *
 * Rounding moves the eigenvalues of Z'Z / n by a fraction of `blur`. That is harmless if the least of them, plus
 * lambda, is above `blur`, and if a penalty of that size is small beside the residual. The least lambda decides both.
 * The validation errors could not: they may rise and then fall again at lambdas that float32 cannot resolve. */
static bool sums_bear_float32(const primal_problem *problem)
{
    size_t width = problem->width;
    double n = row_count(problem), factor = rfb_map_prefix_factor(problem->map, width);
    double trace = 0, lambda = problem->options.lambdas[0];
    for (size_t i = 0; i < width; i++)
        trace += factor * factor * rfb_matrix_row(problem->sums, i)[i] / n;
    double blur = 4 * FLT_EPSILON * trace;
    /* The bias from such a lambda is larger than the rounding, whatever the targets are. */
    if (lambda >= 1e-4 * trace)
        return true;

    g_auto(owned_matrix) cross = buffer_matrix(problem->outputs, width, RFB_FLOAT64);
    g_auto(owned_matrix) weights = buffer_matrix(problem->outputs, width, RFB_FLOAT64);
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
    return margin > 0;
}

static rfb_matrix sum_rows(const primal_problem *problem, size_t first, size_t count)
{
    const sweep_stage *stage = problem->fit->pass->stage;
    rfb_view x = stage->split->x_train;
    return moments_of(problem->map, problem->width, rfb_view_block(x, first, 0, count, x.cols),
                      rfb_view_block(stage->targets, first, 0, count, problem->outputs), problem->shift,
                      problem->precision);
}

/* The other folds are summed again when their turn comes, which gives the same bits. */
static size_t folds_to_keep(size_t fold_count, size_t size)
{
    const size_t most_entries = 64 << 20;
    return fold_count > 1 ? MIN(fold_count, most_entries / size / size) : 0;
}

static void drop_fold_sums(primal_problem *problem)
{
    for (size_t fold = 0; fold < problem->kept_folds; fold++)
        g_clear_pointer(&problem->fold_sums[fold].data, buffer_free);
}

static rfb_matrix sum_fold(const primal_problem *problem, size_t fold)
{
    held_out_rows rows = fold_rows(problem->fit->pass->stage, problem->folds, fold);
    return sum_rows(problem, rows.first, rows.x.rows);
}

/* Sets the sums of all training rows. */
static void sum_folds(primal_problem *problem, rfb_precision precision)
{
    size_t size = problem->width + 1 + problem->outputs;
    drop_fold_sums(problem);
    buffer_free(problem->sums.data);
    problem->precision = precision;
    problem->sums = buffer_matrix(size, size, RFB_FLOAT64);
    for (size_t fold = 0; fold < problem->folds.count; fold++) {
        rfb_matrix own = sum_fold(problem, fold);
        add_lower(own, problem->sums, fold == 0);
        if (fold < problem->kept_folds)
            problem->fold_sums[fold] = own;
        else
            buffer_free(own.data);
    }
}

/* The problem of the rows outside one of several folds. Free its sums with buffer_free. */
static primal_problem without_fold(const primal_problem *problem, size_t fold)
{
    size_t size = problem->sums.rows;
    bool is_kept = fold < problem->kept_folds;
    primal_problem rest = *problem;
    rest.sums = is_kept ? buffer_matrix(size, size, RFB_FLOAT64) : sum_fold(problem, fold);
    for (size_t i = 0; i < size; i++) {
        const double *all = rfb_matrix_row(problem->sums, i);
        const double *own = rfb_matrix_row(is_kept ? problem->fold_sums[fold] : rest.sums, i);
        double *to = rfb_matrix_row(rest.sums, i);
        for (size_t j = 0; j <= i; j++)
            to[j] = all[j] - own[j];
    }
    return rest;
}

/* As sum_folds from float32 products, and returns whether those are fine enough for the fit without each fold. */
static bool sum_folds_in_float32(primal_problem *problem)
{
    sum_folds(problem, RFB_FLOAT32);
    bool bears = sums_are_finite(problem);
    for (size_t fold = 0; bears && fold < problem->folds.count; fold++) {
        primal_problem rest = without_fold(problem, fold);
        bears = sums_bear_float32(&rest);
        buffer_free(rest.sums.data);
    }
    return bears;
}

/* Sets the sums of the first `rows` rows from float32 products, unless those are too coarse. */
static bool sum_in_float32(primal_problem *problem, size_t rows)
{
    problem->precision = RFB_FLOAT32;
    problem->sums = sum_rows(problem, 0, rows);
    if (sums_are_finite(problem) && sums_bear_float32(problem))
        return true;
    g_clear_pointer(&problem->sums.data, buffer_free);
    return false;
}

/* Most problems that need float64 show it in a small corner, which saves a wasted pass over the rows. */
static bool corner_bears_float32(const sweep_stage *stage, primal_problem corner)
{
    corner.width = MIN((corner.width + 3) / 4, 256);
    bool bears = sum_in_float32(&corner, MIN(stage->fit_rows, 2 * corner.width + 64));
    buffer_free(corner.sums.data);
    return bears;
}

static double *mean_targets(const sweep_stage *stage)
{
    double *means = g_new0(double, stage->targets.cols);
    for (size_t i = 0; i < stage->fit_rows; i++)
        for (size_t j = 0; j < stage->targets.cols; j++)
            means[j] += rfb_view_row(stage->targets, i)[j] / (double)stage->fit_rows;
    return means;
}

primal_problem *primal_start(learner_fit *fit, size_t count)
{
    const sweep_stage *stage = fit->pass->stage;
    ridge_options options = ridge_options_of(stage->options);
    size_t width = fit->pass->widths[count - 1], outputs = stage->targets.cols;
    double *shift = options.intercept ? mean_targets(stage) : g_new0(double, outputs);

    primal_problem *problem = g_new(primal_problem, 1);
    *problem = (primal_problem){fit, count, fit->map, options, width, outputs, shift};
    problem->work = buffer_new(buffer_matrix_bytes(width, width, RFB_FLOAT64));
    problem->folds = folds_of(stage, fit->map);
    problem->kept_folds = folds_to_keep(problem->folds.count, width + 1 + outputs);
    problem->fold_sums = g_new0(rfb_matrix, problem->kept_folds);
    bool tries_float32 = fit->pass->precision == RFB_FLOAT32 && corner_bears_float32(stage, *problem);
    if (problem->folds.count > 1) {
        if (!tries_float32 || !sum_folds_in_float32(problem))
            sum_folds(problem, RFB_FLOAT64);
    } else if (!tries_float32 || !sum_in_float32(problem, stage->fit_rows)) {
        problem->precision = RFB_FLOAT64;
        problem->sums = sum_rows(problem, 0, stage->fit_rows);
    }
    return problem;
}

static void score_lambdas(const primal_problem *problem, const held_out_rows *held_out, double *losses)
{
    size_t count = problem->options.lambda_count, widths = problem->width_count;
    g_autofree bool *solved = g_malloc0_n(widths, count * sizeof(bool));
    g_autofree linear_model *candidates = g_new(linear_model, widths);
    for (size_t i = 0; i < widths; i++)
        candidates[i] = solve_all(problem, problem->fit->pass->widths[i], solved + i * count);
    /* The held-out rows' own Gram matrix would give the losses too, but cancels badly at small lambdas. */
    score_rows(problem->map, candidates, widths, held_out->x, add_squared_errors, &held_out->targets, losses, count);
    rule_out_unsolved(solved, widths * count, losses);
    for (size_t i = 0; i < widths; i++)
        linear_model_clear(&candidates[i]);
}

/* Two tasks that do not need each other. The first has serial steps, which the second covers. */
enum { SCORE_LAMBDAS, SUM_HELD_OUT_ROWS, VALIDATION_TASKS };

typedef struct {
    const primal_problem *problem;
    const held_out_rows *held_out;
    double *losses;
    rfb_matrix held_out_sums;
} validation;

static void run_validation_task(void *context, size_t task, G_GNUC_UNUSED void *scratch)
{
    validation *job = context;
    if (task == SCORE_LAMBDAS)
        score_lambdas(job->problem, job->held_out, job->losses);
    else
        job->held_out_sums = sum_rows(job->problem, job->held_out->first, job->held_out->x.rows);
}

/* This leaves the sums of all training rows. */
static void validate_lone_fold(void *context, const held_out_rows *held_out, double *losses)
{
    primal_problem *problem = context;
    validation job = {problem, held_out, losses};
    parallel_run((parallel_loop){.count = VALIDATION_TASKS, .context = &job, .compute = run_validation_task});
    add_lower(job.held_out_sums, problem->sums, false);
    buffer_free(job.held_out_sums.data);
}

static void validate_fold(void *context, const held_out_rows *held_out, double *losses)
{
    primal_problem rest = without_fold(context, held_out->fold);
    score_lambdas(&rest, held_out, losses);
    buffer_free(rest.sums.data);
}

static bool refit(void *context, size_t index, size_t lambda)
{
    const primal_problem *problem = context;
    linear_model *model = &problem->fit->models[index];
    *model = linear_model_new(problem->outputs, problem->fit->pass->widths[index]);
    bool solved = solve_one(problem, problem->options.lambdas[lambda], model->weights);
    if (solved)
        set_intercepts(problem, model);
    else
        linear_model_clear(model);
    return solved;
}

bool primal_finish(primal_problem *problem)
{
    ridge_options options = problem->options;
    tuning job = {options.lambdas,
                  options.lambda_count,
                  problem->width_count,
                  problem,
                  problem->folds.count > 1 ? validate_fold : validate_lone_fold,
                  refit};
    if (sums_are_finite(problem))
        tune(problem->fit->pass->stage, problem->map, job, problem->fit->choices);
    drop_fold_sums(problem);
    g_clear_pointer(&problem->work, buffer_free);
    /* By now the sums include the validation rows, which may have spoilt them. */
    return sums_are_finite(problem);
}

rfb_view primal_moments(const primal_problem *problem)
{
    return problem->precision == RFB_FLOAT64 && problem->options.intercept ? rfb_as_view(problem->sums) : (rfb_view){0};
}

owned_matrix primal_moments_new(const sweep_pass *pass, const rfb_map *map, size_t count)
{
    const sweep_stage *stage = pass->stage;
    g_autofree double *shift = mean_targets(stage);
    primal_problem problem = {
        .fit = &(learner_fit){pass, map},
        .map = map,
        .width = pass->widths[count - 1],
        .outputs = stage->targets.cols,
        .shift = shift,
        .precision = RFB_FLOAT64,
        .folds = folds_of(stage, map),
    };
    if (problem.folds.count > 1) {
        sum_folds(&problem, RFB_FLOAT64);
        return problem.sums;
    }
    owned_matrix sums = sum_rows(&problem, 0, stage->fit_rows);
    if (problem.folds.count == 1) {
        g_auto(owned_matrix) held_out = sum_fold(&problem, 0);
        add_lower(held_out, sums, false);
    }
    return sums;
}

void primal_free(primal_problem *problem)
{
    drop_fold_sums(problem);
    g_free(problem->fold_sums);
    buffer_free(problem->work);
    buffer_free(problem->sums.data);
    g_free(problem->shift);
    g_free(problem);
}

memory_need primal_memory(const sweep_pass *pass, size_t count)
{
    const sweep_stage *stage = pass->stage;
    fold_layout folds = folds_of_pass(pass);
    size_t size = pass->widths[count - 1] + 1 + stage->targets.cols;
    size_t held_out = folds.count > 0 ? fold_rows(stage, folds, 0).x.rows : 0;
    double width = (double)pass->widths[count - 1], outputs = (double)stage->targets.cols;
    double lambdas = (double)ridge_options_of(stage->options).lambda_count;
    /* Large buffers are rounded up to huge pages, and may reuse a larger one. */
    const double slack = 1.08;
    double sums = 8 * (double)size * (double)size, work = 8 * width * width;
    double summing = moments_scratch(pass, size, folds.count > 1 ? held_out : stage->fit_rows);
    if (held_out == 0)
        return memory_need_of(0, slack * (sums + work + summing), summing);

    double scratch = score_rows_scratch(pass, (double)held_out, lambdas * outputs);
    double scoring =
        2 * score_rows_bytes(pass, count, lambdas * outputs) + band_solve_bytes(width, lambdas, outputs) + scratch;
    if (folds.count > 1) {
        double all_sums = (double)(folds_to_keep(folds.count, size) + 2) * sums;
        return memory_need_of(0, slack * (all_sums + work + summing + scoring), fmax(summing, scratch));
    }
    /* The held-out rows' sums inherit the buffer of the earlier scratch, which held a block of features too. */
    double block = 8 * (double)(pass_block_rows(pass_width(pass)) * pass_width(pass));
    double summing_held_out = fmax(sums, summing + block) + moments_scratch(pass, size, held_out);
    /* One thread takes the two tasks of validation in turn. With a helper they run side by side. */
    return memory_need_of(0, slack * (sums + work + fmax(summing, fmax(scoring, summing_held_out))),
                          fmax(fmax(summing, scratch), fmin(scoring, summing_held_out)));
}

double primal_cost(const sweep_pass *pass, size_t count)
{
    const sweep_stage *stage = pass->stage;
    size_t lambda_count = ridge_options_of(stage->options).lambda_count;
    fold_layout folds = folds_of_pass(pass);
    double n = (double)stage->targets.rows, held_out = n - (double)folds.first;
    double outputs = (double)stage->targets.cols, lambdas = (double)lambda_count;
    double size = (double)pass->widths[count - 1] + 1 + outputs;
    /* Products in float32 take half the time, but many problems turn out to need float64. */
    double product = pass->precision == RFB_FLOAT32 ? 0.75 : 1;
    double cost = n * (pass_row_cost(pass) + pass_mixing_cost(pass) + product * size * size);
    for (size_t i = 0; i < count; i++) {
        double width = (double)pass->widths[i], one = cholesky_solve_cost(width, outputs);
        double all =
            band_is_faster(lambda_count, pass->widths[i]) ? band_solve_cost(width, lambdas, outputs) : lambdas * one;
        cost += one + (double)folds.count * all;
    }
    return cost + (held_out > 0 ? score_rows_cost(pass, count, held_out, lambdas * outputs) : 0);
}
