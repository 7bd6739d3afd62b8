#include "measure/pass.h"

#include "common/buffer.h"
#include "common/error.h"
#include "common/parallel.h"
#include "measure/metric.h"

#include <math.h>
#include <rffbench/linalg.h>

size_t pass_block_rows(size_t width)
{
    /* BLAS reaches its rate at 256 rows; a D x D mixing matrix, read once a block, wants more when it is large. */
    if (width < 1024)
        return 256;
    return CLAMP((4U << 20) / width / 16 * 16, 16, 512);
}

bool pass_runs_method(const sweep_pass *pass, const metric_method *method)
{
    return method->serves ? metric_method_runs(method, pass->stage, pass->metrics) : pass->keeps_gram;
}

bool pass_fits_ridge(const sweep_pass *pass)
{
    return pass->stage->targets.data && (pass->metrics & RIDGE_METRICS);
}

bool pass_method_needs_ridge(const sweep_pass *pass, const metric_method *method)
{
    return pass_fits_ridge(pass) && (method->serves & RIDGE_METRICS);
}

rfb_problem pass_problem(const sweep_pass *pass, size_t width)
{
    const sweep_stage *stage = pass->stage;
    rfb_view targets = stage->targets;
    targets.rows = MIN(targets.rows, stage->fit_rows);
    return (rfb_problem){
        .kernel = stage->kernel,
        .settings = pass->variant->settings,
        .dim = stage->split->x_train.cols,
        .width = width,
        .precision = pass->precision,
        .seed = pass->seed,
        .split = stage->split->id,
        .train = {stage->split->x_train, stage->centre, stage->kernel_choice->column_sigmas},
        .targets = targets,
        .host_data = pass->drawn,
    };
}

rfb_map *pass_fit(const sweep_pass *pass, GError **error)
{
    rfb_problem problem = pass_problem(pass, pass_width(pass));
    rfb_error cause = {0};
    rfb_map *map = rfb_map_fit(pass->variant->entry->variant, &problem, &cause);
    if (!map)
        input_error(error, "%s", cause.message[0] ? cause.message : "the fit failed");
    return map;
}

double pass_prefix_factor(const rfb_map *map, size_t width)
{
    bool averaged = rfb_map_description(map)->traits & RFB_AVERAGED;
    return averaged ? sqrt((double)rfb_map_problem(map)->width / (double)width) : 1;
}

typedef struct {
    const rfb_map *map;
    rfb_view x;
    rfb_matrix out;
    size_t block_rows;
    bool direct; /* `out` takes the map's own output, with nothing to cut or convert */
} feature_job;

static void feature_block(void *context, size_t piece, void *scratch)
{
    const feature_job *job = context;
    const rfb_problem *problem = rfb_map_problem(job->map);
    piece_range rows = piece_of(job->x.rows, job->block_rows, piece);
    rfb_matrix out = rfb_matrix_block(job->out, rows.first, 0, rows.size, job->out.cols);
    rfb_matrix z = job->direct ? out : buffer_take(&scratch, rows.size, problem->width, problem->precision);
    rfb_map_transform_block(job->map, rfb_view_block(job->x, rows.first, 0, rows.size, job->x.cols), z, scratch);
    if (!job->direct)
        rfb_copy_scaled(rfb_view_block(rfb_as_view(z), 0, 0, out.rows, out.cols),
                        pass_prefix_factor(job->map, out.cols), out);
}

void pass_features(const rfb_map *map, rfb_view x, rfb_matrix out)
{
    const rfb_problem *problem = rfb_map_problem(map);
    feature_job job = {map, x, out, CLAMP(x.rows, 1, pass_block_rows(problem->width)),
                       out.cols == problem->width && out.precision == problem->precision};
    parallel_run((parallel_loop){
        .count = piece_count(x.rows, job.block_rows),
        .context = &job,
        .scratch_bytes = buffer_matrix_bytes(job.direct ? 0 : job.block_rows, problem->width, problem->precision) +
                         rfb_map_scratch_bytes(map, job.block_rows),
        .compute = feature_block,
    });
}

typedef struct {
    const sweep_pass *pass;
    const rfb_map *map;
    cell_record *records;
    cell_record *parts; /* for one method at a time */
    bool measured_without_ridge;
} measuring;

/* Leaves `part` with no values, and a reason that names the metrics of method number `index`. */
static void fail_method(const sweep_pass *pass, size_t index, const char *cause, cell_record *part)
{
    metric_set metrics = metric_method_at(index)->serves & pass->metrics;
    /* A method that only prepares for a later one does not answer for that one's metric. */
    for (size_t later = index + 1; later < METRIC_METHOD_COUNT; later++)
        metrics &= ~metric_method_at(later)->serves;
    g_autoptr(GString) reason = g_string_new(NULL);
    for (metric_id id = 0; id < METRIC_COUNT; id++)
        if (metric_set_has(metrics, id))
            g_string_append_printf(reason, "%s%s", reason->len ? ", " : "", metric_table[id].name);
    g_string_append_printf(reason, ": %s", cause);
    cell_record_clear(part);
    if (metrics)
        cell_record_fail(part, reason->str);
}

/* With `ridge_error`, the method lacks the models that it needs, and fails for that reason. */
static void run_method(const measuring *state, size_t index, const ridge_model *models, const GError *ridge_error)
{
    const sweep_pass *pass = state->pass;
    g_autoptr(GError) error = ridge_error ? g_error_copy(ridge_error) : NULL;
    if (!error)
        metric_method_at(index)->measure(&(measurement){pass, state->map, stage_shared(pass->stage, index), models},
                                         state->parts, &error);
    for (size_t i = 0; i < pass->width_count; i++) {
        cell_record *part = &state->parts[i];
        if (error || part->status == CELL_FAILED)
            fail_method(pass, index, error ? error->message : part->reason, part);
        cell_record_merge(&state->records[i], part);
    }
}

static void run_methods(const measuring *state, const ridge_model *models, const GError *ridge_error)
{
    for (size_t i = 0; i < METRIC_METHOD_COUNT; i++) {
        const metric_method *method = metric_method_at(i);
        if (pass_runs_method(state->pass, method) &&
            pass_method_needs_ridge(state->pass, method) == (models || ridge_error))
            run_method(state, i, models, ridge_error);
    }
}

static void measure_without_ridge(void *context)
{
    measuring *state = context;
    if (!state->measured_without_ridge)
        run_methods(state, NULL, NULL);
    state->measured_without_ridge = true;
}

static void measure_map(const sweep_pass *pass, const rfb_map *map, cell_record *records)
{
    g_autofree cell_record *parts = g_new(cell_record, pass->width_count);
    for (size_t i = 0; i < pass->width_count; i++)
        cell_record_init(&parts[i]);
    measuring state = {pass, map, records, parts};
    g_autoptr(GError) error = NULL;
    ridge_model *models =
        pass_fits_ridge(pass) ? ridge_fit(pass, map, &(side_job){measure_without_ridge, &state}, &error) : NULL;
    measure_without_ridge(&state);
    if (models || error)
        run_methods(&state, models, error);
    if (models)
        ridge_models_free(models, pass->width_count);
}

void pass_measure(const sweep_pass *pass, cell_record *records)
{
    for (size_t i = 0; i < pass->width_count; i++)
        cell_record_init(&records[i]);

    g_autoptr(GError) error = NULL;
    g_autoptr(rfb_map) map = pass_fit(pass, &error);
    if (map)
        measure_map(pass, map, records);
    for (size_t i = 0; !map && i < pass->width_count; i++)
        cell_record_fail(&records[i], error->message);
}
