/* The labels that a run's config gave to its data sets, kernels and variants. */
#ifndef STATS_LABELS_H
#define STATS_LABELS_H

#include "results/results.h"

typedef struct label_index label_index;

/* The manifest may be NULL. */
label_index *label_index_new(const json_t *manifest);
void label_index_free(label_index *self);

/* The label of the key's data set, kernel or variant, as `name` says, or else its name. Interned. A key that lacks a
 * parameter, or has it selected, stands for several choices, and has their label if they agree on one. */
const char *label_index_find(const label_index *self, const cell_key *key, key_id name);

#endif
