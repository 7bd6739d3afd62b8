#include "verify/verify.h"
#include "cli/command.h"
#include "cli/watcher.h"
#include "common/error.h"
#include "common/params.h"
#include "plugins/sampler.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const char *const SAMPLER_KERNEL = "gaussian";

static bool find_variant(verify_request *request, const char *name, GError **error)
{
    request->entry = variant_registry_find(request->registry, name);
    if (request->entry)
        return true;
    g_autofree const char **names = variant_registry_names(request->registry);
    g_autofree char *suggestion = suggest_name(name, names);
    return input_error(error, "unknown variant \"%s\"%s", name, suggestion);
}

static bool read_settings(verify_request *request, GError **error)
{
    const rfb_variant *variant = request->entry->variant;
    request->settings = rfb_settings_default(variant->params);
    request->python.class = request->entry->python;
    for (char *const *assignment = request->assignments; *assignment; assignment++) {
        const char *value = NULL, *key = params_split(*assignment, &value);
        rfb_error cause;
        if (!key || !*key)
            return input_error(error, "\"%s\" is not a parameter of %s; write KEY=VALUE", *assignment, variant->name);
        if (request->python.class && !python_binding_add(&request->python, key, value, false, error))
            return false;
        if (!request->python.class && (request->entry->origin != ORIGIN_SAMPLER || sampler_declares(key)) &&
            rfb_settings_set(variant->params, &request->settings, key, value, &cause) != RFB_OK)
            return input_error(error, "%s: %s", variant->name, cause.message);
    }
    return true;
}

/* `text` is NAME or NAME:key=value,key=value, or NULL. */
static bool read_reference(const char *text, reference_variant *reference, GError **error)
{
    if (!text)
        return true;
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);
    const rfb_variant *variant = parts[0] ? rfb_variant_find(parts[0]) : NULL;
    if (!variant)
        return input_error(error, "--like takes a built-in variant; not \"%s\"", text);
    g_strlcpy(reference->name, variant->name, sizeof reference->name);
    reference->settings = rfb_settings_default(variant->params);
    g_auto(GStrv) assignments = g_strsplit(parts[1] ? parts[1] : "", ",", 0);
    for (char **assignment = assignments; *assignment; assignment++) {
        g_auto(GStrv) sides = g_strsplit(*assignment, "=", 2);
        rfb_error cause;
        if (g_strv_length(sides) != 2)
            return input_error(error, "--like %s: write each parameter as KEY=VALUE", text);
        if (rfb_settings_set(variant->params, &reference->settings, sides[0], sides[1], &cause) != RFB_OK)
            return input_error(error, "--like %s: %s", text, cause.message);
    }
    return true;
}

static char **default_kernels(const variant_entry *entry)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (size_t i = 0; rfb_kernel_type_at(i); i++)
        if (entry->origin != ORIGIN_SAMPLER || g_str_equal(rfb_kernel_type_at(i)->name, SAMPLER_KERNEL))
            g_strv_builder_add(names, rfb_kernel_type_at(i)->name);
    return g_strv_builder_end(names);
}

static bool check_kernels(char **kernels, GError **error)
{
    for (; kernels && *kernels; kernels++) {
        rfb_kernel *kernel = verify_kernel_new(*kernels, error);
        if (!kernel)
            return false;
        rfb_kernel_free(kernel);
    }
    return true;
}

static bool check_counts(int fits, int max_dim, GError **error)
{
    enum { FEWEST_FITS = 8, MOST_FITS = 1000000 };
    if (fits && (fits < FEWEST_FITS || fits > MOST_FITS))
        return input_error(error, "--fits takes a number from %d to %d; not %d", FEWEST_FITS, MOST_FITS, fits);
    return max_dim > 0 || input_error(error, "--max-dim takes a positive number; not %d", max_dim);
}

