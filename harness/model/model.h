/* One row's model, saved so that it predicts without its config or its data. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "learners/linear_model.h"
#include "model/archive.h"
#include "model/row.h"

/* The names of the map's own arrays start with this. */
#define MODEL_MAP_PREFIX "map."

typedef struct {
    size_t dim;
    const char *columns;            /* for row_stream_open */
    const double *offset, *divisor; /* for scaling_apply */
    size_t class_count;             /* 0 for regression */
    const char **class_names;
    const learner *learner;
    rfb_map *map;
    linear_model linear; /* for linear_model_predict, on scaled rows */

    /* Private. */
    model_archive *archive;
    rfb_kernel *kernel;
    const rfb_variant *sampler;
} saved_model;

/* The file's bytes for a fitted row and its solved model. */
GBytes *model_encode(const sweep_row *row, const linear_model *model, double lambda, GError **error);

/* Rebuilds the map, within `memory_limit` bytes, and refuses one that differs from the map that was fitted. The
 * registry must outlive the model. */
saved_model *model_parse(const void *bytes, size_t length, const variant_registry *registry, size_t memory_limit,
                         GError **error);
/* The same from a file, which errors name. */
saved_model *model_load(const char *path, const variant_registry *registry, size_t memory_limit, GError **error);
void model_free(saved_model *model);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(saved_model, model_free)

#endif
