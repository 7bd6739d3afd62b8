#include "learners/logistic/newton.h"

#include "common/parallel.h"
#include "learners/logistic/softmax.h"
#include "learners/sketched_cg.h"

#include <cblas.h>
#include <math.h>
#include <rffbench/linalg.h>

/* A fit has converged when a further step is predicted to lower the objective by less than this share of it. */
static const double CONVERGED = 1e-10;
/* Products with the Hessian leave out a row's class if its probability is below this share of the class's mean
 * curvature. That makes most of them sparse, and it cannot move the minimum, since the gradient stays exact. */
static const double NEGLIGIBLE = 1e-3;
static const double CG_TOLERANCE = 0.3;
enum { MOST_PRODUCTS = 200 };

/* Only the classes that occur in the fitted rows take part, numbered by their `places`. The last `outputs` of them have
 * weights. So of two classes, the first keeps the score 0. */
struct newton_solver {
    const design_matrix *design;
    const double *labels;
    size_t rows, held_out_first, held_out_count;
    size_t all_classes, classes, outputs, *places;
    double share; /* of each fitted row in the mean */
    double lambda;

    owned_matrix weights, descent, step;             /* a row per output, which ends in the intercept */
    owned_matrix scores, step_scores, probabilities; /* a row per training row, and a column per class */
    bool *curved;                                    /* per row and output: whether it counts in the Hessian */
    double negligible;

    owned_matrix *factors; /* per output: of the sketch of its diagonal block of the Hessian */
    bool *factored;
    double product_cost, refresh_cost, spent; /* `spent` is on products since the factors were made */
};

size_t newton_outputs(size_t class_count)
{
    return class_count == 2 ? 1 : class_count;
}

static bool is_fitted(const newton_solver *solver, size_t row)
{
    return row < solver->held_out_first || row >= solver->held_out_first + solver->held_out_count;
}

/* SIZE_MAX for a class that takes no part. */
static size_t place_of(const newton_solver *solver, size_t row)
{
    return solver->places[(size_t)solver->labels[row]];
}

static size_t first_output(const newton_solver *solver)
{
    return solver->classes - solver->outputs;
}

static rfb_matrix as_weights(const newton_solver *solver, const double *vector)
{
    return rfb_matrix_of((double *)vector, solver->outputs, solver->weights.cols, RFB_FLOAT64);
}

/* Adding one vector to every class's weights changes no probability, so the solution's weights sum to zero. */
static void centre_classes(const newton_solver *solver, rfb_matrix weights)
{
    for (size_t j = 0; first_output(solver) == 0 && j < weights.cols; j++) {
        double sum = 0;
        for (size_t k = 0; k < weights.rows; k++)
            sum += rfb_matrix_row(weights, k)[j];
        for (size_t k = 0; k < weights.rows; k++)
            rfb_matrix_row(weights, k)[j] -= sum / (double)weights.rows;
    }
}

static void start_from_counts(newton_solver *solver, const size_t *counts)
{
    size_t first = first_output(solver), width = solver->design->width;
    for (size_t label = 0; label < solver->all_classes; label++) {
        size_t place = solver->places[label];
        if (place == SIZE_MAX || place < first)
            continue;
        double intercept = log((double)counts[label] / (first ? (double)counts[0] : 1));
        rfb_matrix_row(solver->weights, place - first)[width] = intercept;
    }
    centre_classes(solver, solver->weights);
    for (size_t i = 0; i < solver->rows; i++)
        for (size_t k = 0; k < solver->outputs; k++)
            rfb_matrix_row(solver->scores, i)[first + k] = rfb_matrix_row(solver->weights, k)[width];
}

newton_solver *newton_new(const sweep_stage *stage, const design_matrix *design, const held_out_rows *held_out)
{
    size_t rows = design->x.rows, all_classes = stage->split->data->class_count, cols = design->width + 1;
    newton_solver *solver = g_new(newton_solver, 1);
    *solver = (newton_solver){
        design,     stage->split->y_train, rows, held_out ? held_out->first : 0, held_out ? held_out->x.rows : 0,
        all_classes};
    solver->share = 1 / (double)(rows - solver->held_out_count);
    g_autofree size_t *counts = g_new0(size_t, all_classes);
    for (size_t i = 0; i < rows; i++)
        counts[(size_t)solver->labels[i]] += is_fitted(solver, i);
    solver->places = g_new(size_t, all_classes);
    for (size_t label = 0; label < all_classes; label++)
        solver->places[label] = counts[label] ? solver->classes++ : SIZE_MAX;
    size_t outputs = solver->outputs = MIN(solver->classes, newton_outputs(all_classes));

    solver->weights = owned_matrix_new(outputs, cols);
    solver->descent = owned_matrix_new(outputs, cols);
    solver->step = owned_matrix_new(outputs, cols);
    solver->scores = owned_matrix_new(rows, solver->classes);
    solver->step_scores = owned_matrix_new(rows, solver->classes);
    solver->probabilities = owned_matrix_new(rows, solver->classes);
    solver->curved = g_new(bool, rows *outputs);
    solver->factored = g_new(bool, outputs);
    solver->factors = g_new(owned_matrix, outputs);
    for (size_t k = 0; k < outputs; k++)
        solver->factors[k] = buffer_matrix(cols, cols, RFB_FLOAT64);
    solver->spent = INFINITY;
    start_from_counts(solver, counts);
    return solver;
}