/* The contract's checks share a line when they pass. What was missed comes at the end. */
static void print_findings(const GArray *findings, size_t first)
{
    static const char *const outcomes[] = {
        [OUTCOME_PASS] = "ok", [OUTCOME_NOTE] = "note", [OUTCOME_SKIP] = "skip", [OUTCOME_FAIL] = "FAIL"};
    g_autoptr(GString) plain = g_string_new("");
    for (size_t i = first; i < findings->len; i++) {
        const finding *found = &g_array_index(findings, finding, i);
        if (found->dim)
            continue;
        if (found->outcome == OUTCOME_PASS && found->is_contract) {
            g_string_append_printf(plain, "%s%s", plain->len ? ", " : "", found->check);
            continue;
        }
        if (plain->len)
            printf("%-4s  %-10s  %-10s  %s\n", outcomes[OUTCOME_PASS], found->kernel, "contract", plain->str);
        g_string_truncate(plain, 0);
        printf("%-4s  %-10s  %-10s  %s\n", outcomes[found->outcome], found->kernel, found->check, found->text);
    }
    fflush(stdout);
}

static void on_interrupt(void *context)
{
    const verify_request *request = context;
    worker_pool_abandon(request->registry->workers);
    sampler_caller_abandon(request->samplers);
}

static GArray *check_all(verify_request *request, char **kernels)
{
    watcher_start((progress_bar){0}, on_interrupt, request);
    GArray *findings = findings_new();
    for (bool alive = true; alive && *kernels; kernels++) {
        size_t first = findings->len;
        alive = verify_on_kernel(request, *kernels, findings);
        print_findings(findings, first);
    }
    watcher_stop();
    if (findings_count(findings, OUTCOME_SKIP) == findings->len) {
        findings_add(findings, OUTCOME_FAIL, "all", "applies",
                     "it declines every kernel that was tried, so nothing was checked");
        print_findings(findings, findings->len - 1);
    }
    return findings;
}

static int compare_missed(const void *a, const void *b)
{
    const finding *first = a, *second = b;
    if (first->dim != second->dim)
        return first->dim < second->dim ? -1 : 1;
    if (first->width != second->width)
        return first->width < second->width ? -1 : 1;
    return (first->missed < second->missed) - (first->missed > second->missed);
}

/* A line for each size, from the kernel on which most could have been missed. */
static void print_missed(const GArray *findings)
{
    g_autoptr(GArray) sorted = g_array_copy((GArray *)findings);
    g_array_sort(sorted, compare_missed);
    const finding *last = NULL;
    for (size_t i = 0; i < sorted->len; i++) {
        const finding *found = &g_array_index(sorted, finding, i);
        if (!found->dim || (last && last->dim == found->dim && last->width == found->width))
            continue;
        printf("%s  %s\n", last ? "" : "\nWhat it could have missed (--fits buys more power):\n", found->text);
        last = found;
    }
}

static bool has_check(const GArray *findings, check_outcome outcome, const char *check)
{
    for (size_t i = 0; i < findings->len; i++) {
        const finding *found = &g_array_index(findings, finding, i);
        if (found->outcome == outcome && g_str_equal(found->check, check))
            return true;
    }
    return false;
}

static int conclude(const GArray *findings, const char *name)
{
    size_t failed = findings_count(findings, OUTCOME_FAIL), passed = findings_count(findings, OUTCOME_PASS);
    if (failed) {
        printf("\n%s did not pass: %zu of %zu checks failed\n", name, failed, failed + passed);
        return STATUS_FAILED;
    }
    print_missed(findings);
    const char *caveat = "";
    if (has_check(findings, OUTCOME_NOTE, UNCHECKED))
        caveat = ", but nothing about its accuracy was checked";
    else if (has_check(findings, OUTCOME_NOTE, "bias") && !has_check(findings, OUTCOME_PASS, "like"))
        caveat = "; it counts as biased, so its error was only required to fall with D";
    printf("\n%s passed all %zu checks%s\n", name, passed, caveat);
    return STATUS_OK;
}

/* Each report has a record of its own, since checks that share a folder may run at the same time. A file in
 * the way is moved and not refused, lest CI read an earlier pass from it. */
