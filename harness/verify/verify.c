#include "verify/verify.h"
#include "common/digest.h"
#include "common/error.h"
#include "config/config.h"

static const double SIGMA = 1.7;

rfb_kernel *verify_kernel_new(const char *text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);
    const char *name = parts[0] ? parts[0] : "";
    if (!rfb_kernel_type_find(name)) {
        g_autofree const char **names = kernel_names();
        g_autofree char *suggestion = suggest_name(name, names);
        input_error(error, "unknown kernel \"%s\"%s", name, suggestion);
        return NULL;
    }
    rfb_error cause;
    rfb_kernel *kernel = rfb_kernel_by_name(name, SIGMA, parts[1] ? g_strdelimit(parts[1], ",", ';') : NULL, &cause);
    if (!kernel)
        input_error(error, "--kernel %s: %s", text, cause.message);
    return kernel;
}

/* Each fit of a sampler starts a program, and each of a Python class is a message to one. */
static size_t default_fits(const variant_entry *entry)
{
    return entry->origin == ORIGIN_SAMPLER ? 12 : entry->python ? 256 : 1024;
}

static void check_subject(verify_subject subject, GArray *findings)
{
    g_autoptr(GArray) found = findings_new();
    rfb_kernel *kernel = verify_kernel_new(subject.kernel_label, NULL);
    subject.kernel = kernel;
    contract_check(&subject, found);
    /* Statistics mean nothing for a map that breaks the contract. */
    if (findings_count(found, OUTCOME_PASS) == found->len) {
        subject_classify(&subject);
        bool has_no_kernel_error = subject.variant->learns_kernel && !subject.unbiased;
        if (has_no_kernel_error || small_sizes_check(&subject, found))
            large_sizes_check(&subject, found);
    }
    g_array_append_vals(findings, found->data, found->len);
    rfb_kernel_free(kernel);
}

typedef struct {
    rfb_settings settings;
    verify_options options;
} verify_ticket;

static GVariant *verify_in_worker(const variant_entry *entry, GVariant *request, G_GNUC_UNUSED GError **error)
{
    const char *kernel;
    python_binding python = {entry->python};
    g_autoptr(GVariant) packed = NULL;
    g_variant_get(request, "(^&ay@ay&s)", &kernel, &packed, &python.arguments);
    verify_ticket ticket = {0};
    channel_unpack(packed, &ticket, sizeof ticket);
    g_autoptr(GArray) findings = findings_new();
    check_subject((verify_subject){entry->variant, ticket.settings, NULL, kernel, ticket.options, default_fits(entry),
                                   .host_data = entry->python ? &python : NULL},
                  findings);
    /* The checks saw only the NaN that stood in for the features. */
    g_autoptr(GError) fault = NULL;
    if (!python_class_check(entry->python, &fault)) {
        g_array_set_size(findings, 0);
        findings_add(findings, OUTCOME_FAIL, kernel, "transform", "%s", fault->message);
    }
    return channel_pack(findings->data, findings->len * sizeof(finding));
}

const worker_job verify_job = {"verify", verify_in_worker};

static bool verify_plugin(const verify_request *request, const char *kernel, GArray *findings)
{
    verify_ticket ticket = {request->settings, request->options};
    g_autoptr(GError) error = NULL;
    g_autoptr(GVariant) reply =
        worker_pool_call(request->registry->workers, request->entry, &verify_job,
                         g_variant_new("(^ay@ays)", kernel, channel_pack(&ticket, sizeof ticket),
                                       request->python.arguments ? request->python.arguments : ""),
                         &error);
    if (reply)
        g_array_append_vals(findings, g_variant_get_data(reply),
                            (unsigned)(g_variant_get_size(reply) / sizeof(finding)));
    else
        findings_add(findings, OUTCOME_FAIL, kernel, "process", "%s", error->message);
    return reply != NULL;
}

typedef struct {
    const verify_request *request;
    bool lost;
} sampler_state;

static rfb_map *fit_sampler(void *context, const rfb_problem *problem, rfb_error *error)
{
    sampler_state *state = context;
    const verify_request *request = state->request;
    g_autofree char *rows_key =
        digest_bytes(problem->train.raw.data, problem->train.raw.rows * problem->dim * sizeof(double));
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) draw = sampler_call(
        request->samplers, &(sampler_request){request->entry, request->assignments, problem, rows_key}, &cause);
    if (!draw) {
        state->lost = cause->domain == WORKER_LOST;
        rfb_fail(error, RFB_FAILED, "%s", cause->message);
        return NULL;
    }
    rfb_problem drawn = *problem;
    drawn.host_data = g_bytes_get_data(draw, NULL);
    return rfb_map_fit(request->entry->variant, &drawn, error);
}

bool verify_on_kernel(const verify_request *request, const char *kernel, GArray *findings)
{
    const variant_entry *entry = request->entry;
    if (variant_runs_in_worker(entry))
        return verify_plugin(request, kernel, findings);
    sampler_state state = {request};
    check_subject((verify_subject){entry->variant, request->settings, NULL, kernel, request->options,
                                   default_fits(entry), entry->origin == ORIGIN_SAMPLER ? fit_sampler : NULL, &state},
                  findings);
    return !state.lost;
}
