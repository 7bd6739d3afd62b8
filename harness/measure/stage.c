#include "measure/stage.h"

#include "common/buffer.h"
#include "common/error.h"
#include "common/parallel.h"
#include "measure/description.h"
#include "measure/metric.h"

#include <math.h>

enum { KERNEL_BLOCK_ROWS = 512, MOST_CLASSES = 1000 };

struct stage_cache {
    double *targets;
    gsize exact_ready;
    rfb_matrix exact;
    /* By the place in the table of the first metric with each method. */
    struct {
        gsize ready;
        void *value;
    } shared[];
};

static double largest_magnitude(const double *values, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = MAX(largest, fabs(values[i]));
    return largest;
}

/* Within these bounds, sums of squares fit even float32. */
static double unit_for(double largest)
{
    return largest == 0 || (largest > 0x1p-30 && largest < 0x1p30) ? 1 : ldexp(1, ilogb(largest));
}

static void set_regression_targets(sweep_stage *stage)
{
    const data_split *split = stage->split;
    size_t rows = split->x_train.rows;
    double largest = largest_magnitude(split->y_train, rows);
    stage->target_unit = unit_for(largest);
    stage->test_unit = unit_for(fmax(largest, largest_magnitude(split->y_test, split->x_test.rows)));
    stage->targets = rfb_view_of(split->y_train, rows, 1, RFB_FLOAT64);
    if (stage->target_unit == 1)
        return;
    double *scaled = stage->cache->targets = g_new(double, rows);
    for (size_t i = 0; i < rows; i++)
        scaled[i] = split->y_train[i] / stage->target_unit;
    stage->targets.data = scaled;
}

static void set_targets(sweep_stage *stage)
{
    const data_split *split = stage->split;
    size_t rows = split->x_train.rows, classes = split->data->class_count;
    if (split->data->task == TASK_REGRESSION)
        set_regression_targets(stage);
    if (split->data->task != TASK_CLASSIFICATION)
        return;
    double *signs = stage->cache->targets = g_new(double, rows *classes);
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < classes; j++)
            signs[i * classes + j] = (size_t)split->y_train[i] == j ? 1 : -1;
    stage->targets = rfb_view_of(signs, rows, classes, RFB_FLOAT64);
}

/* The rows come in a random order. A stage that is built again keeps its distance, which is slow to find. */
static double rule_sigma(sweep_stage *stage, const rfb_rows *rows)
{
    const kernel_choice *choice = stage->kernel_choice;
    if (choice->rule == SIGMA_GIVEN)
        return choice->sigma;
    if (!(stage->rule_distance > 0))
        stage->rule_distance = choice->rule == SIGMA_MEDIAN
                                   ? rfb_bandwidth_median(choice->type, rows)
                                   : rfb_bandwidth_neighbour(choice->type, rows, choice->neighbour);
    return stage->rule_distance;
}

static bool set_kernel(sweep_stage *stage, stage_labels labels, GError **error)
{
    const kernel_choice *choice = stage->kernel_choice;
    const char *name = labels.dataset, *position = labels.kernel_position;
    rfb_view train = stage->split->x_train;
    if (choice->column_sigmas && choice->column_sigma_count != train.cols)
        return input_error(error, "%s: column_sigmas has %zu values, but \"%s\" has %zu input columns", position,
                           choice->column_sigma_count, name, train.cols);
    if (choice->rule == SIGMA_NEIGHBOUR && choice->neighbour >= train.rows)
        return input_error(error, "%s: neighbour is %zu, but \"%s\" has only %zu training rows; lower it", position,
                           choice->neighbour, name, train.rows);

    rfb_find_centre(train, choice->column_sigmas, stage->centre);
    rfb_rows rows = {train, stage->centre, choice->column_sigmas};
    double sigma = rule_sigma(stage, &rows) * choice->sigma_factor;
    if (sigma == 0 && choice->rule != SIGMA_GIVEN)
        return input_error(error,
                           "%s: the sampled training rows of \"%s\" are identical%s, so they give no sigma; "
                           "give sigma as a number",
                           position, name, choice->rule == SIGMA_NEIGHBOUR ? " to their neighbours" : "");
    rfb_error cause;
    stage->kernel = rfb_kernel_new(choice->type, sigma, &choice->settings, &cause);
    return stage->kernel || input_error(error, "%s: on \"%s\", %s", position, name, cause.message);
}

bool stage_check(const sweep_stage *stage, metric_list metrics, GError **error)
{
    for (metric_list metric = metrics; *metric; metric++) {
        const metric_method *method = (*metric)->method;
        if (!metric_applies(*metric, stage))
            continue;
        if (method->needs && !method->needs->check(stage, error))
            return false;
        const size_limit *limit = method->limit;
        if (limit && limit->count(stage) > limit->most)
            return input_error(error, "%s has a limit of %zu %s, and this data set has %zu; %s", (*metric)->name,
                               limit->most, limit->things, limit->count(stage), limit->cure);
    }
    return true;
}

