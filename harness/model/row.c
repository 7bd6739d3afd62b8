#include "model/row.h"
#include "common/error.h"
#include "common/params.h"
#include "measure/metric.h"
#include "model/where.h"
#include "plugins/host.h"
#include "sweep/folder.h"
#include "sweep/key.h"

#include <inttypes.h>

static bool load(sweep_row *row, GError **error)
{
    g_clear_pointer(&row->data, dataset_free);
    row->data = dataset_load(row->dataset->spec, row->memory_limit, error);
    width_grid_clear(&row->widths);
    if (row->data)
        row->widths = width_grid_resolve(row->config, row->data->dim);
    return row->data != NULL;
}

/* Only then can the number of a data set's rows depend on its d. */
static bool widths_may_coincide(const sweep_config *config)
{
    for (size_t i = 1; i < config->width_count; i++)
        if (config->widths[i].times_dim != config->widths[0].times_dim)
            return true;
    return false;
}

static bool find_by_number(sweep_row *row, uint64_t number, grid_index *index, GError **error)
{
    const sweep_config *config = row->config;
    bool needs_dim = widths_may_coincide(config);
    size_t before = 0;
    row->widths = width_grid_resolve(config, 1);
    for (size_t i = 0; i < config->dataset_count; i++) {
        row->dataset = &config->datasets[i];
        if (needs_dim && !load(row, error))
            return false;
        size_t rows = grid_row_count(config, row->dataset, &row->widths);
        if (number > before && number <= before + rows) {
            *index = grid_index_of(config, &row->widths, number - before - 1);
            return needs_dim || load(row, error);
        }
        before += rows;
    }
    input_error(error, "there is no row %" PRIu64 "; this config has rows 1 to %zu", number, before);
    return false;
}

static bool find_by_conditions(sweep_row *row, const char *text, grid_index *index, GError **error)
{
    g_autoptr(GArray) where = where_parse(text, row->config, error);
    row->dataset = where ? where_find_dataset(where, row->config, error) : NULL;
    return row->dataset && load(row, error) &&
           where_find_row(where, row->config, row->dataset, &row->widths, index, error);
}

/* The pass is the run's own, with the other widths that share it, so that its bits are the same. */
static void set_pass(sweep_row *row, uint64_t seed)
{
    const stage_entrant *entrant = &row->entrant;
    size_t at = 0, first = 0, count;
    while (entrant->indices[at] != row->width_index)
        at++;
    while (count = search_shared_widths(row->search, entrant, first), first + count <= at)
        first += count;
    sweep_pass outline = variant_outline(entrant->variant, row->stage, entrant->precision, &entrant->widths[first],
                                         count, row->config->phase_metrics[PHASE_MEASURE]);
    pass_clear(&row->pass);
    row->pass = variant_pass(entrant->variant->entry, outline);
    row->pass.seed = seed;
}

static bool plan_row_pass(sweep_row *row, grid_index index, GError **error)
{
    const sweep_config *config = row->config;
    row->kernel = &config->kernels[index.kernel];
    row->split = data_split_last(row->data, row->dataset->splits[index.split], config->eval_points, error);
    if (!row->split)
        return false;
    row->stage = grid_stage_new(config, row->dataset, row->split, row->kernel, 0, error);
    if (!row->stage)
        return false;
    const variant_choice *variant = &config->variants[index.variant];
    row->entrant = stage_entrant_make(row->stage, variant, config->precisions[index.precision], &row->widths);
    if (row->entrant.declined[index.width])
        return input_error(error, "%s: this row is skipped, so it has no features (%s: %s); choose another",
                           variant->position, variant->entry->variant->name, row->entrant.declined[index.width]);
    if (row->kernel->tuning != TUNING_NONE)
        row->search =
            search_new((search_subject){config, row->dataset, row->kernel, &row->widths, variant}, row->stage);
    row->width_index = index.width;
    row->width = row->widths.values[index.width];
    set_pass(row, config->seeds[index.seed]);
    return true;
}

sweep_row *sweep_row_open(const sweep_config *config, uint64_t number, const char *where, size_t memory_limit,
                          GError **error)
{
    g_autoptr(sweep_row) row = g_new0(sweep_row, 1);
    *row = (sweep_row){.memory_limit = memory_limit, .config = config};
    grid_index index = {0};
    bool found = where ? find_by_conditions(row, where, &index, error) : find_by_number(row, number, &index, error);
    return found && plan_row_pass(row, index, error) ? g_steal_pointer(&row) : NULL;
}

void sweep_row_free(sweep_row *row)
{
    g_clear_pointer(&row->map, rfb_map_free);
    variant_host_release(&row->pass);
    pass_clear(&row->pass);
    stage_entrant_clear(&row->entrant);
    g_clear_pointer(&row->search, search_free);
    g_clear_pointer(&row->stage, stage_free);
    g_clear_pointer(&row->split, data_split_free);
    g_clear_pointer(&row->data, dataset_free);
    width_grid_clear(&row->widths);
    g_free(row);
}

static const learner *default_learner(const sweep_row *row)
{
    for (const learner *const *method = learners; *method; method++) {
        const metric_info *metric = metric_named((*method)->metric);
        if (metric_list_has(row->config->metrics, metric) && metric_applies(metric, row->stage))
            return *method;
    }
    return &ridge_learner;
}

