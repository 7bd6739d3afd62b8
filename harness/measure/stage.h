/* One split of a data set under one kernel: what all variants, precisions, widths and seeds share. */
#ifndef MEASURE_STAGE_H
#define MEASURE_STAGE_H

#include "config/config.h"

/* The option that says how many training rows a stage keeps for validation. */
#define VALIDATION_FRACTION "ridge.validation_fraction"

typedef struct {
    const sweep_config *config;
    const option_set *options;
    const dataset_choice *dataset;
    const kernel_choice *kernel_choice;
    const data_split *split;
    rfb_kernel *kernel;        /* with sigma resolved */
    double neighbour_distance; /* what `sigma: knn` found, or 0 */
    double *centre;            /* of the training rows: see rfb_find_centre */
    size_t fit_rows;           /* the training rows after these are the validation rows */
    /* For all training rows: one column for regression, or +1 and -1 in a column a class. NULL data without a task. */
    rfb_view targets;
    /* Powers of two that keep squares in range, and 1 for ordinary data. `targets` are the data's divided by the first.
     * The second covers the test rows' targets too. */
    double target_unit, test_unit;
    struct stage_cache *cache; /* private */
} sweep_stage;

/* Resolves sigma and has each metric check the stage at `largest_width`; costly shared work waits until it is needed.
 * Errors name the place in the config. The arguments must outlive the stage. `neighbour_distance` is that of
 * an earlier stage with the same rows and rule, or 0. */
sweep_stage *stage_new(const sweep_config *config, const dataset_choice *choice, const data_split *split,
                       const kernel_choice *kernel, double neighbour_distance, size_t largest_width, GError **error);
void stage_free(sweep_stage *stage);

/* Any rows of the split as the exact kernel must see them: centred where that is safe, and in column sigmas. */
rfb_rows stage_kernel_rows(const sweep_stage *stage, rfb_view rows);
/* out = k(x, y) in float64, for any rows of the split. */
void stage_kernel_matrix(const sweep_stage *stage, rfb_view x, rfb_view y, rfb_matrix out);
/* The exact kernel on the evaluation points, whole. It is computed once; threads may ask at the same time. */
rfb_view stage_exact_kernel(const sweep_stage *stage);
/* What the `prepare` hook of metric_method_at(method) returns, on the same terms. */
const void *stage_shared(const sweep_stage *stage, size_t method);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sweep_stage, stage_free)

#endif
