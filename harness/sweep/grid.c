#include "sweep/grid.h"

#include "measure/description.h"

#include <stdlib.h>

width_grid width_grid_resolve(const sweep_config *config, size_t dim)
{
    width_grid widths = {.values = g_new(size_t, config->width_count)};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < config->width_count; i++) {
        size_t width = config->widths[i].count * (config->widths[i].times_dim ? dim : 1);
        if (g_hash_table_add(seen, GSIZE_TO_POINTER(width))) // NOLINT(performance-no-int-to-ptr)
            widths.values[widths.count++] = width;
        widths.largest = MAX(widths.largest, width);
    }
    return widths;
}

void width_grid_clear(width_grid *widths)
{
    g_free(widths->values);
    *widths = (width_grid){0};
}

size_t grid_row_count(const sweep_config *config, const dataset_choice *choice, const width_grid *widths)
{
    return grid_row(config, widths, (cell_index){.split = choice->split_count});
}

static size_t take_digit(size_t *number, size_t base)
{
    size_t digit = *number % base;
    *number /= base;
    return digit;
}

cell_index grid_cell(const sweep_config *config, const width_grid *widths, size_t row)
{
    cell_index cell;
    cell.seed = take_digit(&row, config->seed_count);
    cell.width = take_digit(&row, widths->count);
    cell.precision = take_digit(&row, config->precision_count);
    cell.variant = take_digit(&row, config->variant_count);
    cell.kernel = take_digit(&row, config->kernel_count);
    cell.split = row;
    return cell;
}

size_t grid_row(const sweep_config *config, const width_grid *widths, cell_index cell)
{
    size_t row = cell.split * config->kernel_count + cell.kernel;
    row = row * config->variant_count + cell.variant;
    row = row * config->precision_count + cell.precision;
    row = row * widths->count + cell.width;
    return row * config->seed_count + cell.seed;
}

sweep_stage *grid_stage_new(const sweep_config *config, const dataset_choice *choice, const data_split *split,
                            const kernel_choice *kernel, double neighbour_distance, size_t largest_width,
                            GError **error)
{
    g_autofree char *data_keys = dataset_spec_fingerprint(choice->spec);
    g_autoptr(GVariant) description = describe_stage(split, data_keys, kernel, config->options);
    stage_labels labels = {choice->name, choice->position, kernel->position};
    g_autoptr(sweep_stage) stage = stage_new(description, split, neighbour_distance, labels, error);
    if (!stage)
        return NULL;
    if (stage_check(stage, config->metrics, largest_width, error))
        return g_steal_pointer(&stage);
    g_prefix_error(error, "%s: on \"%s\", ", choice->position, choice->name);
    return NULL;
}

static int by_width(const void *a, const void *b, void *values)
{
    size_t first = ((const size_t *)values)[*(const size_t *)a], second = ((const size_t *)values)[*(const size_t *)b];
    return (first > second) - (first < second);
}

unit_plan unit_plan_make(const sweep_stage *stage, const variant_choice *variant, rfb_precision precision,
                         const width_grid *widths)
{
    unit_plan plan = {
        .variant = variant,
        .precision = precision,
        .widths = g_new(size_t, widths->count),
        .indices = g_new(size_t, widths->count),
        .declined = g_new0(char *, widths->count),
        .grid_count = widths->count,
    };
    g_auto(sweep_pass) any = variant_pass(variant, stage, precision, &widths->largest, 1, NO_METRICS);
    for (size_t i = 0; i < widths->count; i++) {
        rfb_problem problem = pass_problem(&any, widths->values[i]);
        rfb_description description = rfb_describe(any.variant, &problem);
        if (description.declined[0]) {
            plan.declined[i] = g_strdup(description.declined);
            continue;
        }
        plan.indices[plan.accepted++] = i;
        if (description.traits & RFB_NESTED) {
            plan.indices[plan.accepted - 1] = plan.indices[plan.nested];
            plan.indices[plan.nested++] = i;
        }
    }
    qsort_r(plan.indices, plan.nested, sizeof(size_t), by_width, widths->values);
    for (size_t i = 0; i < plan.accepted; i++)
        plan.widths[i] = widths->values[plan.indices[i]];
    return plan;
}

void unit_plan_clear(unit_plan *plan)
{
    for (size_t i = 0; i < plan->grid_count; i++)
        g_free(plan->declined[i]);
    g_free(plan->declined);
    g_free(plan->widths);
    g_free(plan->indices);
    *plan = (unit_plan){0};
}

sweep_pass unit_plan_pass(const unit_plan *plan, const sweep_stage *stage, size_t index, metric_list metrics)
{
    size_t at = 0;
    while (plan->indices[at] != index)
        at++;
    bool nested = at < plan->nested;
    return variant_pass(plan->variant, stage, plan->precision, nested ? plan->widths : &plan->widths[at],
                        nested ? plan->nested : 1, metrics);
}
