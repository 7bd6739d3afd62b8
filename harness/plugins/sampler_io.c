#include "plugins/sampler_io.h"
#include "common/csv.h"
#include "common/error.h"
#include "datasets/read/array_file.h"
#include "plugins/sampler.h"

#include <glib/gstdio.h>
#include <string.h>

/* Seeds below 2^31 never collide within a split, because multiplying by an odd number permutes them. */
static unsigned command_seed(const char *name, const rfb_problem *problem)
{
    rfb_rng rng = rfb_rng_stream(problem->seed >> 31, problem->split, name, "command");
    return (unsigned)((rfb_rng_bits(&rng) + problem->seed * 0x9E3779B1U) & G_MAXINT32);
}

char **sampler_words(const variant_entry *entry, const rfb_problem *problem, const char *output_path)
{
    g_auto(GStrv) command = NULL;
    g_shell_parse_argv(entry->source, NULL, &command, NULL);
    g_autofree char *count = g_strdup_printf("%zu", sampler_frequency_count(problem));
    g_autofree char *dim = g_strdup_printf("%zu", problem->dim);
    g_autofree char *seed = g_strdup_printf("%u", command_seed(entry->variant->name, problem));
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)command);
    g_strv_builder_add_many(words, count, dim, seed, output_path, NULL);
    return g_strv_builder_end(words);
}

char *sampler_stamp(const variant_entry *entry)
{
    g_auto(GStrv) command = NULL;
    g_shell_parse_argv(entry->source, NULL, &command, NULL);
    GString *stamp = g_string_new(entry->source);
    for (char **word = command; *word; word++) {
        GStatBuf file;
        if (g_stat(*word, &file) == 0 && S_ISREG(file.st_mode))
            g_string_append_printf(stamp, " %jd.%09ld", (intmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
    }
    return g_string_free(stamp, false);
}

static char **set_parameter(char **environment, const char *prefix, const char *key, size_t length, const char *value)
{
    g_autofree char *upper = g_ascii_strup(key, (gssize)length);
    g_autofree char *name = g_strconcat(prefix, g_strcanon(upper, G_CSET_A_2_Z G_CSET_DIGITS, '_'), NULL);
    return g_environ_setenv(environment, name, value, true);
}

char **sampler_environment(char *const *assignments, const rfb_kernel *kernel, const char *rows_path)
{
    /* A value left in the user's shell would act as a parameter that results.csv does not show. */
    g_autoptr(GStrvBuilder) inherited = g_strv_builder_new();
    g_auto(GStrv) own = g_get_environ();
    for (char **entry = own; *entry; entry++)
        if (!g_str_has_prefix(*entry, "RFFBENCH_PARAM_") && !g_str_has_prefix(*entry, "RFFBENCH_KERNEL_"))
            g_strv_builder_add(inherited, *entry);
    char **environment = g_strv_builder_end(inherited);

    environment = g_environ_setenv(environment, "RFFBENCH_TRAIN", rows_path, true);
    environment = g_environ_setenv(environment, "RFFBENCH_KERNEL", kernel->type->name, true);
    const rfb_param *params = kernel->type->params;
    for (size_t i = 0; params && params[i].name; i++) {
        g_autoptr(GString) value = g_string_new("");
        csv_append_number(value, kernel->settings.values[i]);
        environment =
            set_parameter(environment, "RFFBENCH_KERNEL_", params[i].name, strlen(params[i].name), value->str);
    }
    for (; assignments && *assignments; assignments++) {
        size_t length = strcspn(*assignments, "=");
        environment = set_parameter(environment, "RFFBENCH_PARAM_", *assignments, length, *assignments + length + 1);
    }
    return environment;
}

static bool check_output(rfb_view found, size_t count, size_t dim, GError **error)
{
    if (found.rows != count || (found.cols != dim && found.cols != dim + 1))
        return input_error(
            error,
            "the sampler wrote a %zu x %zu array; it must be m x d = %zu x %zu, or have one more column of weights",
            found.rows, found.cols, count, dim);
    for (size_t i = 0; found.cols > dim && i < count; i++)
        if (rfb_get(found, i, dim) < 0)
            return input_error(error,
                               "the sampler wrote the negative weight %g in row %zu; column d + 1 holds weights, so "
                               "write no row names",
                               rfb_get(found, i, dim), i + 1);
    return true;
}

GBytes *sampler_read(const char *path, const rfb_problem *problem, GError **error)
{
    size_t count = sampler_frequency_count(problem), dim = problem->dim;
    size_t bytes = count * (dim + 1) * sizeof(double);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        input_error(error, "the sampler wrote no file; its last argument is the path to write");
        return NULL;
    }
    /* With room for a wrong shape, so that the error can name it. */
    rfb_matrix found;
    if (!array_file_read(path, 4 * bytes + (1U << 20), &found, error)) {
        g_prefix_error(error, "cannot read what the sampler wrote as plain numbers, with no row or column names: ");
        return NULL;
    }
    g_autofree double *values = found.data;
    if (!check_output(rfb_as_view(found), count, dim, error))
        return NULL;

    sampler_draw *draw = g_malloc0(sizeof *draw + bytes);
    draw->count = count;
    draw->dim = dim;
    for (size_t i = 0; i < count; i++) {
        double *row = draw->values + i * (dim + 1);
        row[dim] = 1 / (double)count;
        memcpy(row, values + i * found.stride, found.cols * sizeof(double));
    }
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)draw->values, bytes);
    g_strlcpy(draw->digest, digest, sizeof draw->digest);
    return g_bytes_new_take(draw, sizeof *draw + bytes);
}
