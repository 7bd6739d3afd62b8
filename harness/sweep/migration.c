#include "sweep/migration.h"

#include "common/digest.h"
#include "measure/metric.h"
#include "sweep/key.h"

#include <math.h>
#include <string.h>

/* A set of metrics had one bit for each of these, in this order. */
static const char *const METRICS[] = {
    "kernel_mse",     "uniform_error",  "ridge_test_error", "theory", "frobenius_error",
    "spectral_error", "spectral_delta", "exact_ridge",      "risk",   "mmd",
    "profile",        "timing",
};

/* A record had one bit for each of these columns, and in a second mask one for each array and then its reason. */
static const char *const COLUMNS[] = {
    "kernel_mse",
    "uniform_error",
    "ridge_test_error",
    "ridge_lambda",
    "ridge_validation_mse",
    "ridge_lambda_at_edge",
    "theory_mse",
    "theory_uniform_bound",
    "frobenius_error",
    "spectral_error",
    "delta1",
    "delta2",
    "effective_dimension",
    "exact_test_error",
    "prediction_gap",
    "risk",
    "mmd_exact",
    "mmd_approx",
    "mmd_error",
    "fit_seconds",
    "transform_ns_per_row",
    "ridge_seconds",
    "map_bytes",
    "ridge_validation_rmse",
    "exact_validation_rmse",
    "kernel_rms",
    "kernel_off_diagonal",
    "kernel_variation",
};
static const char *const ARRAYS[] = {"profile.csv", "gram.csv"};

static void add_integer(struct sha256_ctx *hash, uint64_t value)
{
    sha256_update(hash, sizeof value, (const uint8_t *)&value);
}

static void add_bytes(struct sha256_ctx *hash, const void *bytes, size_t length)
{
    add_integer(hash, length);
    if (length)
        sha256_update(hash, length, bytes);
}

static void add_number(struct sha256_ctx *hash, double value)
{
    add_bytes(hash, &value, sizeof value);
}

static void add_text(struct sha256_ctx *hash, const char *text)
{
    add_bytes(hash, text, text ? strlen(text) : 0);
}

static void add_settings(struct sha256_ctx *hash, const rfb_param *params, const rfb_settings *settings)
{
    size_t count = 0;
    while (params && params[count].name)
        count++;
    add_bytes(hash, settings->values, count * sizeof(double));
}

/* Replaces the key's settings by the hash of all that was added, and starts the next hash from them. */
static void narrow(struct sha256_ctx *hash, journal_key *key)
{
    sha256_digest(hash, sizeof key->settings, key->settings);
    add_bytes(hash, key->settings, sizeof key->settings);
}

bool migration_find_maker(const json_t *manifest, run_notes *notes, journal_key *maker)
{
    /* The next run replaces run.json, so a note keeps what it said. */
    static const journal_key NOTE = {.settings = "maker of 0.1"};
    static const char *const FIELDS[] = {"program_sha256", "blas", "blas_kernel", "instruction_set"};
    if (run_notes_find(notes, &NOTE, maker, sizeof *maker))
        return true;
    if (!json_object_get(manifest, FIELDS[0]) || json_object_get(manifest, "code_sha256"))
        return false;
    struct sha256_ctx state, *hash = &state;
    sha256_init(hash);
    for (size_t i = 0; i < G_N_ELEMENTS(FIELDS); i++)
        add_text(hash, json_string_value(json_object_get(manifest, FIELDS[i])));
    *maker = (journal_key){0};
    narrow(hash, maker);
    memcpy(&maker->maker, maker->settings, sizeof maker->maker);
    run_notes_add(notes, &NOTE, maker, sizeof *maker);
    return true;
}

/* Returns a hash that has started on a job of the stage. */
static struct sha256_ctx hash_stage(const sweep_config *config, journal_key key, const dataset_spec *spec,
                                    const sweep_stage *stage, double sigma)
{
    struct sha256_ctx state, *hash = &state;
    sha256_init(hash);
    g_autofree char *fingerprint = dataset_spec_fingerprint(spec);
    add_bytes(hash, key.settings, sizeof key.settings);
    add_text(hash, stage->split->data->digest);
    add_text(hash, fingerprint);
    narrow(hash, &key);

    add_integer(hash, stage->split->id);
    add_integer(hash, stage->split->x_eval.rows);
    add_integer(hash, stage->fit_rows);
    add_text(hash, stage->kernel->type->name);
    add_settings(hash, stage->kernel->type->params, &stage->kernel->settings);
    add_number(hash, sigma);
    add_bytes(hash, stage->kernel_choice->column_sigmas, stage->kernel_choice->column_sigma_count * sizeof(double));

    size_t lambda_count;
    const double *lambdas = option_list(config->options, "ridge.lambda", &lambda_count);
    add_integer(hash, config->eval_points);
    add_bytes(hash, lambdas, lambda_count * sizeof(double));
    add_number(hash, option_number(config->options, "ridge.validation_fraction"));
    add_integer(hash, option_number(config->options, "ridge.intercept") == 1);
    add_number(hash, option_number(config->options, "spectral_lambda"));
    narrow(hash, &key);
    return state;
}

