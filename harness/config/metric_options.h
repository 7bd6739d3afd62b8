/* The options that the metrics declare, as keys of a config. */
#ifndef CONFIG_METRIC_OPTIONS_H
#define CONFIG_METRIC_OPTIONS_H

#include "config/node.h"
#include "measure/option.h"

/* Appends their keys at the top of a config, or inside `block`, to an array that frees its strings. */
void metric_options_list_keys(const char *block, GPtrArray *keys);
/* A YAML mapping for each default of the standard metrics and those in the list `asked`. Other metrics add nothing, so
 * a new one changes no earlier config. */
char **metric_options_defaults(config_node *asked);
/* From a config that has its defaults. NULL after an error. */
option_set *metric_options_read(const config_node *root, GError **error);

#endif
