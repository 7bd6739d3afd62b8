/* One copy of a split in shared memory, which every worker maps, so that memory does not grow with their number. */
#ifndef PLUGINS_SHARED_SPLIT_H
#define PLUGINS_SHARED_SPLIT_H

#include "datasets/datasets.h"

/* Returns the text of a path that other processes can open for as long as these bytes are referenced, or NULL. */
GBytes *shared_split_publish(const data_split *split, GError **error);

/* The public fields of a split and of its data set. The arrays are read-only. */
typedef struct {
    data_split split;
    dataset data;
    GVariant *contents;
} shared_split;

shared_split *shared_split_open(const char *path, GError **error);
void shared_split_free(shared_split *shared);

#endif
