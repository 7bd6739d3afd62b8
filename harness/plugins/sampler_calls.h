/* Runs samplers' commands, in worker processes, and reads what they write. */
#ifndef PLUGINS_SAMPLER_CALLS_H
#define PLUGINS_SAMPLER_CALLS_H

#include "plugins/workers.h"

extern const worker_job command_job;

typedef struct sampler_caller sampler_caller;

sampler_caller *sampler_caller_new(worker_pool *workers);
void sampler_caller_free(sampler_caller *caller);
/* Removes the temporary files just before the program exits. Later calls never return. */
void sampler_caller_abandon(sampler_caller *caller);

typedef struct {
    const variant_entry *entry;
    char *const *assignments; /* "key=value" for each parameter; ends with NULL */
    const rfb_problem *problem;
    const char *rows_key; /* calls with one key have the same training rows and sigma, and share their file */
    double *seconds;      /* if not NULL, gets how long the command ran */
    bool *opened_rows;    /* if not NULL, gets false only where the command surely did not open the training rows */
} sampler_request;

/* The bytes of a sampler_draw, or NULL. Threads may call it at once. */
GBytes *sampler_call(sampler_caller *caller, const sampler_request *request, GError **error);

/* Changes with the draw, the command or a file that it names: a command that draws the same numbers faster must be
 * timed again. */
char *sampler_timed_digest(const variant_entry *entry, const char *draw_digest);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sampler_caller, sampler_caller_free)

#endif