void newton_free(newton_solver *solver)
{
    owned_matrix *matrices[] = {&solver->weights, &solver->descent,     &solver->step,
                                &solver->scores,  &solver->step_scores, &solver->probabilities};
    for (size_t i = 0; i < G_N_ELEMENTS(matrices); i++)
        owned_matrix_clear(matrices[i]);
    for (size_t k = 0; k < solver->outputs; k++)
        owned_matrix_clear(&solver->factors[k]);
    g_free(solver->factors);
    g_free(solver->factored);
    g_free(solver->curved);
    g_free(solver->places);
    g_free(solver);
}

static void store_values(const void *context, size_t first, rfb_matrix values)
{
    const rfb_matrix *scores = context;
    for (size_t i = 0; i < values.rows; i++)
        for (size_t k = 0; k < values.cols; k++)
            rfb_matrix_row(*scores, first + i)[scores->cols - values.cols + k] = rfb_matrix_row(values, i)[k];
}

static void find_scores(const newton_solver *solver, rfb_matrix weights, rfb_matrix scores)
{
    design_multiply(solver->design, (design_product){solver->outputs, rfb_as_view(weights), store_values, &scores});
}

/* to += factor times the gradient of lambda |w|^2 at `weights`. */
static void add_penalty(const newton_solver *solver, double factor, rfb_matrix weights, rfb_matrix to)
{
    for (size_t k = 0; k < weights.rows; k++)
        cblas_daxpy((int)weights.cols - 1, 2 * solver->lambda * factor, rfb_matrix_row(weights, k), 1,
                    rfb_matrix_row(to, k), 1);
}

/* 1 - p[k], with its digits where p[k] is near 1. */
static double complement(const double *probabilities, size_t count, size_t k)
{
    if (probabilities[k] < 0.9)
        return 1 - probabilities[k];
    double sum = 0;
    for (size_t other = 0; other < count; other++)
        sum += other == k ? 0 : probabilities[other];
    return sum;
}

static void residuals(const void *context, size_t first, rfb_matrix values)
{
    const newton_solver *solver = context;
    for (size_t row = first; row < first + values.rows; row++) {
        if (!is_fitted(solver, row))
            continue;
        double *p = rfb_matrix_row(solver->probabilities, row), *out = rfb_matrix_row(values, row - first);
        softmax(rfb_matrix_row(solver->scores, row), solver->classes, p);
        for (size_t k = first_output(solver); k < solver->classes; k++)
            *out++ = solver->share * (k == place_of(solver, row) ? complement(p, solver->classes, k) : -p[k]);
    }
}

/* Sets the probabilities, and minus the gradient. */
static void find_descent(newton_solver *solver)
{
    design_multiply(solver->design, (design_product){solver->outputs, {0}, residuals, solver, solver->descent});
    add_penalty(solver, -1, solver->weights, solver->descent);
    centre_classes(solver, solver->descent);
}

/* The row's weight in the Hessian's diagonal block for this output. A row that is held out has no probabilities. */
static double curvature(const newton_solver *solver, size_t row, size_t output)
{
    const double *p = rfb_matrix_row(solver->probabilities, row);
    size_t k = first_output(solver) + output;
    return solver->share * p[k] * complement(p, solver->classes, k);
}

static void mark_curved(newton_solver *solver)
{
    size_t outputs = solver->outputs;
    g_autofree double *least = g_new0(double, outputs), *counts = g_new0(double, outputs);
    for (size_t row = 0; row < solver->rows; row++)
        for (size_t k = 0; k < outputs; k++)
            least[k] += solver->negligible * curvature(solver, row, k);
    double width = (double)solver->design->width, read_rows = 0;
    for (size_t row = 0; row < solver->rows; row++) {
        const double *p = rfb_matrix_row(solver->probabilities, row);
        bool *curved = solver->curved + row * outputs;
        size_t rivals = first_output(solver) && p[0] > least[0];
        for (size_t k = 0; k < outputs; k++) {
            curved[k] = p[first_output(solver) + k] > least[k];
            rivals += curved[k];
        }
        /* A class without a rival is certain, and has no curvature. */
        for (size_t k = 0; k < outputs; k++) {
            curved[k] &= rivals > 1;
            counts[k] += curved[k];
        }
        read_rows += rivals > 1;
    }
    solver->product_cost = DESIGN_READ_COST * width * (read_rows + (double)outputs * width / 2);
    solver->refresh_cost = 0;
    for (size_t k = 0; k < outputs; k++) {
        solver->product_cost += 8 * counts[k] * width;
        solver->refresh_cost += sketch_cost(counts[k], width);
    }
}

