/* Data made from a formula. */
#ifndef DATASETS_SOURCES_GENERATORS_H
#define DATASETS_SOURCES_GENERATORS_H

#include "datasets/read/row_table.h"
#include "datasets/sources/spec.h"

#include <rffbench/random.h>

typedef struct {
    size_t n, dim, rows;
    double low, high, deviation, noise, weight;
} generator_settings;

typedef void draw_point(const generator_settings *settings, size_t row, rfb_rng *rng, double *x);

typedef struct generator {
    dataset_listing listing; /* its rows and dim are the defaults of n and d */
    unsigned keys;           /* a bit for each spec_key that it takes, beyond n and seed */
    size_t least_dim;
    generator_settings defaults;
    bool is_lattice;  /* n counts the points of a side */
    bool is_unscaled; /* by default */
    draw_point *draw;
    /* If not NULL, as many further points, so that nothing is cut from the first. They are the test rows where there
     * are targets, and otherwise the training rows. */
    draw_point *draw_others;
    double (*target)(const generator_settings *settings, size_t row, const double *x); /* without noise */
} generator;

/* The main rows of a data set, or its test rows. */
typedef struct {
    row_table table;
    GArray *targets; /* doubles; NULL without a task */
    double *truth;   /* targets without their noise, where a generator knows them; else NULL */
} source_part;

/* Checks the generator's keys together. */
bool generator_finish(dataset_spec *spec, GError **error);
/* Draws the rows, and gives the settings that it used. */
bool generator_run(const dataset_spec *spec, size_t memory_limit, source_part parts[PART_COUNT],
                   generator_settings *used, GError **error);

#endif
