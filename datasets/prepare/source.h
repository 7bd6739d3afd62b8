/* The rows behind a data set, before any split. Private to this folder. */
#ifndef DATASETS_PREPARE_SOURCE_H
#define DATASETS_PREPARE_SOURCE_H

#include "datasets/prepare/layout.h"
#include "datasets/prepare/scaling.h"
#include "datasets/sources/spec.h"

typedef struct {
    row_table table;
    row_plan *plan;
    GArray *targets; /* doubles; NULL without a task */
    double *truth;   /* targets without their noise, or NULL */
} source_part;

enum { PART_MAIN, PART_TEST, PART_COUNT };

typedef struct dataset_source {
    source_part parts[PART_COUNT]; /* the second has no rows unless the test rows are given */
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

/* Says that `what` needs `needed` bytes or more, which is past the limit, and returns false. */
bool source_too_large(const char *what, double needed, size_t memory_limit, GError **error);

/* The value that stands in for a missing one in each column, or NULL. */
const double *data_split_fills(const data_split *split);

#endif
