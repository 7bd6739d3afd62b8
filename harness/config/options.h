/* The top-level keys other than `datasets`, `kernels` and `variants`. */
#ifndef CONFIG_OPTIONS_H
#define CONFIG_OPTIONS_H

#include "config/config.h"
#include "config/value.h"

/* Checks the root's keys, and adds the default of each that is absent. */
bool options_complete(GPtrArray *pool, config_node *root, GError **error);
/* From a completed root whose rows have been counted. */
bool options_read(const config_node *root, sweep_config *config, GError **error);

/* Leaves alone what the `report:` block does not give. Several names to select are joined by commas. */
bool report_block_read(const config_node *root, char **baseline, char **select, GError **error);
/* Refuses names that the config's variants and kernels do not have, which would otherwise show only after the sweep. */
bool report_block_check(const config_node *root, const sweep_config *config, GError **error);

#endif
