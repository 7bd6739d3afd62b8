#include "sweep/search.h"

#include "common/error.h"
#include "learners/ridge/ridge.h"
#include "measure/metric.h"
#include "sweep/key.h"
#include "sweep/sigma_curve.h"

#include <math.h>

/* The best sigma varies little between seeds, so two are enough. They are not the config's, so that its list changes
 * no choice, and they are below 2^31, since a sampler may hand them to any generator. */
enum { SEED_COUNT = 2, FIRST_SEED = 2000000000 };
enum { DEFAULT_FOLDS = 5, TYPICAL_STEPS = 6 };

#define ERROR_COLUMN "ridge_validation_rmse"

typedef struct {
    int step;
    uint64_t seed;
    size_t count;
    size_t *widths, *curves; /* these and the errors have `count` entries */
    double *errors;
    bool is_taken;
    char *failure;
} sigma_probe;

struct search_state {
    stage_entrant entrant; /* its variant is NULL for the exact kernel */
    sigma_curve *curves;   /* one for each of the entrant's widths, or one for the exact kernel */
    size_t curve_count;
    GArray *probes;
};

static bool is_exact(const sigma_search *search)
{
    return search->subject.kernel->tuning == TUNING_SHARED;
}

static metric_list probe_metrics(void)
{
    extern const metric_info validation_metric;
    static const metric_info *const metrics[] = {&validation_metric, NULL};
    return metrics;
}

/* A probe has ridge's options alone, so that other metrics' options cost no new search. */
static sweep_stage *probe_stage(const sigma_search *search, const sweep_stage *base, int step, GError **error)
{
    sweep_config config = *search->subject.config;
    g_autoptr(option_set) options = option_set_new();
    for (const option_info *option = ridge_option_table; option->param.name; option++) {
        size_t count;
        const double *values = option_list(config.options, option->param.name, &count);
        if (count > 0)
            option_set_add(options, option->param.name, values, count);
    }
    if (isnan(option_number(options, FOLDS)))
        option_set_add(options, FOLDS, &(double){DEFAULT_FOLDS}, 1);
    config.options = options;
    kernel_choice kernel = *search->subject.kernel;
    kernel.sigma_factor = 1;
    return grid_stage_rescale(&config, search->subject.dataset, &kernel, base, sigma_step_factor(step), error);
}

static void clear_probe(void *data)
{
    sigma_probe *probe = data;
    g_free(probe->widths);
    g_free(probe->curves);
    g_free(probe->errors);
    g_free(probe->failure);
}

/* One pass per seed serves all the curves of this range that want the step. */
static void add_probes(sigma_search *search, int step, size_t first, size_t count)
{
    struct search_state *state = search->state;
    for (size_t seed = 0; seed < (is_exact(search) ? 1 : SEED_COUNT); seed++) {
        sigma_probe probe = {
            step, FIRST_SEED + seed, 0, g_new(size_t, count), g_new(size_t, count), g_new(double, count)};
        for (size_t i = first; i < first + count; i++)
            if (sigma_curve_wants(&state->curves[i], step)) {
                probe.errors[probe.count] = NAN;
                probe.widths[probe.count] = is_exact(search) ? 0 : state->entrant.widths[i];
                probe.curves[probe.count++] = i;
            }
        if (probe.count > 0)
            g_array_append_val(state->probes, probe);
        else
            clear_probe(&probe);
    }
}

static void start_round(sigma_search *search)
{
    struct search_state *state = search->state;
    g_array_set_size(state->probes, 0);
    for (size_t first = 0, count; first < state->curve_count; first += count) {
        count = search_shared_widths(NULL, &state->entrant, first);
        for (int step = -SIGMA_MOST_STEPS; step <= SIGMA_MOST_STEPS; step++)
            add_probes(search, step, first, count);
    }
    search->probe_count = state->probes->len;
    if (search->probe_count > 0)
        return;
    for (size_t i = 0; i < state->curve_count; i++)
        search->factors[is_exact(search) ? 0 : state->entrant.indices[i]] = sigma_curve_factor(&state->curves[i]);
    g_clear_pointer(&state->curves, g_free);
    search->is_done = true;
}

