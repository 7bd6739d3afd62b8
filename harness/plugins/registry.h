/* The variants that a command can name: the built-ins, and those that its command line adds. */
#ifndef PLUGINS_REGISTRY_H
#define PLUGINS_REGISTRY_H

#include "plugins/python.h"

#include <glib.h>
#include <rffbench/variant.h>

typedef enum { ORIGIN_BUILT_IN, ORIGIN_PLUGIN, ORIGIN_SAMPLER, ORIGIN_PYTHON } variant_origin;

typedef struct {
    const rfb_variant *variant;
    variant_origin origin; /* a sampler takes any parameters, as text */
    char *source;          /* a plugin's path, a sampler's command or a class's MODULE:CLASS; else NULL */
    char *digest;          /* of a plugin's bytes or a class's source; else NULL */
    bool replaces_built_in;
    struct variant_proxy *proxy; /* for a plugin, outside the workers; see proxy.h */
    python_class *python;        /* for a Python class; else NULL */
} variant_entry;

/* As run.json and models spell it. */
const char *variant_origin_name(variant_origin origin);
/* Whether its passes and checks run in a worker process. */
bool variant_runs_in_worker(const variant_entry *entry);

/* A variant with the parameters that a config gives it. */
typedef struct {
    const variant_entry *entry;
    char *params, *position;
    rfb_settings settings;
    char **assignments; /* "key=value" for each parameter given; ends with NULL */
    python_binding python;
} variant_choice;

/* The arguments of --plugin, --sampler and --python: lists that end with NULL, or NULL. */
typedef struct {
    char **plugins, **samplers, **classes;
} guest_sources;

typedef struct {
    GPtrArray *entries;          /* of variant_entry */
    struct worker_pool *workers; /* the processes that run the guests; see workers.h */
} variant_registry;

/* `timeout_seconds` bounds each call of a guest; 0 is no bound. */
variant_registry *variant_registry_new(guest_sources guests, double timeout_seconds, GError **error);
/* The same for a worker process, which loads the plugins without a trial, makes no proxies and imports no class. */
variant_registry *variant_registry_new_in_worker(guest_sources guests, GError **error);
void variant_registry_free(variant_registry *registry);

/* Both return NULL where there is no such entry. */
const variant_entry *variant_registry_at(const variant_registry *registry, size_t index);
const variant_entry *variant_registry_find(const variant_registry *registry, const char *name);
/* A list that ends with NULL. Free the array, but not the names. */
const char **variant_registry_names(const variant_registry *registry);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(variant_registry, variant_registry_free)

#endif
