#include "sweep/plan.h"

#include "common/address_space.h"
#include "common/error.h"
#include "common/machine.h"
#include "measure/metric.h"
#include "sweep/budget.h"
#include "sweep/cost.h"
#include "sweep/key.h"
#include "sweep/maker.h"
#include "sweep/walk.h"

#include <math.h>

metric_set phase_metrics(const sweep_config *config, sweep_phase phase)
{
    metric_set timing = metric_bit(METRIC_TIMING);
    return config->metrics & (phase == PHASE_TIME ? timing : ~timing);
}

sweep_pass plan_pass(const planned_stage *stage, const sweep_stage *made, const pass_series *series, size_t seed)
{
    const unit_plan *unit = &stage->units[series->unit];
    return (sweep_pass){
        .stage = made,
        .variant = unit->variant,
        .precision = unit->precision,
        .seed = made->config->seeds[seed],
        .widths = unit->widths + series->first,
        .width_count = series->width_count,
        .metrics = phase_metrics(made->config, series->phase),
        .keeps_gram = series->phase == PHASE_MEASURE && plan_keeps_gram(stage, seed),
    };
}

static void list_series(const sweep_config *config, const unit_plan *unit, size_t index, GArray *list)
{
    for (sweep_phase phase = 0; phase < PHASE_COUNT; phase++) {
        pass_series series = {.unit = index, .phase = phase};
        for (; phase_metrics(config, phase) && series.first < unit->accepted; series.first += series.width_count) {
            series.width_count = phase == PHASE_MEASURE && series.first < unit->nested ? unit->nested : 1;
            g_array_append_val(list, series);
        }
    }
}

static int costlier_first(const void *a, const void *b)
{
    double first = ((const pass_series *)a)->cost, second = ((const pass_series *)b)->cost;
    return (first < second) - (first > second);
}

typedef struct {
    sweep_plan *plan;
    const journal_index *journal;
    journal_key dataset_key;
    const journal_key *dataset_key_0_1; /* or NULL */
} survey;

/* Returns whether the journal has the first pass of any series under these keys. */
static bool try_keys_0_1(const survey *state, planned_stage *stage, const sweep_stage *made, double sigma)
{
    journal_key stage_key = key_of_stage_0_1(*state->dataset_key_0_1, made, sigma);
    bool found = false;
    for (pass_series *series = stage->series; series < stage->series + stage->series_count; series++) {
        sweep_pass pass = plan_pass(stage, made, series, 0);
        series->key_0_1 = key_of_series(stage_key, &pass);
        journal_key key = key_of_pass(series->key_0_1, pass.seed, pass.keeps_gram, NULL);
        found |= journal_index_find(state->journal, &key, &(size_t){0}) != NULL;
    }
    return found;
}

/* Version 0.1 may have rounded a sigma from the data differently, so the nearest numbers are tried too. */
static void set_keys_0_1(const survey *state, planned_stage *stage, const sweep_stage *made)
{
    enum { MOST_STEPS = 32 };
    double below = stage->sigma, above = stage->sigma;
    for (int step = 0; step < MOST_STEPS && made->kernel_choice->rule != SIGMA_GIVEN; step++) {
        if (try_keys_0_1(state, stage, made, below) || try_keys_0_1(state, stage, made, above))
            return;
        below = nextafter(below, 0);
        above = nextafter(above, INFINITY);
    }
    try_keys_0_1(state, stage, made, stage->sigma);
}

static bool one_task_a_stage(G_GNUC_UNUSED void *context, stage_task *task)
{
    return task->series++ == 0;
}

static bool survey_stage(void *context, const sweep_stage *made, const stage_task *task, G_GNUC_UNUSED GError **error)
{
    const survey *state = context;
    const sweep_config *config = made->config;
    planned_stage *stage = &state->plan->stages[task->stage];
    stage->sigma = made->kernel->sigma;
    stage->cost = cost_of_stage(made);
    stage->eval_rows = made->split->x_eval.rows;
    stage->eval_in_sample = made->split->eval_in_sample;
    stage->unmet = metrics_unmet(made, config->metrics);
    stage->units = g_new(unit_plan, state->plan->units_per_stage);

    GArray *list = g_array_new(FALSE, FALSE, sizeof(pass_series));
    for (size_t unit = 0; unit < state->plan->units_per_stage; unit++) {
        stage->units[unit] =
            unit_plan_make(made, &config->variants[unit / config->precision_count],
                           config->precisions[unit % config->precision_count], &stage->dataset->widths);
        list_series(config, &stage->units[unit], unit, list);
    }
    journal_key stage_key = key_of_stage(state->dataset_key, made);
    for (size_t i = 0; i < list->len; i++) {
        pass_series *series = &g_array_index(list, pass_series, i);
        sweep_pass pass = plan_pass(stage, made, series, 0);
        series->cost = cost_of_pass(&pass);
        series->memory = pass_memory(&pass);
        series->key = key_of_series(stage_key, &pass);
    }
    g_array_sort(list, costlier_first);
    stage->series_count = list->len;
    stage->series = (pass_series *)g_array_free(list, FALSE);
    if (state->dataset_key_0_1)
        set_keys_0_1(state, stage, made);
    return true;
}

