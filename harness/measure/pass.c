#include "measure/pass.h"

#include "common/buffer.h"
#include "common/error.h"
#include "common/parallel.h"
#include "measure/metric.h"

#include <math.h>
#include <rffbench/linalg.h>

void pass_clear(sweep_pass *pass)
{
    g_clear_pointer(&pass->description, g_variant_unref);
    g_free((void *)g_steal_pointer(&pass->metrics));
}

size_t pass_block_rows(size_t width)
{
    /* BLAS reaches its rate at 256 rows; a D x D mixing matrix, read once a block, wants more when it is large. */
    if (width < 1024)
        return 256;
    return CLAMP((4U << 20) / width / 16 * 16, 16, 512);
}

rfb_problem pass_problem(const sweep_pass *pass, size_t width)
{
    const sweep_stage *stage = pass->stage;
    rfb_view targets = stage->targets;
    targets.rows = MIN(targets.rows, stage->fit_rows);
    return (rfb_problem){
        .kernel = stage->kernel,
        .settings = pass->settings,
        .dim = stage->split->x_train.cols,
        .width = width,
        .precision = pass->precision,
        .seed = pass->seed,
        .split = stage->split->id,
        .train = {stage->split->x_train, stage->centre, stage->kernel_choice->column_sigmas},
        .targets = targets,
        .host_data = pass->host_data,
    };
}

rfb_map *pass_fit(const sweep_pass *pass, GError **error)
{
    rfb_problem problem = pass_problem(pass, pass_width(pass));
    rfb_error cause = {0};
    rfb_map *map = rfb_map_fit(pass->variant, &problem, &cause);
    if (!map)
        input_error(error, "%s", cause.message[0] ? cause.message : "the fit failed");
    return map;
}

double pass_prefix_factor(const rfb_map *map, size_t width)
{
    return rfb_map_prefix_factor(map, width);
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

double pass_extend_gram(const sweep_pass *pass, const rfb_map *map, rfb_view features, size_t index, rfb_matrix gram)
{
    enum { STRIP = 512 };
    size_t first = index == 0 ? 0 : pass->widths[index - 1], width = pass->widths[index];
    rfb_syrk_in_strips(1, rfb_view_block(features, 0, first, features.rows, width - first), STRIP, gram);
    double factor = pass_prefix_factor(map, width);
    return factor * factor;
}

typedef struct {
    const sweep_pass *pass;
    const rfb_map *map;
    cell_record *records;
    cell_record *parts;     /* for one method at a time */
    bool measured_the_rest; /* the methods that need no work */
} measuring;

/* Leaves `part` with no values, and a reason that names the method's metrics, unless they are all automatic. */
static void fail_method(const sweep_pass *pass, const metric_method *method, const char *cause, cell_record *part)
{
    g_autoptr(GString) reason = g_string_new(NULL);
    for (metric_list metric = pass->metrics; *metric; metric++)
        if ((*metric)->method == method && !(*metric)->accompanies)
            g_string_append_printf(reason, "%s%s", reason->len ? ", " : "", (*metric)->name);
    bool was_asked = reason->len > 0;
    g_string_append_printf(reason, ": %s", cause);
    cell_record_clear(part);
    if (was_asked)
        cell_record_fail(part, reason->str);
}

/* One pass_work under way. If it has an error, the methods that need it fail for that reason. */
typedef struct {
    measuring *state;
    const pass_work *work;
    void *result;
    GError *error;
} working;

static void run_method(const measuring *state, const metric_method *method, const working *needed)
{
    const sweep_pass *pass = state->pass;
    g_autoptr(GError) error = needed->error ? g_error_copy(needed->error) : NULL;
    if (!error)
        method->measure(&(measurement){pass, state->map, stage_shared(pass->stage, method), needed->result},
                        state->parts, &error);
    for (size_t i = 0; i < pass->width_count; i++) {
        cell_record *part = &state->parts[i];
        if (error || part->status == CELL_FAILED)
            fail_method(pass, method, error ? error->message : part->reason, part);
        cell_record_merge(&state->records[i], part);
    }
}

static void run_methods(const measuring *state, const working *needed)
{
    const sweep_pass *pass = state->pass;
    for (size_t i = 0; pass->metrics[i]; i++)
        if (pass->metrics[i]->method->needs == needed->work && pass_method(pass, i))
            run_method(state, pass->metrics[i]->method, needed);
}

static void measure_the_rest(measuring *state)
{
    if (!state->measured_the_rest)
        run_methods(state, &(working){0});
    state->measured_the_rest = true;
}

static void finish_or_measure(void *context, size_t piece, G_GNUC_UNUSED void *scratch)
{
    working *job = context;
    if (piece == 0)
        job->work->finish(job->result, &job->error);
    else
        measure_the_rest(job->state);
}

/* The methods that need no work fill the threads that its serial steps leave idle. */
static void measure_with_work(measuring *state, const pass_work *work)
{
    working job = {state, work, work->start(state->pass, state->map)};
    parallel_run((parallel_loop){.count = 2, .context = &job, .compute = finish_or_measure});
    run_methods(state, &job);
    g_clear_error(&job.error);
    work->release(job.result);
}

static void measure_map(const sweep_pass *pass, const rfb_map *map, cell_record *records)
{
    g_autofree cell_record *parts = g_new(cell_record, pass->width_count);
    for (size_t i = 0; i < pass->width_count; i++)
        cell_record_init(&parts[i]);
    measuring state = {pass, map, records, parts};
    for (size_t i = 0; pass->metrics[i]; i++) {
        const pass_work *work = pass_new_work(pass, i);
        if (work)
            measure_with_work(&state, work);
    }
    measure_the_rest(&state);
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