sweep_stage *stage_new(GVariant *description, const data_split *split, double rule_distance, stage_labels labels,
                       GError **error)
{
    if (split->data->class_count > MOST_CLASSES) {
        input_error(error, "%s: \"%s\" has %zu classes, past the limit of %d; check `target` and `task`",
                    labels.dataset_position, labels.dataset, split->data->class_count, MOST_CLASSES);
        return NULL;
    }
    g_autoptr(sweep_stage) stage = g_new(sweep_stage, 1);
    *stage = (sweep_stage){
        .split = split,
        .rule_distance = rule_distance,
        .centre = g_new(double, split->x_train.cols),
        .target_unit = 1,
        .test_unit = 1,
        .cache = g_malloc0(sizeof *stage->cache + metric_list_length(metrics_all()) * sizeof *stage->cache->shared),
    };
    description_read_stage(description, stage);
    size_t rows = split->x_train.rows;
    double fraction = option_number(stage->options, VALIDATION_FRACTION), folds = option_number(stage->options, FOLDS);
    /* Folds are to judge every variant, so one that uses targets may not see them all. */
    if (fraction == 0 && !isnan(folds))
        fraction = 1 / folds;
    size_t validation_rows = (size_t)fmax(round(fraction * (double)rows), fraction > 0);
    stage->fit_rows = rows - MIN(validation_rows, rows - 1);
    set_targets(stage);
    return set_kernel(stage, labels, error) ? g_steal_pointer(&stage) : NULL;
}

void stage_free(sweep_stage *stage)
{
    if (!stage)
        return;
    metric_list all = metrics_all();
    for (size_t i = 0; all[i]; i++)
        if (stage->cache->shared[i].value && all[i]->method->release)
            all[i]->method->release(stage->cache->shared[i].value);
    buffer_free(stage->cache->exact.data);
    g_free(stage->cache->targets);
    g_free(stage->cache);
    rfb_kernel_free(stage->kernel);
    g_free(stage->centre);
    g_tree_unref((option_set *)stage->options);
    g_free((kernel_choice *)stage->kernel_choice);
    g_variant_unref(stage->description);
    g_free(stage);
}

bool stage_has_targets(const sweep_stage *stage)
{
    return stage->targets.data != NULL;
}

rfb_rows stage_kernel_rows(const sweep_stage *stage, rfb_view rows)
{
    bool may_centre = rfb_kernel_has(stage->kernel, RFB_KERNEL_SHIFT_INVARIANT);
    return (rfb_rows){rows, may_centre ? stage->centre : NULL, stage->kernel_choice->column_sigmas};
}

double stage_kernel_cost(const sweep_stage *stage)
{
    /* A product gives Euclidean distances. Sums of absolute differences are several times slower. */
    double per_column = rfb_kernel_has(stage->kernel, RFB_KERNEL_L1_NORM) ? 8 : 2;
    return 2 * RFB_COST_FEATURE + per_column * (double)stage->split->x_train.cols;
}

typedef struct {
    const rfb_kernel *kernel;
    rfb_rows x, y;
    rfb_matrix out;
    size_t x_block, y_block;
} kernel_tiling;

static void kernel_tile(void *context, size_t piece, void *scratch)
{
    const kernel_tiling *tiling = context;
    size_t across = piece_count(tiling->out.cols, tiling->y_block), dim = tiling->x.raw.cols;
    piece_range rows = piece_of(tiling->out.rows, tiling->x_block, piece / across);
    piece_range cols = piece_of(tiling->out.cols, tiling->y_block, piece % across);
    rfb_matrix x = buffer_take(&scratch, rows.size, dim, RFB_FLOAT64);
    rfb_matrix y = buffer_take(&scratch, cols.size, dim, RFB_FLOAT64);
    rfb_rows_read(&tiling->x, rows.first, x);
    rfb_rows_read(&tiling->y, cols.first, y);
    rfb_kernel_matrix(tiling->kernel, rfb_as_view(x), rfb_as_view(y),
                      rfb_matrix_block(tiling->out, rows.first, cols.first, rows.size, cols.size), scratch);
}

void stage_kernel_matrix(const sweep_stage *stage, rfb_view x, rfb_view y, rfb_matrix out)
{
    kernel_tiling tiling = {stage->kernel, stage_kernel_rows(stage, x),         stage_kernel_rows(stage, y),
                            out,           CLAMP(x.rows, 1, KERNEL_BLOCK_ROWS), CLAMP(y.rows, 1, KERNEL_BLOCK_ROWS)};
    parallel_run((parallel_loop){
        .count = piece_count(x.rows, tiling.x_block) * piece_count(y.rows, tiling.y_block),
        .context = &tiling,
        .scratch_bytes = buffer_matrix_bytes(tiling.x_block + tiling.y_block, x.cols, RFB_FLOAT64) +
                         rfb_kernel_scratch_bytes(tiling.x_block, tiling.y_block, x.cols),
        .compute = kernel_tile,
    });
}

rfb_view stage_exact_kernel(const sweep_stage *stage)
{
    struct stage_cache *cache = stage->cache;
    if (g_once_init_enter(&cache->exact_ready)) {
        rfb_view points = stage->split->x_eval;
        rfb_matrix exact = rfb_matrix_of(buffer_new(points.rows * points.rows * sizeof(double)), points.rows,
                                         points.rows, RFB_FLOAT64);
        stage_kernel_matrix(stage, points, points, exact);
        cache->exact = exact;
        g_once_init_leave(&cache->exact_ready, 1);
    }
    return rfb_as_view(cache->exact);
}

const void *stage_shared(const sweep_stage *stage, const metric_method *method)
{
    if (!method->prepare)
        return NULL;
    size_t place = 0;
    while (metrics_all()[place]->method != method)
        place++;
    struct stage_cache *cache = stage->cache;
    if (g_once_init_enter(&cache->shared[place].ready)) {
        cache->shared[place].value = method->prepare(stage);
        g_once_init_leave(&cache->shared[place].ready, 1);
    }
    return cache->shared[place].value;
}
