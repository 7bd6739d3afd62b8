/* The rows behind a data set, before any split. */
#ifndef DATASETS_PREPARE_SOURCE_H
#define DATASETS_PREPARE_SOURCE_H

#include "datasets/prepare/features.h"
#include "datasets/sources/generators.h"

typedef struct dataset_source {
    source_part parts[PART_COUNT]; /* the second has no rows unless the test rows are given */
    row_plan *plans[PART_COUNT];
    column_layout layout;
    char *name;
    GString *notes;     /* for the summary; each starts with "; " */
    GString *questions; /* what the user must settle before the rows can be used; a line for each */
    scaling_rule scaling;
    bool fills_missing, in_sample;
    double noise_deviation;
} dataset_source;

/* Fills the source, the task, the target, the classes and the digest from the files of a spec, by key. A NULL path
 * stands for no file. Given `bundled`, those bytes take the place of the first. */
bool source_read_files(const dataset_spec *spec, const char *const paths[FILE_COUNT], GBytes *bundled,
                       size_t memory_limit, dataset *data, GError **error);

/* Adds a line to the questions. Loading goes on, so that the user meets all of them at once. */
void source_ask(dataset_source *source, const char *question);

#endif
