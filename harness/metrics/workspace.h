/* The small steps that the further metrics share. */
#ifndef METRICS_WORKSPACE_H
#define METRICS_WORKSPACE_H

#include "common/buffer.h"
#include "measure/metric.h"

owned_matrix rows_copy(rfb_rows rows);
owned_matrix rows_pick(rfb_view rows, const size_t *indices, size_t count);

/* pass_features, but an error unless they are all finite. */
bool finite_features(const rfb_map *map, rfb_view x, rfb_matrix out, GError **error);

/* An error unless count <= limit: "METRIC has a limit of LIMIT THINGS, and this data set has COUNT; CURE". */
bool check_size_limit(const char *metric, size_t count, size_t limit, const char *things, const char *cure,
                      GError **error);
/* A line of a side table: the prefix, then the values. */
void append_side_line(GString *out, const char *prefix, const double *values, size_t count);

#endif
