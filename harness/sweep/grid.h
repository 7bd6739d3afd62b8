/* The rows of a sweep in the order of results.csv, and the passes that serve them. */
#ifndef SWEEP_GRID_H
#define SWEEP_GRID_H

#include "config/config.h"
#include "plugins/host.h"

/* The values of D for one data set, in the config's order. Of two equal ones, as `2d` and 128 may be, one is kept. */
typedef struct {
    size_t *values;
    size_t count, largest;
} width_grid;

width_grid width_grid_resolve(const sweep_config *config, size_t dim);
void width_grid_clear(width_grid *widths);

/* Indices into the data set's splits, the config's lists and the width grid. */
typedef struct {
    size_t split, kernel, variant, precision, width, seed;
} grid_index;

/* The rows of results.csv that a data set takes. They follow those of the data sets before it. */
size_t grid_row_count(const sweep_config *config, const dataset_choice *choice, const width_grid *widths);
/* Between a row's indices and its place, from 0, among its data set's rows. */
grid_index grid_index_of(const sweep_config *config, const width_grid *widths, size_t row);
size_t grid_row(const sweep_config *config, const width_grid *widths, grid_index place);

/* Describes a stage, builds it from that description, and checks it for the config's metrics; see stage_new. */
sweep_stage *grid_stage_new(const sweep_config *config, const dataset_choice *choice, const data_split *split,
                            const kernel_choice *kernel, double rule_distance, GError **error);

/* The stage of the same rows as `base`, with the kernel's sigma multiplied by `factor`. */
sweep_stage *grid_stage_rescale(const sweep_config *config, const dataset_choice *choice, const kernel_choice *kernel,
                                const sweep_stage *base, double factor, GError **error);

/* An entrant is a variant at one precision. This is how it serves a width grid in one stage, at any seed. */
typedef struct {
    const variant_choice *variant;
    rfb_precision precision;
    /* The widths that it accepts, and each one's index in the grid. The first `nested` share a pass, in ascending
     * order; each of the others has a pass of its own. */
    size_t *widths, *indices;
    size_t accepted, nested;
    char **declined; /* for each width of the grid, NULL or the reason */
    size_t grid_count;
} stage_entrant;

stage_entrant stage_entrant_make(const sweep_stage *stage, const variant_choice *variant, rfb_precision precision,
                                 const width_grid *widths);
void stage_entrant_clear(stage_entrant *entrant);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(width_grid, width_grid_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(stage_entrant, stage_entrant_clear)

#endif
