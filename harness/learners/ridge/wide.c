/* Where D exceeds the n training rows, the same fit comes from the dual, in O(n^2 D) time instead of O(D^3). The held
 * features are smaller than the D x D matrix that they replace. */
#include "common/buffer.h"
#include "learners/ridge/dual.h"
#include "learners/ridge/tuning.h"
#include "metrics/workspace.h"

#include <rffbench/linalg.h>

typedef struct {
    const sweep_stage *stage;
    const rfb_map *map;
    rfb_matrix features, products, work;
    double scale; /* makes `products` the approximate kernel matrix at the present width */
} wide_problem;

static rfb_matrix copy_kernel(const wide_problem *problem, size_t rows)
{
    for (size_t i = 0; i < rows; i++)
        rfb_copy_scaled(rfb_as_view(rfb_matrix_block(problem->products, i, 0, 1, i + 1)), problem->scale,
                        rfb_matrix_block(problem->work, i, 0, 1, i + 1));
    return rfb_matrix_block(problem->work, 0, 0, rows, rows);
}

static double *validate(const wide_problem *problem)
{
    const sweep_stage *stage = problem->stage;
    const ridge_options *options = &stage->config->ridge;
    size_t fit = stage->fit_rows, rows = stage->targets.rows - fit, outputs = stage->targets.cols;
    g_auto(owned_matrix) duals = owned_matrix_new(options->lambda_count * outputs, fit);
    g_auto(owned_matrix) scores = owned_matrix_new(rows, duals.rows);
    g_autofree double *intercepts = g_new0(double, duals.rows);
    g_autofree bool *usable = g_new0(bool, options->lambda_count);
    dual_solve(copy_kernel(problem, fit), stage->targets, options, duals, intercepts, usable);

    /* With a stride of 0, every row is the intercepts. */
    rfb_copy_scaled((rfb_view){intercepts, rows, scores.cols, 0, RFB_FLOAT64}, 1, scores);
    rfb_gemm(problem->scale, rfb_as_view(rfb_matrix_block(problem->products, fit, 0, rows, fit)), RFB_PLAIN,
             rfb_as_view(duals), RFB_TRANSPOSED, 1, scores);
    double *errors = g_new0(double, options->lambda_count);
    add_squared_errors(&stage->targets, fit, rfb_as_view(scores), errors);
    finish_validation(stage, usable, errors);
    return errors;
}

static ridge_model solve(const void *context, size_t width, double lambda)
{
    const wide_problem *problem = context;
    rfb_view targets = problem->stage->targets;
    ridge_options one = problem->stage->config->ridge;
    one.lambdas = &lambda;
    one.lambda_count = 1;
    g_auto(owned_matrix) duals = owned_matrix_new(targets.cols, targets.rows);
    ridge_model model = ridge_model_new(targets.cols, width);
    dual_solve(copy_kernel(problem, targets.rows), targets, &one, duals, model.intercepts, &model.solved);
    rfb_gemm(pass_prefix_factor(problem->map, width), rfb_as_view(duals), RFB_PLAIN,
             rfb_as_view(rfb_matrix_block(problem->features, 0, 0, targets.rows, width)), RFB_PLAIN, 0, model.weights);
    return model;
}

bool ridge_fit_wide(const sweep_pass *pass, const rfb_map *map, size_t first, ridge_model *models)
{
    const sweep_stage *stage = pass->stage;
    size_t n = stage->targets.rows;
    g_auto(owned_matrix) products = owned_matrix_new(n, n);
    wide_problem problem = {stage, map, buffer_matrix(n, pass_width(pass), RFB_FLOAT64), products,
                            buffer_matrix(n, n, RFB_FLOAT64)};
    bool finite = finite_features(map, stage->split->x_train, problem.features, NULL);
    for (size_t i = 0; finite && i < pass->width_count; i++) {
        problem.scale = gram_extend(&(measurement){pass, map}, rfb_as_view(problem.features), i, products);
        if (i < first)
            continue;
        g_autofree double *errors = stage->fit_rows < n ? validate(&problem) : NULL;
        models[i] = refit_best(&stage->config->ridge, errors, solve, &problem, pass->widths[i]);
    }
    buffer_free(problem.features.data);
    buffer_free(problem.work.data);
    return finite;
}