bool sweep_row_choose_learner(sweep_row *row, const char *name, GError **error)
{
    row->learner = name ? learner_named(name) : default_learner(row);
    if (!row->learner) {
        g_autoptr(GString) names = g_string_new(NULL);
        for (const learner *const *method = learners; *method; method++)
            g_string_append_printf(names, "%s%s", names->len ? " or " : "", (*method)->name);
        return input_error(error, "--learner takes %s, not \"%s\"", names->str, name);
    }
    const metric_info *metric = metric_named(row->learner->metric);
    if (!metric->is_standard && !metric_list_has(row->config->metrics, metric))
        return input_error(error, "the config does not measure %s; add it to `metrics`", metric->name);
    if (metric->method->unmet && !metric_applies(metric, row->stage))
        return input_error(error, "%s: %s, which \"%s\" lacks", row->dataset->position, metric->method->unmet,
                           row->dataset->name);
    return true;
}

bool sweep_row_check_memory(const sweep_row *row, metric_list metrics, size_t *threads, GError **error)
{
    sweep_pass pass = row->pass;
    pass.metrics = metrics;
    workload load = {.passes = 1, .stages = 1, .fixed_bytes = BUDGET_PROGRAM_BYTES, .memory = pass_memory(&pass)};
    if (row->search)
        load.memory = memory_need_most(load.memory, row->search->memory);
    size_t rows = row->split->x_train.rows + row->split->x_test.rows + row->split->x_eval.rows;
    cache_footprint data = {.kept_bytes = row->data->bytes + rows * (row->data->dim + 1) * sizeof(double),
                            .most_splits = 2};
    sweep_budget budget = budget_reserve(&load, data, *threads, row->memory_limit);
    *threads = budget.threads;
    g_autofree char *need = budget_format_bytes(budget.bytes), *limit = budget_format_bytes((double)row->memory_limit);
    return budget.bytes <= (double)row->memory_limit ||
           input_error(
               error,
               "at D = %zu this row needs about %s of memory, and the limit is %s; lower D, or allow more memory",
               pass_width(&pass), need, limit);
}

/* A key says all that decides a probe, so any run's journal may be read, and one that cannot be only costs time. */
static journal_index *read_nearby_journals(const sweep_config *config)
{
    journal_index *journal = journal_index_new();
    g_autofree char *own = g_path_get_dirname(config->path), *usual = run_folder_default(config);
    const char *folders[] = {own, usual};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *journals = run_folder_journals(folders[i]);
        journal_index_add_folder(journal, journals, NULL);
    }
    return journal;
}

bool sweep_row_tune(sweep_row *row, const variant_registry *registry, GError **error)
{
    if (!row->search)
        return true;
    g_autoptr(journal_index) journal = read_nearby_journals(row->config);
    g_autoptr(variant_host) host = variant_host_new(registry);
    json_auto_t *maker = maker_description();
    search_pursue(row->search, row->stage, (probe_source){journal, key_of_maker(maker), .host = host});
    double factor = search_factor(row->search, row->width_index);
    if (factor == 0)
        return search_refuse(row->search, error);
    g_autoptr(sweep_stage) base = row->stage;
    row->stage = grid_stage_rescale(row->config, row->dataset, row->kernel, base, factor, error);
    if (row->stage)
        set_pass(row, row->pass.seed);
    return row->stage != NULL;
}

bool sweep_row_fit(sweep_row *row, const variant_registry *registry, GError **error)
{
    /* The map must be in this process, so the plugin itself takes over from its proxy. */
    row->pass.variant = row->entrant.variant->entry->variant;
    if (row->entrant.variant->entry->proxy)
        row->pass.host_data = NULL;
    g_autoptr(variant_host) host = variant_host_new(registry);
    row->map = variant_host_draw(host, row->entrant.variant, &row->pass, error) ? pass_fit(&row->pass, error) : NULL;
    return row->map != NULL;
}

static void set_text(json_t *object, const char *key, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    json_object_set_new(object, key, json_string(valid));
}

/* As text, since JSON's numbers do not hold 64 bits. */
static void set_id(json_t *object, const char *key, uint64_t id)
{
    json_object_set_new(object, key, json_sprintf("%" PRIu64, id));
}

json_t *sweep_row_json(const sweep_row *row)
{
    const sweep_stage *stage = row->stage;
    json_t *object = json_object(), *classes = json_array();
    set_text(object, "dataset", row->dataset->name);
    set_text(object, "dataset_params", row->dataset->params);
    set_id(object, "split", row->split->id);
    set_text(object, "kernel", stage->kernel->type->name);
    set_text(object, "kernel_params", row->kernel->params);
    set_text(object, "variant", row->entrant.variant->entry->variant->name);
    set_text(object, "variant_params", row->entrant.variant->params);
    set_text(object, "precision", rfb_precision_name(row->pass.precision));
    json_object_set_new(object, "D", json_integer((json_int_t)row->width));
    set_id(object, "seed", row->pass.seed);
    json_object_set_new(object, "sigma", json_real(stage->kernel->sigma));
    set_text(object, "task", dataset_task_name(row->data->task));
    set_text(object, "target", row->data->target);
    json_object_set_new(object, "n_train", json_integer((json_int_t)row->split->x_train.rows));
    json_object_set_new(object, "d", json_integer((json_int_t)row->data->dim));
    for (size_t i = 0; i < row->data->class_count; i++) {
        g_autofree char *name = g_utf8_make_valid(row->data->class_names[i], -1);
        json_array_append_new(classes, json_string(name));
    }
    json_object_set_new(object, "classes", classes);
    return object;
}

char *sweep_row_label(const sweep_row *row)
{
    const sweep_stage *stage = row->stage;
    g_autofree char *data = params_label(row->dataset->name, row->dataset->params);
    g_autofree char *kernel = params_label(stage->kernel->type->name, row->kernel->params);
    g_autofree char *variant = params_label(row->entrant.variant->entry->variant->name, row->entrant.variant->params);
    return g_strdup_printf("%s, split %" PRIu64 ", %s, %s, %s, D = %zu, seed %" PRIu64, data, row->split->id, kernel,
                           variant, rfb_precision_name(row->pass.precision), row->width, row->pass.seed);
}
