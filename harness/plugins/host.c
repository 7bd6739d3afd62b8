#include "plugins/host.h"

#include "common/digest.h"
#include "measure/description.h"
#include "measure/metric.h"
#include "plugins/proxy.h"
#include "plugins/recent.h"
#include "plugins/remote_pass.h"
#include "plugins/sampler.h"
#include "plugins/sampler_draws.h"

enum { SPLITS_KEPT = 2 };

struct variant_host {
    worker_pool *workers;
    sampler_caller *samplers;
    sampler_draws *draws;
    GMutex lock; /* for the splits */
    recent_items *splits;
};

variant_host *variant_host_new(const variant_registry *registry)
{
    variant_host *host = g_new(variant_host, 1);
    *host = (variant_host){
        .workers = registry->workers,
        .samplers = sampler_caller_new(registry->workers),
        .splits = recent_items_new(SPLITS_KEPT),
    };
    g_mutex_init(&host->lock);
    host->draws = sampler_draws_new(host->samplers);
    return host;
}

void variant_host_free(variant_host *host)
{
    sampler_draws_free(host->draws);
    sampler_caller_free(host->samplers);
    recent_items_free(host->splits);
    g_mutex_clear(&host->lock);
    g_free(host);
}

sampler_draws *variant_host_draws(variant_host *host)
{
    return host->draws;
}

void variant_host_abandon(variant_host *host)
{
    worker_pool_abandon(host->workers);
    sampler_caller_abandon(host->samplers);
}

sweep_pass variant_outline(const variant_choice *choice, const sweep_stage *stage, rfb_precision precision,
                           const size_t *widths, size_t width_count, metric_list metrics)
{
    const variant_entry *entry = choice->entry;
    const rfb_variant *variant = entry->proxy ? &entry->proxy->variant : entry->variant;
    return (sweep_pass){.stage = stage,
                        .variant = variant,
                        .settings = choice->settings,
                        .precision = precision,
                        .widths = widths,
                        .width_count = width_count,
                        .metrics = metrics,
                        .host_data = entry->python ? (const void *)&choice->python : entry->proxy};
}

GVariant *variant_describe(const variant_entry *entry, const sweep_pass *outline)
{
    /* What a sampler's command does shows in its draws, whose digest joins the key. A class's arguments are text, so
     * they follow its digest and are not among the settings. */
    const char *code = entry->origin == ORIGIN_SAMPLER ? "sampler" : "built in";
    const python_binding *python = entry->python ? outline->host_data : NULL;
    g_autofree char *own = g_strconcat(entry->digest ? entry->digest : code, python ? python->arguments : NULL, NULL);
    return describe_job(outline->stage, entry->variant, own, &outline->settings, outline->precision, outline->widths,
                        outline->width_count, outline->metrics);
}

sweep_pass variant_pass(const variant_entry *entry, sweep_pass outline)
{
    g_autoptr(GVariant) description = variant_describe(entry, &outline);
    sweep_pass pass = description_read_pass(description, outline.stage, outline.variant);
    pass.host_data = outline.host_data;
    return pass;
}

static char *digest_of(GVariant *description)
{
    return digest_bytes(g_variant_get_data(description), g_variant_get_size(description));
}

static bool is_timed(const sweep_pass *pass)
{
    return pass->metrics[0] && pass->metrics[0]->phase == PHASE_TIME;
}

bool variant_host_draw(variant_host *host, const variant_choice *choice, sweep_pass *pass, GError **error)
{
    if (choice->entry->origin != ORIGIN_SAMPLER)
        return true;
    rfb_problem problem = pass_problem(pass, pass_width(pass));
    g_autofree char *rows_key = digest_of(pass->stage->description);
    g_autoptr(GBytes) bytes = sampler_draws_get(
        host->draws, (sampler_request){choice->entry, choice->assignments, &problem, rows_key}, error);
    if (!bytes)
        return false;

    size_t size;
    const sampler_draw *draw = g_bytes_get_data(bytes, &size);
    pass->host_data = g_memdup2(draw, size);
    pass->drawn_digest = is_timed(pass) ? sampler_timed_digest(choice->entry, draw->digest) : g_strdup(draw->digest);
    return true;
}

static GBytes *share_split(variant_host *host, const sweep_stage *stage, GError **error)
{
    g_autoptr(GVariant) split = description_of_split(stage->description);
    g_autofree char *key = digest_of(split);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&host->lock);
    GBytes *file = recent_items_get(host->splits, key);
    if (!file)
        file = shared_split_publish(stage->split, error);
    if (file)
        recent_items_put(host->splits, key, file, 1);
    return file;
}

/* The pass's own draw may date from a time when other work ran, so the command runs once more. */
static void add_drawing_time(variant_host *host, const variant_choice *choice, const sweep_pass *pass,
                             row_record *record)
{
    rfb_problem problem = pass_problem(pass, pass_width(pass));
    g_autofree char *rows_key = digest_of(pass->stage->description);
    double seconds;
    sampler_request request = {choice->entry, choice->assignments, &problem, rows_key, &seconds};
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) draw = sampler_call(host->samplers, &request, &error);
    if (draw)
        record_set(record, "fit_seconds", record_get(record, "fit_seconds") + seconds);
    else
        record_fail(record, error->message);
}

void variant_host_measure(variant_host *host, const variant_choice *choice, const sweep_pass *pass, row_record *records)
{
    if (!variant_runs_in_worker(choice->entry)) {
        pass_measure(pass, records);
        if (pass->drawn_digest && is_timed(pass))
            add_drawing_time(host, choice, pass, records);
        return;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) file = share_split(host, pass->stage, &error);
    if (file && remote_pass_measure(host->workers, choice->entry, pass, file, records, &error))
        return;
    for (size_t i = 0; i < pass->width_count; i++) {
        record_init(&records[i]);
        record_fail(&records[i], error->message);
    }
}

void variant_host_release(sweep_pass *pass)
{
    if (pass->drawn_digest)
        g_free((void *)g_steal_pointer(&pass->host_data));
    g_clear_pointer(&pass->drawn_digest, g_free);
}
