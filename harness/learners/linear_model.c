#include "learners/linear_model.h"

#include "common/buffer.h"
#include "common/parallel.h"

#include <math.h>
#include <rffbench/linalg.h>
#include <string.h>

linear_model linear_model_new(size_t outputs, size_t width)
{
    double *weights = g_malloc0_n(outputs, width * sizeof(double));
    return (linear_model){rfb_matrix_of(weights, outputs, width, RFB_FLOAT64), g_new0(double, outputs)};
}

void linear_model_clear(linear_model *model)
{
    g_clear_pointer(&model->weights.data, g_free);
    g_clear_pointer(&model->intercepts, g_free);
}

typedef struct {
    const rfb_map *map;
    const linear_model *models;
    rfb_matrix *folded;
    size_t count, sum_count, block_rows, outputs;
    rfb_view x;
    score_reader read;
    const void *context;
    double *totals;
} scoring;

/* weights = weights mixing, in float64 for a float32 triangle, of which a strip of rows is converted at a time. */
static void mix_in_strips(rfb_matrix weights, rfb_view mixing)
{
    enum { STRIP = 128 };
    g_auto(owned_matrix) room = buffer_matrix(MIN(STRIP, weights.cols), weights.cols, RFB_FLOAT64);
    for (size_t first = 0; first < weights.cols; first += STRIP) {
        size_t rows = MIN(STRIP, weights.cols - first);
        rfb_matrix strip = rfb_matrix_block(room, 0, 0, rows, first + rows);
        rfb_matrix own = rfb_matrix_block(weights, 0, first, weights.rows, rows);
        rfb_copy_scaled(rfb_view_block(mixing, first, 0, rows, strip.cols), 1, strip);
        if (first > 0)
            rfb_gemm(1, rfb_as_view(own), RFB_PLAIN, rfb_view_block(rfb_as_view(strip), 0, 0, rows, first), RFB_PLAIN,
                     1, rfb_matrix_block(weights, 0, 0, weights.rows, first));
        rfb_trmm(own, rfb_view_block(rfb_as_view(strip), 0, first, rows, rows), RFB_PLAIN);
    }
}

rfb_matrix linear_model_fold(const rfb_map *map, rfb_view weights, double factor)
{
    rfb_matrix folded = buffer_matrix(weights.rows, weights.cols, RFB_FLOAT64);
    rfb_copy_scaled(weights, factor, folded);
    rfb_view mixing = rfb_map_array(map, RFB_MIXING_ARRAY);
    if (mixing.data && mixing.precision == RFB_FLOAT64)
        rfb_trmm(folded, rfb_view_block(mixing, 0, 0, weights.cols, weights.cols), RFB_PLAIN);
    else if (mixing.data)
        mix_in_strips(folded, mixing);
    return folded;
}

/* Scores are summed in float64 whatever the map's precision, since large weights cancel. */
static rfb_view unmixed_features(const rfb_map *map, rfb_view x, void *scratch)
{
    const rfb_problem *problem = rfb_map_problem(map);
    rfb_matrix z = buffer_take(&scratch, x.rows, problem->width, RFB_FLOAT64);
    rfb_matrix own =
        problem->precision == RFB_FLOAT64 ? z : buffer_take(&scratch, x.rows, problem->width, problem->precision);
    rfb_map_transform_unmixed(map, x, own, scratch);
    if (own.data != z.data)
        rfb_copy_scaled(rfb_as_view(own), 1, z);
    return rfb_as_view(z);
}

static void score_block(void *context, size_t piece, void *scratch)
{
    const scoring *job = context;
    piece_range rows = piece_of(job->x.rows, job->block_rows, piece);
    size_t outputs = job->outputs;
    double *sums = buffer_take(&scratch, 1, job->count * job->sum_count, RFB_FLOAT64).data;
    rfb_matrix scores = buffer_take(&scratch, rows.size, outputs, RFB_FLOAT64);
    memset(sums, 0, job->count * job->sum_count * sizeof *sums);
    rfb_view z = unmixed_features(job->map, rfb_view_block(job->x, rows.first, 0, rows.size, job->x.cols), scratch);

    for (size_t m = 0; m < job->count; m++) {
        if (!job->models[m].weights.data)
            continue;
        rfb_view weights = rfb_as_view(job->folded[m]);
        rfb_gemm(1, rfb_view_block(z, 0, 0, rows.size, weights.cols), RFB_PLAIN, weights, RFB_TRANSPOSED, 0, scores);
        for (size_t i = 0; i < rows.size; i++)
            for (size_t j = 0; j < outputs; j++)
                rfb_matrix_row(scores, i)[j] += job->models[m].intercepts[j];
        job->read(job->context, rows.first, rfb_as_view(scores), sums + m * job->sum_count);
    }
}

static void merge_block(void *context, G_GNUC_UNUSED size_t piece, void *scratch)
{
    const scoring *job = context;
    const double *sums = scratch;
    for (size_t i = 0; i < job->count * job->sum_count; i++)
        job->totals[i] += sums[i];
}

