/* Keeps what samplers drew, so that a command is called once for all the passes that would give it the same input. */
#ifndef PLUGINS_SAMPLER_DRAWS_H
#define PLUGINS_SAMPLER_DRAWS_H

#include "plugins/sampler_calls.h"

typedef struct sampler_draws sampler_draws;

/* The caller must outlive the result. */
sampler_draws *sampler_draws_new(sampler_caller *caller);
void sampler_draws_free(sampler_draws *draws);

/* Call before the first draw. Draws are then also saved in this folder, which is made when needed, and those that an
 * interrupted run left there are used if the sampler still draws the same. */
void sampler_draws_save_in(sampler_draws *draws, const char *folder);
/* Removes the saved draws, so that the next run calls each sampler afresh. */
void sampler_draws_discard(sampler_draws *draws);

/* As sampler_call. Threads may call it at once. */
GBytes *sampler_draws_get(sampler_draws *draws, sampler_request request, GError **error);

#endif
