/* The text of data_split_describe, read back. */
#ifndef DATASETS_PREPARE_DESCRIPTION_H
#define DATASETS_PREPARE_DESCRIPTION_H

#include "datasets/prepare/layout.h"

typedef struct {
    column_layout layout;
    double *fills; /* one a feature, or NULL */
    char *target;
    char **class_names;
} data_description;

/* Checks everything that reading rows relies on. The description must be cleared even after a failure. */
bool description_parse(const char *text, data_description *description, GError **error);
void description_clear(data_description *description);

#endif