void score_rows(const rfb_map *map, const linear_model *models, size_t count, rfb_view x, score_reader read,
                const void *context, double *totals, size_t sum_count)
{
    const rfb_problem *problem = rfb_map_problem(map);
    size_t block_rows = CLAMP(x.rows, 1, map_block_rows(map));
    g_autofree rfb_matrix *folded = g_new0(rfb_matrix, count);
    size_t outputs = 0;
    for (size_t m = 0; m < count; m++)
        if (models[m].weights.data) {
            rfb_view weights = rfb_as_view(models[m].weights);
            folded[m] = linear_model_fold(map, weights, rfb_map_prefix_factor(map, weights.cols));
            outputs = models[m].weights.rows;
        }
    for (size_t i = 0; i < count * sum_count; i++)
        totals[i] = 0;

    size_t converted_rows = problem->precision == RFB_FLOAT64 ? 0 : block_rows;
    scoring job = {map, models, folded, count, sum_count, block_rows, outputs, x, read, context, totals};
    parallel_run((parallel_loop){
        .count = piece_count(x.rows, block_rows),
        .context = &job,
        .scratch_bytes = buffer_matrix_bytes(1, count * sum_count, RFB_FLOAT64) +
                         buffer_matrix_bytes(block_rows, problem->width, RFB_FLOAT64) +
                         buffer_matrix_bytes(converted_rows, problem->width, problem->precision) +
                         buffer_matrix_bytes(block_rows, outputs, RFB_FLOAT64) + rfb_map_scratch_bytes(map, block_rows),
        .compute = score_block,
        .merge = sum_count ? merge_block : NULL,
    });
    for (size_t m = 0; m < count; m++)
        buffer_free(folded[m].data);
}

double score_rows_bytes(const sweep_pass *pass, size_t count, double outputs)
{
    double bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += 8 * outputs * (double)pass->widths[i];
    return bytes;
}

double score_rows_scratch(const sweep_pass *pass, double rows, double outputs)
{
    double unconverted = pass->precision == RFB_FLOAT32 ? 4 * (double)pass_width(pass) : 0;
    return fmin(rows, (double)pass_block_rows(pass_width(pass))) * (8 * outputs + unconverted);
}

double score_rows_cost(const sweep_pass *pass, size_t count, double rows, double outputs)
{
    /* Reading a feature or a score from memory costs about as much as this many flops of a matrix product. */
    const double reading = 40;
    double cost = rows * pass_row_cost(pass);
    for (size_t i = 0; i < count; i++) {
        double width = (double)pass->widths[i];
        cost += rows * (2 * outputs * width + reading * (width + outputs)) + outputs * pass_mixing_cost(pass);
    }
    return cost;
}

static void store_scores(const void *context, size_t first, rfb_view scores, G_GNUC_UNUSED double *sums)
{
    const rfb_matrix *out = context;
    rfb_copy_scaled(scores, 1, rfb_matrix_block(*out, first, 0, scores.rows, scores.cols));
}

void linear_model_predict(const rfb_map *map, const linear_model *model, rfb_view x, rfb_matrix scores)
{
    score_rows(map, model, 1, x, store_scores, &scores, NULL, 0);
}

size_t best_class(const double *scores, size_t class_count)
{
    size_t best = 0;
    for (size_t i = 1; i < class_count; i++)
        if (scores[i] > scores[best])
            best = i;
    return best;
}

static void add_test_losses(const void *context, size_t first, rfb_view scores, double *sum)
{
    const sweep_stage *stage = context;
    const data_split *split = stage->split;
    for (size_t i = 0; i < scores.rows; i++) {
        const double *score = rfb_view_row(scores, i);
        double truth = split->y_test[first + i], gap = score[0] / stage->test_unit - truth / stage->test_unit;
        if (split->data->task == TASK_REGRESSION)
            *sum += gap * gap;
        else
            *sum += isfinite(score[0]) ? (double)(best_class(score, scores.cols) != (size_t)truth) : NAN;
    }
}

static double error_from_loss(const sweep_stage *stage, double sum)
{
    const data_split *split = stage->split;
    double mean = sum / (double)split->x_test.rows;
    return split->data->task == TASK_REGRESSION ? stage->test_unit * sqrt(mean) : mean;
}

double test_error_of_scores(const sweep_stage *stage, rfb_view scores)
{
    double sum = 0;
    add_test_losses(stage, 0, scores, &sum);
    return error_from_loss(stage, sum);
}

void test_errors(const sweep_stage *stage, const rfb_map *map, const linear_model *models, size_t count, double *errors)
{
    score_rows(map, models, count, stage->split->x_test, add_test_losses, stage, errors, 1);
    for (size_t i = 0; i < count; i++)
        errors[i] = error_from_loss(stage, errors[i]);
}
