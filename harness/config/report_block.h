/* The `report:` block. */
#ifndef CONFIG_REPORT_BLOCK_H
#define CONFIG_REPORT_BLOCK_H

#include "config/config.h"
#include "config/value.h"

/* What is not given is NULL or false. */
typedef struct {
    char *baseline, *highlight;
    GStrv select, variants;
    bool *metrics;  /* by column_id: whether it is shown */
    GArray *widths; /* of width_choice */
    bool without_titles, slopes, widths_needed;
} report_block;

void report_block_clear(report_block *block);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(report_block, report_block_clear)

/* Only this block of a config, so that it works without the config's data or plugins. */
bool report_block_load(const char *path, report_block *block, GError **error);
/* Also refuses what the config's variants, kernels, metrics and D lack, which would otherwise show only after the
 * sweep. */
bool report_block_check(const config_node *root, const sweep_config *config, GError **error);

#endif