/* A row's Hessian in its scores is the sum of p[k] p[l] (s[k] - s[l])^2 over pairs of classes. Scores are taken from
 * the likeliest class's, which would otherwise cancel with their mean. */
static void bend(const void *context, size_t first, rfb_matrix values)
{
    const newton_solver *solver = context;
    for (size_t row = first; row < first + values.rows; row++) {
        const double *p = rfb_matrix_row(solver->probabilities, row);
        const bool *curved = solver->curved + row * values.cols;
        double *s = rfb_matrix_row(values, row - first);
        if (first_output(solver)) {
            s[0] = curved[0] ? solver->share * p[0] * p[1] * s[0] : 0;
            continue;
        }
        double origin = s[best_class(p, values.cols)], mass = 0, moment = 0;
        for (size_t k = 0; k < values.cols; k++) {
            mass += curved[k] ? p[k] : 0;
            moment += curved[k] ? p[k] * (s[k] - origin) : 0;
        }
        for (size_t k = 0; k < values.cols; k++)
            s[k] = curved[k] ? solver->share * p[k] * (mass * (s[k] - origin) - moment) : 0;
    }
}

static void multiply_hessian(void *context, const double *vector, double *product)
{
    const newton_solver *solver = context;
    rfb_matrix in = as_weights(solver, vector), out = as_weights(solver, product);
    design_multiply(solver->design,
                    (design_product){solver->outputs, rfb_as_view(in), bend, solver, out, solver->curved});
    add_penalty(solver, 1, in, out);
    centre_classes(solver, out);
}

static void factor_output(void *context, size_t output, void *scratch)
{
    const newton_solver *solver = context;
    double *weights = scratch;
    for (size_t row = 0; row < solver->rows; row++)
        weights[row] = solver->curved[row * solver->outputs + output] ? curvature(solver, row, output) : 0;
    solver->factored[output] = sketch_factor(solver->design, weights, 2 * solver->lambda, solver->factors[output]);
}

/* Old factors only slow the conjugate gradients down, so they serve until those have cost as much as new ones would. */
static bool refresh_factors(newton_solver *solver)
{
    if (solver->spent < solver->refresh_cost)
        return true;
    parallel_run((parallel_loop){solver->outputs, solver, solver->rows * sizeof(double), factor_output});
    solver->spent = 0;
    for (size_t k = 0; k < solver->outputs; k++)
        if (!solver->factored[k])
            solver->spent = INFINITY;
    return solver->spent == 0;
}

typedef struct {
    const owned_matrix *factors;
    rfb_matrix vectors;
} preconditioning;

static void precondition_output(void *context, size_t output, G_GNUC_UNUSED void *scratch)
{
    const preconditioning *job = context;
    sketch_solve(rfb_as_view(job->factors[output]), rfb_matrix_row(job->vectors, output));
}

static void precondition(void *context, const double *residual, double *solution)
{
    const newton_solver *solver = context;
    preconditioning job = {solver->factors, as_weights(solver, solution)};
    rfb_copy_scaled(rfb_as_view(as_weights(solver, residual)), 1, job.vectors);
    parallel_run((parallel_loop){.count = solver->outputs, .context = &job, .compute = precondition_output});
    centre_classes(solver, job.vectors);
}

/* Scores are linear in the weights, so this reads no features. */
static double objective_along(const newton_solver *solver, double length)
{
    g_autofree double *scores = g_new(double, solver->classes);
    double loss = 0, squares = 0;
    for (size_t row = 0; row < solver->rows; row++) {
        if (!is_fitted(solver, row))
            continue;
        for (size_t k = 0; k < solver->classes; k++)
            scores[k] = rfb_matrix_row(solver->scores, row)[k] + length * rfb_matrix_row(solver->step_scores, row)[k];
        loss += log_loss(scores, solver->classes, place_of(solver, row));
    }
    for (size_t k = 0; k < solver->outputs; k++)
        for (size_t j = 0; j < solver->design->width; j++) {
            double weight = rfb_matrix_row(solver->weights, k)[j] + length * rfb_matrix_row(solver->step, k)[j];
            squares += weight * weight;
        }
    return solver->share * loss + solver->lambda * squares;
}