static void add_dataset(sweep_plan *plan, size_t index, const dataset *data)
{
    const sweep_config *config = plan->config;
    planned_dataset *added = &plan->datasets[index];
    *added = (planned_dataset){
        .choice = &config->datasets[index],
        .task = data->task,
        .target = g_strdup(data->target ? data->target : ""),
        .digest = g_strdup(data->digest),
        .summary = g_strdup(data->summary),
        .scaling = data->scaling,
        .dim = data->dim,
        .train_rows = data->train_rows,
        .test_rows = data->test_rows,
        .widths = width_grid_resolve(config, data->dim),
        .first_row = plan->row_count,
        .first_stage = plan->stage_count,
    };
    for (size_t split = 0; split < added->choice->split_count; split++)
        for (size_t kernel = 0; kernel < config->kernel_count; kernel++) {
            size_t row = grid_row(config, &added->widths, (cell_index){.split = split, .kernel = kernel});
            plan->stages[plan->stage_count++] = (planned_stage){added, split, kernel, added->first_row + row};
        }
    plan->row_count += grid_row_count(config, added->choice, &added->widths);
}

static bool survey_dataset(sweep_plan *plan, size_t index, plan_options options, plan_history history, GError **error)
{
    const dataset *data = stage_pool_load(plan->pool, index, error);
    if (!data)
        return false;
    const dataset_choice *choice = &plan->config->datasets[index];
    for (size_t i = 0; i < choice->split_count; i++)
        if (!data_split_check(data, choice->splits[i], error))
            return false;
    add_dataset(plan, index, data);
    const planned_dataset *added = &plan->datasets[index];
    if (options.on_dataset)
        options.on_dataset(added);

    pool_footprint footprint = stage_pool_footprint(plan->pool);
    size_t least = footprint.kept_bytes + footprint.split_bytes;
    if (least > options.memory_limit) {
        g_autofree char *need = g_format_size(least), *limit = g_format_size(options.memory_limit);
        return input_error(
            error,
            "%s: the rows of \"%s\" need about %s of memory, and the limit is %s; set max_train, or allow more memory",
            added->choice->position, added->choice->name, need, limit);
    }
    size_t worker_bytes = footprint.split_bytes + BUDGET_THREAD_BYTES;
    size_t fitting = (options.memory_limit - footprint.kept_bytes) / worker_bytes;
    size_t stages = plan->stage_count - added->first_stage;
    /* Address space that threads take is not given back, and the passes may need it. */
    size_t threads = address_space_is_limited() ? 1 : options.threads;
    survey state = {plan, history.journal, key_of_dataset(plan->program_key, added->choice->spec, data)};
    journal_key key_0_1;
    if (history.maker_0_1 && options.reuses_other_builds) {
        key_0_1 = key_of_dataset(*history.maker_0_1, added->choice->spec, data);
        state.dataset_key_0_1 = &key_0_1;
    }
    stage_walk walk = {
        .first_stage = added->first_stage,
        .end_stage = plan->stage_count,
        .threads = threads,
        .workers = CLAMP(MIN(fitting, stages), 1, threads),
        .is_first_visit = true,
        .context = &state,
        .next = one_task_a_stage,
        .run = survey_stage,
    };
    return stage_pool_walk(plan->pool, walk, error);
}

sweep_plan *sweep_plan_new(const sweep_config *config, plan_options options, plan_history history, GError **error)
{
    size_t stages = 0;
    for (size_t i = 0; i < config->dataset_count; i++)
        stages += config->datasets[i].split_count * config->kernel_count;
    g_autoptr(sweep_plan) plan = g_new(sweep_plan, 1);
    *plan = (sweep_plan){
        .config = config,
        .program_digest = machine_program_digest(error),
        .maker = maker_description(),
        .reuses_other_builds = options.reuses_other_builds,
        .datasets = g_new0(planned_dataset, config->dataset_count),
        .stages = g_new(planned_stage, stages),
        .units_per_stage = config->variant_count * config->precision_count,
    };
    plan->program_key = key_of_maker(plan->maker);
    plan->pool = stage_pool_new(config, options.memory_limit, history.notes, plan->program_key);
    if (!plan->program_digest)
        return NULL;
    for (size_t i = 0; i < config->dataset_count; i++)
        if (!survey_dataset(plan, i, options, history, error))
            return NULL;
    return g_steal_pointer(&plan);
}

void sweep_plan_free(sweep_plan *plan)
{
    for (planned_stage *stage = plan->stages; stage < plan->stages + plan->stage_count; stage++) {
        for (size_t unit = 0; stage->units && unit < plan->units_per_stage; unit++)
            unit_plan_clear(&stage->units[unit]);
        g_free(stage->units);
        g_free(stage->series);
    }
    for (planned_dataset *data = plan->datasets; data < plan->datasets + plan->config->dataset_count; data++) {
        g_free(data->target);
        g_free(data->digest);
        g_free(data->summary);
        width_grid_clear(&data->widths);
    }
    stage_pool_free(plan->pool);
    g_free(plan->program_digest);
    json_decref(plan->maker);
    g_free(plan->stages);
    g_free(plan->datasets);
    g_free(plan);
}