static bool replace_junit(const char *path, const char *text, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return input_error(error, "--junit %s: there is no folder %s", path, folder);
    g_autoptr(owned_files) files = owned_files_open(folder, name, 0);
    owned_files_inherit(files, name, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size == 0)
        owned_files_claim(files, name);
    return owned_files_begin(files, error) && owned_files_append(files, name, text, strlen(text), error) &&
           command_commit(files, error);
}

/* A device or a pipe is written in place. NULL writes nothing. */
static bool write_junit(const char *path, const char *text, GError **error)
{
    if (!path)
        return true;
    bool is_stream = g_str_has_prefix(path, "/dev/std") || g_str_has_prefix(path, "/dev/fd/") ||
                     (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR));
    if (!is_stream)
        return replace_junit(path, text, error);
    FILE *file = fopen(path, "a");
    bool written = file && fputs(text, file) >= 0;
    return (file && fclose(file) == 0 && written) || input_error(error, "--junit %s: %s", path, g_strerror(errno));
}

int verify_main(const command *self, int argc, char **argv, GError **error)
{
    g_auto(variant_options) variants = {0};
    g_auto(GStrv) kernels = NULL;
    g_autofree char *junit_path = NULL, *memory = NULL, *like = NULL;
    gboolean biased = false, high_mse = false;
    int fits = 0, max_dim = G_MAXINT;
    gint64 seed = 0;
    const GOptionEntry entries[] = {
        {"kernel", 0, 0, G_OPTION_ARG_STRING_ARRAY, &kernels,
         "Check on this kernel only, as in matern:nu=0.5; may be repeated", "K"},
        {"biased", 0, 0, G_OPTION_ARG_NONE, &biased, "Allow a bias, so long as the error falls with D", NULL},
        {"high-mse", 0, 0, G_OPTION_ARG_NONE, &high_mse,
         "Allow an MSE that is far above independent sampling's, or that stops falling", NULL},
        {"like", 0, 0, G_OPTION_ARG_STRING, &like, "Hold its MSE to that of this built-in, as in orf:form=offset",
         "VARIANT"},
        {"fits", 0, 0, G_OPTION_ARG_INT, &fits,
         "Fits at each narrow size; more buy power (C 1024, Python 256, sampler 12)", "N"},
        {"max-dim", 0, 0, G_OPTION_ARG_INT, &max_dim, "Leave out the large sizes whose d is above this", "N"},
        command_memory_option(&memory),
        {"seed", 0, 0, G_OPTION_ARG_INT64, &seed, "The master seed (0)", "N"},
        {"junit", 0, 0, G_OPTION_ARG_FILENAME, &junit_path, "Also write the findings as JUnit XML", "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    if (!command_parse(self, entries, &variants, 1, G_MAXINT, &argc, &argv, error))
        return STATUS_BAD_INPUT;
    g_autoptr(sampler_caller) samplers = sampler_caller_new(variants.registry->workers);
    verify_request request = {.registry = variants.registry,
                              .assignments = argv + 2,
                              .samplers = samplers,
                              .options = {(uint64_t)seed, (size_t)fits, (size_t)max_dim, 0, biased, high_mse}};
    if (!check_counts(fits, max_dim, error) || !command_memory(memory, &request.options.memory, error) ||
        !find_variant(&request, argv[1], error) || !read_settings(&request, error) || !check_kernels(kernels, error) ||
        !read_reference(like, &request.options.like, error))
        return STATUS_BAD_INPUT;
    /* A bad path is refused before the work, and an interrupted check leaves no earlier report standing. */
    if (!write_junit(junit_path, "", error))
        return STATUS_BAD_INPUT;

    kernels = kernels ? kernels : default_kernels(request.entry);
    g_autoptr(GArray) findings = check_all(&request, kernels);
    int status = conclude(findings, argv[1]);
    g_autofree char *xml = findings_junit(findings, argv[1]);
    return write_junit(junit_path, xml, error) ? status : STATUS_BAD_INPUT;
}
