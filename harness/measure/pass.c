#include "measure/pass.h"

#include "common/buffer.h"
#include "common/error.h"
#include "common/parallel.h"
#include "measure/metric.h"

#include <rffbench/linalg.h>

void pass_clear(sweep_pass *pass)
{
    g_clear_pointer(&pass->description, g_variant_unref);
    g_free((void *)g_steal_pointer(&pass->metrics));
}

size_t pass_block_rows(size_t width)
{
    /* BLAS reaches its rate at 256 rows; a D x D mixing matrix, read once per block, wants more when it is large. */
    if (width < 1024)
        return 256;
    return CLAMP((4U << 20) / width / 16 * 16, 16, 512);
}

size_t pass_tall_block_rows(size_t width)
{
    return MAX(pass_block_rows(width), MIN((1U << 19) / width, 4096));
}

size_t map_block_rows(const rfb_map *map)
{
    size_t width = rfb_map_problem(map)->width;
    return rfb_map_description(map)->traits & TRAIT_COSTLY_CALLS ? pass_tall_block_rows(width) : pass_block_rows(width);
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

typedef struct {
    const rfb_map *map;
    rfb_view x;
    rfb_matrix out;
    size_t block_rows;
    bool direct; /* `out` takes the map's own output, with nothing to cut or convert */
} feature_blocks;

static void feature_block(void *context, size_t piece, void *scratch)
{
    const feature_blocks *blocks = context;
    const rfb_problem *problem = rfb_map_problem(blocks->map);
    piece_range rows = piece_of(blocks->x.rows, blocks->block_rows, piece);
    rfb_matrix out = rfb_matrix_block(blocks->out, rows.first, 0, rows.size, blocks->out.cols);
    rfb_matrix z = blocks->direct ? out : buffer_take(&scratch, rows.size, problem->width, problem->precision);
    rfb_map_transform_block(blocks->map, rfb_view_block(blocks->x, rows.first, 0, rows.size, blocks->x.cols), z,
                            scratch);
    if (!blocks->direct)
        rfb_copy_scaled(rfb_view_block(rfb_as_view(z), 0, 0, out.rows, out.cols),
                        rfb_map_prefix_factor(blocks->map, out.cols), out);
}

void pass_features(const rfb_map *map, rfb_view x, rfb_matrix out)
{
    const rfb_problem *problem = rfb_map_problem(map);
    feature_blocks blocks = {map, x, out, CLAMP(x.rows, 1, map_block_rows(map)),
                             out.cols == problem->width && out.precision == problem->precision};
    parallel_run((parallel_loop){
        .count = piece_count(x.rows, blocks.block_rows),
        .context = &blocks,
        .scratch_bytes =
            buffer_matrix_bytes(blocks.direct ? 0 : blocks.block_rows, problem->width, problem->precision) +
            rfb_map_scratch_bytes(map, blocks.block_rows),
        .compute = feature_block,
    });
}

double pass_extend_gram(const sweep_pass *pass, const rfb_map *map, rfb_view features, size_t index, rfb_matrix gram)
{
    enum { STRIP = 512 };
    size_t first = index == 0 ? 0 : pass->widths[index - 1], width = pass->widths[index];
    rfb_view added = rfb_view_block(features, 0, first, features.rows, width - first);
    if (rfb_map_signs(map).data)
        rfb_map_estimate_matrix(map, first, added, added, 1, gram);
    else
        rfb_syrk_in_strips(1, added, STRIP, gram);
    double factor = rfb_map_prefix_factor(map, width);
    return factor * factor;
}

typedef struct {
    const sweep_pass *pass;
    const rfb_map *map;
    row_record *records;
    row_record *parts; /* for one method at a time */
    /* The work under way. If it has an error, the methods that need it fail for that reason. */
    const pass_work *work;
    void *result;
    GError *error;
} measuring;

/* Leaves `part` with no values, and a reason that names the method's metrics, unless they are all automatic. */
static void fail_method(const sweep_pass *pass, const metric_method *method, const char *cause, row_record *part)
{
    g_autoptr(GString) reason = g_string_new(NULL);
    for (metric_list metric = pass->metrics; *metric; metric++)
        if ((*metric)->method == method && !(*metric)->accompanies)
            g_string_append_printf(reason, "%s%s", reason->len ? ", " : "", (*metric)->name);
    bool was_asked = reason->len > 0;
    g_string_append_printf(reason, ": %s", cause);
    record_clear(part);
    if (was_asked)
        record_fail(part, reason->str);
}

/* Tells the row why the method's metrics have no values. */
static void note_signed(const sweep_pass *pass, const metric_method *method, row_record *part)
{
    fail_method(pass, method, "a signed map's estimate need not be positive semidefinite", part);
    part->status = ROW_OK;
}

static const pass_work *work_before(const sweep_pass *pass, const metric_method *method)
{
    return pass_does_work(pass, method->borrows) ? method->borrows : method->needs;
}

/* Runs the methods that follow `work`, which is either the finished one or NULL. */
static void run_methods(const measuring *state, const pass_work *work)
{
    const sweep_pass *pass = state->pass;
    for (size_t m = 0; pass->metrics[m]; m++) {
        const metric_method *method = pass_method(pass, m);
        if (!method || work_before(pass, method) != work)
            continue;
        bool is_undefined = method->needs_semidefinite && rfb_map_signs(state->map).data;
        g_autoptr(GError) error = work && state->error ? g_error_copy(state->error) : NULL;
        if (!error && !is_undefined) {
            measurement given = {pass, state->map, stage_shared(pass->stage, method), work ? state->result : NULL};
            method->measure(&given, state->parts, &error);
        }
        for (size_t i = 0; i < pass->width_count; i++) {
            row_record *part = &state->parts[i];
            if (is_undefined)
                note_signed(pass, method, part);
            else if (error || part->status == ROW_FAILED)
                fail_method(pass, method, error ? error->message : part->reason, part);
            record_merge(&state->records[i], part);
        }
    }
}

static void finish_or_measure(void *context, size_t piece, G_GNUC_UNUSED void *scratch)
{
    measuring *state = context;
    if (piece == 0)
        state->work->finish(state->result, &state->error);
    else
        run_methods(state, NULL);
}

/* The methods that need no work run beside the first work, on the threads that its serial steps leave idle. */
static void measure_map(measuring *state)
{
    bool any_work = false;
    for (size_t i = 0; state->pass->metrics[i]; i++) {
        state->work = pass_new_work(state->pass, i);
        if (!state->work)
            continue;
        state->result = state->work->start(state->pass, state->map);
        parallel_run((parallel_loop){.count = any_work ? 1 : 2, .context = state, .compute = finish_or_measure});
        run_methods(state, state->work);
        g_clear_error(&state->error);
        state->work->release(state->result);
        any_work = true;
    }
    if (!any_work)
        run_methods(state, NULL);
}

void pass_measure(const sweep_pass *pass, row_record *records)
{
    g_autofree row_record *parts = g_new(row_record, pass->width_count);
    for (size_t i = 0; i < pass->width_count; i++) {
        record_init(&records[i]);
        record_init(&parts[i]);
    }

    g_autoptr(GError) error = NULL;
    g_autoptr(rfb_map) map = pass_fit(pass, &error);
    if (map)
        measure_map(&(measuring){pass, map, records, parts});
    for (size_t i = 0; !map && i < pass->width_count; i++)
        record_fail(&records[i], error->message);
}