static sweep_pass probe_outline(const sigma_search *search, const sigma_probe *probe, const sweep_stage *stage)
{
    const stage_entrant *entrant = &search->state->entrant;
    return variant_outline(entrant->variant, stage, entrant->precision, probe->widths, probe->count, probe_metrics());
}

/* The first round probes every width at step 0. */
static void forecast(sigma_search *search, const sweep_stage *base)
{
    g_autoptr(sweep_stage) stage = probe_stage(search, base, 0, NULL);
    for (size_t i = 0; stage && i < search->probe_count; i++) {
        const sigma_probe *probe = &g_array_index(search->state->probes, sigma_probe, i);
        if (probe->step != 0)
            continue;
        sweep_pass pass = is_exact(search) ? (sweep_pass){0} : probe_outline(search, probe, stage);
        memory_need need = is_exact(search) ? exact_sample_memory(stage) : pass_memory(&pass);
        /* Each probe has a stage of its own. */
        need = memory_need_of(0, (double)need.per_stage + (double)need.per_pass, (double)need.per_helper);
        search->memory = memory_need_most(search->memory, need);
        search->typical_cost += TYPICAL_STEPS * (is_exact(search) ? exact_sample_cost(stage) : pass_cost(&pass));
        search->typical_probes += TYPICAL_STEPS;
    }
}

sigma_search *search_new(search_subject subject, const sweep_stage *base)
{
    sigma_search *search = g_new(sigma_search, 1);
    *search = (sigma_search){subject, .factors = g_new0(double, subject.widths->count),
                             .state = g_new0(struct search_state, 1)};
    struct search_state *state = search->state;
    /* Both precisions share a sigma, so that they compare. It is found in float64, if the variant offers that. */
    if (!is_exact(search))
        state->entrant = stage_entrant_make(base, subject.variant, RFB_FLOAT64, subject.widths);
    if (!is_exact(search) && state->entrant.accepted == 0) {
        stage_entrant_clear(&state->entrant);
        state->entrant = stage_entrant_make(base, subject.variant, RFB_FLOAT32, subject.widths);
    }
    state->curve_count = is_exact(search) ? 1 : state->entrant.accepted;
    state->curves = g_new(sigma_curve, state->curve_count);
    for (size_t i = 0; i < state->curve_count; i++)
        sigma_curve_init(&state->curves[i]);
    state->probes = g_array_new(false, false, sizeof(sigma_probe));
    g_array_set_clear_func(state->probes, clear_probe);
    start_round(search);
    forecast(search, base);
    return search;
}

void search_free(sigma_search *search)
{
    stage_entrant_clear(&search->state->entrant);
    g_array_unref(search->state->probes);
    g_free(search->state->curves);
    g_free(search->state);
    g_free(search->factors);
    g_free(search->failure);
    g_free(search);
}

const char *search_name(const sigma_search *search)
{
    return is_exact(search) ? "the exact kernel" : search->subject.variant->entry->variant->name;
}

static bool recall(probe_source source, journal_key key, row_record *records, size_t count)
{
    size_t length, maker_count;
    const journal_maker *makers = journal_index_makers(source.journal, &maker_count);
    const guint8 *bytes = journal_index_find(source.journal, &key, &length);
    for (size_t i = maker_count; !bytes && source.reuses_other_builds && i-- > 0;) {
        key.maker = makers[i];
        bytes = journal_index_find(source.journal, &key, &length);
    }
    return bytes && records_decode(bytes, length, records, count);
}

static void read_errors(sigma_probe *probe, const row_record *records)
{
    bool has_any = false;
    for (size_t i = 0; i < probe->count; i++) {
        probe->errors[i] = record_get(&records[i], ERROR_COLUMN);
        has_any |= !isnan(probe->errors[i]);
        if (records[i].status == ROW_FAILED && !probe->failure)
            probe->failure = g_strdup(records[i].reason);
    }
    if (!has_any && !probe->failure)
        probe->failure =
            g_strdup("ridge could not be fitted; either " FEATURES_NOT_FINITE ", or it needs larger lambdas");
}

