/* The steps between a spec's files and a source. Private to this folder. */
#ifndef DATASETS_PREPARE_LOADING_H
#define DATASETS_PREPARE_LOADING_H

#include "datasets/prepare/columns.h"
#include "datasets/prepare/source.h"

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

/* Reads every row. On failure it sets `error`. */
void part_load_run(part_load *load);

/* Keeps the digits of the target that was just added, if it is a whole number past 2^53. */
void large_classes_note(part_load *load, double target);
/* If such targets are classes, turns every target into the code of its digits. */
bool large_classes_settle(part_load *loads, size_t count, GError **error);

/* Gives the layout's text features their levels, from the rows of all parts, and the sources their ranks. */
void load_levels(part_load *loads, size_t count, dataset_source *source);
/* Settles the task and the classes, and turns labels into class indices. */
bool load_targets(part_load *loads, size_t count, dataset *data, GError **error);
/* These two look at the training file's rows, before the part has its plan. */
void load_identifiers(const part_load *load, dataset_source *source);
void load_scaling(const part_load *load, dataset *data);
/* source_ask, about the part's file. */
G_GNUC_PRINTF(3, 4) void load_ask(const part_load *load, dataset_source *source, const char *format, ...);
/* Asks what is left to ask, gives the parts their plans, and the data set its digest and last notes. */
void load_conclude(part_load *loads, size_t count, dataset *data);

/* Sorts by value if all are numbers, and otherwise by bytes: neither a format nor an order of rows changes it. */
void sort_labels(GPtrArray *labels);

#endif
