#include "sweep/plan.h"

#include "common/address_space.h"
#include "common/error.h"
#include "common/machine.h"
#include "measure/metric.h"
#include "sweep/budget.h"
#include "sweep/key.h"
#include "sweep/migration.h"

#include <math.h>

void plan_set_seed(const sweep_config *config, const planned_stage *stage, const planned_job *job, size_t seed,
                   sweep_pass *pass)
{
    pass->seed = config->seeds[seed];
    pass->is_first = stage->has_first_only[job->phase] && plan_is_first(stage, seed);
}

sweep_pass plan_outline(const sweep_config *config, const planned_stage *stage, const sweep_stage *made,
                        const planned_job *job)
{
    const stage_entrant *entrant = &stage->entrants[job->entrant];
    sweep_pass pass = variant_outline(entrant->variant, made, entrant->precision, entrant->widths + job->first,
                                      job->width_count, config->phase_metrics[job->phase]);
    plan_set_seed(config, stage, job, 0, &pass);
    return pass;
}

planned_search *plan_search(const sweep_plan *plan, const planned_stage *stage, size_t entrant)
{
    bool is_each = plan->config->kernels[stage->kernel].tuning == TUNING_EACH;
    return stage->search_count ? &stage->searches[is_each ? entrant / plan->config->precision_count : 0] : NULL;
}

double plan_sigma(const sweep_plan *plan, const planned_stage *stage, size_t entrant, size_t width)
{
    const planned_search *planned = plan_search(plan, stage, entrant);
    if (!planned)
        return stage->sigma;
    double factor = search_factor(planned->search, width);
    return factor > 0 ? stage->rule_distance * (plan->config->kernels[stage->kernel].sigma_factor * factor) : NAN;
}

static void list_jobs(const sweep_plan *plan, const planned_stage *stage, const sweep_stage *base, size_t index,
                      GArray *list)
{
    const stage_entrant *entrant = &stage->entrants[index];
    const sigma_search *search = stage->search_count ? plan_search(plan, stage, index)->search : NULL;
    for (metric_phase phase = 0; phase < PHASE_COUNT; phase++) {
        planned_job job = {.entrant = index, .phase = phase};
        for (; plan_has_phase(plan->config, phase) && job.first < entrant->accepted; job.first += job.width_count) {
            job.width_count = phase == PHASE_MEASURE ? search_shared_widths(search, entrant, job.first) : 1;
            job.factor = search ? search_factor(search, entrant->indices[job.first]) : 0;
            sweep_pass pass = plan_outline(plan->config, stage, base, &job);
            job.cost = pass_cost(&pass);
            job.memory = pass_memory(&pass);
            if (search && !search->is_done)
                job.memory = memory_need_most(job.memory, search->memory);
            g_array_append_val(list, job);
        }
    }
}

static int in_running_order(const void *a, const void *b)
{
    const planned_job *first = a, *second = b;
    if (first->factor != second->factor)
        return first->factor < second->factor ? -1 : 1;
    return (first->cost < second->cost) - (first->cost > second->cost);
}

static bool set_keys(const sweep_plan *plan, planned_stage *stage, const sweep_stage *base, GError **error)
{
    const sweep_config *config = plan->config;
    g_autoptr(sweep_stage) rescaled = NULL;
    for (planned_job *job = stage->jobs; job < stage->jobs + stage->job_count; job++) {
        if (job->factor > 0 && (!rescaled || job->factor != job[-1].factor)) {
            stage_free(rescaled);
            rescaled = grid_stage_rescale(config, stage->dataset->choice, &config->kernels[stage->kernel], base,
                                          job->factor, error);
            if (!rescaled)
                return false;
        }
        const sweep_stage *made = stage->search_count ? rescaled : base;
        if (!made)
            continue;
        sweep_pass pass = plan_outline(config, stage, made, job);
        g_autoptr(GVariant) description = variant_describe(stage->entrants[job->entrant].variant->entry, &pass);
        job->key = key_of_job(plan->program_key.maker, description, made->kernel->sigma);
    }
    return true;
}

bool plan_list_jobs(const sweep_plan *plan, planned_stage *stage, const sweep_stage *base, GError **error)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(planned_job));
    for (size_t entrant = 0; entrant < plan->entrant_count; entrant++)
        list_jobs(plan, stage, base, entrant, list);
    g_array_sort(list, in_running_order);
    g_free(stage->jobs);
    stage->job_count = list->len;
    stage->jobs = (planned_job *)g_array_free(list, FALSE);
    return set_keys(plan, stage, base, error);
}

typedef struct {
    sweep_plan *plan;
    plan_history history;
} survey;

static bool one_task_per_stage(G_GNUC_UNUSED void *context, stage_task *task)
{
    return task->job++ == 0;
}

static void survey_metrics(planned_stage *stage, const sweep_stage *made, metric_list metrics)
{
    stage->unmet = g_new0(const metric_info *, metric_list_length(metrics) + 1);
    for (size_t count = 0; *metrics; metrics++) {
        if (metric_applies(*metrics, made))
            stage->has_first_only[(*metrics)->phase] |= (*metrics)->first_only;
        else
            stage->unmet[count++] = *metrics;
    }
}

