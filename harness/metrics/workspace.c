#include "metrics/workspace.h"

#include "common/csv.h"
#include "common/error.h"

#include <rffbench/linalg.h>

owned_matrix rows_copy(rfb_rows rows)
{
    owned_matrix copy = owned_matrix_new(rows.raw.rows, rows.raw.cols);
    rfb_rows_read(&rows, 0, copy);
    return copy;
}

owned_matrix rows_pick(rfb_view rows, const size_t *indices, size_t count)
{
    owned_matrix picked = owned_matrix_new(count, rows.cols);
    rfb_rows_gather(&(rfb_rows){.raw = rows}, indices, picked);
    return picked;
}

bool finite_features(const rfb_map *map, rfb_view x, rfb_matrix out, GError **error)
{
    pass_features(map, x, out);
    return rfb_all_finite(rfb_as_view(out)) || input_error(error, FEATURES_NOT_FINITE);
}

bool check_size_limit(const char *metric, size_t count, size_t limit, const char *things, const char *cure,
                      GError **error)
{
    return count <= limit || input_error(error, "%s has a limit of %zu %s, and this data set has %zu; %s",
                                         metric, limit, things, count, cure);
}

void append_side_line(GString *out, const char *prefix, const double *values, size_t count)
{
    g_string_append(out, prefix);
    for (size_t i = 0; i < count; i++) {
        csv_append_number(out, values[i]);
        g_string_append_c(out, i + 1 < count ? ',' : '\n');
    }
}