/* A metric that 0.1.0 did not have sets a bit that none of its keys has. */
static uint64_t metric_bits(metric_list metrics)
{
    uint64_t bits = 0;
    for (; *metrics; metrics++) {
        size_t bit = 0;
        while (bit < G_N_ELEMENTS(METRICS) && !g_str_equal(METRICS[bit], (*metrics)->name))
            bit++;
        if (!(*metrics)->accompanies)
            bits |= (uint64_t)1 << bit;
    }
    return bits;
}

/* Returns whether the journal has the first pass of any job under the keys for this sigma. */
static bool try_sigma(const sweep_config *config, plan_history history, planned_stage *stage, const sweep_stage *made,
                      double sigma)
{
    struct sha256_ctx start = hash_stage(config, *history.maker_0_1, stage->dataset->choice->spec, made, sigma);
    bool found = false;
    for (planned_job *job = stage->jobs; job < stage->jobs + stage->job_count; job++) {
        sweep_pass pass = plan_outline(config, stage, made, job);
        const variant_entry *entry = stage->entrants[job->entrant].variant->entry;
        struct sha256_ctx state = start, *hash = &state;
        add_text(hash, entry->variant->name);
        add_integer(hash, entry->origin);
        add_text(hash, entry->digest);
        add_settings(hash, entry->variant->params, &pass.settings);
        add_integer(hash, pass.precision);
        add_integer(hash, metric_bits(pass.metrics));
        add_bytes(hash, pass.widths, pass.width_count * sizeof(size_t));
        job->key_0_1 = *history.maker_0_1;
        narrow(hash, &job->key_0_1);
        journal_key first = key_of_pass(job->key_0_1, pass.seed, pass.is_first, NULL);
        found |= journal_index_find(history.journal, &first, &(size_t){0}) != NULL;
    }
    return found;
}

void migration_set_keys(const sweep_config *config, plan_history history, planned_stage *stage, const sweep_stage *made)
{
    /* Its keys have every bit of sigma. It may have rounded one from the data differently, so the nearest are tried. */
    enum { MOST_STEPS = 32 };
    double below = stage->sigma, above = stage->sigma;
    for (int step = 0; step < MOST_STEPS && made->kernel_choice->rule != SIGMA_GIVEN; step++) {
        if (try_sigma(config, history, stage, made, below) || try_sigma(config, history, stage, made, above))
            return;
        below = nextafter(below, 0);
        above = nextafter(above, INFINITY);
    }
    try_sigma(config, history, stage, made, stage->sigma);
}

typedef struct {
    const guint8 *next;
    size_t left;
} byte_reader;

static bool take(byte_reader *in, void *out, size_t size)
{
    if (size > in->left)
        return false;
    if (size > 0)
        memcpy(out, in->next, size);
    in->next += size;
    in->left -= size;
    return true;
}

/* A record was its status, the two masks, its values, and then each array and the reason after its length in bytes. */
static bool read_record(byte_reader *in, row_record *record)
{
    enum { REASON = G_N_ELEMENTS(ARRAYS) };
    guint8 status, parts;
    guint32 columns;
    if (!take(in, &status, sizeof status) || !take(in, &parts, sizeof parts) || !take(in, &columns, sizeof columns) ||
        status > ROW_FAILED || parts >> REASON != (status != ROW_OK) || columns >> G_N_ELEMENTS(COLUMNS))
        return false;
    record->status = status;
    for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++) {
        double value = NAN;
        if ((columns >> i & 1) && !take(in, &value, sizeof value))
            return false;
        record_set(record, COLUMNS[i], value);
    }
    for (size_t i = 0; i <= REASON; i++) {
        guint64 size;
        if (!(parts >> i & 1))
            continue;
        if (!take(in, &size, sizeof size) || size > in->left || (i != REASON && size % sizeof(double) != 0))
            return false;
        if (i == REASON)
            take(in, record->reason = g_malloc0(size + 1), size);
        else
            take(in, record_add_array(record, ARRAYS[i], size / sizeof(double)), size);
    }
    return true;
}

bool migration_convert_records(const guint8 *bytes, size_t length, GByteArray *out)
{
    bool valid = length > 0;
    for (byte_reader in = {bytes, length}; valid && in.left > 0;) {
        row_record record = {ROW_OK};
        valid = read_record(&in, &record);
        if (valid)
            records_encode(&record, 1, out);
        record_clear(&record);
    }
    return valid;
}
