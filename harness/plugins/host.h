/* Runs a pass wherever its variant belongs: on this thread, or in a worker process that may crash. */
#ifndef PLUGINS_HOST_H
#define PLUGINS_HOST_H

#include "measure/pass.h"
#include "plugins/registry.h"

/* A pass without its description, which is costly to make. It serves for forecasts, and borrows its arguments. */
sweep_pass variant_outline(const variant_choice *choice, const sweep_stage *stage, rfb_precision precision,
                           const size_t *widths, size_t width_count, metric_list metrics);
/* Returns a new reference. */
GVariant *variant_describe(const variant_entry *entry, const sweep_pass *outline);
/* The pass that runs, at seed 0, for pass_clear to free. It is built from the outline's description. */
sweep_pass variant_pass(const variant_entry *entry, sweep_pass outline);

typedef struct variant_host variant_host;

/* Starts nothing until a plugin or sampler needs it. */
variant_host *variant_host_new(const variant_registry *registry);
void variant_host_free(variant_host *host);
/* What its samplers drew; see sampler_draws.h. */
struct sampler_draws *variant_host_draws(variant_host *host);
/* Kills child processes and removes temporary files, from any thread, just before an interrupted program exits. */
void variant_host_abandon(variant_host *host);

/* Threads may call the rest at once. */

/* Call before looking a pass up or fitting it. For a sampler this runs the command and sets the pass's `host_data` and
 * `drawn_digest`; an error is the reason why its rows failed. For other variants it does nothing. */
bool variant_host_draw(variant_host *host, const variant_choice *choice, sweep_pass *pass, GError **error);
/* As pass_measure. A crash or a timeout gives failed records. */
void variant_host_measure(variant_host *host, const variant_choice *choice, const sweep_pass *pass,
                          row_record *records);
/* Frees what variant_host_draw put in the pass. */
void variant_host_release(sweep_pass *pass);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(variant_host, variant_host_free)

#endif
