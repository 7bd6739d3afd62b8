/* The exact and approximate kernel matrices on a few sorted points of one-dimensional data, for heat maps. */
#include "measure/metric.h"

#include <gsl/gsl_sort_double.h>
#include <rffbench/linalg.h>

static const char FILE_NAME[] = "gram.csv";

enum { MAX_POINTS = 32 };
/* A record's array has these for each pair on or below the diagonal, row by row. */
enum { FIELD_X, FIELD_Y, FIELD_EXACT, FIELD_APPROXIMATE, FIELD_COUNT };

static size_t triangle_size(size_t side)
{
    return side * (side + 1) / 2;
}

/* Evenly spaced in rank, with both ends. */
static owned_matrix choose_points(rfb_view x)
{
    size_t count = MIN(MAX_POINTS, x.rows), indices[MAX_POINTS];
    g_autofree size_t *order = g_new(size_t, x.rows);
    gsl_sort_index(order, x.data, x.stride, x.rows);
    for (size_t i = 0; i < count; i++)
        indices[i] = order[i * (x.rows - 1) / MAX(count - 1, 1)];
    return rows_pick(x, indices, count);
}

static memory_need memory(const sweep_stage *stage, size_t largest_width)
{
    double rows = (double)stage->split->x_eval.rows;
    return memory_need_of(0, 8 * (MAX_POINTS * (double)largest_width + rows), 0);
}

static bool measure(const measurement *given, row_record *records, GError **error)
{
    const sweep_pass *pass = given->pass;
    g_auto(owned_matrix) points = choose_points(pass->stage->split->x_eval);
    size_t count = points.rows;
    g_auto(owned_matrix) z = owned_matrix_new(count, pass_width(pass));
    g_auto(owned_matrix) exact = owned_matrix_new(count, count);
    g_auto(owned_matrix) gram = owned_matrix_new(count, count);
    if (!finite_features(given->map, rfb_as_view(points), z, error))
        return false;
    stage_kernel_matrix(pass->stage, rfb_as_view(points), rfb_as_view(points), exact);
    for (size_t index = 0; index < pass->width_count; index++) {
        double factor = pass_extend_gram(given->pass, given->map, rfb_as_view(z), index, gram);
        double *fields = record_add_array(&records[index], FILE_NAME, triangle_size(count) * FIELD_COUNT);
        for (size_t i = 0; i < count; i++) {
            for (size_t j = 0; j <= i; j++, fields += FIELD_COUNT) {
                fields[FIELD_X] = rfb_matrix_row(points, i)[0];
                fields[FIELD_Y] = rfb_matrix_row(points, j)[0];
                fields[FIELD_EXACT] = rfb_matrix_row(exact, i)[j];
                fields[FIELD_APPROXIMATE] = factor * rfb_matrix_row(gram, i)[j];
            }
        }
    }
    return true;
}

static void append(GString *out, const char *prefix, const record_array *seeds, G_GNUC_UNUSED size_t count)
{
    size_t side = 0;
    while (triangle_size(side + 1) * FIELD_COUNT <= seeds[0].length)
        side++;
    for (size_t i = 0; i < side; i++) {
        for (size_t j = 0; j < side; j++) {
            const double *pair = seeds[0].numbers + (triangle_size(MAX(i, j)) + MIN(i, j)) * FIELD_COUNT;
            double line[] = {pair[i >= j ? FIELD_X : FIELD_Y], pair[i >= j ? FIELD_Y : FIELD_X], pair[FIELD_EXACT],
                             pair[FIELD_APPROXIMATE]};
            append_side_line(out, prefix, line, G_N_ELEMENTS(line));
        }
    }
}

static bool applies(const sweep_stage *stage)
{
    return stage->split->x_eval.cols == 1;
}

static bool is_untimed(const metric_info *asked)
{
    return asked->phase == PHASE_MEASURE;
}

static const metric_method gram_method = {.applies = applies, .memory = memory, .measure = measure};

static const side_table table = {FILE_NAME, "x,y,exact,approximate", .append = append};

const metric_info gram_metric = {
    .name = "gram",
    .summary = "The exact and approximate kernel matrices of one-dimensional data, in gram.csv",
    .method = &gram_method,
    .table = &table,
    .accompanies = is_untimed,
    .first_only = true,
};
