#include "measure/description.h"
#include "measure/metric.h"

/* The data's digest and keys, the split, and the number of evaluation points. */
#define SPLIT "(sstt)"
/* The name and settings; sigma's rule, given value, neighbour and factor; the column sigmas. */
#define KERNEL "(&s@adudtd@ad)"
/* The parts of a job's description. A plan may have very many, and format strings would take most of its time. */
enum { JOB_STAGE, JOB_VARIANT, JOB_CODE, JOB_SETTINGS, JOB_PRECISION, JOB_WIDTHS, JOB_METRICS, JOB_PARTS };

G_STATIC_ASSERT(sizeof(size_t) == sizeof(guint64));

static GVariant *pack_numbers(const double *values, size_t count)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, values, count, sizeof *values);
}

static GVariant *pack_settings(const rfb_param *params, const rfb_settings *settings)
{
    size_t count = 0;
    while (params && params[count].name)
        count++;
    return pack_numbers(settings->values, count);
}

static rfb_settings unpack_settings(GVariant *packed)
{
    rfb_settings settings = {{0}};
    if (g_variant_get_size(packed) > 0)
        g_variant_store(packed, settings.values);
    return settings;
}

/* By name, so that a description stays the same when the table of metrics grows. */
static GVariant *pack_metrics(metric_list metrics)
{
    GVariantBuilder names;
    g_variant_builder_init(&names, G_VARIANT_TYPE_STRING_ARRAY);
    for (; *metrics; metrics++)
        g_variant_builder_add_value(&names, g_variant_new_string((*metrics)->name));
    return g_variant_builder_end(&names);
}

static metric_list unpack_metrics(GVariant *packed)
{
    gsize count;
    g_autofree const char **names = g_variant_get_strv(packed, &count);
    const metric_info **metrics = g_new0(const metric_info *, count + 1);
    for (size_t i = 0; i < count; i++)
        metrics[i] = metric_named(names[i]);
    return metrics;
}

/* Once a GVariant is serialised, the arrays in it stay where they are, so a pass may point into it. */
static GVariant *serialised(GVariant *floating)
{
    g_variant_get_data(g_variant_ref_sink(floating));
    return floating;
}

GVariant *describe_stage(const data_split *split, const char *data_keys, const kernel_choice *kernel,
                         const option_set *options)
{
    /* The keys may quote a column's name in any encoding, and a GVariant's text must be UTF-8. */
    g_autofree char *keys = g_strescape(data_keys, NULL);
    return serialised(g_variant_new(
        "(" SPLIT KERNEL "@" OPTION_SET_TYPE ")", split->data->digest, keys, (guint64)split->id,
        (guint64)split->x_eval.rows, kernel->type->name, pack_settings(kernel->type->params, &kernel->settings),
        (guint32)kernel->rule, kernel->sigma, (guint64)kernel->neighbour, kernel->sigma_factor,
        pack_numbers(kernel->column_sigmas, kernel->column_sigma_count), option_set_to_variant(options)));
}

void description_read_stage(GVariant *description, sweep_stage *stage)
{
    kernel_choice *kernel = g_new0(kernel_choice, 1);
    const char *name;
    guint32 rule;
    g_autoptr(GVariant) settings = NULL, column_sigmas = NULL, options = NULL;
    g_variant_get_child(description, 1, KERNEL, &name, &settings, &rule, &kernel->sigma, &kernel->neighbour,
                        &kernel->sigma_factor, &column_sigmas);
    kernel->type = rfb_kernel_type_find(name);
    kernel->settings = unpack_settings(settings);
    kernel->rule = (sigma_rule)rule;
    kernel->column_sigmas =
        (double *)g_variant_get_fixed_array(column_sigmas, &kernel->column_sigma_count, sizeof(double));

    options = g_variant_get_child_value(description, 2);
    stage->description = g_variant_ref(description);
    stage->kernel_choice = kernel;
    stage->options = option_set_from_variant(options);
}

GVariant *describe_job(const sweep_stage *stage, const rfb_variant *variant, const char *code,
                       const rfb_settings *settings, rfb_precision precision, const size_t *widths, size_t width_count,
                       metric_list metrics)
{
    GVariant *parts[JOB_PARTS] = {
        [JOB_STAGE] = stage->description,
        [JOB_VARIANT] = g_variant_new_string(variant->name),
        [JOB_CODE] = g_variant_new_string(code),
        [JOB_SETTINGS] = pack_settings(variant->params, settings),
        [JOB_PRECISION] = g_variant_new_uint32(precision),
        [JOB_WIDTHS] = g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64, widths, width_count, sizeof *widths),
        [JOB_METRICS] = pack_metrics(metrics),
    };
    return serialised(g_variant_new_tuple(parts, JOB_PARTS));
}

sweep_pass description_read_pass(GVariant *description, const sweep_stage *stage, const rfb_variant *variant)
{
    g_autoptr(GVariant) settings = g_variant_get_child_value(description, JOB_SETTINGS);
    g_autoptr(GVariant) precision = g_variant_get_child_value(description, JOB_PRECISION);
    g_autoptr(GVariant) widths = g_variant_get_child_value(description, JOB_WIDTHS);
    g_autoptr(GVariant) metrics = g_variant_get_child_value(description, JOB_METRICS);
    sweep_pass pass = {
        .description = g_variant_ref(description),
        .stage = stage,
        .variant = variant,
        .settings = unpack_settings(settings),
        .precision = (rfb_precision)g_variant_get_uint32(precision),
        .metrics = unpack_metrics(metrics),
    };
    pass.widths = g_variant_get_fixed_array(widths, &pass.width_count, sizeof *pass.widths);
    return pass;
}

GVariant *description_of_stage(GVariant *job)
{
    return g_variant_get_child_value(job, JOB_STAGE);
}

GVariant *description_of_split(GVariant *stage)
{
    return g_variant_get_child_value(stage, 0);
}

const char *description_code(GVariant *job)
{
    const char *code;
    g_variant_get_child(job, JOB_CODE, "&s", &code);
    return code;
}
