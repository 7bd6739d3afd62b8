/* `datasets`, `kernels` and `variants`: lists of entries, each of which sweeps the product of its own lists. */
#ifndef CONFIG_SECTION_H
#define CONFIG_SECTION_H

#include "config/config.h"
#include "config/value.h"

/* One combination of an entry's values. */
typedef struct {
    const config_node *entry;  /* a mapping, with the lists and without `label` */
    const config_node *values; /* the same keys, with one value for each that sweeps */
    const config_node *label;  /* or NULL */
    const variant_registry *registry;
    const char *name; /* set by `read`; it lasts as long as the choice */
    GString *params;  /* filled by `read` */
} combination;

typedef struct {
    const char *key, *noun;
    const char *duplicate_cure;
    /* Whether a key takes a list by nature, and so never sweeps. May be NULL. */
    bool (*is_list)(const char *key);
    /* The rows that each combination of an entry stands for. May be NULL, for one. */
    bool (*weigh)(const config_node *entry, uint64_t *weight, GError **error);
    size_t choice_bytes;
    /* Fills a zeroed choice, which config_free can free whether or not this succeeds. */
    bool (*read)(combination *given, void *choice, GError **error);
} config_section;

extern const config_section dataset_section, kernel_section, variant_section;

/* Checks the entries' shapes and counts their rows, without expanding them. */
bool section_count(const config_section *section, config_node *entries, double *rows, GError **error);
/* After section_count. The array of `count` choices is returned even on failure, to be freed. If `*error` is already
 * set, it is empty. The choices' labels are added to `labels`. */
void *section_expand(const config_section *section, const config_node *root, const variant_registry *registry,
                     GArray *labels, size_t *count, GError **error);

/* The node of the `name` key, or NULL with an error. */
const config_node *combination_name(const combination *given, const char *noun, GError **error);
/* Checks the keys against `params` and `other_keys` (which ends with NULL), and reads those of `params`. */
bool combination_read_settings(combination *given, const rfb_param *params, const char *const *other_keys,
                               rfb_settings *settings, GError **error);

/* Makes the paths in `datasets` absolute, in place. */
void dataset_paths_anchor(GPtrArray *pool, config_node *entries, const char *config_path);

#endif
