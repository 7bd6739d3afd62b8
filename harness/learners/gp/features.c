/* The process on a map's features. As in ridge, a width up to the number of training rows takes the primal form, from
 * the moments, and a greater one the dual. */
#include "learners/gp/posterior.h"
#include "learners/ridge/ridge.h"
#include "learners/ridge/solvers.h"

#include <math.h>
#include <rffbench/linalg.h>

/* The solved systems of some neighbouring widths, which share one pass over the test rows. */
typedef struct {
    const sweep_pass *pass;
    const rfb_map *map;
    rfb_view train_features; /* for the dual form */
    size_t first, count;     /* of the pass's widths */
    gp_system *systems;      /* these two have an entry for each of the pass's widths */
    gp_result *results;
} width_batch;

/* A batch holds at most this many times the entries of the pass's largest system. */
enum { BATCH_SYSTEMS = 2 };

static size_t system_size(const sweep_stage *stage, size_t width)
{
    return MIN(width, stage->targets.rows);
}

static void predict(const void *context, rfb_view x, rfb_matrix means, rfb_matrix variances, G_GNUC_UNUSED double *sums)
{
    const width_batch *batch = context;
    const sweep_pass *pass = batch->pass;
    size_t n = pass->stage->targets.rows, widest = pass->widths[batch->first + batch->count - 1], crossed = 0;
    g_auto(owned_matrix) features = buffer_matrix(x.rows, pass_width(pass), RFB_FLOAT64);
    g_auto(owned_matrix) room = buffer_matrix(x.rows, MIN(widest, n), RFB_FLOAT64);
    g_auto(owned_matrix) cross = buffer_matrix(x.rows, widest > n ? n : 1, RFB_FLOAT64);
    pass_features(batch->map, x, features);
    for (size_t m = 0; m < batch->count; m++) {
        const gp_system *system = &batch->systems[batch->first + m];
        const gp_result *result = &batch->results[batch->first + m];
        if (result->failure)
            continue;
        size_t width = pass->widths[batch->first + m];
        double factor = rfb_map_prefix_factor(batch->map, width);
        rfb_view z = rfb_view_block(rfb_as_view(features), 0, 0, x.rows, width);
        rfb_matrix basis = rfb_matrix_block(room, 0, 0, x.rows, system->a.rows);
        if (system->is_primal) {
            rfb_copy_scaled(z, factor, basis);
        } else {
            rfb_gemm(1, rfb_view_block(z, 0, crossed, x.rows, width - crossed), RFB_PLAIN,
                     rfb_view_block(batch->train_features, 0, crossed, n, width - crossed), RFB_TRANSPOSED,
                     crossed ? 1 : 0, cross);
            crossed = width;
            rfb_copy_scaled(rfb_as_view(cross), factor * factor, basis);
            for (size_t i = 0; i < x.rows; i++)
                rfb_matrix_row(variances, m)[i] = factor * factor * rfb_squared_norm(z, i);
        }
        gp_predict(system, result->noise, basis, rfb_matrix_row(means, m), rfb_matrix_row(variances, m));
    }
}

static void score_batch(width_batch *batch)
{
    gp_predictor predictor = {batch->count, map_block_rows(batch->map), .context = batch, .predict = predict};
    gp_score(batch->pass->stage, predictor, gp_has_band(batch->pass), batch->results + batch->first);
    for (; batch->count > 0; batch->count--)
        gp_system_clear(&batch->systems[batch->first++]);
}

/* Solves the next width's system, whose matrix is `scale` times the lower triangle of `products`. It takes over `c`. */
static void add_width(width_batch *batch, rfb_view products, double scale, owned_matrix c)
{
    const sweep_pass *pass = batch->pass;
    size_t index = batch->first + batch->count, size = c.cols, largest = system_size(pass->stage, pass_width(pass));
    size_t entries = size * size;
    for (size_t i = batch->first; i < index; i++)
        entries += batch->systems[i].a.rows * batch->systems[i].a.rows;
    if (entries > BATCH_SYSTEMS * largest * largest)
        score_batch(batch);

    gp_system *system = &batch->systems[index];
    *system = (gp_system){buffer_matrix(size, size, RFB_FLOAT64), c, size == pass->widths[index]};
    for (size_t i = 0; i < size; i++)
        rfb_copy_scaled(rfb_view_block(products, i, 0, 1, i + 1), scale, rfb_matrix_block(system->a, i, 0, 1, i + 1));
    gp_solve(pass->stage, system, &batch->results[index]);
    batch->count++;
}

