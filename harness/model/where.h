/* Names one cell of a sweep by conditions, as in "variant=orf,D=256,seed=0". */
#ifndef MODEL_WHERE_H
#define MODEL_WHERE_H

#include "sweep/grid.h"

typedef struct where_clause where_clause;

/* A key is a cell's column in results.csv or a parameter's name. The config must outlive the clause. */
where_clause *where_parse(const char *text, const sweep_config *config, GError **error);
void where_free(where_clause *where);

/* Both fail unless exactly one matches. The cell comes second because its widths may depend on the data. */
const dataset_choice *where_find_dataset(const where_clause *where, GError **error);
bool where_find_cell(const where_clause *where, const dataset_choice *choice, const width_grid *widths,
                     grid_index *cell, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(where_clause, where_free)

#endif