/* `pass` is NULL for the exact kernel, whose probe is described by its stage alone. */
static bool find_errors(const sigma_search *search, sigma_probe *probe, const sweep_stage *stage,
                        const sweep_pass *pass, probe_source source, GByteArray *entries)
{
    journal_key job = key_of_job(source.maker, pass ? pass->description : stage->description, stage->kernel->sigma);
    journal_key key = key_of_pass(job, probe->seed, false, pass ? pass->drawn_digest : NULL);
    g_autofree row_record *records = g_new(row_record, probe->count);
    bool is_known = recall(source, key, records, probe->count);
    if (!is_known && !source.host)
        return false;
    if (!is_known && pass) {
        variant_host_measure(source.host, search->subject.variant, pass, records);
    } else if (!is_known) {
        record_init(records);
        record_set(records, ERROR_COLUMN, exact_sample_error(stage));
    }
    read_errors(probe, records);
    /* A failure stays out of the journal, so that the next run tries again. */
    if (!is_known && !probe->failure && entries) {
        g_autoptr(GByteArray) encoded = g_byte_array_new();
        records_encode(records, probe->count, encoded);
        journal_entry_append(entries, &key, encoded->data, encoded->len);
    }
    for (size_t i = 0; i < probe->count; i++)
        record_clear(&records[i]);
    return true;
}

bool search_probe(sigma_search *search, size_t index, const sweep_stage *base, probe_source source, GByteArray *entries)
{
    sigma_probe *probe = &g_array_index(search->state->probes, sigma_probe, index);
    if (probe->is_taken)
        return true;
    g_autoptr(GError) error = NULL;
    g_autoptr(sweep_stage) stage = probe_stage(search, base, probe->step, &error);
    if (stage && is_exact(search)) {
        probe->is_taken = find_errors(search, probe, stage, NULL, source, entries);
    } else if (stage) {
        const variant_choice *variant = search->subject.variant;
        g_auto(sweep_pass) pass = variant_pass(variant->entry, probe_outline(search, probe, stage));
        pass.seed = probe->seed;
        /* Without a host a sampler draws nothing, so its probes are not found. */
        if (!source.host || variant_host_draw(source.host, variant, &pass, &error))
            probe->is_taken = find_errors(search, probe, stage, &pass, source, entries);
        variant_host_release(&pass);
    }
    if (error) {
        probe->failure = g_strdup(error->message);
        probe->is_taken = true;
    }
    return probe->is_taken;
}

void search_advance(sigma_search *search)
{
    struct search_state *state = search->state;
    for (size_t i = 0; i < search->probe_count; i++) {
        sigma_probe *probe = &g_array_index(state->probes, sigma_probe, i);
        for (size_t j = 0; j < probe->count; j++)
            sigma_curve_add(&state->curves[probe->curves[j]], probe->step, probe->errors[j]);
        search->failed_probes += probe->failure != NULL;
        if (!search->failure)
            search->failure = g_steal_pointer(&probe->failure);
    }
    start_round(search);
}

void search_pursue(sigma_search *search, const sweep_stage *base, probe_source source)
{
    for (; !search->is_done; search_advance(search))
        for (size_t i = 0; i < search->probe_count; i++)
            if (!search_probe(search, i, base, source, NULL))
                return;
}

double search_factor(const sigma_search *search, size_t width)
{
    return search->factors[is_exact(search) ? 0 : width];
}

bool search_refuse(const sigma_search *search, GError **error)
{
    return input_error(error, "no sigma could be tuned: %s",
                       search->failure ? search->failure : "none gave a validation error at this D");
}

size_t search_shared_widths(const sigma_search *search, const stage_entrant *entrant, size_t first)
{
    size_t end = first + 1;
    while (end < entrant->nested &&
           (!search || search_factor(search, entrant->indices[end]) == search_factor(search, entrant->indices[first])))
        end++;
    return end - first;
}
