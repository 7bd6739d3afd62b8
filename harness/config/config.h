/* A checked config, with every swept parameter expanded into its own choice. */
#ifndef CONFIG_CONFIG_H
#define CONFIG_CONFIG_H

#include "measure/stage.h"
#include "plugins/registry.h"
#include "results/column.h"
#include "results/manifest.h"

/* In each choice, `params` is its field of results.csv: "key=value;key=value" for the keys that the config gives, in a
 * fixed order. `position` reads "file:line:column", for errors found later. */

typedef struct {
    char *name, *params, *position;
    dataset_spec *spec;
    uint64_t *splits;
    size_t split_count;
} dataset_choice;

/* The keys that every kernel takes; the last row's name is NULL. */
extern const struct bandwidth_key {
    const char *name, *summary;
} bandwidth_keys[];
/* A list that ends with NULL. Free the array, but not the names. */
const char **kernel_names(void);

typedef struct {
    size_t count;
    bool times_dim; /* as in `2d` */
} width_choice;

typedef struct {
    char *name; /* the file's name without its extension */
    char *path; /* NULL for the quick start */

    dataset_choice *datasets;
    kernel_choice *kernels;
    variant_choice *variants;
    rfb_precision *precisions;
    width_choice *widths;
    uint64_t *seeds;
    size_t dataset_count, kernel_count, variant_count, precision_count, width_count, seed_count;

    const metric_info **metrics;                    /* a metric_list, with the automatic ones */
    const metric_info **phase_metrics[PHASE_COUNT]; /* the same by phase; one that is not needed is empty */
    size_t eval_points;
    option_set *options; /* those that metrics declare */
    GArray *labels;      /* of manifest_label, with interned texts */

    char *resolved_yaml; /* with defaults filled in and absolute paths: runs from anywhere to the same results.csv */
} sweep_config;

/* A NULL path gives the quick start. The registry must outlive the config. */
sweep_config *config_load(const char *path, const variant_registry *registry, GError **error);
/* The same from text. `path` names it in errors and anchors relative paths. */
sweep_config *config_parse(const char *text, size_t length, const char *path, const variant_registry *registry,
                           GError **error);
void config_free(sweep_config *config);

/* Stops one byte past the limit on a config's size, which is enough to refuse a file of any size. */
char *config_read_file(const char *path, size_t *length, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sweep_config, config_free)

#endif