static bool add_primal_widths(width_batch *batch, size_t count, const learner_fit *ridge)
{
    const sweep_pass *pass = batch->pass;
    rfb_view moments = ridge ? primal_moments(ridge->state) : (rfb_view){0};
    g_auto(owned_matrix) own = {0};
    if (!moments.data) {
        own = primal_moments_new(pass, batch->map, count);
        moments = rfb_as_view(own);
    }
    size_t widest = pass->widths[count - 1];
    const double *sums = rfb_view_row(moments, widest), *cross = rfb_view_row(moments, widest + 1);
    /* Any NaN or infinity among a column's features reaches its sum. */
    if (!rfb_all_finite(rfb_view_block(moments, widest, 0, 1, widest)))
        return false;
    double mean = cross[widest] / sums[widest];
    for (size_t i = 0; i < count; i++) {
        double factor = rfb_map_prefix_factor(batch->map, pass->widths[i]);
        owned_matrix c = owned_matrix_new(1, pass->widths[i]);
        for (size_t j = 0; j < c.cols; j++)
            rfb_matrix_row(c, 0)[j] = factor * (cross[j] - mean * sums[j]);
        add_width(batch, moments, factor * factor, c);
    }
    return true;
}

static void add_dual_widths(width_batch *batch, size_t first)
{
    const sweep_pass *pass = batch->pass;
    g_auto(owned_matrix) products = owned_matrix_new(batch->train_features.rows, batch->train_features.rows);
    for (size_t i = 0; i < pass->width_count; i++) {
        double scale = pass_extend_gram(pass, batch->map, batch->train_features, i, products);
        if (i >= first)
            add_width(batch, rfb_as_view(products), scale, gp_centred_targets(pass->stage));
    }
}

bool gp_on_features(const sweep_pass *pass, const rfb_map *map, const learner_fit *ridge, gp_result *results)
{
    size_t count = primal_width_count(pass);
    g_autofree gp_system *systems = g_new0(gp_system, pass->width_count);
    width_batch batch = {pass, map, .systems = systems, .results = results};
    g_auto(owned_matrix) features = {0};
    if (count < pass->width_count) {
        features = buffer_matrix(pass->stage->targets.rows, pass_width(pass), RFB_FLOAT64);
        pass_features(map, pass->stage->split->x_train, features);
        batch.train_features = rfb_as_view(features);
        if (!rfb_all_finite(batch.train_features))
            return false;
    }
    if (count > 0 && !add_primal_widths(&batch, count, ridge))
        return false;
    if (count < pass->width_count)
        add_dual_widths(&batch, count);
    score_batch(&batch);
    return true;
}

memory_need gp_features_memory(const sweep_stage *stage, size_t largest_width)
{
    double n = (double)stage->targets.rows, width = (double)largest_width;
    double size = (double)system_size(stage, largest_width) + 2, square = 8 * size * size;
    /* A thread either predicts a block of rows, or sums one into moments of its own. */
    double block = 8 * (double)pass_block_rows(largest_width) * (2 * width + 2 * size);
    /* Beside a batch stand the moments or products, and the copy that is reduced. */
    double held = (BATCH_SYSTEMS + 2) * square + band_solve_bytes(size, 0, 0) + (width > n ? 8 * n * width : 0);
    return memory_need_of(0, held + block, square + block);
}

double gp_features_cost(const sweep_pass *pass, bool shares_moments)
{
    const sweep_stage *stage = pass->stage;
    size_t count = primal_width_count(pass), rows = stage->targets.rows;
    double n = (double)rows, tests = (double)stage->split->x_test.rows;
    double cost = pass_features_cost(pass, stage->split->x_test.rows);
    if (count > 0 && !shares_moments)
        cost += pass_features_cost(pass, rows) + n * pow((double)pass->widths[count - 1], 2);
    if (count < pass->width_count)
        cost += pass_features_cost(pass, rows) + n * (n + 2 * tests) * (double)pass_width(pass);
    for (size_t i = 0; i < pass->width_count; i++) {
        double size = (double)system_size(stage, pass->widths[i]);
        cost += cholesky_solve_cost(size, 1) + tests * size * size;
        cost += isnan(option_number(stage->options, GP_NOISE)) ? tridiagonalise_cost(size) : 0;
    }
    return cost;
}
