/* Checks one variant against the contract and against theory, wherever the variant has to run. */
#ifndef VERIFY_VERIFY_H
#define VERIFY_VERIFY_H

#include "plugins/sampler_calls.h"
#include "verify/trial.h"

typedef struct {
    const variant_registry *registry;
    const variant_entry *entry;
    rfb_settings settings;
    char *const *assignments; /* a sampler's parameters, as "key=value"; ends with NULL */
    python_binding python;
    sampler_caller *samplers;
    verify_options options;
} verify_request;

extern const worker_job verify_job;

/* The kernel for "NAME" or "NAME:key=value,key=value", or NULL. Its sigma is not 1, where a wrong power would hide. */
rfb_kernel *verify_kernel_new(const char *text, GError **error);

/* Adds the findings for a kernel that verify_kernel_new accepts. False if a plugin or a sampler crashed or hung, which
 * is a finding too, and makes further kernels pointless. */
bool verify_on_kernel(const verify_request *request, const char *kernel, GArray *findings);

#endif
