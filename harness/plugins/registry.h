/* The variants that a command can name: the built-ins, and those that its command line adds. */
#ifndef PLUGINS_REGISTRY_H
#define PLUGINS_REGISTRY_H

#include <glib.h>
#include <rffbench/variant.h>

typedef enum { ORIGIN_BUILT_IN, ORIGIN_PLUGIN, ORIGIN_SAMPLER } variant_origin;

typedef struct {
    const rfb_variant *variant;
    variant_origin origin; /* a sampler takes any parameters, as text */
    char *source;          /* a plugin's path or a sampler's command; else NULL */
    char *digest;          /* of a plugin's bytes; else NULL */
    bool replaces_built_in;
    struct variant_proxy *proxy; /* for a plugin, outside the workers; see proxy.h */
} variant_entry;

/* A variant with the parameters that a config gives it. */
typedef struct {
    const variant_entry *entry;
    char *params, *position;
    rfb_settings settings;
    char **assignments; /* "key=value" for each parameter given; ends with NULL */
} variant_choice;

typedef struct {
    GPtrArray *entries;          /* of variant_entry */
    struct worker_pool *workers; /* the processes that run the guests; see workers.h */
} variant_registry;

/* The arguments of --plugin and --sampler: lists that end with NULL, or NULL. `timeout_seconds` bounds each call of a
 * guest; 0 is no bound. */
variant_registry *variant_registry_new(char *const *plugins, char *const *samplers, double timeout_seconds,
                                       GError **error);
/* The same for a worker process, which loads the plugins without a trial and makes no proxies. */
variant_registry *variant_registry_new_in_worker(char *const *plugins, char *const *samplers, GError **error);
void variant_registry_free(variant_registry *registry);

/* Both return NULL where there is no such entry. */
const variant_entry *variant_registry_at(const variant_registry *registry, size_t index);
const variant_entry *variant_registry_find(const variant_registry *registry, const char *name);
/* A list that ends with NULL. Free the array, but not the names. */
const char **variant_registry_names(const variant_registry *registry);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(variant_registry, variant_registry_free)

#endif
