#include "datasets/prepare/layout.h"

#include <math.h>
#include <string.h>

/* `count` features: neighbouring numbers, or the levels of one text cell. */
typedef struct {
    size_t from, count;
    size_t *ranks;
} plan_step;

struct row_plan {
    size_t count;
    plan_step steps[];
};

column_layout layout_new(size_t count)
{
    return (column_layout){g_new0(layout_column, count), count, NO_COLUMN, .index_base = 1};
}

void layout_clear(column_layout *layout)
{
    for (size_t i = 0; i < layout->count; i++) {
        g_free(layout->columns[i].name);
        g_strfreev(layout->columns[i].levels);
    }
    g_free(layout->columns);
    g_strfreev(layout->missing_values);
    *layout = (column_layout){0};
}

bool layout_is_feature(const column_layout *layout, size_t column)
{
    return column != layout->target && layout->columns[column].kind != COLUMN_UNUSED;
}

size_t layout_feature_columns(const column_layout *layout)
{
    size_t count = 0;
    for (size_t i = 0; i < layout->count; i++)
        count += layout_is_feature(layout, i);
    return count;
}

size_t layout_numbers(const column_layout *layout)
{
    size_t count = 0;
    for (size_t i = 0; i < layout->count; i++)
        count += layout_is_feature(layout, i) && layout->columns[i].kind == COLUMN_NUMBER;
    return count;
}

static size_t feature_count(const layout_column *column)
{
    return column->kind == COLUMN_TEXT ? g_strv_length(column->levels) : 1;
}

size_t layout_dim(const column_layout *layout)
{
    size_t dim = 0;
    for (size_t i = 0; i < layout->count; i++)
        dim += layout_is_feature(layout, i) ? feature_count(&layout->columns[i]) : 0;
    return dim;
}

row_plan *row_plan_new(const column_layout *layout, column_source *sources)
{
    row_plan *plan = g_malloc(sizeof *plan + layout->count * sizeof(plan_step));
    plan->count = 0;
    for (size_t i = 0; i < layout->count; i++) {
        if (!layout_is_feature(layout, i))
            continue;
        plan_step step = {sources ? sources[i].position : i, feature_count(&layout->columns[i]),
                          sources ? g_steal_pointer(&sources[i].ranks) : NULL};
        plan_step *last = plan->count ? &plan->steps[plan->count - 1] : NULL;
        if (last && !last->ranks && !step.ranks && last->from + last->count == step.from)
            last->count++;
        else
            plan->steps[plan->count++] = step;
    }
    return plan;
}

static void copy_numbers(const plan_step *step, raw_row row, double *restrict features)
{
    size_t present = step->from < row.width ? MIN(step->count, row.width - step->from) : 0;
    if (row.is_bytes) {
        const uint8_t *restrict bytes = (const uint8_t *)row.cells + step->from;
        for (size_t i = 0; i < present; i++)
            features[i] = bytes[i];
    } else {
        /* Adding zero turns -0 into 0, which a sparse format cannot tell apart. */
        for (size_t i = 0; i < present; i++)
            features[i] = ((const double *)row.cells)[step->from + i] + 0.0;
    }
    if (present < step->count)
        memset(features + present, 0, (step->count - present) * sizeof *features);
}

static void copy_pairs(const plan_step *step, raw_row row, double *features)
{
    memset(features, 0, step->count * sizeof *features);
    const raw_pair *pairs = row.cells;
    for (size_t i = 0; i < row.width && pairs[i].at < step->from + step->count; i++)
        if (pairs[i].at >= step->from)
            features[pairs[i].at - step->from] = pairs[i].value + 0.0;
}

static void code_level(const plan_step *step, double code, double *features)
{
    for (size_t i = 0; i < step->count; i++)
        features[i] = isnan(code) ? NAN : 0;
    if (!isnan(code) && step->ranks[(size_t)code] != NO_COLUMN)
        features[step->ranks[(size_t)code]] = 1;
}

void row_plan_apply(const row_plan *plan, raw_row row, double *features)
{
    for (const plan_step *step = plan->steps; step < plan->steps + plan->count; features += step++->count) {
        if (step->ranks)
            code_level(step, raw_row_get(row, step->from), features);
        else if (row.is_pairs)
            copy_pairs(step, row, features);
        else
            copy_numbers(step, row, features);
    }
}

void row_plan_free(row_plan *plan)
{
    for (size_t i = 0; plan && i < plan->count; i++)
        g_free(plan->steps[i].ranks);
    g_free(plan);
}
