/* The text of the report's CSV files. */
#ifndef STATS_SUMMARY_H
#define STATS_SUMMARY_H

#include "stats/study.h"

#define SUMMARY_KEY_HEADER "dataset,dataset_params,kernel,kernel_params,variant,variant_params,precision,"

/* Those fields, then D unless the width is 0, each followed by a comma. */
void summary_append_key(GString *out, const cell_key *key);

GString *summary_of_cells(const study *self);
GString *summary_of_slopes(const study *self);
/* NULL unless some kernel was run on several data sets. */
GString *summary_across_datasets(const study *self);
GString *summary_of_targets(const study *self);

#endif
