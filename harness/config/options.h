/* The top-level keys other than `datasets`, `kernels` and `variants`. */
#ifndef CONFIG_OPTIONS_H
#define CONFIG_OPTIONS_H

#include "config/config.h"
#include "config/value.h"

/* Checks the root's keys, and adds the default of each that is absent. */
bool options_complete(GPtrArray *pool, config_node *root, GError **error);
/* From a completed root whose rows have been counted. */
bool options_read(const config_node *root, sweep_config *config, GError **error);
/* One value of D. */
bool options_read_width(const config_node *node, width_choice *width, GError **error);

#endif
