/* A pass fits one map and measures every width that it serves. It is a pure function of its description. */
#ifndef MEASURE_PASS_H
#define MEASURE_PASS_H

#include "measure/stage.h"
#include "results/record.h"

#include <rffbench/map.h>

typedef struct {
    GVariant *description; /* see description.h */
    const sweep_stage *stage;
    const rfb_variant *variant;
    rfb_settings settings;
    rfb_precision precision;
    uint64_t seed;
    const size_t *widths; /* ascending and distinct; several only for a nested variant */
    size_t width_count;
    metric_list metrics;   /* all of one phase */
    bool is_first;         /* also measure those that are only for the first split and seed */
    const void *host_data; /* for the variant: a sampler's output, or a plugin's proxy; else NULL */
    char *drawn_digest;    /* of a sampler's output; else NULL */
} sweep_pass;

/* A copy of a pass borrows its description and metrics, and is not cleared. */
void pass_clear(sweep_pass *pass);

typedef struct {
    size_t per_stage, per_pass, per_helper; /* bytes; they saturate at SIZE_MAX */
} memory_need;

/* From estimates in floating point, which cannot overflow. */
memory_need memory_need_of(double per_stage, double per_pass, double per_helper);
/* The larger of each part. */
memory_need memory_need_most(memory_need a, memory_need b);

static inline size_t pass_width(const sweep_pass *pass)
{
    return pass->widths[pass->width_count - 1];
}

/* Work on a pass's map that several metrics may need, such as fitting a learner. It is done once per pass. */
typedef struct {
    /* Refuses, before any work, a stage that it cannot serve. */
    bool (*check)(const sweep_stage *stage, GError **error);
    memory_need (*memory)(const sweep_pass *pass);
    double (*cost)(const sweep_pass *pass);
    /* `start` does the part that keeps every thread busy, and returns the result so far. `finish` does the part with
     * serial steps, so the metrics that need no such work are measured beside it. */
    void *(*start)(const sweep_pass *pass, const rfb_map *map);
    bool (*finish)(void *result, GError **error);
    void (*release)(void *result);
} pass_work;

/* The problem that the pass's variant faces at one width, as for rfb_describe. */
rfb_problem pass_problem(const sweep_pass *pass, size_t width);
memory_need pass_memory(const sweep_pass *pass);
/* Floating-point operations, roughly, by a fixed formula: for ordering, progress and sharding. */
double pass_cost(const sweep_pass *pass);
/* Its parts: the map's fit; the features of some rows; and linear models' scores, from `sweeps` reads of the rows. */
double pass_fit_cost(const sweep_pass *pass);
double pass_features_cost(const sweep_pass *pass, size_t rows);
double pass_scores_cost(const sweep_pass *pass, size_t rows, size_t sweeps);
/* In the same unit: one row's unmixed features at the largest width, and mixing them if the map does that. */
double pass_row_cost(const sweep_pass *pass);
double pass_mixing_cost(const sweep_pass *pass);

#define FEATURES_NOT_FINITE "the features are not finite (NaN or infinite)"

/* The map at the pass's largest width, or NULL. */
rfb_map *pass_fit(const sweep_pass *pass, GError **error);
/* How many rows to transform at a time. */
size_t pass_block_rows(size_t width);
/* A trait beside the library's: each call of `transform` has a large fixed cost, so it gets taller blocks. The variant
 * counts them in its `fit_bytes`. */
enum { TRAIT_COSTLY_CALLS = 1 << 30 };
size_t pass_tall_block_rows(size_t width);
/* Whichever of the two suits this map. */
size_t map_block_rows(const rfb_map *map);
/* Features of any rows of the split at `out.cols` columns, prefix factor included, in either precision. */
void pass_features(const rfb_map *map, rfb_view x, rfb_matrix out);
/* Adds to the lower triangle of `gram` the columns of `features` that the pass's width number `index` has beyond the
 * width before it, with their signs. Returns the factor that makes `gram` the approximate kernel matrix at that width.
 */
double pass_extend_gram(const sweep_pass *pass, const rfb_map *map, rfb_view features, size_t index, rfb_matrix gram);

/* Initialises and fills a record for each width. A metric that fails leaves the others' values in place. */
void pass_measure(const sweep_pass *pass, row_record *records);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sweep_pass, pass_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rfb_map, rfb_map_free)

#endif