/* Each search gets as far as the journal takes it. */
static void survey_searches(const survey *state, planned_stage *stage, const sweep_stage *made)
{
    const sweep_plan *plan = state->plan;
    const kernel_choice *kernel = &plan->config->kernels[stage->kernel];
    stage->search_count = kernel->tuning == TUNING_EACH ? plan->config->variant_count : kernel->tuning == TUNING_SHARED;
    stage->searches = g_new0(planned_search, stage->search_count);
    for (size_t i = 0; i < stage->search_count; i++) {
        search_subject subject = {plan->config, stage->dataset->choice, kernel, &stage->dataset->widths,
                                  &plan->config->variants[i]};
        stage->searches[i].search = search_new(subject, made);
        search_pursue(stage->searches[i].search, made,
                      (probe_source){state->history.journal, plan->program_key.maker, plan->reuses_other_builds});
    }
}

static bool survey_stage(void *context, const sweep_stage *made, const stage_task *task, GError **error)
{
    const survey *state = context;
    const sweep_config *config = state->plan->config;
    planned_stage *stage = &state->plan->stages[task->stage];
    stage->sigma = made->kernel->sigma;
    stage->rule_distance = made->rule_distance;
    stage->cost = stage_cost(made, config->metrics);
    stage->eval_rows = made->split->x_eval.rows;
    stage->eval_in_sample = made->split->eval_in_sample;
    survey_metrics(stage, made, config->metrics);
    stage->entrants = g_new(stage_entrant, state->plan->entrant_count);
    for (size_t entrant = 0; entrant < state->plan->entrant_count; entrant++)
        stage->entrants[entrant] =
            stage_entrant_make(made, &config->variants[entrant / config->precision_count],
                               config->precisions[entrant % config->precision_count], &stage->dataset->widths);
    survey_searches(state, stage, made);
    if (!plan_list_jobs(state->plan, stage, made, error))
        return false;
    /* Version 0.1 had neither tuning nor folds, so its keys do not tell them apart. */
    bool is_as_in_0_1 = stage->search_count == 0 && isnan(option_number(config->options, FOLDS));
    if (state->history.maker_0_1 && state->plan->reuses_other_builds && is_as_in_0_1)
        migration_set_keys(config, state->history, stage, made);
    return true;
}

static const planned_dataset *add_dataset(sweep_plan *plan, size_t index, const dataset *data)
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
            size_t row = grid_row(config, &added->widths, (grid_index){.split = split, .kernel = kernel});
            plan->stages[plan->stage_count++] = (planned_stage){added, split, kernel, added->first_row + row};
        }
    plan->row_count += grid_row_count(config, added->choice, &added->widths);
    return added;
}

static bool survey_dataset(sweep_plan *plan, size_t index, plan_options options, plan_history history, GError **error)
{
    const dataset *data = stage_cache_load(plan->cache, index, error);
    if (!data)
        return false;
    const dataset_choice *choice = &plan->config->datasets[index];
    for (size_t i = 0; i < choice->split_count; i++)
        if (!data_split_check(data, choice->splits[i], error))
            return false;
    const planned_dataset *added = add_dataset(plan, index, data);
    if (options.on_dataset)
        options.on_dataset(added);

    cache_footprint footprint = stage_cache_footprint(plan->cache);
    size_t least = footprint.kept_bytes + footprint.split_bytes;
    if (least > options.memory_limit) {
        g_autofree char *need = g_format_size(least), *limit = g_format_size(options.memory_limit);
        return input_error(
            error,
            "%s: the rows of \"%s\" need about %s of memory, and the limit is %s; set max_train, or allow more memory",
            choice->position, choice->name, need, limit);
    }
    size_t slot_bytes = footprint.split_bytes + BUDGET_THREAD_BYTES;
    size_t fitting = (options.memory_limit - footprint.kept_bytes) / slot_bytes;
    size_t stages = plan->stage_count - added->first_stage;
    /* Address space that threads take is not given back, and the passes may need it. */
    size_t threads = address_space_is_limited() ? 1 : options.threads;
    survey state = {plan, history};
    stage_walk walk = {
        .first_stage = added->first_stage,
        .end_stage = plan->stage_count,
        .threads = threads,
        .slots = CLAMP(MIN(fitting, stages), 1, threads),
        .is_first_visit = true,
        .context = &state,
        .next = one_task_per_stage,
        .run = survey_stage,
    };
    return stage_cache_walk(plan->cache, walk, error);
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
        .entrant_count = config->variant_count * config->precision_count,
    };
    plan->program_key.maker = key_of_maker(plan->maker);
    plan->cache = stage_cache_new(config, options.memory_limit, history.notes, plan->program_key.maker);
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
        for (size_t entrant = 0; stage->entrants && entrant < plan->entrant_count; entrant++)
            stage_entrant_clear(&stage->entrants[entrant]);
        for (size_t i = 0; i < stage->search_count; i++)
            search_free(stage->searches[i].search);
        g_free(stage->searches);
        g_free(stage->entrants);
        g_free(stage->jobs);
        g_free(stage->unmet);
    }
    for (planned_dataset *data = plan->datasets; data < plan->datasets + plan->config->dataset_count; data++) {
        g_free(data->target);
        g_free(data->digest);
        g_free(data->summary);
        width_grid_clear(&data->widths);
    }
    stage_cache_free(plan->cache);
    g_free(plan->program_digest);
    json_decref(plan->maker);
    g_free(plan->stages);
    g_free(plan->datasets);
    g_free(plan);
}
