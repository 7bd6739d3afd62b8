#include "sweep/key.h"

#include "code_digest.h"
#include "common/digest.h"
#include "common/machine.h"
#include "measure/description.h"

#include <cblas.h>
#include <dlfcn.h>
#include <link.h>
#include <math.h>
#include <rffbench/linalg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A library is found by a symbol, since the loader and not the file's name decides which one serves. */
static const struct {
    const char *name, *symbol;
} LIBRARIES[] = {
    {"blas", "cblas_dgemm"},    {"lapack", "dsyevd_"},      {"lapacke", "LAPACKE_dsyevd"}, {"fftw", "fftw_execute"},
    {"fftwf", "fftwf_execute"}, {"sleef", "Sleef_sin_u10"}, {"gsl", "gsl_sf_lngamma"},     {"libm", "exp"},
};

typedef struct {
    const char *path;
    GString *build_id;
} library_search;

static void append_build_id(const char *notes, const ElfW(Phdr) * segment, GString *out)
{
    size_t mask = MAX(segment->p_align, 4) - 1;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t contents = (at + sizeof *note + note->n_namesz + mask) & ~mask;
        if (note->n_type == NT_GNU_BUILD_ID && strcmp((const char *)(note + 1), "GNU") == 0)
            for (size_t i = 0; i < note->n_descsz; i++)
                g_string_append_printf(out, "%02x", (guint8)notes[contents + i]);
        at = (contents + note->n_descsz + mask) & ~mask;
    }
}

static int find_build_id(struct dl_phdr_info *object, G_GNUC_UNUSED size_t size, void *context)
{
    const library_search *search = context;
    if (!g_str_equal(object->dlpi_name, search->path))
        return 0;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if (segment->p_type == PT_NOTE)
            append_build_id(GSIZE_TO_POINTER(object->dlpi_addr + segment->p_vaddr), segment, search->build_id);
    return 1;
}

/* The linker's build id is a hash that costs nothing to read, whereas OpenBLAS alone has 35 MB. */
static json_t *describe_library(const char *symbol)
{
    Dl_info found;
    struct stat file;
    if (!dladdr(dlsym(RTLD_DEFAULT, symbol), &found) || stat(found.dli_fname, &file) != 0) {
        /* It is linked into the program. */
        g_autofree char *digest = machine_program_digest(NULL);
        return json_pack("{s:s?}", "sha256", digest);
    }
    g_autoptr(GString) build_id = g_string_new(NULL);
    dl_iterate_phdr(find_build_id, &(library_search){found.dli_fname, build_id});
    if (build_id->len)
        return json_pack("{s:s, s:I}", "build_id", build_id->str, "bytes", (json_int_t)file.st_size);
    g_autofree char *digest = digest_file(found.dli_fname, NULL);
    return json_pack("{s:s?}", "sha256", digest);
}

json_t *maker_description(void)
{
    json_t *libraries = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(LIBRARIES); i++)
        json_object_set_new(libraries, LIBRARIES[i].name, describe_library(LIBRARIES[i].symbol));
    return json_pack("{s:s, s:s, s:s, s:s, s:o}", "code_sha256", RFFBENCH_CODE_DIGEST, "blas_kernel",
                     openblas_get_corename(), "blas", openblas_get_config(), "instruction_set", rfb_instruction_set(),
                     "libraries", libraries);
}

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

journal_key key_of_job(journal_maker maker, GVariant *description, double sigma)
{
    /* The description has sigma's rule. Another maker's pass may stand in only if it found the same sigma by that rule,
     * up to rounding, so the key has sigma's leading bits too. */
    int exponent;
    float leading = (float)frexp(sigma, &exponent);
    return key_of(maker, description, ldexp(leading, exponent));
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
