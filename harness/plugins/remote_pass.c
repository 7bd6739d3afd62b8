#include "plugins/remote_pass.h"
#include "common/error.h"
#include "plugins/channel.h"
#include "plugins/shared_split.h"

/* Choices travel as their places in the config, which the worker parses for itself. */
typedef struct {
    size_t dataset, kernel, variant;
    uint64_t split, seed;
    size_t precision, metrics, keeps_gram;
    double neighbour_distance;
} pass_ticket;

/* What a worker keeps from one pass to the next. It only ever sees one config. */
static struct {
    sweep_config *config;
    shared_split *shared;
    sweep_stage *stage;
    pass_ticket last;
} held;

static bool hold_stage(const pass_ticket *ticket, const char *split_path, size_t width, GError **error)
{
    bool same_split = ticket->dataset == held.last.dataset && ticket->split == held.last.split;
    if (!same_split || ticket->kernel != held.last.kernel)
        g_clear_pointer(&held.stage, stage_free);
    if (!same_split)
        g_clear_pointer(&held.shared, shared_split_free);
    held.last = *ticket;
    if (!held.shared)
        held.shared = shared_split_open(split_path, error);
    if (held.shared && !held.stage)
        held.stage = stage_new(held.config, &held.config->datasets[ticket->dataset], &held.shared->split,
                               &held.config->kernels[ticket->kernel], ticket->neighbour_distance, width, error);
    return held.stage != NULL;
}

static GVariant *measure_in_worker(const variant_registry *registry, G_GNUC_UNUSED const variant_entry *entry,
                                   GVariant *request, GError **error)
{
    const char *yaml, *config_path, *split_path;
    g_autoptr(GVariant) packed_ticket = NULL, packed_widths = NULL;
    g_variant_get(request, "(^&ay^&ay^&ay@ay@ay)", &yaml, &config_path, &split_path, &packed_ticket, &packed_widths);
    pass_ticket ticket = {0};
    channel_unpack(packed_ticket, &ticket, sizeof ticket);
    size_t count = g_variant_get_size(packed_widths) / sizeof(size_t);
    g_autofree size_t *widths = g_memdup2(g_variant_get_data(packed_widths), count * sizeof(size_t));

    if (!held.config)
        held.config = config_parse(yaml, strlen(yaml), config_path, registry, error);
    if (!held.config || !hold_stage(&ticket, split_path, widths[count - 1], error))
        return NULL;
    sweep_pass pass = {
        .stage = held.stage,
        .variant = &held.config->variants[ticket.variant],
        .precision = (rfb_precision)ticket.precision,
        .seed = ticket.seed,
        .widths = widths,
        .width_count = count,
        .metrics = (metric_set)ticket.metrics,
        .keeps_gram = ticket.keeps_gram,
    };
    g_autofree cell_record *records = g_new(cell_record, count);
    pass_measure(&pass, records);
    g_autoptr(GByteArray) encoded = g_byte_array_new();
    cell_records_encode(records, count, encoded);
    for (size_t i = 0; i < count; i++)
        cell_record_clear(&records[i]);
    return channel_pack(encoded->data, encoded->len);
}

const worker_job pass_job = {"pass", measure_in_worker};

bool remote_pass_measure(worker_pool *workers, const sweep_pass *pass, const char *split_path, double timeout_seconds,
                         cell_record *records, GError **error)
{
    const sweep_config *config = pass->stage->config;
    pass_ticket ticket = {
        .dataset = (size_t)(pass->stage->dataset - config->datasets),
        .kernel = (size_t)(pass->stage->kernel_choice - config->kernels),
        .variant = (size_t)(pass->variant - config->variants),
        .split = pass->stage->split->id,
        .seed = pass->seed,
        .precision = pass->precision,
        .metrics = pass->metrics,
        .keeps_gram = pass->keeps_gram,
        .neighbour_distance = pass->stage->neighbour_distance,
    };
    GVariant *request = g_variant_new(
        "(^ay^ay^ay@ay@ay)", config->resolved_yaml, config->path ? config->path : "config.yaml", split_path,
        channel_pack(&ticket, sizeof ticket), channel_pack(pass->widths, pass->width_count * sizeof(size_t)));
    g_autoptr(GVariant) reply =
        worker_pool_call(workers, pass->variant->entry, &pass_job, request, timeout_seconds, error);
    if (!reply)
        return false;
    return cell_records_decode(g_variant_get_data(reply), g_variant_get_size(reply), records, pass->width_count) ||
           input_error(error, "the plugin damaged its process's memory");
}
