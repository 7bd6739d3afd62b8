/* A data set's files while they are loaded. load.c reads their rows, and then calls on the two jobs below. */
#ifndef DATASETS_PREPARE_LOAD_H
#define DATASETS_PREPARE_LOAD_H

#include "datasets/prepare/prepare.h"

/* A row whose target is a whole number past 2^53, and the code of its digits. */
typedef struct {
    size_t row, code;
} large_row;

/* The reading of one part, which shares nothing with the other's. */
typedef struct {
    const dataset_spec *spec;
    source_part *part;
    size_t memory_limit;
    reader *file, *labels;  /* `labels` is NULL unless the targets have a file of their own */
    column_source *sources; /* for each column of the layout */
    reader *target_file;    /* one of the two, or NULL without targets */
    size_t target_position;
    GArray *lines; /* of the targets, in the test file only */
    size_t dropped_rows, filled_rows;
    GArray *large_rows;      /* of large_row; NULL without any */
    level_set target_digits; /* theirs, and those of all targets once these are codes */
    bool merges_targets;     /* two of them are the same double */
    bool targets_are_codes;
    GError *error;
} part_load;

/* targets.c */

/* Keeps the digits of the target that was just added, which is a whole number past 2^53. */
void large_classes_note(part_load *load, double target);
/* If such targets are classes, turns every target into the code of its digits. */
bool large_classes_settle(part_load *loads, size_t count, GError **error);
/* Settles the task and the classes, and turns labels into class indices. */
bool load_targets(part_load *loads, size_t count, dataset *data, GError **error);

/* questions.c */

/* Asks about suspect columns of the training file, and settles the default scaling. */
void load_ask_about_columns(const part_load *load, dataset *data);

#endif
