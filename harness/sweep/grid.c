#include "sweep/grid.h"

#include "common/error.h"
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
    return grid_row(config, widths, (grid_index){.split = choice->split_count});
}

static size_t take_digit(size_t *number, size_t base)
{
    size_t digit = *number % base;
    *number /= base;
    return digit;
}

grid_index grid_index_of(const sweep_config *config, const width_grid *widths, size_t row)
{
    grid_index place;
    place.seed = take_digit(&row, config->seed_count);
    place.width = take_digit(&row, widths->count);
    place.precision = take_digit(&row, config->precision_count);
    place.variant = take_digit(&row, config->variant_count);
    place.kernel = take_digit(&row, config->kernel_count);
    place.split = row;
    return place;
}

size_t grid_row(const sweep_config *config, const width_grid *widths, grid_index place)
{
    size_t row = place.split * config->kernel_count + place.kernel;
    row = row * config->variant_count + place.variant;
    row = row * config->precision_count + place.precision;
    row = row * widths->count + place.width;
    return row * config->seed_count + place.seed;
}

sweep_stage *grid_stage_new(const sweep_config *config, const dataset_choice *choice, const data_split *split,
                            const kernel_choice *kernel, double rule_distance, GError **error)
{
    if (kernel->tuning != TUNING_NONE && split->data->task == TASK_NONE) {
        input_error(error, "%s: \"%s\" has no targets to tune sigma on; give it a target, or use sigma: median",
                    kernel->position, choice->name);
        return NULL;
    }
    g_autofree char *data_keys = dataset_spec_fingerprint(choice->spec);
    g_autoptr(GVariant) description = describe_stage(split, data_keys, kernel, config->options);
    stage_labels labels = {choice->name, choice->position, kernel->position};
    g_autoptr(sweep_stage) stage = stage_new(description, split, rule_distance, labels, error);
    if (!stage)
        return NULL;
    if (stage_check(stage, config->metrics, error))
        return g_steal_pointer(&stage);
    g_prefix_error(error, "%s: on \"%s\", ", choice->position, choice->name);
    return NULL;
}

sweep_stage *grid_stage_rescale(const sweep_config *config, const dataset_choice *choice, const kernel_choice *kernel,
                                const sweep_stage *base, double factor, GError **error)
{
    kernel_choice rescaled = *kernel;
    rescaled.sigma_factor *= factor;
    return grid_stage_new(config, choice, base->split, &rescaled, base->rule_distance, error);
}

static int by_width(const void *a, const void *b, void *values)
{
    size_t first = ((const size_t *)values)[*(const size_t *)a], second = ((const size_t *)values)[*(const size_t *)b];
    return (first > second) - (first < second);
}

stage_entrant stage_entrant_make(const sweep_stage *stage, const variant_choice *variant, rfb_precision precision,
                                 const width_grid *widths)
{
    stage_entrant entrant = {
        .variant = variant,
        .precision = precision,
        .widths = g_new(size_t, widths->count),
        .indices = g_new(size_t, widths->count),
        .declined = g_new0(char *, widths->count),
        .grid_count = widths->count,
    };
    sweep_pass any = variant_outline(variant, stage, precision, &widths->largest, 1, NO_METRICS);
    for (size_t i = 0; i < widths->count; i++) {
        rfb_problem problem = pass_problem(&any, widths->values[i]);
        rfb_description description = rfb_describe(any.variant, &problem);
        if (description.declined[0]) {
            entrant.declined[i] = g_strdup(description.declined);
            continue;
        }
        entrant.indices[entrant.accepted++] = i;
        if (description.traits & RFB_NESTED) {
            entrant.indices[entrant.accepted - 1] = entrant.indices[entrant.nested];
            entrant.indices[entrant.nested++] = i;
        }
    }
    qsort_r(entrant.indices, entrant.nested, sizeof(size_t), by_width, widths->values);
    for (size_t i = 0; i < entrant.accepted; i++)
        entrant.widths[i] = widths->values[entrant.indices[i]];
    return entrant;
}

void stage_entrant_clear(stage_entrant *entrant)
{
    for (size_t i = 0; i < entrant->grid_count; i++)
        g_free(entrant->declined[i]);
    g_free(entrant->declined);
    g_free(entrant->widths);
    g_free(entrant->indices);
    *entrant = (stage_entrant){0};
}
