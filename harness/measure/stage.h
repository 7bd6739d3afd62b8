/* One split of a data set under one kernel: what all variants, precisions, widths and seeds share. */
#ifndef MEASURE_STAGE_H
#define MEASURE_STAGE_H

#include "datasets/datasets.h"
#include "measure/option.h"
#include "results/record.h"

#include <rffbench/variant.h>

/* The options that say how many training rows a stage keeps for validation, and into how many folds it cuts them all.
 */
#define VALIDATION_FRACTION "ridge.validation_fraction"
#define FOLDS "ridge.folds"

/* measure/metric.h says what a metric is. */
typedef struct metric_info metric_info;

/* In the order of the table of metrics. It ends with NULL. */
typedef const metric_info *const *metric_list;
#define NO_METRICS ((const metric_info *const[]){NULL})

/* A pass measures the metrics of one phase. Those of PHASE_TIME read a clock, so they come after all others, with one
 * width per pass and nothing else running. */
typedef enum { PHASE_MEASURE, PHASE_TIME, PHASE_COUNT } metric_phase;

typedef enum { SIGMA_GIVEN, SIGMA_MEDIAN, SIGMA_NEIGHBOUR } sigma_rule;
/* `sigma: tuned` and `tuned-each`. A search finds a factor for the median, and passes run on a stage with that factor.
 */
typedef enum { TUNING_NONE, TUNING_SHARED, TUNING_EACH } sigma_tuning;

typedef struct {
    const rfb_kernel_type *type;
    char *params, *position; /* from the config; NULL in a stage, since they are not in its description */
    rfb_settings settings;
    sigma_rule rule;
    double sigma;     /* for SIGMA_GIVEN */
    size_t neighbour; /* for SIGMA_NEIGHBOUR: sigma is the mean distance to this nearest neighbour */
    double sigma_factor;
    double *column_sigmas; /* divide the columns before sigma applies; or NULL */
    size_t column_sigma_count;
    sigma_tuning tuning; /* from the config, like `params` */
} kernel_choice;

typedef struct {
    GVariant *description; /* see description.h */
    const option_set *options;
    const kernel_choice *kernel_choice;
    const data_split *split;
    rfb_kernel *kernel;   /* with sigma resolved */
    double rule_distance; /* what the median or knn rule found, or 0 */
    double *centre;       /* of the training rows: see rfb_find_centre */
    size_t fit_rows;      /* the training rows after these are the validation rows */
    /* For all training rows: one column for regression, or +1 and -1 in one column per class. NULL data without a task.
     */
    rfb_view targets;
    /* Powers of two that keep squares in range, and 1 for ordinary data. `targets` are the data's divided by the first.
     * The second covers the test rows' targets too. */
    double target_unit, test_unit;
    struct stage_cache *cache; /* private */
} sweep_stage;

/* What error messages call the data set, and where the config gives it and the kernel. */
typedef struct {
    const char *dataset, *dataset_position, *kernel_position;
} stage_labels;

/* Resolves sigma; costly shared work waits until it is needed. `split` is the one that the description names, and must
 * outlive the stage. `rule_distance` is that of an earlier stage with the same rows and rule, or 0. */
sweep_stage *stage_new(GVariant *description, const data_split *split, double rule_distance, stage_labels labels,
                       GError **error);
/* Refuses, before any work, a stage that one of the metrics cannot serve. */
bool stage_check(const sweep_stage *stage, metric_list metrics, GError **error);
void stage_free(sweep_stage *stage);

bool stage_has_targets(const sweep_stage *stage);
/* Any rows of the split as the exact kernel must see them: centred where that is safe, and in column sigmas. */
rfb_rows stage_kernel_rows(const sweep_stage *stage, rfb_view rows);
/* out = k(x, y) in float64, for any rows of the split. */
void stage_kernel_matrix(const sweep_stage *stage, rfb_view x, rfb_view y, rfb_matrix out);
/* The exact kernel on the evaluation points, whole. It is computed once; threads may ask at the same time. */
rfb_view stage_exact_kernel(const sweep_stage *stage);
/* What the method's `prepare` hook returns, on the same terms. */
struct metric_method;
const void *stage_shared(const sweep_stage *stage, const struct metric_method *method);

/* In the unit of rfb_cost: one value of the exact kernel, and all that these metrics prepare for the stage. */
double stage_kernel_cost(const sweep_stage *stage);
double stage_cost(const sweep_stage *stage, metric_list metrics);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sweep_stage, stage_free)

#endif
