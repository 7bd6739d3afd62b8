#include "model/axes.h"
#include "common/params.h"

size_t sweep_axis_length(const sweep_axes *axes, axis_id axis)
{
    const sweep_config *config = axes->config;
    const size_t lengths[AXIS_COUNT] = {
        [DATASET] = config->dataset_count,     [KERNEL] = config->kernel_count,
        [VARIANT] = config->variant_count,     [SPLIT] = axes->dataset ? axes->dataset->split_count : 0,
        [PRECISION] = config->precision_count, [WIDTH] = axes->widths ? axes->widths->count : 0,
        [SEED] = config->seed_count,
    };
    return lengths[axis];
}

axis_value sweep_axis_at(const sweep_axes *axes, axis_id axis, size_t i)
{
    const sweep_config *config = axes->config;
    switch (axis) {
    case DATASET:
        return (axis_value){config->datasets[i].name, 0, config->datasets[i].params, NULL};
    case KERNEL:
        return (axis_value){config->kernels[i].type->name, 0, config->kernels[i].params,
                            config->kernels[i].type->params};
    case VARIANT: {
        const rfb_variant *variant = config->variants[i].entry->variant;
        return (axis_value){variant->name, 0, config->variants[i].params, variant->params};
    }
    case SPLIT:
        return (axis_value){NULL, axes->dataset->splits[i], "", NULL};
    case PRECISION:
        return (axis_value){rfb_precision_name(config->precisions[i]), 0, "", NULL};
    case WIDTH:
        return (axis_value){NULL, axes->widths->values[i], "", NULL};
    default:
        return (axis_value){NULL, config->seeds[i], "", NULL};
    }
}

const char *axis_value_param(axis_value value, const char *key)
{
    const char *given = params_value(value.params, key);
    for (const rfb_param *param = value.declared; !given && param && param->name; param++)
        if (g_str_equal(param->name, key))
            return param->default_value;
    return given;
}

bool sweep_axis_has_param(const sweep_config *config, axis_id axis, const char *key)
{
    const sweep_axes axes = {config};
    for (size_t i = 0; axis <= VARIANT && i < sweep_axis_length(&axes, axis); i++)
        if (axis_value_param(sweep_axis_at(&axes, axis, i), key))
            return true;
    return false;
}
