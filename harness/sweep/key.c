#include "sweep/key.h"
#include "common/digest.h"

#include "measure/description.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Fills `out` with the leading bytes of the SHA-256 of two parts, one of which has a fixed size. */
static void hash(const void *first, size_t first_size, const void *second, size_t second_size, void *out, size_t size)
{
    struct sha256_ctx sum;
    sha256_init(&sum);
    sha256_update(&sum, first_size, first);
    sha256_update(&sum, second_size, second);
    sha256_digest(&sum, size, out);
}

journal_maker key_of_maker(const json_t *maker)
{
    char *text = json_dumps(maker, JSON_SORT_KEYS);
    journal_maker key;
    hash(text, strlen(text), "", 0, &key, sizeof key);
    free(text);
    return key;
}

static journal_key key_of(journal_maker maker, GVariant *description, double sigma)
{
    journal_key key = {maker};
    hash(g_variant_get_data(description), g_variant_get_size(description), &sigma, sizeof sigma, key.settings,
         sizeof key.settings);
    return key;
}

journal_key key_of_job(journal_maker maker, const sweep_pass *pass)
{
    /* The description has sigma's rule. Another maker's pass may stand in only if it found the same sigma by that rule,
     * up to rounding, so the key has sigma's leading bits too. */
    int exponent;
    float leading = (float)frexp(pass->stage->kernel->sigma, &exponent);
    return key_of(maker, pass->description, ldexp(leading, exponent));
}

journal_key key_of_pass(journal_key job, uint64_t seed, bool is_first, const char *drawn_digest)
{
    /* Most passes need no hashing, which matters when there are millions. */
    job.settings[0] ^= is_first;
    if (drawn_digest)
        hash(job.settings, sizeof job.settings, drawn_digest, strlen(drawn_digest), job.settings, sizeof job.settings);
    seed = GUINT64_TO_LE(seed);
    memcpy(job.seed, &seed, sizeof job.seed);
    return job;
}

journal_key key_of_neighbour_distance(journal_maker maker, const dataset_spec *spec, const data_split *split,
                                      const kernel_choice *kernel)
{
    /* The search does not depend on these, so the stages that differ only in them share it. */
    kernel_choice search = *kernel;
    search.settings = (rfb_settings){{0}};
    search.sigma_factor = 1;
    data_split rows = *split;
    rows.x_eval.rows = 0;
    g_autoptr(option_set) no_options = option_set_new();

    g_autofree char *data_keys = dataset_spec_fingerprint(spec);
    g_autoptr(GVariant) description = describe_stage(&rows, data_keys, &search, no_options);
    return key_of(maker, description, 0);
}
