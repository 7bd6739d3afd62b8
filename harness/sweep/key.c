#include "sweep/key.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each field goes in after its length, so that two lists of fields never give the same bytes. */
static void add_bytes(GChecksum *hash, const void *bytes, size_t length)
{
    g_checksum_update(hash, (const guchar *)&length, sizeof length);
    g_checksum_update(hash, bytes, (gssize)length);
}

static void add_text(GChecksum *hash, const char *text)
{
    add_bytes(hash, text, text ? strlen(text) : 0);
}

static void add_integer(GChecksum *hash, uint64_t value)
{
    g_checksum_update(hash, (const guchar *)&value, sizeof value);
}

static void add_settings(GChecksum *hash, const rfb_param *params, const rfb_settings *settings)
{
    size_t count = 0;
    while (params && params[count].name)
        count++;
    add_bytes(hash, settings->values, count * sizeof(double));
}

static GChecksum *narrow(const journal_key *key)
{
    GChecksum *hash = g_checksum_new(G_CHECKSUM_SHA256);
    add_bytes(hash, key->settings, sizeof key->settings);
    return hash;
}

static journal_key finish(journal_key key, GChecksum *hash)
{
    guint8 digest[32];
    gsize length = sizeof digest;
    g_checksum_get_digest(hash, digest, &length);
    g_checksum_free(hash);
    memcpy(key.settings, digest, sizeof key.settings);
    return key;
}

journal_key key_of_maker(const json_t *description)
{
    char *text = json_dumps(description, JSON_SORT_KEYS);
    GChecksum *hash = g_checksum_new(G_CHECKSUM_SHA256);
    add_text(hash, text);
    free(text);
    journal_key hashed = finish((journal_key){0}, hash), key = {0};
    memcpy(&key.maker, hashed.settings, sizeof key.maker);
    return key;
}

bool key_of_maker_0_1(const json_t *manifest, journal_key *key)
{
    static const char *const FIELDS[] = {"program_sha256", "blas", "blas_kernel", "instruction_set"};
    if (!json_object_get(manifest, FIELDS[0]) || json_object_get(manifest, "code_sha256"))
        return false;
    GChecksum *hash = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t i = 0; i < G_N_ELEMENTS(FIELDS); i++)
        add_text(hash, json_string_value(json_object_get(manifest, FIELDS[i])));
    *key = finish((journal_key){0}, hash);
    memcpy(&key->maker, key->settings, sizeof key->maker);
    return true;
}

journal_key key_of_dataset(journal_key program, const dataset_spec *spec, const dataset *data)
{
    g_autofree char *fingerprint = dataset_spec_fingerprint(spec);
    GChecksum *hash = narrow(&program);
    add_text(hash, data->digest);
    add_text(hash, fingerprint);
    return finish(program, hash);
}

journal_key key_of_neighbour_distance(journal_key data, uint64_t split, const kernel_choice *kernel)
{
    GChecksum *hash = narrow(&data);
    add_integer(hash, split);
    add_text(hash, kernel->type->name);
    add_integer(hash, kernel->neighbour);
    add_bytes(hash, kernel->column_sigmas, kernel->column_sigma_count * sizeof(double));
    return finish(data, hash);
}

journal_key key_of_stage_0_1(journal_key data, const sweep_stage *stage, double sigma)
{
    const sweep_config *config = stage->config;
    GChecksum *hash = narrow(&data);
    add_integer(hash, stage->split->id);
    add_integer(hash, stage->split->x_eval.rows);
    add_integer(hash, stage->fit_rows);

    add_text(hash, stage->kernel->type->name);
    add_settings(hash, stage->kernel->type->params, &stage->kernel->settings);
    add_bytes(hash, &sigma, sizeof(double));
    add_bytes(hash, stage->kernel_choice->column_sigmas, stage->kernel_choice->column_sigma_count * sizeof(double));

    add_integer(hash, config->eval_points);
    size_t lambda_count;
    const double *lambdas = option_list(stage->options, "ridge.lambda", &lambda_count);
    double fraction = option_number(stage->options, "ridge.validation_fraction");
    double spectral_lambda = option_number(stage->options, "spectral_lambda");
    add_bytes(hash, lambdas, lambda_count * sizeof(double));
    add_bytes(hash, &fraction, sizeof(double));
    add_integer(hash, option_number(stage->options, "ridge.intercept") == 1);
    add_bytes(hash, &spectral_lambda, sizeof(double));
    return finish(data, hash);
}

journal_key key_of_stage(journal_key data, const sweep_stage *stage)
{
    const kernel_choice *kernel = stage->kernel_choice;
    if (kernel->rule == SIGMA_GIVEN)
        return key_of_stage_0_1(data, stage, stage->kernel->sigma);

    /* The last bits of a sigma from the data are its maker's doing. Its rule and leading bits say what it is. */
    int exponent;
    float leading = (float)frexp(stage->kernel->sigma, &exponent);
    journal_key key = key_of_stage_0_1(data, stage, ldexp(leading, exponent));
    GChecksum *hash = narrow(&key);
    add_integer(hash, kernel->rule);
    add_integer(hash, kernel->neighbour);
    add_bytes(hash, &kernel->sigma_factor, sizeof(double));
    return finish(key, hash);
}

journal_key key_of_series(journal_key stage, const sweep_pass *pass)
{
    const variant_entry *entry = pass->variant->entry;
    GChecksum *hash = narrow(&stage);
    add_text(hash, entry->variant->name);
    add_integer(hash, entry->origin);
    add_text(hash, entry->digest);
    add_settings(hash, entry->variant->params, &pass->variant->settings);
    add_integer(hash, pass->precision);
    add_integer(hash, pass->metrics);
    add_bytes(hash, pass->widths, pass->width_count * sizeof(size_t));
    return finish(stage, hash);
}

journal_key key_of_pass(journal_key series, uint64_t seed, bool keeps_gram, const char *drawn_digest)
{
    /* Most passes need no hashing, which matters when there are millions. */
    series.settings[0] ^= keeps_gram;
    if (drawn_digest) {
        GChecksum *hash = narrow(&series);
        add_text(hash, drawn_digest);
        series = finish(series, hash);
    }
    seed = GUINT64_TO_LE(seed);
    memcpy(series.seed, &seed, sizeof series.seed);
    return series;
}
