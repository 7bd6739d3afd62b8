/* What a metric declares about itself. metrics/table.c lists the metrics, and docs/metrics.md shows how to add one. */
#ifndef MEASURE_METRIC_H
#define MEASURE_METRIC_H

#include "common/buffer.h"
#include "measure/pass.h"

/* A table beside results.csv, made from the arrays that records hold under its file name. */
typedef struct {
    const char *file_name;
    const char *header;   /* the columns after `dataset` ... `D` */
    size_t bytes_per_row; /* the most that each row's array adds to the memory of a sweep */
    /* Appends the lines for one cell, each starting with `prefix`, from its arrays over the seeds. */
    void (*append)(GString *out, const char *prefix, const record_array *seeds, size_t count);
} side_table;

/* What one pass gives its metrics. */
typedef struct {
    const sweep_pass *pass;
    const rfb_map *map; /* fitted at the pass's largest width; see rfb_map_prefix_factor */
    const void *shared; /* what this method's `prepare` returned */
    const void *needed; /* the result of the work that it `needs` or `borrows`, if that was done */
} measurement;

/* A stage whose `count` is above `most` is refused before any work, with a message that names the things and the cure.
 */
typedef struct {
    size_t (*count)(const sweep_stage *stage);
    size_t most;
    const char *things, *cure;
} size_limit;

/* For the metrics that hold a matrix with a row for each training row. */
extern const size_limit training_row_limit;

/* How a metric is computed. Metrics that name the same method share one run of it. Only `measure` is required. */
typedef struct metric_method {
    const pass_work *needs;   /* such as a learner's fit; methods that name the same work share its result */
    const pass_work *borrows; /* instead: a work whose result it can use, but that is not done for its sake */
    /* False leaves its columns empty for this stage, as for ridge without targets. */
    bool (*applies)(const sweep_stage *stage);
    const char *unmet;       /* what to tell a user then, or NULL for nothing */
    bool needs_semidefinite; /* so its columns stay empty for a signed map, and the row says why */
    const size_limit *limit;
    /* Upper estimates: held by `prepare`; needed by one pass on one thread; added by each thread that helps it. */
    memory_need (*memory)(const sweep_stage *stage, size_t largest_width);
    bool refits; /* it fits a second map while the first is held */
    /* Of `prepare` and of `measure`, in the unit of rfb_cost. They order the work, balance shards and predict time. */
    double (*prepare_cost)(const sweep_stage *stage);
    double (*cost)(const sweep_pass *pass);
    /* Work that all passes of a stage share. It runs once, when the first needs it. */
    void *(*prepare)(const sweep_stage *stage);
    void (*release)(void *shared);
    /* Fills its columns in a record for each width. An error fails its metrics at every width, and record_fail at
     * one. The records are its own, so other metrics keep their values. */
    bool (*measure)(const measurement *given, row_record *records, GError **error);
} metric_method;

struct metric_info {
    const char *name, *summary;
    const metric_method *method;
    const column_info *columns; /* these three may be NULL */
    const side_table *table;
    const option_info *options; /* read them from the stage's `options` */
    metric_phase phase;
    /* Its columns stand in results.csv, and its options' defaults in config.yaml, even if it is not measured. */
    bool is_standard;
    /* An automatic metric has this hook. No config names it: it joins any that asks for a metric that it accompanies.
     * If it fails, the row does not. */
    bool (*accompanies)(const metric_info *asked);
    bool first_only; /* is measured only in the first split and seed */
};

/* Call once, at start-up, with a list that lasts as long as the program. */
void metrics_register(metric_list table);
metric_list metrics_all(void);
/* NULL if there is none. */
const metric_info *metric_named(const char *name);
/* Its columns, or a table with none. */
const column_info *metric_columns(const metric_info *metric);
bool metric_applies(const metric_info *metric, const sweep_stage *stage);

size_t metric_list_length(metric_list list);
bool metric_list_has(metric_list list, const metric_info *metric);
/* The `asked` and their automatic companions, in the table's order. Release the list with g_free. */
const metric_info **metric_list_complete(metric_list asked);
/* Those of one phase, on the same terms. */
const metric_info **metric_list_in_phase(metric_list list, metric_phase phase);

/* The method of the pass's metric number `index`; NULL if it does not run, or an earlier metric has it too. */
const metric_method *pass_method(const sweep_pass *pass, size_t index);
/* What that method needs, if it is the first to need that; else NULL. */
const pass_work *pass_new_work(const sweep_pass *pass, size_t index);
/* Whether any of the pass's methods needs this work. */
bool pass_does_work(const sweep_pass *pass, const pass_work *work);

/* Small steps that the metrics' hooks share. */
owned_matrix rows_copy(rfb_rows rows);
owned_matrix rows_pick(rfb_view rows, const size_t *indices, size_t count);

/* pass_features, but an error unless they are all finite. */
bool finite_features(const rfb_map *map, rfb_view x, rfb_matrix out, GError **error);

/* A line of a side table: the prefix, then the values. */
void append_side_line(GString *out, const char *prefix, const double *values, size_t count);

#endif
