/* How a metric is computed. One computation may serve several named metrics. */
#ifndef MEASURE_METRIC_H
#define MEASURE_METRIC_H

#include "measure/pass_work.h"

/* A table beside results.csv, made from the arrays in records. */
typedef struct {
    const char *file_name;
    const char *header; /* the columns after `dataset` ... `D` */
    /* Appends the lines for one cell, each starting with `prefix`, from its finished records over the seeds. */
    void (*append)(GString *out, const char *prefix, const cell_record *const *seeds, size_t count);
} side_table;

extern const side_table *const side_tables[ARRAY_COUNT];

/* What one pass gives its metrics. */
typedef struct {
    const sweep_pass *pass;
    const rfb_map *map; /* fitted at the pass's largest width; see pass_prefix_factor */
    const void *shared; /* what this computation's `prepare` returned */
    const void *needed; /* the result of the work that it `needs` */
} measurement;

/* Every hook but `measure` may be NULL. */
typedef struct {
    metric_set serves;          /* none means that it runs for a pass that `keeps_gram` */
    const option_info *options; /* read them from the stage's `options` */
    const pass_work *needs;     /* such as a learner's fit; methods that name the same work share its result */
    /* False leaves its columns empty for this stage, as for ridge without targets. */
    bool (*applies)(const sweep_stage *stage);
    const char *unmet; /* what to tell a user then, or NULL for nothing */
    /* Refuses, before any work, what it cannot do or what is past its size limit. */
    bool (*check)(const sweep_stage *stage, size_t largest_width, GError **error);
    /* Upper estimates: held by `prepare`; needed by one pass on one thread; added by each thread that helps it. */
    memory_need (*memory)(const sweep_stage *stage, size_t largest_width);
    bool refits; /* it fits a second map while the first is held */
    /* Work that all passes of a stage share. It runs once, when the first needs it. */
    void *(*prepare)(const sweep_stage *stage);
    void (*release)(void *shared);
    /* Fills its columns in a record for each width. An error fails its metrics at every width, and cell_record_fail at
     * one. The records are its own, so other metrics keep their values. */
    bool (*measure)(const measurement *job, cell_record *records, GError **error);
} metric_method;

enum { METRIC_METHOD_COUNT = 12 };

/* In the order in which they run; NULL past the last. */
const metric_method *metric_method_at(size_t index);
bool metric_method_runs(const metric_method *method, const sweep_stage *stage, metric_set metrics);
bool pass_runs_method(const sweep_pass *pass, const metric_method *method);
/* What the pass's method number `index` needs, if it runs and is the first to need that; else NULL. */
const pass_work *pass_new_work(const sweep_pass *pass, size_t index);
/* Those of `metrics` that do not apply to the stage. */
metric_set metrics_unmet(const sweep_stage *stage, metric_set metrics);

#endif
