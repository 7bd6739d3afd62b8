/* Names one row of a sweep by conditions, as in "variant=orf,D=256,seed=0". */
#ifndef MODEL_WHERE_H
#define MODEL_WHERE_H

#include "sweep/grid.h"

/* Returns the conditions. A key is one of the columns that name a row of results.csv, or a parameter's name. */
GArray *where_parse(const char *text, const sweep_config *config, GError **error);

/* Both fail unless exactly one matches. The row comes second because its widths may depend on the data. */
const dataset_choice *where_find_dataset(const GArray *where, const sweep_config *config, GError **error);
bool where_find_row(const GArray *where, const sweep_config *config, const dataset_choice *choice,
                    const width_grid *widths, grid_index *index, GError **error);

#endif