/* Halves the step until the objective falls by enough (Armijo's rule), and returns its length, or 0 if none does. */
static double search_line(const newton_solver *solver, double slope, double *objective)
{
    enum { MOST_HALVINGS = 60 };
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        double length = ldexp(1, -halvings), value = objective_along(solver, length);
        if (value <= *objective - 0.1 * length * slope) {
            *objective = value;
            return length;
        }
    }
    return 0;
}

bool newton_solve(newton_solver *solver, double lambda, size_t most_steps)
{
    if (solver->classes == 1)
        return true;
    solver->lambda = lambda;
    solver->negligible = NEGLIGIBLE;
    linear_system hessian = {solver->outputs * solver->weights.cols, solver, multiply_hessian, precondition};
    double objective = objective_along(solver, 0);
    for (size_t steps = 0; steps < most_steps; steps++) {
        find_descent(solver);
        mark_curved(solver);
        if (!refresh_factors(solver))
            return false;
        cg_outcome cg =
            conjugate_gradients(hessian, solver->descent.data, CG_TOLERANCE, MOST_PRODUCTS, solver->step.data);
        solver->spent += cg.converged ? (double)cg.products * solver->product_cost : INFINITY;
        bool is_close = cg.converged && cg.energy / 2 <= CONVERGED * objective;

        find_scores(solver, solver->step, solver->step_scores);
        double length = search_line(solver, cg.energy, &objective);
        if (length > 0) {
            rfb_add_scaled(rfb_as_view(solver->step), length, solver->weights);
            rfb_add_scaled(rfb_as_view(solver->step_scores), length, solver->scores);
        }
        if (is_close || length == 0)
            return is_close;
        /* A step that was too long may have missed curvature that mattered. */
        if (length < 1)
            solver->negligible /= 2;
    }
    return false;
}

double newton_held_out_loss(const newton_solver *solver)
{
    g_autofree double *scores = g_new(double, solver->all_classes);
    double sum = 0;
    for (size_t row = solver->held_out_first; row < solver->held_out_first + solver->held_out_count; row++) {
        for (size_t label = 0; label < solver->all_classes; label++) {
            size_t place = solver->places[label];
            scores[label] = place == SIZE_MAX ? UNSEEN_CLASS_SCORE : rfb_matrix_row(solver->scores, row)[place];
        }
        sum += clipped_log_loss(scores, solver->all_classes, (size_t)solver->labels[row]);
    }
    return sum;
}

owned_matrix newton_weights(const newton_solver *solver)
{
    owned_matrix copy = owned_matrix_new(solver->weights.rows, solver->weights.cols);
    rfb_copy_scaled(rfb_as_view(solver->weights), 1, copy);
    return copy;
}

void newton_start_from(newton_solver *solver, rfb_view weights)
{
    if (weights.rows != solver->outputs)
        return;
    rfb_copy_scaled(weights, 1, solver->weights);
    find_scores(solver, solver->weights, solver->scores);
}

linear_model newton_model(const newton_solver *solver)
{
    size_t width = solver->design->width;
    linear_model model = linear_model_new(solver->all_classes, width);
    for (size_t label = 0; label < solver->all_classes; label++) {
        size_t place = solver->places[label];
        if (place == SIZE_MAX) {
            model.intercepts[label] = UNSEEN_CLASS_SCORE;
        } else if (place >= first_output(solver)) {
            const double *weights = rfb_matrix_row(solver->weights, place - first_output(solver));
            cblas_dcopy((int)width, weights, 1, rfb_matrix_row(model.weights, label), 1);
            model.intercepts[label] = weights[width];
        }
    }
    return model;
}

memory_need newton_memory(const sweep_pass *pass)
{
    double rows = (double)pass->stage->targets.rows, classes = (double)pass->stage->targets.cols;
    double outputs = (double)newton_outputs(pass->stage->targets.cols), cols = (double)pass_width(pass) + 1;
    double sketching = 8 * rows + sketch_bytes(rows, cols - 1);
    double own = 25 * rows * classes + 8 * outputs * cols * (3 + CG_VECTORS + cols + 16);
    memory_need design = design_memory(pass, outputs);
    return memory_need_of(0, (double)design.per_pass + own + sketching,
                          (double)design.per_helper + (outputs > 1 ? sketching : 0));
}

double newton_cost(const sweep_pass *pass, size_t width)
{
    const double steps = 8, products = 30, refreshes = 2, exponential = 1500;
    double rows = (double)pass->stage->targets.rows, outputs = (double)newton_outputs(pass->stage->targets.cols);
    double read = rows * (double)width * (DESIGN_READ_COST + 4 * outputs);
    return (2 * steps + products) * read + steps * rows * (outputs + 1) * exponential +
           refreshes * outputs * sketch_cost(rows, (double)width);
}
